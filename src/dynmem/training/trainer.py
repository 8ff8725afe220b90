"""The one training loop, for every model and every kind of answer."""

import logging
import math
import time

import numpy as np
import torch

from dynmem.blueprint import Blueprint
from dynmem.network.network import Network
from dynmem.training.course import Course
from dynmem.training.keeping.keeper import Keeper
from dynmem.training.keeping.signals import Signals
from dynmem.training.objective import Objective
from dynmem.training.optimiser import Optimiser
from dynmem.training.processes.sharing import take_share
from dynmem.training.processes.team import Team
from dynmem.training.report import Check, OnProgress, Progress, Stop
from dynmem.training.schedule import Schedule
from dynmem.training.scoring import closing_words, focus_errors, score
from dynmem.training.state import State, Steps

_log = logging.getLogger(__name__)

_LEAST_INTERVAL, _MOST_INTERVAL = 50, 500  # steps between validations
_SIEVE_STEPS = 600  # validation can be perfect long before the sieve has seen enough
_SCORING_COST = 0.4  # of a word, beside training on it


def first_state(network: Network, course: Course, deadline: float, team: Team) -> State:
    config, steps = course.blueprint.config, Steps(course)
    optimiser = Optimiser(network, config)
    [budget] = team.add(max(1e-3, deadline - time.monotonic()) if team.is_first else 0)
    schedule = Schedule(config.chosen("epochs") * len(steps.epoch), config.chosen("patience"), budget)
    schedule.firms_up = _firms_up(course.blueprint)
    schedule.firms_gently = schedule.firms_up and bool(course.focus.valid)
    schedule.least_steps = _SIEVE_STEPS if course.distractors else 0
    interval = min(max(len(steps.epoch) // _LEAST_INTERVAL, 1) * _LEAST_INTERVAL, _MOST_INTERVAL)
    return State(network, course, optimiser, schedule, steps, interval, budget)


def fit(
    state: State, team: Team, keeper: Keeper | None, signals: Signals, on_progress: OnProgress | None
) -> Stop | None:
    """Train until the schedule ends, or say what stopped it sooner. The result is in `state.best_weights`."""
    network, course, schedule = state.network, state.course, state.schedule
    objective = team.averaging_gradients(Objective(network))
    began, closing = time.monotonic() - state.seconds, _SCORING_COST * closing_words(course)
    while True:
        state.step = step = state.step + 1
        team.seed_step(course.blueprint.config.seed, step)
        network.memory.firm_up(firmness := schedule.firmness(step))
        lesson, group = next(state.steps)
        share = take_share(course, lesson, group, team)
        loss, reported = objective(lesson, share, step, priced=schedule.prices_reading)
        stepped = state.optimiser.step(loss, schedule.rate(step - 1, state.seconds))

        # Every decision below rests on numbers that all the processes have, and on the first one's clock.
        total_loss, state.seconds, signalled = team.add(
            float(reported) if stepped else math.nan,
            (time.monotonic() - began) * team.is_first,
            signals.received,
        )
        if not math.isfinite(total_loss):
            _validate(state, team, firmness)  # the fault may lie in one batch, which moved no weight
            return "diverged"
        state.losses.append(total_loss / team.size)
        state.examples += len(group)
        state.words += share.words
        # Leave time for the last validation and the summary.
        schedule.seconds = state.budget - min(state.budget / 2, state.seconds / state.words * closing)
        done = schedule.done(step, state.seconds)
        if (step % state.interval == 0 or done == 1) and not _validate(state, team, firmness):
            return "diverged"
        if on_progress:
            on_progress(_progress(state, done))
        if done == 1:
            return None
        if signalled:
            _log.info("Stopping, with the best model so far. Ctrl-C again quits at once.")
            if keeper:
                keeper.save_checkpoint(state)  # first, as an unbroken run would not validate here
            _validate(state, team, firmness)
            return "interrupted"
        if keeper:
            keeper.save_if_due(state)


def _validate(state: State, team: Team, firmness: float) -> bool:
    """Score any new weights, and keep them if they are the best. Returns whether the loss is a number."""
    if not state.losses:
        return True
    network, schedule = state.network, state.schedule
    train_loss, state.losses = float(torch.tensor(state.losses).mean()), []
    team.copy_first(network.parameters())  # unlike machines round their updates differently
    valid = score(network, state.course, team=team)
    if not math.isfinite(valid.loss + train_loss):
        return False
    state.steps.errors = focus_errors(network, state.course, team)
    if distractors := state.course.distractors:
        distractors.mine(network)
        distractors.hard, distractors.fooling = (
            np.frombuffer(team.from_first(mined.tobytes()), mined.dtype).copy()
            for mined in (distractors.hard, distractors.fooling)
        )
    state.history.append(
        Check(step=state.step, train_loss=train_loss, valid_loss=valid.loss, valid_accuracy=valid.accuracy)
    )
    answer_weight, _ = network.memory.loss_weights(state.step)
    if answer_weight:
        schedule.observe(state.step, valid, train_loss, state.seconds, state.steps.errors)
    # Later weights have seen more, so earlier ones must win by more than the noise.
    # Firm gates are worth a little more than that, as only they show the evidence.
    if valid.accuracy >= schedule.best_accuracy - valid.noise * (1.5 if firmness == 1 else 0.5):
        state.best_score, schedule.kept_at = valid, state.step
        state.best_weights = {name: value.clone() for name, value in network.state_dict().items()}
    elif schedule.give_up_firming(state.step, valid):
        network.load_state_dict(state.best_weights)
        state.steps.errors = focus_errors(network, state.course, team)
    return True


def _progress(state: State, done: float) -> Progress:
    return Progress(
        done=done,
        seconds=state.seconds,
        seconds_left=state.seconds * (1 - done) / done,
        step=state.step,
        examples=state.examples,
        valid_accuracy=state.history[-1].valid_accuracy if state.history else None,
    )


def _firms_up(blueprint: Blueprint) -> bool:
    """Evidence labels open and shut the gates by themselves."""
    reads_facts = not all(skill.reads_words for skill in blueprint.skills)
    return blueprint.config.model == "fast" and reads_facts and not blueprint.supervised
