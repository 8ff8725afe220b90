"""The usual pipelines: retrieve, perhaps rerank, and read the best three passages."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import bm25s
import numpy as np
import Stemmer

from benchmarks.ready.models import AnswerModel, CrossEncoder, Embedder
from benchmarks.ready.sets import texts
from benchmarks.ready.systems import HITS, Reply, System
from dynmem.training.ready.collection import Collection

_RERANKED, _READ = 30, 3


class Models:
    """Each is loaded when it is first needed."""

    def __init__(self, dtype: str, cache: Path | None = None) -> None:
        self.settings = dtype, cache

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(*self.settings)

    @cached_property
    def cross_encoder(self) -> CrossEncoder:
        return CrossEncoder(*self.settings)

    @cached_property
    def answer_model(self) -> AnswerModel:
        return AnswerModel(*self.settings)


class Bm25:
    def __init__(self, passages: list[str]) -> None:
        self.options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
        self.index = bm25s.BM25()
        self.index.index(bm25s.tokenize(passages, **self.options), show_progress=False)

    def best(self, questions: Sequence[str], k: int) -> list[list[int]]:
        words = bm25s.tokenize(list(questions), return_ids=False, **self.options)
        return self.index.retrieve(words, k=k, show_progress=False).documents.tolist()


class Embeddings:
    def __init__(self, passages: list[str], embedder: Embedder) -> None:
        self.embedder, self.vectors = embedder, embedder(passages)

    def best(self, questions: Sequence[str], k: int) -> list[list[int]]:
        return np.argsort(-self.embedder(questions) @ self.vectors.T, kind="stable")[:, :k].tolist()


class Peer:
    def __init__(self, system: System, models: Models, collection: Collection) -> None:
        self.system, self.models = system, models
        self.may_decline = any(not question.answers for question in collection.questions)
        # After "Title: ", the answer model often gives a name twice.
        self.passages = [
            f"({part.title}) {text}" if system.titles and part.title else text
            for part, text in zip(collection.paragraphs, texts(collection), strict=True)
        ]
        self.index = (
            Bm25(self.passages) if system.finder == "bm25" else Embeddings(self.passages, models.embedder)
        )

    def search(self, questions: Sequence[str]) -> list[list[int]]:
        found = self.index.best(
            questions, min(_RERANKED if self.system.reranked else HITS, len(self.passages))
        )
        if not self.system.reranked:
            return found
        pairs = [(text, self.passages[n]) for text, best in zip(questions, found, strict=True) for n in best]
        order = np.argsort(-self.models.cross_encoder(pairs).reshape(len(found), -1), kind="stable")
        return np.take_along_axis(np.array(found), order[:, :HITS], 1).tolist()

    def ask(self, questions: Sequence[str]) -> list[Reply]:
        contexts = [" ".join(self.passages[n] for n in best[:_READ]) for best in self.search(questions)]
        return self.models.answer_model.answer(list(zip(questions, contexts, strict=True)), self.may_decline)
