"""dynmem, through its public calls and with its defaults."""

from collections.abc import Sequence

from benchmarks.ready.sets import texts
from benchmarks.ready.systems import CROSS_ENCODER, HITS, Reply, System
from dynmem import Reader
from dynmem.training.ready.collection import Collection


def load_reader(system: System, model: str) -> Reader:
    return Reader.load(model, reranker=CROSS_ENCODER if system.reranked else None)


class Ours:
    def __init__(self, system: System, reader: Reader, collection: Collection, raw: bool = False) -> None:
        """With `raw`, the paragraphs are the lines of one text, and dynmem divides it as it likes."""
        self.passes, self.memory = system.passes, reader.memory()
        if raw:
            self.memory.add("".join(f"{line}\n" for line in texts(collection)))
        else:
            titles = [part.title for part in collection.paragraphs] if system.titles else None
            self.memory.add(texts(collection), titles=titles)

    def search(self, questions: Sequence[str]) -> list[list[int]]:
        return [
            [hit.index for hit in self.memory.search(text, k=HITS, passes=self.passes)] for text in questions
        ]

    def ask(self, questions: Sequence[str]) -> list[Reply]:
        return [Reply(answer.text, answer.confidence) for answer in map(self.memory.ask, questions)]
