"""The benchmark's tasks: their files, their splits and their standard metrics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from dynmem import Answer, Example
from dynmem.formats import iter_examples
from dynmem.metrics import Scores

Predict = Callable[[Sequence[Example]], list[Answer]]
Files = tuple[str, ...]


@dataclass(frozen=True)
class Task:
    metric: str
    train: Files
    valid: Files
    tests: dict[str, Files]  # parts that are scored separately
    classes: int = 5


@dataclass(frozen=True)
class Split:
    metric: str
    train: list[Example] = field(default_factory=list)
    valid: list[Example] = field(default_factory=list)
    scored: dict[str, list[Example]] = field(default_factory=dict)

    def with_validation(self) -> "Split":
        """Where the data set has no validation file, hold out a tenth from all through the training data."""
        if self.valid:
            return self
        held = replace(self, train=[], valid=[])
        for index, example in enumerate(self.train):
            # Runs of five keep a bAbI story's questions together.
            (held.valid if index // 5 % 10 == 1 else held.train).append(example)
        return held


def _task(metric: str, pattern: str, train: str, valid: str | None, test: str, classes: int = 5) -> Task:
    def files(part: str | None) -> Files:
        return (pattern.replace("*", part),) if part else ()

    return Task(metric, files(train), files(valid), {"": files(test)}, classes)


def _winobias(half: str, part: str) -> Files:
    return tuple(f"winobias/{half}_stereotyped_type{kind}.txt.{part}" for kind in (1, 2))


_BABI = ("qa1_single-supporting-fact", "qa2_two-supporting-facts", "qa3_three-supporting-facts")
STORY_TASKS = {
    f"babi{number}": _task("accuracy", f"babi/en/{name}_*.txt", "train", None, "test")
    for number, name in enumerate(_BABI, 1)
}
TEXT_TASKS = {
    "sst2": _task("accuracy", "sst/*.txt", "train", "dev", "test", classes=2),
    "sst5": _task("accuracy", "sst/*.txt", "train", "dev", "test"),
    "upos": _task("accuracy", "ud-ewt/en_ewt-ud-*.conllu", "train", "dev", "test"),
    "uner": _task("entity_f1", "uner-ewt/en_ewt-ud-*.iob2", "dev", None, "test"),
    "wnut": _task(
        "entity_f1", "wnut17/*", "wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"
    ),
    "multi30k": _task("bleu", "multi30k/*.en.gz+multi30k/*.fr.gz", "train", "val", "test_2016_flickr"),
    "gap": _task("choice_f1", "gap/gap-*.tsv", "development", "validation", "test"),
    "winobias": Task(
        "accuracy",
        _winobias("pro", "dev") + _winobias("anti", "dev"),
        (),
        {half: _winobias(half, "test") for half in ("pro", "anti")},
    ),
}
TASKS = TEXT_TASKS | STORY_TASKS


def read_split(task: Task, folder: Path, *, phrases: bool, validation: bool, limit: int | None) -> Split:
    """With `validation`, no test file is opened."""

    def read(files: Files, phrases: bool = False) -> list[list[Example]]:
        paths = ("+".join(str(folder / side) for side in name.split("+")) for name in files)
        return [list(islice(iter_examples(p, phrases=phrases, classes=task.classes), limit)) for p in paths]

    train, valid = read(task.train, phrases), list(chain(*read(task.valid)))
    if not validation:
        scored = {part: list(chain(*read(files))) for part, files in task.tests.items()}
    elif valid:
        scored = {"": valid}
    else:
        # Each file is cut at the same place, as WinoBias puts twins on the same line of two files.
        cuts = [(examples, len(examples) * 9 // 10) for examples in train]
        train = [examples[:cut] for examples, cut in cuts]
        scored = {"": [example for examples, cut in cuts for example in examples[cut:]]}
    return Split(task.metric, list(chain(*train)), valid, scored)


def unlabelled(examples: Sequence[Example], *, keep_tokens: bool) -> list[Example]:
    """The examples as a user would ask them."""
    return [
        replace(e, answer=None, evidence=None, tags=None, tokens=e.tokens if keep_tokens else None)
        for e in examples
    ]


def score(predict: Predict, examples: Sequence[Example], metric: str) -> float | None:
    """None if the metric does not apply, as BLEU does not to a model that picks from known answers."""
    scores = Scores()
    for example, answer in zip(examples, predict(unlabelled(examples, keep_tokens=True)), strict=True):
        scores.add(example, answer)
    return scores.to_dict().get(metric)
