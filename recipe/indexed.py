"""A collection that can be searched."""

from collections.abc import Sequence

from dynmem.memory.word_index import WordIndex
from dynmem.training.ready.collection import Collection


class Indexed:
    def __init__(self, collection: Collection) -> None:
        self.paragraphs, self.questions, self.index = collection.paragraphs, collection.questions, WordIndex()
        self.index.add(
            [" ".join(part.sentences) for part in self.paragraphs], [part.title for part in self.paragraphs]
        )

    def sentences(self, passage: int) -> Sequence[str]:
        return self.paragraphs[passage].sentences

    def title(self, passage: int) -> str | None:
        return self.paragraphs[passage].title
