"""All that changes as a run goes on, and so all that a checkpoint holds."""

from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from torch import Tensor

from dynmem.network.network import Network
from dynmem.training.course import Course
from dynmem.training.optimiser import Optimiser
from dynmem.training.report import Check
from dynmem.training.schedule import Schedule, Score

_PLAIN = ("budget", "step", "seconds", "examples", "words", "losses", "best_weights")


class Steps:
    """One epoch after another. A place in them is the generator that shuffled the epoch, and a count."""

    def __init__(self, course: Course) -> None:
        self.course, self.taken = course, 0
        self.errors: list[float] = []  # at the last validation, for `Course.focus`
        self._shuffle()

    def __next__(self) -> tuple[int, list[int]]:
        if self.taken == len(self.epoch):
            self._shuffle()
        self.taken += 1
        return self.epoch[self.taken - 1]

    def export(self) -> dict[str, Any]:
        now = self.course.random.bit_generator.state, self.errors
        return {"shuffler": self.shuffler, "taken": self.taken, "now": now}

    def restore(self, saved: dict[str, Any]) -> None:
        generator = self.course.random.bit_generator
        generator.state, self.errors = saved["shuffler"]
        self._shuffle()
        self.taken, (generator.state, self.errors) = saved["taken"], saved["now"]

    def _shuffle(self) -> None:
        self.shuffler = self.course.random.bit_generator.state, self.errors
        self.epoch, self.taken = self.course.epoch(self.errors), 0


@dataclass
class State:
    network: Network
    course: Course
    optimiser: Optimiser
    schedule: Schedule
    steps: Steps
    interval: int  # steps between validations
    budget: float  # the seconds that the steps and the closing work may take
    step: int = 0
    seconds: float = 0.0
    examples: int = 0
    words: int = 0
    losses: list[float] = field(default_factory=list)  # since the last validation
    history: list[Check] = field(default_factory=list)
    best_score: Score | None = None
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def export(self) -> dict[str, Any]:
        """JSON values and tensors."""
        distractors, device = self.course.distractors, self.network.device
        return {name: getattr(self, name) for name in _PLAIN} | {
            "weights": self.network.state_dict(),
            "optimiser": self.optimiser.export(),
            "schedule": asdict(self.schedule),
            "steps": self.steps.export(),
            "history": [check.model_dump() for check in self.history],
            "best_score": self.best_score and asdict(self.best_score),
            "random": torch.get_rng_state(),
            "cuda_random": torch.cuda.get_rng_state(device) if device.type == "cuda" else None,
            "mined": distractors
            and [torch.from_numpy(distractors.hard), torch.from_numpy(distractors.fooling)],
        }

    def restore(self, saved: dict[str, Any]) -> None:
        for name in _PLAIN:
            setattr(self, name, saved[name])
        self.network.load_state_dict(saved["weights"])
        self.optimiser.restore(saved["optimiser"])
        self.schedule = Schedule(**saved["schedule"])
        self.steps.restore(saved["steps"])
        self.history = list(map(Check.parse, saved["history"]))
        self.best_score = saved["best_score"] and Score(**saved["best_score"])
        torch.set_rng_state(saved["random"])
        if self.network.device.type == "cuda" and saved["cuda_random"] is not None:
            torch.cuda.set_rng_state(saved["cuda_random"], self.network.device)
        if distractors := self.course.distractors:
            distractors.hard, distractors.fooling = (part.numpy() for part in saved["mined"])
