"""What retrieval by similarity finds of the evidence."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from dynmem.text import split_words, word_key

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RETRIEVED = 5
_BATCH, _K1, _B = 64, 1.5, 0.75


class Bm25:
    """With the statistics of a fixed collection, so that a sentence has one score in every sample."""

    def __init__(self, collection: Sequence[str]) -> None:
        bags = list(map(_bag, collection))
        self.holding = Counter(word for bag in bags for word in bag)
        self.count, self.usual = len(bags), sum(map(Counter.total, bags)) / len(bags)

    def scores(self, question: str, sentences: Sequence[str]) -> np.ndarray:
        scores, bags = np.zeros(len(sentences)), list(map(_bag, sentences))
        damping = _K1 * (1 - _B + _B * np.array(list(map(Counter.total, bags))) / self.usual)
        for word in _bag(question):
            uses, holding = np.array([bag[word] for bag in bags]), self.holding[word]
            scores += math.log(1 + (self.count - holding + 0.5) / (holding + 0.5)) * uses / (uses + damping)
        return scores


class Embeddings:
    def __init__(self, name: str = EMBEDDER) -> None:
        from transformers import AutoModel, AutoTokenizer

        self.tokenizer, self.model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
        self.vectors: dict[str, np.ndarray] = {}

    def embed(self, sentences: Sequence[str]) -> np.ndarray:
        import torch

        new = sorted(set(sentences) - self.vectors.keys(), key=len)
        for part in (new[start : start + _BATCH] for start in range(0, len(new), _BATCH)):
            pieces = self.tokenizer(part, padding=True, truncation=True, max_length=256, return_tensors="pt")
            with torch.inference_mode():
                summed = (self.model(**pieces).last_hidden_state * pieces["attention_mask"][..., None]).sum(1)
            self.vectors.update(zip(part, torch.nn.functional.normalize(summed).numpy(), strict=True))
        return np.stack([self.vectors[sentence] for sentence in sentences])

    def scores(self, question: str, sentences: Sequence[str]) -> np.ndarray:
        return self.embed(sentences) @ self.embed([question])[0]


def recall(
    retriever: Bm25 | Embeddings, question: str, facts: Sequence[str], evidence: Sequence[int]
) -> float:
    """The share of the evidence in the best few sentences. One that recurs counts once, at its last place."""
    distinct = list(dict.fromkeys(reversed(facts)))
    best = {distinct[i] for i in np.argsort(-retriever.scores(question, distinct), kind="stable")[:RETRIEVED]}
    return sum(facts[index] in best for index in evidence) / len(evidence)


@cache
def _bag(text: str) -> Counter[str]:
    return Counter(word_key(word) for word in split_words(text) if word.isalnum())
