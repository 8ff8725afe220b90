"""The systems that are compared, and what each must be able to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ANSWER_MODEL = "deepset/tinyroberta-squad2"
HITS = 10


@dataclass(frozen=True)
class System:
    label: str
    finder: Literal["bm25", "minilm", "dynmem"]
    reranked: bool = False
    titles: bool = True
    passes: int | None = None


SYSTEMS = {
    "bm25": System("BM25", "bm25"),
    "minilm": System("MiniLM", "minilm"),
    "bm25-reranked": System("BM25 + cross-encoder", "bm25", reranked=True),
    "minilm-reranked": System("MiniLM + cross-encoder", "minilm", reranked=True),
    "dynmem-one-pass": System("dynmem, one pass", "dynmem", passes=1),
    "dynmem": System("dynmem", "dynmem"),
    "dynmem-reranked": System("dynmem + cross-encoder", "dynmem", reranked=True),
    "bm25-no-titles": System("No titles: BM25", "bm25", titles=False),
    "minilm-no-titles": System("No titles: MiniLM", "minilm", titles=False),
    "dynmem-no-titles": System("No titles: dynmem", "dynmem", titles=False),
}


class Reply(NamedTuple):
    text: str | None  # None declines
    confidence: float


class Pipeline(Protocol):
    """A system that has been given one collection."""

    def search(self, questions: Sequence[str]) -> list[list[int]]:
        """For each question, the numbers of the best paragraphs."""

    def ask(self, questions: Sequence[str]) -> list[Reply]: ...
