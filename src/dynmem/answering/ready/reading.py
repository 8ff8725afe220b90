"""One question read to the end: passages, sentences, the window, and the guesses with their confidence."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from dynmem.answering.ready.passes import Episodes, Rescore
from dynmem.answering.ready.retrieval import Searchable, Shortlist, find_passages, shortlist, worth_reading
from dynmem.answering.ready.spans import Guesses, overlap, word_bag
from dynmem.answering.ready.weights import Arrays, Weights
from dynmem.answering.ready.window import Window, let_through, make_window


@dataclass(frozen=True)
class Reading:
    asked: str
    listed: Shortlist
    episodes: Episodes  # over the sentences of `listed`
    kept: list[int]

    def window(self, tokenizer: Tokenizer) -> Window:
        return make_window(tokenizer, self.asked, self.listed, self.episodes, self.kept)

    def signs(self, guesses: Guesses) -> np.ndarray:
        """What the confidence in the best guess is worked out from."""
        best, question, chances = guesses.ranked[0], self.listed.question, self.episodes.chances()
        is_verdict, bag = best.segment.kind == "verdict", word_bag(best.text)
        held = question.holds[question.rows(np.array(self.kept))] == 1
        weight = question.weight / question.weight.sum()
        rival = max(
            (each.chance for each in guesses.ranked if not overlap(bag, word_bag(each.text))), default=0
        )
        sure = _logit(best.agreement)
        length = sum(sum(found.values()) for found in self.episodes.passes)
        return np.array(
            [
                *(sure, best.agreement, best.chance, rival, _logit(guesses.unstated), guesses.unstated),
                *(is_verdict, is_verdict * sure, best.segment.kind == "title"),
                chances.get(best.segment.sentence, 0.0) ** 0.5,
                max(self.episodes.endings.values(), default=0.0),
                *(length, np.log1p(bag.total()), bag <= word_bag(self.asked)),
                *(held.any(0) @ weight, (held @ weight).max(), (question.is_name & ~held.any(0)).any()),
                question.index.is_turn.values[self.kept[0]],
                1,
            ]
        )


def read(text: Searchable, asked: str, weights: Weights, rescore: Rescore | None = None) -> Reading | None:
    """None if the text has no word of the question."""
    found = find_passages(text, asked, weights, rescore=rescore)
    if not (passages := worth_reading(found)):
        return None
    listed = shortlist(text, asked, weights, found, passages)
    episodes = listed.run(weights)
    return Reading(asked, listed, episodes, let_through(listed, episodes)) if episodes.passes else None


def confidence(weights: Arrays, signs: np.ndarray) -> float:
    """The expected overlap with the right answer, by logistic regression."""
    return float(1 / (1 + np.exp(-signs @ weights["signs"])))


def _logit(chance: float) -> float:
    return float(np.log((min(chance, 1) + 1e-3) / (1 - min(chance, 1) + 1e-3))) / 3
