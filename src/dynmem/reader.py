"""The public face of a model."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap, tee
from typing import Any, Self, Unpack

from dynmem.answering.explain import only_evidence
from dynmem.answering.memory import Memory
from dynmem.answering.options import Asking, Options
from dynmem.answering.predictor import Predictor
from dynmem.blueprint import Blueprint, open_device
from dynmem.config import Config
from dynmem.errors import Diverged, Interrupted
from dynmem.example import Example, as_examples
from dynmem.folder import PathLike, check_destination
from dynmem.metrics import Scores, Trial
from dynmem.network.network import Network
from dynmem.result import Answer
from dynmem.storage import Trained, load_model, save_model
from dynmem.training.report import Summary, divergence_message
from dynmem.training.run import Run
from dynmem.training.trainer import OnProgress

Examples = Iterable[Example | Mapping[str, Any]]


class Reader:
    """A trained model. Make one with `train` or `load`."""

    def __init__(self, blueprint: Blueprint, network: Network, summary: Summary) -> None:
        self.blueprint, self.network, self.summary = blueprint, network, summary
        self._predictor = Predictor(blueprint, network)

    @property
    def config(self) -> Config:
        return self.blueprint.config

    @property
    def only_question(self) -> str | None:
        """The question, if the model was trained on just one. It is asked of examples that have none."""
        first, *others = (question for skill in self.blueprint.skills for question in skill.questions)
        return None if others else first

    def describe(self) -> list[dict[str, Any]]:
        """For each skill: some `questions`, its `kinds` of answer, its `labels` and an `example`."""
        return [skill.describe() for skill in self.blueprint.skills]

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
        to continue from. A run that is cut short raises `Interrupted` or `Diverged`, with its best reader.
        """
        run = Run(
            options=options,
            out=out,
            overwrite=overwrite,
            resume=resume,
            init=init._trained if isinstance(init, Reader) else init,
            on_progress=on_progress,
        )
        model, signal = run.train(as_examples(examples), None if valid is None else as_examples(valid))
        reader = cls(*model)
        if model.summary.stopped == "diverged":
            kept = "this error's reader" if out is None else f"saved in {out}"
            message = divergence_message(model.summary.steps, f"the best model from before that is {kept}")
            raise Diverged(message, reader)
        if signal:
            raise Interrupted(signal, reader)
        return reader

    @classmethod
    def load(cls, folder: PathLike, *, device: str = "cpu") -> Self:
        blueprint, network, summary = load_model(folder)
        return cls(blueprint, network.to(open_device(device)), summary)

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        check_destination(folder, overwrite)
        save_model(folder, self._trained)

    @property
    def _trained(self) -> Trained:
        return Trained(self.blueprint, self.network, self.summary)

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
        ((_, answer),) = self._predictor.stream([example], Options.parse(options))
        return answer

    def memory(self, saved: PathLike | None = None, *, sharing: Memory | None = None) -> Memory:
        """An empty memory, or a `saved` one. A sentence that the `sharing` one holds is not encoded again."""
        return Memory(self._predictor, saved, sharing)

    def predict(self, examples: Examples, **options: Unpack[Asking]) -> list[Answer]:
        """An answer for each example, in order."""
        return list(self.stream(examples, **options))

    def stream(self, examples: Examples, **options: Unpack[Asking]) -> Iterator[Answer]:
        """As `predict`, in flat memory."""
        return (
            answer for _, answer in self._predictor.stream(self._examples(examples), Options.parse(options))
        )

    def trials(
        self, examples: Examples, *, check_evidence: bool = False, **options: Unpack[Asking]
    ) -> Iterator[Trial]:
        """Each example with its answer and, with `check_evidence`, the answer from the evidence alone."""
        chosen = Options.parse(options)
        answered = self._predictor.stream(self._examples(examples), chosen)
        if not check_evidence:
            return starmap(Trial, answered)
        first, second = tee(answered)
        again = self._predictor.stream(starmap(only_evidence, second), chosen)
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
