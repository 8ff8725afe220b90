"""The clocks that both sides of the speed benchmark are measured by."""

import re
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any

from benchmarks.common import peak_megabytes
from dynmem import DynmemError, Example

_WARM_UP_EXAMPLES, _WARM_UP_ASKS, _LEAST_TIMED_SECONDS = 128, 5, 10.0


@dataclass(frozen=True)
class Figure:
    value: float
    accuracy: float | None = None  # from 0 to 1
    fell_short: bool = False  # the run ended before its goal, so the true time is longer
    megabytes: float | None = None  # the peak of the process


def with_peak_memory(figure: Figure) -> Figure:
    return replace(figure, megabytes=max(peak_megabytes(), peak_megabytes(resource.RUSAGE_CHILDREN)))


def start_clock() -> Callable[[], float]:
    """A function that gives the seconds since now, PyTorch having finished loading."""
    import torch

    torch.optim.SGD([torch.zeros(1)])  # the first optimiser imports as much again as `import torch`
    start = time.perf_counter()
    return lambda: time.perf_counter() - start


def time_prediction(predict: Callable[[list[dict[str, str]]], Any], examples: Sequence[Example]) -> Figure:
    """Examples a second from raw text, so each side splits the sentences and words itself."""
    records = [{"context": example.text, "question": example.question} for example in examples]
    predict(records[:_WARM_UP_EXAMPLES])
    done, start = 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < _LEAST_TIMED_SECONDS:
        done += len(predict(records))
    return with_peak_memory(Figure(done / seconds))


def time_asking(ask: Callable[[str, str], str | None], examples: Sequence[Example]) -> Figure:
    """The median milliseconds of one question, asked of raw text."""
    for example in examples[:_WARM_UP_ASKS]:
        ask(example.text, example.question)
    seconds, right = [], []
    for example in examples:
        text, start = example.text, time.perf_counter()
        answer = ask(text, example.question)
        seconds.append(time.perf_counter() - start)
        right.append(_content_words(answer) == _content_words(example.answer))
    return with_peak_memory(Figure(1000 * median(seconds), fmean(right)))


def run_command(*command: object) -> str:
    """Its standard output."""
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if run.returncode:
        raise DynmemError(f"{' '.join(run.args)} failed: {run.stderr.strip()}")
    return run.stdout


def _content_words(text: str | None) -> list[str]:
    """As SQuAD compares answers, so that "the garden." is right for "garden"."""
    return [word for word in re.findall(r"\w+", (text or "").lower()) if word not in ("a", "an", "the")]
