"""What training tells its caller, while it runs and when it ends."""

from collections.abc import Callable
from typing import Literal

from dynmem.config import Record

Stop = Literal["interrupted", "diverged"]


class Progress(Record):
    done: float  # from 0 to 1; it jumps ahead when training stops early
    seconds: float
    seconds_left: float  # at most
    step: int
    examples: int  # trained on so far, counting repeats and derived ones
    valid_accuracy: float | None


OnProgress = Callable[[Progress], None]


class Check(Record):
    """One validation of a run. The losses cover answers and evidence."""

    step: int
    train_loss: float
    valid_loss: float
    valid_accuracy: float


class Summary(Record):
    """Accuracies are from 0 to 1: for each word with tags, for each sub-word with free text."""

    train_examples: int
    valid_examples: int
    train_accuracy: float
    valid_accuracy: float | None  # None when there was too little data to hold any out
    most_common_accuracy: float  # of always giving the most common answer, on the validation data
    learned: bool  # whether validation beat the most common answer by more than chance
    steps: int
    seconds: float
    parameters: int
    history: list[Check]
    stopped: Stop | None = None  # what ended the run before its schedule did


def divergence_message(step: int, outcome: str) -> str:
    return f"the loss stopped being a number (NaN) at step {step:,}, and {outcome}; try a lower learning_rate"
