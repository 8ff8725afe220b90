"""What is settled once the weights are: how far the passes reach, calibration, and a sample to show."""

import torch

from dynmem.answering.options import Options
from dynmem.answering.predictor import Predictor
from dynmem.blueprint import Blueprint
from dynmem.data.vocabulary import count_words
from dynmem.metrics import rightness
from dynmem.network.episodic.fast import FastMemory
from dynmem.network.episodic.reach import Reach
from dynmem.network.network import Network
from dynmem.skills.calibration import Calibration
from dynmem.training.course import Course
from dynmem.training.sample import make_sample
from dynmem.training.scoring import score, seen_sample

_SAME_LOSS, _ENOUGH_EXAMPLES = 0.003, 500


def finish(network: Network, course: Course) -> Blueprint:
    blueprint = course.blueprint.model_copy(update={"reach": _find_reach(network, course)})
    predictor, uses, skills = Predictor(blueprint, network), count_words(course.counts), []
    for lesson in course.lessons:
        answered = [pair for pair in predictor.stream(lesson.held_out, Options()) if pair[1].text is not None]
        calibration = Calibration.fit([a.confidence for _, a in answered], [rightness(*p) for p in answered])
        sample = make_sample(lesson.shown, uses, predictor)
        skills.append(lesson.skill.model_copy(update={"calibration": calibration, "sample": sample}))
    return blueprint.model_copy(update={"skills": skills})


def _find_reach(network: Network, course: Course) -> Reach:
    """Keep the passes to the facts that an entity leads to, if that costs nothing on the data."""
    memory, blueprint = network.memory, course.blueprint
    if not (isinstance(memory, FastMemory) and memory.passes and blueprint.vocabulary.entities):
        return Reach()
    # With open text in the vocabulary, a new name may be a known word and so no entity.
    if blueprint.reads_prose or any(skill.reads_words for skill in blueprint.skills):
        return Reach()
    memory.reach = Reach()
    free = score(network, course, seen_sample)
    memory.reach = Reach(follows_links=True)
    bound = score(network, course, seen_sample)
    memory.reach = Reach(
        follows_links=bound.accuracy >= free.accuracy and bound.loss <= free.loss + _SAME_LOSS
    )
    memory.reach = memory.reach.model_copy(update={"idle_passes": _idle_passes(network, course)})
    return memory.reach


@torch.no_grad()
def _idle_passes(network: Network, course: Course) -> list[int]:
    """Those that open no gate on any of enough examples."""
    lesson = course.lessons[0]
    if len(examples := seen_sample(lesson)) < _ENOUGH_EXAMPLES:
        return []
    batches = (batch.to(network.device) for batch in course.scoring_batches(lesson, examples))
    heaviest = torch.stack([network(batch).memory.weights.amax((0, 2)) for batch in batches]).amax(0)
    return [number for number, weight in enumerate(heaviest.tolist()) if not weight]
