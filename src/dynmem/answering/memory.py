"""A text that is read once, asked about many times, and added to as it grows."""

from collections.abc import Callable
from typing import Unpack

from dynmem.answering.options import HITS, Asking, Options, SearchOptions
from dynmem.answering.protocol import Answerer, Encoding, Saveable
from dynmem.data.transcript import Transcript
from dynmem.errors import DynmemError
from dynmem.example import Example
from dynmem.folder import PathLike
from dynmem.memory.saved import damaged, load_memory, save_memory
from dynmem.result import Answer, Hit


class Memory:
    """Made by `Reader.memory`."""

    _answerer: Answerer
    _encoding: Encoding

    def __init__(self, answerer: Answerer, saved: PathLike | None, sharing: "Memory | None") -> None:
        if sharing and sharing._answerer is not answerer:
            raise DynmemError("memories can share encodings only if one reader made them")
        self._text, encodings = (Transcript(), None) if saved is None else load_memory(saved)
        self._answerer = answerer
        self._encoding = answerer.encode(self._text, sharing._encoding if sharing else None)
        if saved is not None and encodings and isinstance(self._encoding, Saveable):
            try:
                self._encoding.restore(encodings)
            except (KeyError, IndexError, ValueError) as error:
                raise damaged(saved, error) from None
        self._encoding.update()

    def add(
        self,
        text: str | list[str],
        *,
        source: str | None = None,
        title: str | None = None,
        titles: list[str] | None = None,
    ) -> None:
        """Read on. A list is taken as facts. With a `source`, evidence names it and the line.

        `title` says what all of the text is about; `titles` does so for each item of a list.
        """
        if title is not None and titles is not None:
            raise DynmemError("give one title for all of the text, or titles for its items, not both")
        if not isinstance(title, str | None):
            raise DynmemError(f'"title" must be text, not {type(title).__name__}')
        try:
            add_context(self._text, Example(text, "?", titles=titles, source=source), title)
        finally:  # what came before a refusal stays in the text
            self._encoding.update()

    def add_file(self, path: PathLike, *, on_progress: Callable[[int], None] | None = None) -> None:
        """Read a file, a folder, or standard input for "-". `on_progress` gets the characters read so far."""

        def keep_up(characters: int) -> None:
            self._encoding.update()
            if on_progress:
                on_progress(characters)

        try:
            self._text.add_file(path, keep_up)
        finally:
            self._encoding.update()

    def ask(self, question: str, *, choices: list[str] | None = None, **options: Unpack[Asking]) -> Answer:
        """What `Reader.ask` gives on all the text so far."""
        return self._encoding.answer(Example([], question, choices=choices), Options.parse(options))

    def search(self, question: str, k: int = HITS, *, passes: int | None = None) -> list[Hit]:
        """What `Reader.search` gives on all the text so far."""
        asked = SearchOptions.check(question, k, passes)
        return self._answerer.search(self._encoding, asked.question, asked.k, passes=asked.passes)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the text, with a trained reader's encodings, to one file that `reader.memory(path)` opens."""
        self._text.settle()
        self._encoding.update()
        encodings = self._encoding.export() if isinstance(self._encoding, Saveable) else None
        save_memory(path, self._text, encodings, overwrite)


def add_context(text: Transcript, example: Example, title: str | None = None) -> None:
    """Each item of a list is a passage. `title` is for a context that has no titles of its own."""
    if isinstance(example.context, str):
        text.add_text(example.context, example.source, title=title)
    else:
        text.add_facts(
            example.context, example.source, titles=example.titles or [title] * len(example.context)
        )
