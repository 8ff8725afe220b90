"""The peers' three pretrained models, through plain transformers."""

import hashlib
import json
import math
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks.ready.systems import ANSWER_MODEL, CROSS_ENCODER, EMBEDDER, Reply

_BATCH_PIECES = 1536  # larger batches fall out of the processor's cache
_LONGEST_ANSWER = 30  # pieces, as in the SQuAD scripts of transformers


class _Model:
    """Maps a text, or a pair of texts, to a vector. With `cache`, it keeps the vectors in that file."""

    name: str
    architecture: Any
    longest = 512

    def __init__(self, dtype: str, cache: Path | None = None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.dtype = dtype
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(self.name)
        self.model = self.architecture.from_pretrained(self.name, dtype=dtype, use_safetensors=True)
        self.cache = sqlite3.connect(cache) if cache else None
        if self.cache:
            self.cache.execute("create table if not exists vectors (key blob primary key, vector blob)")

    def __call__(self, inputs: Sequence[str] | Sequence[tuple[str, str]]) -> np.ndarray:
        if not self.cache:
            return self._compute(inputs)
        keys = [
            hashlib.sha256(json.dumps([self.name, self.dtype, each]).encode()).digest() for each in inputs
        ]
        if new := {key: each for key, each in zip(keys, inputs, strict=True) if self._stored(key) is None}:
            rows = zip(new, map(np.ndarray.tobytes, self._compute(list(new.values()))), strict=True)
            with self.cache:
                self.cache.executemany("insert or replace into vectors values (?, ?)", rows)
        return np.stack([np.frombuffer(self._stored(key)[0], np.float32) for key in keys])

    def _stored(self, key: bytes) -> Any:
        return self.cache.execute("select vector from vectors where key = ?", [key]).fetchone()

    @torch.inference_mode()
    def _compute(self, inputs: Sequence[Any]) -> np.ndarray:
        """In batches of like length, so that little time goes on padding."""
        options = {"truncation": True, "max_length": self.longest}
        lengths = list(map(len, self.tokenizer(list(inputs), **options)["input_ids"]))
        waiting, vectors = sorted(range(len(inputs)), key=lengths.__getitem__), {}
        while waiting:
            batch = [waiting.pop()]
            size, shortest = _BATCH_PIECES // lengths[batch[0]], 0.75 * lengths[batch[0]]
            while waiting and len(batch) < size and lengths[waiting[-1]] >= shortest:
                batch.append(waiting.pop())
            pieces = self.tokenizer([inputs[n] for n in batch], padding=True, return_tensors="pt", **options)
            vectors.update(zip(batch, self._read(pieces, self.model(**pieces)).float().numpy(), strict=True))
        return np.stack([vectors[n] for n in range(len(inputs))])

    def _read(self, pieces: Any, output: Any) -> torch.Tensor:
        raise NotImplementedError


class Embedder(_Model):
    name, architecture, longest = EMBEDDER, transformers.AutoModel, 256

    def _read(self, pieces: Any, output: Any) -> torch.Tensor:
        summed = (output.last_hidden_state.float() * pieces["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(summed)


class CrossEncoder(_Model):
    name, architecture = CROSS_ENCODER, transformers.AutoModelForSequenceClassification

    def _read(self, pieces: Any, output: Any) -> torch.Tensor:
        return output.logits


class AnswerModel(_Model):
    name, architecture = ANSWER_MODEL, transformers.AutoModelForQuestionAnswering

    def answer(self, pairs: Sequence[tuple[str, str]], may_decline: bool) -> list[Reply]:
        """For each question and context, the likeliest span."""
        return [
            Reply(None, none) if may_decline and none > chance else Reply(text[int(start) : int(end)], chance)
            for (_, text), (start, end, chance, none) in zip(pairs, self(pairs).tolist(), strict=True)
        ]

    def _read(self, pieces: Any, output: Any) -> torch.Tensor:
        """The best span's start, end and chance, and the chance of no answer."""
        found = []
        for row, logits in enumerate(zip(output.start_logits, output.end_logits, strict=True)):
            in_context = torch.tensor([part == 1 for part in pieces.sequence_ids(row)])
            ruled_out = ~in_context
            ruled_out[0] = False  # the first piece stands for no answer
            starts, ends = (each.float().masked_fill(ruled_out, -math.inf).softmax(0) for each in logits)
            chances = torch.outer(starts * in_context, ends * in_context).triu().tril(_LONGEST_ANSWER - 1)
            first, last = divmod(int(chances.argmax()), len(chances))
            span = pieces.token_to_chars(row, first).start, pieces.token_to_chars(row, last).end
            found.append([*span, chances[first, last], starts[0] * ends[0]])
        return torch.tensor(found)
