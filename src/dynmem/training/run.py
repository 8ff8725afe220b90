"""A run from end to end: prepare or resume, train, finish, and save."""

import logging
import math
import os
import signal
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from dynmem.config import Config
from dynmem.digests import digest_weights
from dynmem.errors import DynmemError
from dynmem.example import Example
from dynmem.folder import PathLike, check_destination
from dynmem.storage import Trained, load_model
from dynmem.training.carrying import carry_weights
from dynmem.training.continuing import inherit_options, keep_untaught
from dynmem.training.course import Course
from dynmem.training.finishing import finish
from dynmem.training.keeping.keeper import Keeper
from dynmem.training.keeping.recipe import Recipe
from dynmem.training.keeping.signals import Signals
from dynmem.training.processes.team import Team, joining
from dynmem.training.report import OnProgress, Stop, divergence_message
from dynmem.training.scoring import summarise
from dynmem.training.state import State
from dynmem.training.trainer import first_state, fit

_log = logging.getLogger(__name__)


class _Given(NamedTuple):
    examples: Sequence[Example]
    valid: Sequence[Example] | None
    config: Config
    init: Trained | None


@dataclass(frozen=True, kw_only=True)
class Run:
    """The arguments of `Reader.train`."""

    options: Mapping[str, Any]
    out: PathLike | None
    overwrite: bool
    resume: bool
    init: Trained | PathLike | None
    on_progress: OnProgress | None

    def train(self, examples: Iterable[Example], valid: Iterable[Example] | None) -> tuple[Trained, int]:
        """The best model, and the number of the signal that cut the run short, or 0."""
        if self.out is None and (self.resume or self.overwrite):
            raise DynmemError("resume and overwrite need out, the folder of the run")
        started = time.monotonic()
        init = self.init if self.init is None or isinstance(self.init, Trained) else load_model(self.init)
        config = inherit_options(self.options, init.blueprint) if init else Config.parse(self.options)
        with joining(config.device) as team, torch.enable_grad():
            if (out := self.out) is not None:
                team.on_first(lambda: check_destination(out, self.overwrite, resume=self.resume))
            with torch.random.fork_rng([team.device] if team.device.type == "cuda" else []):
                given = _Given(list(examples), None if valid is None else list(valid), config, init)
                return self._train(given, team, started)

    def _train(self, given: _Given, team: Team, started: float) -> tuple[Trained, int]:
        examples, valid, config, init = given
        keeper, resumed = self._keeper(given, team), None
        if keeper and self.resume and not (resumed := keeper.find_checkpoint()):
            if ended := keeper.find_result():
                _log.info("This run has already ended, so there is nothing to resume.")
                return ended._replace(network=ended.network.to(team.device)), 0
            _log.info("There is no checkpoint to resume, so training starts from the beginning.")

        base = resumed.base if resumed else init.blueprint if init else None
        torch.manual_seed(config.seed)
        course = Course(examples, valid, config, base)
        if team.size > 1:
            team.require_same(course.digest(), "how they prepared the data")
        network = course.blueprint.build(course.head_start)
        if init and not resumed:
            carry_weights(init, course, network)
            _log.info(
                "The model may forget what these examples do not show. To prevent that, add some old ones."
            )
        deadline = started + 60 * config.minutes if config.minutes else math.inf
        state = first_state(network.to(team.device).train(), course, deadline, team)
        if keeper:
            keeper.begin(state, resumed)
        return self._fit_and_save(state, team, keeper, started - state.seconds)

    def _fit_and_save(
        self, state: State, team: Team, keeper: Keeper | None, started: float
    ) -> tuple[Trained, int]:
        # With no folder to save in, SIGTERM has nothing to wait for.
        with Signals(signal.SIGINT, *[signal.SIGTERM] * bool(keeper)) as signals:
            stopped = fit(state, team, keeper, signals, self.on_progress if team.is_first else None)
            model = _best_model(state, stopped, started)
            if keeper and model:
                keeper.save_model(model)
            if keeper and stopped != "interrupted":
                keeper.discard_checkpoint()
        if not model:
            raise DynmemError(divergence_message(state.step, "there was no good model yet"))
        return model, signals.received or signal.SIGTERM * (stopped == "interrupted")

    def _keeper(self, given: _Given, team: Team) -> Keeper | None:
        if self.out is None and team.size == 1:
            return None
        recipe = Recipe.of(
            given.config, given.examples, given.valid, self._name(given.init) if given.init else None
        )
        team.require_same(recipe.model_dump_json(), "their examples or options")
        return None if self.out is None else Keeper(self.out, recipe, team, overwrite=self.overwrite)

    def _name(self, init: Trained) -> str:
        """A digest of the initial model, unless the run itself replaces that model."""
        folders = [
            os.path.realpath(path) for path in (self.init, self.out) if isinstance(path, str | os.PathLike)
        ]
        if len(set(folders)) < len(folders):
            return "in place"
        return digest_weights(init.blueprint, init.network)


def _best_model(state: State, stopped: Stop | None, started: float) -> Trained | None:
    if not state.best_score:
        return None
    network, course = state.network.eval(), state.course
    network.load_state_dict(state.best_weights)
    blueprint = keep_untaught(finish(network, course), course.blueprint, course.base, network)
    summary = summarise(network, course, state.best_score, state.history, started)
    return Trained(blueprint, network, summary.model_copy(update={"steps": state.step, "stopped": stopped}))
