"""The memory between passes: which of the question's terms are unmet, and which new terms have been read."""

import numpy as np

from dynmem.answering.ready.question import Question, find, term_features

_MOST_LINKS, _WIDEST_LINK = 40, 400
_NEAR = 6  # tokens: a term this close to one of the question's is likely to be what that step asked for
_FEW = 48  # in an index of so few units, all are judged


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores. Of equal ones, the later are taken."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores + np.arange(len(scores)) * (1e-6 / len(scores)), -count)[-count:]


class Episode:
    """What is known once the units of `chain` have been read, in that order."""

    def __init__(self, question: Question, chain: tuple[int, ...]) -> None:
        self.question, self.chain = question, np.array(chain, np.int64)
        index = question.index
        body, title = index.body.of(self.chain), index.title.of(self.chain)
        heads = np.concatenate([title.term, index.subject.of(self.chain).term])
        asked = body.term[:, None] == question.terms  # token, question term
        self.met = asked.any(0) | (title.term[:, None] == question.terms).any(0)
        self.met_in_head = (heads[:, None] == question.terms).any(0)
        self.met_last = asked[body.owner == len(chain) - 1].any(0)
        self.unmet = question.weight * ~self.met / question.weight.sum()
        self.pairs = np.sort(pair_keys(body.term))

        self.read, inverse = np.unique(np.concatenate([body.term, title.term]), return_inverse=True)
        inverse, uses = inverse[: len(body.term)], np.bincount(inverse, minlength=len(self.read))

        def highest(values: np.ndarray) -> np.ndarray:
            result = np.zeros(len(self.read))
            np.maximum.at(result, inverse, values)
            return result

        commonness = question.rarity_of.commonness(self.read)
        rarity, spread = question.rarity_of.given(self.read, commonness), index.spread(self.read)
        in_head = find(np.sort(heads), self.read) >= 0
        is_name, is_last = highest(body.is_name), highest(body.owner == len(chain) - 1)
        # The question's names are everywhere in a passage about them; its other words point at the step.
        akin = asked + (body.term[:, None] == question.relatives) @ question.likeness.max(0)
        near, near_any = (
            highest(_nearness(akin @ w)) for w in (question.weight * ~question.is_name, question.weight)
        )
        shared = highest(body.owner + 1) + highest(len(chain) - body.owner) > len(chain) + 1  # by two units
        self.is_new = find(np.sort(question.terms), self.read) < 0
        self.promise = rarity**2 * (0.35 + is_name + in_head) * (0.6 + np.minimum(near, 1)) * (0.5 + is_last)
        self.promise *= self.is_new * np.where(shared, 0.3, 1)
        usable = np.flatnonzero(self.is_new & (spread > 1))
        self.near, self.is_last = near, is_last
        self.places = usable[best(self.promise[usable], _MOST_LINKS)]
        self.links = self.read[self.places]
        self.link_features = np.stack(
            [
                *term_features(rarity, commonness, spread, len(index)),
                *(is_name, in_head, is_last, shared, near, near_any, np.log(np.maximum(uses, 1))),
                highest(np.exp(-body.position / 20)),
                highest((body.position + 1) / index.body.sizes(self.chain)[body.owner]),
                np.array([index.terms.stems[term].isdigit() for term in self.read.tolist()], bool),
            ],
            1,
        )[self.places]

    def candidates(self, least: int = 0) -> np.ndarray:
        """The units that are worth judging next, in the order of the text."""
        question, index = self.question, self.question.index
        if len(index) <= _FEW:
            return self._unread([np.arange(len(index))])
        cover = question.cover[:-1]
        score = cover * question.brevity**0.5
        if not len(self.chain):
            leaders = question.units[best(score, max(36, least))]
            found = [
                leaders,
                question.units[best(cover, 16)],
                self._by_head(question.terms, question.rarity, 8),
            ]
            turns = question.units[best(score, 14)]
            turns = turns[index.is_turn.values[turns]]
            found += [turns - 1, turns + 1, turns + 2]
        else:
            unmet = question.holds @ self.unmet.astype(np.float32)
            found = [
                question.units[best(score, 8)],
                question.units[best(unmet[:-1] * question.brevity**0.5, 12)],
            ]
            place, unit = index.holding(self.links, _WIDEST_LINK)
            linked, rows = np.unique(unit, return_inverse=True)
            link = np.log1p(np.bincount(rows, self.promise[self.places][place], len(linked)))
            unmet = unmet[question.rows(linked)]
            found += [linked[best(link + 3 * unmet, 20)], linked[best(link + 12 * unmet, 8)]]
            found += [self._by_head(self.links, self.promise[self.places] ** 0.5, 16)]
            found += [self._by_head(question.terms, question.rarity * ~self.met_in_head, 4)]
            found += [self.chain[-1:] + 1, self.chain[-1:] - 1]
        return self._unread(found)

    def _unread(self, found: list[np.ndarray]) -> np.ndarray:
        units = set(np.concatenate(found).tolist()).difference(self.chain.tolist())
        ordered = np.array(sorted(units), np.int64)
        return ordered[(ordered >= 0) & (ordered < len(self.question.index))]

    def _by_head(self, terms: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
        """The units whose titles or subjects are most nearly made of some terms."""
        index, question = self.question.index, self.question
        place, unit = index.holding(terms, _WIDEST_LINK, in_head=True)
        units, rows = np.unique(unit, return_inverse=True)
        titles = index.title.sizes(units)
        sizes = np.where(titles > 0, titles, index.subject.sizes(units))
        shares = np.minimum(np.bincount(rows, minlength=len(units)) / np.maximum(sizes, 1), 1)
        scores = shares**2 * np.sqrt(np.bincount(rows, weights[place], len(units)))
        return units[best(scores + question.holds[question.rows(units)] @ self.unmet, count)]


def pair_keys(terms: np.ndarray) -> np.ndarray:
    """One number for each term and the next."""
    return terms[:-1].astype(np.int64) << 32 | terms[1:]


def _nearness(weights: np.ndarray) -> np.ndarray:
    kernel = np.exp(-np.abs(np.arange(-3 * _NEAR, 3 * _NEAR + 1)) / _NEAR)
    return np.convolve(weights, kernel)[3 * _NEAR : -3 * _NEAR] if len(weights) else weights
