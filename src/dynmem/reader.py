"""The public face of a model. Only a trained network or an answer model brings in PyTorch."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap, tee
from typing import TYPE_CHECKING, Any, Self, Unpack

from dynmem.answering.memory import Memory, add_context
from dynmem.answering.options import HITS, Asking, Options, SearchOptions
from dynmem.answering.protocol import Answerer
from dynmem.config import Config
from dynmem.data.passage import Passage
from dynmem.data.transcript import Transcript
from dynmem.errors import Diverged, DynmemError, Interrupted
from dynmem.example import Example, as_examples
from dynmem.folder import READY, PathLike, check_destination, is_packaged, is_ready
from dynmem.metrics import Scores, Trial
from dynmem.result import Answer, Hit
from dynmem.training.adapting import adapt_and_save, adapting_config
from dynmem.training.report import OnProgress, Summary, divergence_message

if TYPE_CHECKING:
    from dynmem.answering.ready.answerer import ReadyAnswerer
    from dynmem.blueprint import Blueprint
    from dynmem.network.network import Network
    from dynmem.storage import Trained

Examples = Iterable[Example | Mapping[str, Any]]


class Reader:
    """A model: the ready one, or one trained on your examples. Make one with `load` or `train`."""

    _answerer: Answerer

    def __init__(self, model: "ReadyAnswerer | Trained") -> None:
        self._model = model
        if isinstance(model, Answerer):
            self._answerer = model
        else:
            from dynmem.answering.trained.answerer import TrainedAnswerer

            self._answerer = TrainedAnswerer(model.blueprint, model.network)

    @property
    def kind(self) -> str:
        """Which model it is: "ready", or the name of a trained network, such as "fast"."""
        return READY if isinstance(self._model, Answerer) else self.config.model

    @property
    def summary(self) -> Summary | None:
        """How its training went. The packaged ready reader has none."""
        return self._model.summary

    @property
    def blueprint(self) -> "Blueprint":
        return self._trained("blueprint").blueprint

    @property
    def network(self) -> "Network":
        return self._trained("network").network

    @property
    def config(self) -> Config:
        return self._trained("config").blueprint.config

    @property
    def only_question(self) -> str | None:
        """The question, if the model was trained on just one. It is asked of examples that have none."""
        if self.kind == READY:
            return None
        first, *others = (question for skill in self.blueprint.skills for question in skill.questions)
        return None if others else first

    def describe(self) -> list[dict[str, Any]]:
        """For each skill: some `questions`, its `kinds` of answer, its `labels` and an `example`."""
        return self._answerer.describe()

    @classmethod
    def train(
        cls,
        examples: Examples,
        *,
        valid: Examples | None = None,
        out: PathLike | None = None,
        overwrite: bool = False,
        resume: bool = False,
        init: "Reader | PathLike | None" = None,
        on_progress: OnProgress | None = None,
        **options: Any,
    ) -> Self:
        """Train a reader. `options` are the fields of `Config`. Without `valid`, some data is held out.

        The folder `out` gets checkpoints, from which `resume` goes on, and then the model. `init` is a model
        to continue from, or "ready". A run that is cut short raises `Interrupted` or `Diverged`, with its
        best reader.
        """
        training, held_out = as_examples(examples), None if valid is None else as_examples(valid)
        start = init._model if isinstance(init, Reader) else init
        if isinstance(start, str | os.PathLike) and is_ready(start):
            start = _load_ready(start, device=adapting_config(options, resume=resume).device)
        if isinstance(start, Answerer):
            config = adapting_config(options, resume=resume)
            return cls(
                adapt_and_save(
                    start, training, held_out, config, out=out, overwrite=overwrite, on_progress=on_progress
                )
            )
        from dynmem.training.run import Run

        run = Run(
            options=options,
            out=out,
            overwrite=overwrite,
            resume=resume,
            init=start,
            on_progress=on_progress,
        )
        model, signal = run.train(training, held_out)
        reader = cls(model)
        if model.summary.stopped == "diverged":
            kept = "this error's reader" if out is None else f"saved in {out}"
            message = divergence_message(model.summary.steps, f"the best model from before that is {kept}")
            raise Diverged(message, reader)
        if signal:
            raise Interrupted(signal, reader)
        return reader

    @classmethod
    def load(
        cls,
        folder: PathLike,
        *,
        device: str = "cpu",
        answer_model: PathLike | None = None,
        reranker: PathLike | None = None,
    ) -> Self:
        """A model's folder, or "ready".

        A ready reader takes a copy of its `answer_model`, and a cross-encoder as `reranker`, each by its
        name on the Hugging Face hub or from a folder.
        """
        if is_ready(folder):
            return cls(_load_ready(folder, device=device, answer_model=answer_model, reranker=reranker))
        from dynmem.blueprint import open_device
        from dynmem.storage import load_model

        model = load_model(folder)
        if answer_model is not None or reranker is not None:
            raise DynmemError(f"{folder}: only a ready reader takes an answer model or a reranker")
        return cls(model._replace(network=model.network.to(open_device(device))))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        check_destination(folder, overwrite)
        if isinstance(self._model, Answerer):
            self._model.save(folder)
        else:
            from dynmem.storage import save_model

            save_model(folder, self._model)

    def prepare(self) -> None:
        """Download and load now whatever the first answer would wait for."""
        self._answerer.prepare()

    def ask(
        self,
        context: str | list[str],
        question: str,
        *,
        focus: tuple[int, int] | None = None,
        choices: list[str] | None = None,
        **options: Unpack[Asking],
    ) -> Answer:
        """Answer one question. `focus` is the span that it is about, and `choices` the answers allowed."""
        example = Example(context, question, focus=focus, choices=choices)
        ((_, answer),) = self._answerer.stream([example], Options.parse(options))
        return answer

    def search(
        self,
        context: str | list[str],
        question: str,
        k: int = HITS,
        *,
        titles: list[str] | None = None,
        passes: int | None = None,
    ) -> list[Hit]:
        """At most `k` passages that bear on a question, best first, found in at most `passes` passes."""
        asked, text = SearchOptions.check(question, k, passes), Transcript()
        add_context(text, Example(context, question, titles=titles))
        encoding = self._answerer.encode(text)
        return self._answerer.search(encoding, asked.question, asked.k, passes=asked.passes)

    def memory(self, saved: PathLike | None = None, *, sharing: Memory | None = None) -> Memory:
        """An empty memory, or a `saved` one. A sentence that the `sharing` one holds is not encoded again."""
        return Memory(self._answerer, saved, sharing)

    def predict(self, examples: Examples, **options: Unpack[Asking]) -> list[Answer]:
        """An answer for each example, in order."""
        return list(self.stream(examples, **options))

    def stream(self, examples: Examples, **options: Unpack[Asking]) -> Iterator[Answer]:
        """As `predict`, in flat memory."""
        return (
            answer for _, answer in self._answerer.stream(self._examples(examples), Options.parse(options))
        )

    def trials(
        self, examples: Examples, *, check_evidence: bool = False, **options: Unpack[Asking]
    ) -> Iterator[Trial]:
        """Each example with its answer and, with `check_evidence`, the answer from the evidence alone."""
        chosen = Options.parse(options)
        answered = self._answerer.stream(self._examples(examples), chosen)
        if not check_evidence:
            return starmap(Trial, answered)
        first, second = tee(answered)
        again = self._answerer.stream(starmap(_only_evidence, second), chosen)
        return (Trial(*pair, answer) for pair, (_, answer) in zip(first, again, strict=True))

    def evaluate(
        self, examples: Examples, *, check_evidence: bool = False, **options: Unpack[Asking]
    ) -> dict[str, Any]:
        """The number of examples and each metric that applies to them."""
        scores = Scores()
        for trial in self.trials(examples, check_evidence=check_evidence, **options):
            scores.add(*trial)
        return scores.to_dict()

    def _examples(self, examples: Examples) -> Iterator[Example]:
        return as_examples(examples, default_question=self.only_question)

    def _trained(self, wanted: str) -> "Trained":
        if isinstance(self._model, Answerer):
            raise DynmemError(f"the ready reader has no {wanted}; only a reader trained from nothing has one")
        return self._model


def _load_ready(model: PathLike, **settings: Any) -> "ReadyAnswerer":
    from dynmem.answering.ready.answerer import ReadyAnswerer

    return ReadyAnswerer.load(None if is_packaged(model) else model, **settings)


def _only_evidence(example: Example, answer: Answer) -> Example:
    """The same question of the evidence alone. One that points at the context's words stays as it is."""
    if example.focus or example.tokens:
        return example
    return Passage(example).only(sorted(fact.index for fact in answer.evidence))
