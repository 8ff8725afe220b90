"""The ready reader. Searching needs only NumPy; PyTorch is loaded for the first answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from dynmem import limits
from dynmem.answering import abstain
from dynmem.answering.options import Options
from dynmem.answering.ready import results
from dynmem.answering.ready.passages import Passages
from dynmem.answering.ready.passes import PASSES, Rescore
from dynmem.answering.ready.reading import Reading, confidence, read
from dynmem.answering.ready.retrieval import find_passages, shortlist
from dynmem.answering.ready.spans import Guesses, among, guess
from dynmem.answering.ready.weights import Weights, load_adapted, packaged
from dynmem.data.transcript import Transcript
from dynmem.example import Example
from dynmem.folder import PathLike
from dynmem.memory.openings import speaker_label
from dynmem.memory.terms import index_words
from dynmem.result import Answer, Hit, RunnerUp

if TYPE_CHECKING:
    from dynmem.answering.ready.answer_model import AnswerModel
    from dynmem.answering.ready.reranker import Reranker

_UNSTATED = 0.7
_LEAST_CONFIDENCE, _LEAST_FOR_VERDICT = 0.1, 0.6  # a coin gets half of yes or no
_EXAMPLE = {
    "context": [
        "Ana works for Brightloom.",
        "Tomas works for Kestrel Freight.",
        "Kestrel Freight was founded by Omar Diaz.",
        "Brightloom was founded by Ilse Marchetti in 2011.",
    ],
    "question": "Who founded the firm that Ana works for?",
}


@dataclass(frozen=True)
class ReadyEncoding:
    answerer: "ReadyAnswerer"
    passages: Passages

    def update(self) -> None:
        self.passages.update()

    def answer(self, asked: Example, options: Options) -> Answer:
        return self.answerer.answer(self.passages, asked, options)


@dataclass(eq=False)
class ReadyAnswerer:
    weights: Weights
    device: str = "cpu"
    answer_model: str | None = None  # a copy of the one that the weights name
    reranker: str | None = None

    @classmethod
    def load(
        cls,
        folder: PathLike | None = None,
        *,
        device: str = "cpu",
        answer_model: PathLike | None = None,
        reranker: PathLike | None = None,
    ) -> Self:
        names = [None if name is None else str(name) for name in (answer_model, reranker)]
        return cls(packaged() if folder is None else load_adapted(folder), device, *names)

    def save(self, folder: PathLike) -> None:
        self.weights.save(folder)

    @property
    def summary(self) -> Any:
        from dynmem.training.report import Summary

        return self.weights.summary and Summary.parse(self.weights.summary)

    def prepare(self) -> None:
        _ = self.model, self._reranker

    def describe(self) -> list[dict[str, Any]]:
        return [
            {
                "questions": [_EXAMPLE["question"]],
                "kinds": ["span", "label"],
                "labels": ["yes", "no"],
                "example": _EXAMPLE,
            }
        ]

    def encode(self, text: Transcript, sharing: Any = None) -> ReadyEncoding:
        return ReadyEncoding(self, Passages(text))

    def search(
        self, encoding: ReadyEncoding, question: str, k: int, *, passes: int | None = None
    ) -> list[Hit]:
        text, passes = encoding.passages, min(passes or PASSES, PASSES)
        text.catch_up()
        found = find_passages(text, question, self.weights, passes, k, self._rescore(text, question))
        if not (scores := dict(islice(found.chances().items(), k))):
            return []
        listed = shortlist(text, question, self.weights, found, list(scores))
        return results.hits(text, scores, listed, listed.run(self.weights, passes, width=1))

    def stream(self, examples: Iterable[Example], options: Options) -> Iterator[tuple[Example, Answer]]:
        """Examples in a row with one context share its index."""
        context, text = None, Passages(Transcript())
        for example in examples:
            limits.check_question(example.question, example.source)
            if context != (example.context, example.titles):
                context, text = (example.context, example.titles), passages_of(example)
            yield example, self.answer(text, example, options)

    def answer(self, text: Passages, asked: Example, options: Options) -> Answer:
        limits.check_question(asked.question, asked.source)
        if asked.focus or asked.tokens:
            return abstain.decline(abstain.NO_TAGS, asked.question)
        text.catch_up()
        if not (reading := read(text, asked.question, self.weights, self._rescore(text, asked.question))):
            reason = _unstated(text, asked.question) if len(text.facts) else abstain.EMPTY_CONTEXT
            return replace(abstain.decline(reason, asked.question), facts=text.facts)
        guesses = self.guesses(reading)
        guesses = among(guesses, asked.choices) if asked.choices else guesses
        sure = confidence(self.weights.confidence, reading.signs(guesses)) if guesses.ranked else 0.0
        refusal = _refusal(text, asked.question, guesses, sure, options.min_confidence)
        answer = results.answer(text, reading, None if refusal else guesses.ranked[0], sure)
        if options.runners_up:
            ranks = _runners_up(reading, guesses, sure)
            answer = replace(answer, runners_up=(ranks if refusal else ranks[1:])[: options.runners_up])
        return abstain.withdraw(answer, refusal) if refusal else answer

    def guesses(self, reading: Reading) -> Guesses:
        window = reading.window(self.model.tokenizer)
        return guess(window, self.model(window))

    @cached_property
    def model(self) -> "AnswerModel":
        from dynmem.answering.ready.answer_model import AnswerModel

        return AnswerModel(self.weights, self.answer_model, self.device)

    @cached_property
    def _reranker(self) -> "Reranker | None":
        if self.reranker is None:
            return None
        from dynmem.answering.ready.reranker import Reranker

        return Reranker(self.reranker, self.device)

    def _rescore(self, text: Passages, question: str) -> Rescore | None:
        return partial(self._reranker.rescore, text, question) if self._reranker else None


def passages_of(example: Example) -> Passages:
    """Facts in a row with one title are a paragraph, unless they are turns."""
    text, context = Transcript(), example.context
    if isinstance(context, str):
        text.add_text(context, None)
    else:
        turns = sum(bool(speaker_label(fact)[0]) for fact in context) if example.titles else len(context)
        text.add_facts(context, None, titles=example.titles, grouped=2 * turns < len(context))
    return Passages(text)


def _refusal(
    text: Passages, question: str, guesses: Guesses, sure: float, threshold: float | None
) -> abstain.Reason | None:
    if not guesses.ranked or (threshold is None and guesses.unstated > _UNSTATED):
        return _unstated(text, question)
    if threshold is None:
        threshold = _LEAST_FOR_VERDICT if guesses.ranked[0].segment.kind == "verdict" else _LEAST_CONFIDENCE
    return abstain.low_confidence(sure, threshold) if sure < threshold else None


def _unstated(text: Passages, question: str) -> abstain.Reason:
    terms = text.index.terms
    absent = (
        w
        for w in index_words(question)[1:]
        if w.istitle() and len(w) > 1 and terms.stem(w) not in terms.numbers
    )
    return abstain.not_mentioned(name) if (name := next(absent, None)) else abstain.NOT_STATED


def _runners_up(reading: Reading, guesses: Guesses, sure: float) -> list[RunnerUp]:
    """The best guess, and then the others, which share what its confidence leaves."""
    if not guesses.ranked:
        return []
    best, *others = guesses.ranked
    scale = (1 - sure) / max(1 - best.chance, 1e-9)
    ranks = [
        (best, sure),
        *((each, min(sure, each.chance * scale)) for each in sorted(others, key=lambda e: -e.chance)),
    ]
    return [RunnerUp(results.wording(reading, each), chance) for each, chance in ranks]
