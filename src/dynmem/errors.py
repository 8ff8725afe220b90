"""The errors that a user can cause and mend."""

from typing import Any


class DynmemError(ValueError):
    """A mistake in a file, an option or a call. The message names the cause."""


class DataError(DynmemError):
    """A fault in the data, named with its place when that is known."""

    def __init__(self, cause: str, source: str | None = None) -> None:
        super().__init__(f"{source}: {cause}" if source else cause)


class ModelUnavailable(DynmemError):
    """A pretrained model is not on this machine, and could not be downloaded."""


class Diverged(DynmemError):
    """The loss stopped being a number. `reader` is the best model from before that."""

    __slots__ = ("reader",)  # and so not in `__dict__`, which goes along when an error leaves a process

    def __init__(self, message: str, reader: Any = None) -> None:
        super().__init__(message)
        self.reader = reader


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM, as `signal` says, stopped training. `reader` is the best model so far."""

    __slots__ = ("reader", "signal")

    def __init__(self, signal: int, reader: Any = None) -> None:
        super().__init__(signal)
        self.signal, self.reader = signal, reader
