"""A run that starts from the ready reader: what it accepts, and where it saves."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from dynmem.config import Config
from dynmem.errors import DynmemError
from dynmem.example import Example
from dynmem.folder import PathLike, check_destination
from dynmem.training.processes.launch import is_one_of_several
from dynmem.training.report import OnProgress

if TYPE_CHECKING:
    from dynmem.answering.ready.answerer import ReadyAnswerer

_OPTIONS = ("seed", "minutes", "epochs", "learning_rate", "valid_share", "device")


def adapting_config(options: Mapping[str, Any], *, resume: bool) -> Config:
    """Refuse what only makes sense for a network that is trained from nothing."""
    config = Config.parse(options)
    given = [name for name, value in options.items() if value is not None]
    if unused := [name for name in given if name not in _OPTIONS]:
        raise DynmemError(
            f"{unused[0]} does not apply when adapting the ready reader, which takes {', '.join(_OPTIONS)}"
        )
    if resume:
        raise DynmemError("adapting the ready reader keeps no checkpoints, so there is nothing to resume")
    if is_one_of_several():
        raise DynmemError("adapting the ready reader takes one process; run it without torchrun")
    return config


def adapt_and_save(
    start: "ReadyAnswerer",
    examples: Iterable[Example],
    valid: Iterable[Example] | None,
    config: Config,
    *,
    out: PathLike | None,
    overwrite: bool,
    on_progress: OnProgress | None,
) -> "ReadyAnswerer":
    if out is not None:
        check_destination(out, overwrite)
    elif overwrite:
        raise DynmemError("overwrite needs out, the folder of the run")
    from dynmem.training.ready.adapt import adapt  # PyTorch, which a refusal should not wait for

    adapted = adapt(start, list(examples), None if valid is None else list(valid), config, on_progress)
    if out is not None:
        adapted.save(out)
    return adapted
