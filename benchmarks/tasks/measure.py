"""Training and measuring one cell. This runs in a fresh process, whose peak memory is the cell's."""

import importlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dynmem
from benchmarks.common import peak_megabytes, percent
from benchmarks.tasks.data import TASKS, Predict, Split, read_split, score, unlabelled
from benchmarks.tasks.systems import Cell

_WARM_UP_EXAMPLES, _LEAST_TIMED_SECONDS = 32, 1.0
_TIMED_EXAMPLES, _TIMED_WITH_AN_ENCODER = 4096, 256


@dataclass(frozen=True)
class Row:
    task: str
    part: str
    score: float | None  # out of 100
    training_seconds: float
    sentences_a_second: float
    peak_megabytes: float


def measure(cell: Cell, folder: Path) -> list[Row]:
    read = partial(read_split, phrases=cell.phrases, validation=cell.validation, limit=cell.limit)
    splits = {task: read(TASKS[task], folder) for task in cell.tasks}
    train = _prepare(cell, list(splits.values()))
    start = time.perf_counter()
    predict = train(**cell.options)
    seconds = time.perf_counter() - start

    rows, timed = [], _TIMED_WITH_AN_ENCODER if cell.options.get("encoder") else _TIMED_EXAMPLES
    for task, split in splits.items():
        predict(unlabelled(split.train[:_WARM_UP_EXAMPLES], keep_tokens=False))
        for part, examples in split.scored.items():
            speed = _speed(predict, examples[:: 1 + len(examples) // timed])
            value = score(predict, examples, split.metric)
            if value is not None and split.metric != "bleu":
                value = percent(value)
            rows.append(Row(task, part, value, seconds, speed, peak_megabytes()))
    return rows


def _prepare(cell: Cell, splits: Sequence[Split]) -> Callable[..., Predict]:
    """Import the libraries and download the encoder, which are no part of the training time."""
    if encoder := cell.options.get("encoder"):
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        transformers.AutoTokenizer.from_pretrained(encoder, trust_remote_code=False)
        transformers.AutoModel.from_pretrained(encoder, use_safetensors=True, trust_remote_code=False)
    if cell.peer:
        return partial(
            importlib.import_module(f"benchmarks.peers.{cell.peer}").train, splits[0].with_validation()
        )

    if len(splits) > 1:  # the stories share a skill, and each file needs its part of the validation
        splits = [split.with_validation() for split in splits]
    examples = [example for split in splits for example in split.train]
    valid = [example for split in splits for example in split.valid]
    train_reader = dynmem.Reader.train

    def train(**options: Any) -> Predict:
        return train_reader(examples, valid=valid or None, **options).predict

    return train


def _speed(predict: Predict, examples: Sequence[dynmem.Example]) -> float:
    """Examples a second from raw text, so a tagger splits the words itself."""
    raw, done, start = unlabelled(examples, keep_tokens=False), 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < _LEAST_TIMED_SECONDS:
        done += len(predict(raw))
    return done / seconds
