"""The learning rate, and when to stop: warm up, hold while validation improves, then wind down."""

import math
from dataclasses import dataclass

_WARM_UP = 100
_WIND_DOWN = 0.3  # of the whole run
_NEARLY_PERFECT, _SOLVED_LOSS = 0.97, 0.03


@dataclass(frozen=True)
class Score:
    accuracy: float
    loss: float
    noise: float = 0.0  # the standard error of the accuracy


@dataclass
class Schedule:
    most_steps: int
    patience: int
    seconds: float
    wind_down_from: int | None = None
    best_accuracy: float = -1.0
    least_loss: float = math.inf
    stalls: float = 0.0

    @property
    def has_learned(self) -> bool:
        """Whether validation is nearly perfect, or as good as it will get."""
        return self.best_accuracy >= _NEARLY_PERFECT or self.wind_down_from is not None

    def done(self, step: int, elapsed: float) -> float:
        """How much of the run is over, from 0 to 1."""
        last = self.most_steps
        if self.wind_down_from is not None:
            last = min(last, math.ceil(self.wind_down_from / (1 - _WIND_DOWN)))
        return min(1.0, max(step / last, elapsed / self.seconds))

    def rate(self, step: int, elapsed: float) -> float:
        """The share of the peak learning rate."""
        done = self.done(step, elapsed)
        warm = max((step + 1) / _WARM_UP, 10 * done)
        return min(1.0, warm, (1 - done) / _WIND_DOWN)

    def observe(self, step: int, valid: Score, train_loss: float) -> None:
        improved = valid.accuracy > self.best_accuracy or valid.loss < 0.98 * self.least_loss
        self.best_accuracy = max(self.best_accuracy, valid.accuracy)
        self.least_loss = min(self.least_loss, valid.loss)
        # While the training data is fitted no better than validation, this is a plateau that may yet end.
        on_plateau = valid.loss < 1.1 * train_loss and valid.accuracy < _NEARLY_PERFECT
        self.stalls = 0 if improved else self.stalls + (0.25 if on_plateau else 1)
        solved = valid.accuracy == 1 and valid.loss < _SOLVED_LOSS and train_loss < 3 * _SOLVED_LOSS
        if self.wind_down_from is None and (solved or self.stalls >= self.patience):
            self.wind_down_from = step
