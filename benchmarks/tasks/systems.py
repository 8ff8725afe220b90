"""The systems that are compared, and the cells that each one fills."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.tasks.data import STORY_TASKS, TASKS
from dynmem.config import Config

_SST, _TAGGING = ("sst2", "sst5"), ("upos", "uner", "wnut")
_NO_TRANSLATION = (*_SST, *_TAGGING, "gap", "winobias")
JOINT_TEXT_TASKS = ("sst5", "upos", "uner", "multi30k", "gap")


@dataclass(frozen=True)
class System:
    tasks: tuple[str, ...]
    variants: tuple[dict[str, Any], ...] = ({},)  # dynmem options, a cell for each
    peer: str | None = None  # a module of `peers`
    encoder: bool = False
    phrases: bool = True  # whether SST's phrases are trained on, which they never are with an encoder
    joint: bool = False


SYSTEMS = {
    "fast": System(tuple(TASKS)),
    "fast-0": System(tuple(TASKS), ({"passes": 0},)),
    "encoder": System(_NO_TRANSLATION, encoder=True),
    "encoder-0": System(_NO_TRANSLATION, ({"passes": 0},), encoder=True),
    "dmn": System((*_SST, "upos"), ({"model": "dmn"},)),
    "passes": System(("sst5",), tuple({"passes": passes} for passes in (0, 1, 2, 3, 5))),
    "joint": System((*JOINT_TEXT_TASKS, *STORY_TASKS), joint=True),
    "tfidf": System(_SST, peer="tfidf", phrases=False),
    "tfidf-phrases": System(_SST, peer="tfidf"),
    "spacy": System(_TAGGING, peer="spacy_tagger"),
    "plain-head": System((*_SST, *_TAGGING), peer="plain_head", encoder=True),
}


@dataclass(frozen=True)
class Cell:
    """One training run, with everything that decides its result."""

    system: str
    peer: str | None
    tasks: list[str]
    options: dict[str, Any]
    phrases: bool
    validation: bool
    limit: int | None
    threads: int


def plan_cells(
    systems: Sequence[str],
    tasks: Sequence[str],
    *,
    minutes: float,
    encoder: str,
    settings: Mapping[str, Any],
    **conditions: Any,
) -> Iterator[Cell]:
    """`settings` reach dynmem only, and yield to the options that define a system."""
    for name in systems:
        system = SYSTEMS[name]
        shared = {"minutes": minutes} | ({"encoder": encoder} if system.encoder else {})
        groups = [list(system.tasks)] if system.joint else [[t] for t in tasks if t in system.tasks]
        for variant in system.variants:
            options = shared if system.peer else {**shared, **settings, **variant}
            label = name if system.peer or system.joint else _label(Config.parse(options))
            phrases = system.phrases and not options.get("encoder")
            for group in groups:
                yield Cell(label, system.peer, group, options, phrases, **conditions)


def _label(config: Config) -> str:
    """Named for what is trained, so that `passes` reuses the cell of `fast-0`."""
    name = "encoder" if config.encoder else config.model
    return name if config.passes is None else f"{name}-{config.passes}"
