"""The errors that a user can cause and mend."""


class DynmemError(ValueError):
    """A mistake in a file, an option or a call. The message names the cause."""


class DataError(DynmemError):
    """A fault in the data, named with its place when that is known."""

    def __init__(self, cause: str, source: str | None = None) -> None:
        super().__init__(f"{source}: {cause}" if source else cause)
