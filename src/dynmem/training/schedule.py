"""The learning rate, and when to stop: warm up, hold while validation improves, then wind down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_WARM_UP = 100
_WIND_DOWN = 0.3  # of the whole run
_NEARLY_PERFECT, _LEARNED, _SOLVED_LOSS = 0.97, 0.99, 0.03
_FIRMING_STEPS, _FIRMING_SHARE = 200, 0.15
_PATTERN_LEARNED, _GENTLE_RATE = 0.05, 0.25  # an error, and a share of the rate
_RECOVERY_STEPS, _CLEARLY_WORSE = 1500, 3  # the second in standard errors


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
    least_steps: int = 0  # before winding down early
    firms_up: bool = False
    firms_gently: bool = False  # at the full rate, the many kinds of question of a long run undo each other
    learned_at: int | None = None  # when validation became nearly perfect, or as good as it will get
    wind_down_from: int | None = None
    best_accuracy: float = -1.0
    least_loss: float = math.inf
    stalls: float = 0.0
    kept_at: int = 0  # the step of the best weights
    went_back_to: int | None = None  # the step whose weights the run returned to, as firming up had failed

    def firmness(self, step: int) -> float:
        """From 0 to 1. It rises once the answers are learned, and never so fast that gates cannot follow."""
        if not self.firms_up or self.learned_at is None:
            return 0.0
        since = max(0, (self.went_back_to or step) - self.learned_at)
        return min(1.0, since / max(_FIRMING_STEPS, _FIRMING_SHARE * self.learned_at))

    @property
    def prices_reading(self) -> bool:
        """Not before the answers are learned, as a gate that shuts early never finds its use."""
        return self.learned_at is not None and self.went_back_to is None

    def give_up_firming(self, step: int, valid: Score) -> bool:
        """Whether it has cost answers for so long that the run is to wind down from its best weights."""
        if not self.firmness(step) or self.went_back_to or step - self.kept_at < _RECOVERY_STEPS:
            return False
        if valid.accuracy >= self.best_accuracy - _CLEARLY_WORSE * valid.noise:
            return False
        self.went_back_to, self.wind_down_from = self.kept_at, self.wind_down_from or step
        return True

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
        peak = _GENTLE_RATE if self.firms_gently and self.learned_at is not None else 1.0
        return peak * min(1.0, warm, (1 - done) / _WIND_DOWN)

    def observe(
        self, step: int, valid: Score, train_loss: float, elapsed: float = 0.0, errors: Sequence[float] = ()
    ) -> None:
        """`errors` are those of each pattern of question, as a mean can hide one that is on a plateau."""
        improved = valid.accuracy > self.best_accuracy or valid.loss < 0.98 * self.least_loss
        self.best_accuracy = max(self.best_accuracy, valid.accuracy)
        self.least_loss = min(self.least_loss, valid.loss)
        # While the training data is fitted no better than validation, this is a plateau that may yet end.
        on_plateau = valid.loss < 1.1 * train_loss and valid.accuracy < _NEARLY_PERFECT
        self.stalls = 0 if improved else self.stalls + (0.25 if on_plateau else 1)
        # Firming up shuts gates at random, which keeps the training loss up.
        fitted = train_loss < 3 * _SOLVED_LOSS or self.firms_up
        solved = valid.accuracy == 1 and valid.loss < _SOLVED_LOSS and fitted
        stalled = self.stalls >= self.patience
        is_late = self.firms_up and self.done(step, elapsed) >= 1 - _WIND_DOWN
        learned = valid.accuracy + valid.noise >= _LEARNED and max(errors, default=0) <= _PATTERN_LEARNED
        if self.learned_at is None and (stalled or is_late or learned):
            self.learned_at = step
        is_firm = not self.firms_up or self.firmness(step) == 1
        if self.wind_down_from is None and step >= self.least_steps and is_firm and (solved or stalled):
            self.wind_down_from = step
