"""TF-IDF of words and word pairs with logistic regression, its C chosen on the validation data."""

import time
from collections.abc import Sequence
from functools import partial

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.tasks.data import Predict, Split, score
from dynmem import Answer, Example

_C_VALUES = (3, 10, 1, 30, 0.3, 100)  # the likeliest first, in case time runs out


def train(split: Split, *, minutes: float) -> Predict:
    deadline = time.monotonic() + 60 * minutes
    # The default pattern drops "n't" and "!", which carry sentiment.
    vectoriser = TfidfVectorizer(
        ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+(?=n't)|n't|\w+|[!?]"
    )
    features = vectoriser.fit_transform([example.text for example in split.train])
    labels = [example.answer for example in split.train]

    def predict(model: LogisticRegression, examples: Sequence[Example]) -> list[Answer]:
        found = model.predict(vectoriser.transform([example.text for example in examples]))
        return [Answer(label, 1.0) for label in found.tolist()]

    candidates = []
    for c in _C_VALUES:
        candidates.append(partial(predict, LogisticRegression(C=c, max_iter=1000).fit(features, labels)))
        if time.monotonic() > deadline:
            break
    return max(candidates, key=lambda candidate: score(candidate, split.valid, split.metric) or 0)
