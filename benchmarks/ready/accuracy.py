"""Recall and answers, question by question."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random

from benchmarks.ready import scoring
from benchmarks.ready.ours import Ours, load_reader
from benchmarks.ready.results import Result
from benchmarks.ready.sets import BABI, FACTS, MULTI_HOP, collections
from benchmarks.ready.systems import SYSTEMS, Pipeline, System
from dynmem.training.ready.collection import Collection, Question

MEASURES = ("recall", "answers")
RECALL_SETS = (*MULTI_HOP, "locomo")
DEPTHS = (2, 5, 10)
_SAMPLE, _LARGER_SAMPLES = 150, {"squad2": 300, "locomo": 300}
_QUESTIONS_AT_ONCE = 50  # an interrupted run loses no more than these


def applies(measure: str, system: System, name: str) -> bool:
    if measure == "recall":
        return name in RECALL_SETS
    if system.finder == "dynmem" and system.reranked:
        return name in RECALL_SETS
    return system.titles and system.passes is None


def on_sample_only(measure: str, system: System, name: str) -> bool:
    """The rows that would take hours of one core on all the questions."""
    if system.finder != "dynmem":
        return system.reranked or measure == "answers"
    return system.reranked and (measure, name) != ("recall", "locomo")


class Accuracy:
    def __init__(
        self, data: Path, split: str, model: str, vectors: Path, cap: int | None, whole: bool
    ) -> None:
        """`cap` limits the questions of a set. With `whole`, the slow rows go beyond the sample."""
        self.split, self.vectors, self.cap, self.whole = split, vectors, cap, whole
        self.collections = cache(partial(collections, data, split=split))
        self.reader = cache(partial(load_reader, model=model))
        self.models = None

    def run(self, measure: str, key: str, name: str, done: Container[int] = ()) -> Iterator[Result]:
        """The results of one system on one set, but for the questions that are `done`."""
        system, parts = SYSTEMS[key], self.collections(name)
        # One seeded order for all systems, so that each sample and each cap is a part of every larger one.
        order = list(range(sum(len(part.questions) for part in parts)))
        Random(0).shuffle(order)
        sample = order[: _LARGER_SAMPLES.get(name, _SAMPLE)]
        whole = self.whole or not on_sample_only(measure, system, name)
        wanted = set((order if whole else sample)[: self.cap]).difference(done)
        score: Callable[..., Iterator[tuple[dict, dict]]] = _recall if measure == "recall" else _answers
        first = 0
        for part in parts:
            asked = [(n, question) for n, question in enumerate(part.questions, first) if n in wanted]
            first += len(part.questions)
            if not asked:
                continue
            pipeline = self._pipeline(system, name, part)
            for start in range(0, len(asked), _QUESTIONS_AT_ONCE):
                numbers, questions = zip(*asked[start : start + _QUESTIONS_AT_ONCE], strict=True)
                for n, question, (scores, details) in zip(
                    numbers, questions, score(pipeline, questions), strict=True
                ):
                    details["kind"] = question.kind
                    yield Result(measure, key, name, scores, self.split, n, n in sample, details)

    def _pipeline(self, system: System, name: str, part: Collection) -> Pipeline:
        if system.finder == "dynmem":
            return Ours(system, self.reader(system), part, raw=name in FACTS + BABI)
        from benchmarks.ready.peers import Models, Peer  # dynmem's rows need none of the peers' packages

        self.models = self.models or Models("bfloat16", self.vectors)
        return Peer(system, self.models, part)


def _recall(pipeline: Pipeline, questions: Sequence[Question]) -> Iterator[tuple[dict, dict]]:
    for question, ranked in zip(questions, pipeline.search([each.text for each in questions]), strict=True):
        yield {f"recall@{k}": scoring.recall(ranked, question, k) for k in DEPTHS}, {"ranked": ranked}


def _answers(pipeline: Pipeline, questions: Sequence[Question]) -> Iterator[tuple[dict, dict]]:
    for question, reply in zip(questions, pipeline.ask([each.text for each in questions]), strict=True):
        scorers = (scoring.f1, scoring.exact_match, scoring.holds_label)
        scores = {scorer.__name__: scorer(reply.text, question.answers) for scorer in scorers}
        yield (
            scores | {"confidence": reply.confidence, "declined": reply.text is None},
            {"answer": reply.text},
        )
