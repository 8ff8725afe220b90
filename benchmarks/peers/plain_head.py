"""A pretrained encoder fine-tuned with Hugging Face's own head: a label a text, or a tag a first piece."""

import math
import random
import time
from collections.abc import Sequence
from copy import deepcopy

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from benchmarks.tasks.data import Predict, Split, score
from dynmem import Answer, Example

_BATCH_SIZE = 16  # in prediction too, where the padding of a larger one makes a CPU slower
_EPOCHS, _LEAST_STEPS, _WARM_UP_SHARE = 4, 1000, 0.1
_RATE, _RATE_WIDTH = 5e-5, 768  # BERT-base's usual rate; a narrower encoder needs a higher one
_CLOSING_SHARE = 0.05  # of `minutes`, for the last validation
_MOST_PIECES = 512

Encoded = tuple[Tensor, dict[int, int]]  # a text's pieces, and the place of each word's first piece


class PlainHead:
    def __init__(self, encoder: str, examples: Sequence[Example]) -> None:
        self.tagging = examples[0].tags is not None
        self.labels = sorted({label for example in examples for label in _labels(example)})
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(encoder, add_prefix_space=self.tagging)
        kind = (
            transformers.AutoModelForTokenClassification
            if self.tagging
            else transformers.AutoModelForSequenceClassification
        )
        self.model = kind.from_pretrained(
            encoder, num_labels=len(self.labels), use_safetensors=True, dtype="float32"
        )

    def encode(self, examples: Sequence[Example]) -> list[Encoded]:
        pieces = self.tokenizer(
            [example.tokens or example.text for example in examples],
            is_split_into_words=bool(examples[0].tokens),
            truncation=True,
            max_length=min(_MOST_PIECES, self.tokenizer.model_max_length),
        )
        return [
            (torch.tensor(ids), _first_pieces(pieces.word_ids(index)) if self.tagging else {})
            for index, ids in enumerate(pieces["input_ids"])
        ]

    def logits(self, texts: Sequence[Encoded]) -> list[Tensor]:
        """For each text, one row for each word, or a single row."""
        pieces = [ids for ids, _ in texts]
        logits = self.model(
            input_ids=pad_sequence(pieces, batch_first=True, padding_value=self.tokenizer.pad_token_id),
            attention_mask=pad_sequence([torch.ones_like(ids) for ids in pieces], batch_first=True),
        ).logits
        if not self.tagging:
            return list(logits[:, None])
        return [rows[list(firsts.values())] for rows, (_, firsts) in zip(logits, texts, strict=True)]

    def targets(self, example: Example, text: Encoded) -> Tensor:
        labels = _labels(example)
        places = text[1] if self.tagging else [0]
        return torch.tensor([self.labels.index(labels[place]) for place in places], dtype=torch.long)

    @torch.inference_mode()
    def predict(self, examples: Sequence[Example]) -> list[Answer]:
        self.model.eval()
        texts, answers = self.encode(examples), {}
        for batch in _batches(texts, _BATCH_SIZE):
            for index, logits in zip(batch, self.logits([texts[i] for i in batch]), strict=True):
                labels = [self.labels[label] for label in logits.argmax(-1).tolist()]
                answers[index] = self._answer(labels, list(texts[index][1]))
        return [answers[index] for index in range(len(texts))]

    def _answer(self, labels: list[str], words: list[int]) -> Answer:
        if not self.tagging:
            return Answer(labels[0], 1.0)
        # A token that the tokenizer drops, such as a zero-width space, must not shift the tags after it.
        tags = dict(zip(words, labels, strict=True))
        return Answer(None, 1.0, tags=[tags.get(word, "O") for word in range(max(words, default=-1) + 1)])


def train(split: Split, *, minutes: float, encoder: str) -> Predict:
    started, seconds = time.monotonic(), 60 * minutes * (1 - _CLOSING_SHARE)
    transformers.set_seed(0)
    head = PlainHead(encoder, split.train)
    model, texts = head.model, head.encode(split.train)
    targets = [head.targets(*pair) for pair in zip(split.train, texts, strict=True)]
    rate = _RATE * _RATE_WIDTH / model.config.hidden_size
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.01, fused=True)
    steps = max(_EPOCHS * math.ceil(len(texts) / _BATCH_SIZE), _LEAST_STEPS)

    step, done, best_score, best = 0, 0.0, -1.0, {}
    while done < 1:
        model.train()
        for batch in _batches(texts, _BATCH_SIZE, shuffle=True):
            step += 1
            # The rate follows the clock too, so a run that meets the cap has still wound down.
            if (done := max(step / steps, (time.monotonic() - started) / seconds)) >= 1:
                break
            optimiser.param_groups[0]["lr"] = rate * min(
                done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE)
            )
            logits = torch.cat(head.logits([texts[index] for index in batch]))
            torch.nn.functional.cross_entropy(logits, torch.cat([targets[i] for i in batch])).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
        if (value := score(head.predict, split.valid, split.metric) or 0) >= best_score:
            best_score, best = value, deepcopy(model.state_dict())
    model.load_state_dict(best)
    return head.predict


def _labels(example: Example) -> list[str]:
    return example.tags or [str(example.answer)]


def _first_pieces(words: Sequence[int | None]) -> dict[int, int]:
    firsts: dict[int, int] = {}
    for place, word in enumerate(words):
        if word is not None:
            firsts.setdefault(word, place)
    return firsts


def _batches(texts: Sequence[Encoded], size: int, *, shuffle: bool = False) -> list[list[int]]:
    """Texts of like length go together, to waste little on padding."""
    jitter = 4 if shuffle else 0  # pieces, so that the batches differ in each epoch
    order = sorted(range(len(texts)), key=lambda index: len(texts[index][0]) + jitter * random.random())
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return random.sample(batches, len(batches)) if shuffle else batches
