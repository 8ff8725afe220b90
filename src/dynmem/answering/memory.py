"""A text that is read once, asked about many times, and added to as it grows."""

from collections.abc import Callable
from typing import Unpack

from dynmem.answering.options import Asking, Options
from dynmem.answering.predictor import Predictor
from dynmem.answering.trained.encoding import TrainedEncoding
from dynmem.data.transcript import Transcript
from dynmem.errors import DynmemError
from dynmem.example import Example
from dynmem.folder import PathLike
from dynmem.formats.files import file_name, read_blocks
from dynmem.memory.saved import damaged, load_memory, save_memory
from dynmem.result import Answer


class Memory:
    """Made by `Reader.memory`."""

    _predictor: Predictor
    _encoding: TrainedEncoding

    def __init__(self, predictor: Predictor, saved: PathLike | None, sharing: "Memory | None") -> None:
        if sharing and sharing._predictor is not predictor:
            raise DynmemError("memories can share encodings only if one reader made them")
        self._predictor, shelf = predictor, sharing._encoding.shelf if sharing else predictor.new_shelf()
        self._text, encodings = (Transcript(), None) if saved is None else load_memory(saved)
        self._encoding = TrainedEncoding(predictor, self._text, shelf)
        if saved is not None and encodings:
            try:
                self._encoding.restore(encodings)
            except (KeyError, IndexError, ValueError) as error:
                raise damaged(saved, error) from None
        self._encoding.update()

    def add(self, text: str | list[str], *, source: str | None = None) -> None:
        """Read on. A list is taken as facts. With a `source`, evidence names it and the line."""
        checked = Example(text, "?", source=source).context
        if isinstance(checked, str):
            self._text.add_text(checked, source)
        else:
            self._text.add_facts(checked, source)
        self._encoding.update()

    def add_file(self, path: PathLike, *, on_progress: Callable[[int], None] | None = None) -> None:
        """Read a text file, or standard input for "-". `on_progress` gets the characters read so far."""
        source, read = file_name(path), 0
        self._text.open_source(source)
        for text in read_blocks(path):
            self._text.add_text(text, source, runs_on=True)
            self._encoding.update()
            if on_progress:
                on_progress(read := read + len(text))
        self._text.settle()
        self._encoding.update()

    def ask(self, question: str, *, choices: list[str] | None = None, **options: Unpack[Asking]) -> Answer:
        """What `Reader.ask` gives on all the text so far."""
        return self._encoding.answer(Example([], question, choices=choices), Options.parse(options))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the text and its encodings to one file, which `reader.memory(path)` opens."""
        self._text.settle()
        self._encoding.update()
        save_memory(path, self._text, self._encoding.export(), overwrite)
