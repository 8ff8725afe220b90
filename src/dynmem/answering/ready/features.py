"""What a pass shows the gate: how each candidate overlaps with the question and with what has been read."""

from typing import Any, NamedTuple

import numpy as np

from dynmem.answering.ready.episode import Episode, pair_keys
from dynmem.answering.ready.question import Question, find
from dynmem.memory.word_index import Field, Tokens

_BUCKETS = 256  # terms are hashed into these to tell how alike two candidates are
_WINDOW = 12  # tokens


class View(NamedTuple):
    """Arrays, or tensors with a batch axis first."""

    asked: Any  # question term, feature
    asked_matches: Any  # question term, candidate, kind of match
    links: Any  # link term, feature
    link_matches: Any  # link term, candidate, kind of match
    candidates: Any  # candidate, feature
    state: Any  # feature


def view(episode: Episode, units: np.ndarray, priors: np.ndarray | None = None) -> View:
    """`priors` has a row of further features for each unit of the index."""
    question, index = episode.question, episode.question.index
    body, title, subject = (field.of(units) for field in (index.body, index.title, index.subject))
    asked, links = len(question.terms), len(episode.links)
    # Each term of interest has a column, counted from 1.
    columns = np.zeros(len(index.terms.stems) + 1, np.int16)
    columns[question.relatives] = np.arange(len(question.relatives)) + asked + links + 1
    columns[episode.links] = np.arange(links) + asked + 1
    columns[question.terms] = np.arange(asked) + 1
    related = columns[question.relatives]
    shape = (asked + links + len(question.relatives) + 1, len(units))

    column = columns[body.term]
    hit = np.flatnonzero(column)
    cell = column[hit].astype(np.int64) * len(units) + body.owner[hit]

    def table(cells: np.ndarray, values: Any = 1) -> np.ndarray:
        """Of several values for one cell, the first stays."""
        result = np.zeros(shape[0] * shape[1], np.float32)
        result[cells[::-1]] = values[::-1] if np.ndim(values) else values
        return result.reshape(shape)

    counts = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float32)
    in_title, in_subject = (
        table(columns[f.term].astype(np.int64) * len(units) + f.owner) for f in (title, subject)
    )
    holds, sizes = np.maximum(counts > 0, in_title), index.body.sizes(units)
    lengths = sizes * len(index) / max(len(index.body), 1)
    counts += in_title
    bm25 = 2.2 * counts / (counts + (0.3 + 0.9 * lengths).astype(np.float32))
    early = table(cell, np.exp(-body.position[hit] / 10))
    as_name = table(cell[body.is_name[hit] > 0])

    first, second = column[hit[:-1]] - 1, column[hit[1:]] - 1
    adjacent = (np.diff(hit) == 1) & (np.diff(body.owner[hit]) == 0)
    in_phrase = adjacent & (first < asked) & (second < asked)
    in_phrase[in_phrase] = question.follows[first[in_phrase], second[in_phrase]]
    in_phrase |= (
        adjacent
        & (find(episode.pairs, pair_keys(body.term[hit])) >= 0)
        & (np.maximum(first, second) >= asked)
    )
    paired = table(np.concatenate([cell[:-1][in_phrase], cell[1:][in_phrase]]))
    # A name is whole if no other name runs on from it: "Omar" in "Omar Khan" is not.
    stray = np.concatenate([[False], (body.is_name > 0) & (column == 0), [False]])
    runs_on = (stray[hit] & (body.position[hit] > 1)) | (
        stray[hit + 2] & (body.position[hit] + 1 < sizes[body.owner[hit]])
    )
    whole = table(cell[~runs_on])
    close = table(cell, _closeness(episode, hit, column[hit] - 1, body.owner[hit]))
    common = [holds, bm25, in_title, in_subject, early, as_name, paired, whole, close]

    own, section = holds[1 : asked + 1], index.section.values
    alike, associated = np.minimum(question.likeness.transpose(0, 2, 1) @ holds[related], 1) * (1 - own)
    beside = units + np.array([[-1], [1], [-2], [2]])
    together = (
        (section[beside.clip(0, len(index) - 1)] == section[units]) & (beside >= 0) & (beside < len(index))
    )
    before, after, *further = question.holds[np.where(together, question.rows(beside), -1)].transpose(0, 2, 1)
    around = [before, after, before * (1 - own), after * (1 - own), np.maximum(*further) * (1 - own)]
    asked_matches = np.stack([*(part[1 : asked + 1] for part in common), alike, associated, *around], 2)
    link_matches = np.stack([part[asked + 1 : asked + links + 1] for part in common], 2)

    weights = np.concatenate([question.weight, episode.promise[episode.places]]).astype(np.float32)
    is_turn, previous = index.is_turn.values[units], (units - 1).clip(0)
    distance = units[:, None] - episode.chain
    features = [
        *_head_features(episode, title, len(units)),
        *_head_features(episode, subject, len(units)),
        *_rival_features(holds[1 : asked + links + 1], weights, body),
        _covers_head(episode, index.title, columns, holds),
        _covers_head(episode, index.subject, columns, holds),
        *(np.log1p(lengths), np.log1p(sizes) / 3, is_turn, index.asks.values[units] * is_turn),
        index.asks.values[previous] * together[0] * is_turn,
        *together[:2],
        _telling(question, body, is_turn),
        _around(question, units) * (is_turn | together[0]),
        (distance == 1).any(1) * together[0],
        (distance == -1).any(1) * together[1],
        (section[units][:, None] == section[episode.chain]).any(1) * (index.title.sizes(units) > 0),
        *_quoted(question, title, len(units)),
    ]
    met = [episode.met, episode.met_in_head, episode.met_last]
    state = [
        *(len(episode.chain) == number for number in range(4)),
        2 * episode.unmet.sum(),
        4 * episode.unmet @ question.is_name,
        np.log(question.weight.sum() + 0.1),
        question.weight @ (question.spread == 0) / question.weight.sum(),
        2 * question.cover.max(),
    ]
    candidates = np.stack(features, 1)
    return View(
        np.column_stack([question.features, *met, np.ones(asked)]).astype(np.float32),
        asked_matches,
        np.column_stack([episode.link_features, np.ones(links)]).astype(np.float32),
        link_matches,
        (candidates if priors is None else np.hstack([candidates, priors[units]])).astype(np.float32),
        np.array(state, np.float32),
    )


def _closeness(episode: Episode, tokens: np.ndarray, columns: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """For each matching token, the weight of the question's unmet terms that stand near it."""
    weights = np.append(episode.unmet, 0)[np.minimum(columns, len(episode.unmet))]
    sums, places = np.append(0, weights.cumsum()), tokens + 2 * _WINDOW * owners
    near = sums[places.searchsorted(places + _WINDOW)] - sums[places.searchsorted(places - _WINDOW)]
    return np.minimum(2 * (near - weights), 1.5)


def _head_features(episode: Episode, head: Tokens, count: int) -> list[np.ndarray]:
    """How much of each title or subject the question names, and how much of it has been read."""
    question = episode.question
    terms, inverse = np.unique(head.term, return_inverse=True)
    rarity = question.rarity_of(terms)[inverse] + 1e-3
    total = np.bincount(head.owner, rarity, count)
    is_asked, place = find(np.sort(question.terms), head.term) >= 0, find(episode.read, head.term)

    def share(values: np.ndarray) -> np.ndarray:
        return np.bincount(head.owner, rarity * values, count) / np.maximum(total, 1e-9)

    def of_read(values: np.ndarray) -> np.ndarray:
        return share(np.append(values, 0)[place])

    unread_pairs = (np.diff(head.owner) == 0) & (find(episode.pairs, pair_keys(head.term)) < 0)
    is_phrase = np.bincount(head.owner[1:], unread_pairs, count) == 0
    named, read, size = share(is_asked), share(place >= 0), np.minimum(total, 2)
    is_read = (read > 0.999) & is_phrase
    return [
        *(size, named, size * (named > 0.999), read, size * is_read),
        *(of_read(episode.is_new), is_read * of_read(episode.is_last), is_read * of_read(episode.near)),
        is_read * of_read(episode.promise),
    ]


def _quoted(question: Question, title: Tokens, count: int) -> list[np.ndarray]:
    """Whether the question holds a title word for word, however common its words; and that by its length."""
    asked = np.array(question.written)
    is_stray = find(np.sort(asked), title.term) < 0
    is_stray[1:] |= (np.diff(title.owner) == 0) & (find(np.sort(pair_keys(asked)), pair_keys(title.term)) < 0)
    sizes = np.bincount(title.owner, minlength=count)
    is_quoted = (np.bincount(title.owner, is_stray, count) == 0) & (sizes > 0)
    return [is_quoted, is_quoted * np.log(np.maximum(sizes, 1))]


def _covers_head(episode: Episode, field: Field, columns: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """The largest share of a read unit's title or subject that each candidate mentions."""
    head = field.of(episode.chain)
    shares = (head.owner == np.arange(len(episode.chain))[:, None]) / np.maximum(
        field.sizes(episode.chain), 1
    )[:, None]
    return (shares @ (holds[columns[head.term]] * (columns[head.term] > 0)[:, None])).max(0, initial=0) ** 2


def _rival_features(holds: np.ndarray, weights: np.ndarray, body: Tokens) -> list[np.ndarray]:
    """Whether a later or an earlier candidate fills the same gap, and how alike it is worded."""
    shared = (holds * weights[:, None] ** 2).T @ holds
    fills = np.square(np.square(shared / np.maximum(shared.diagonal(), 1e-6)[:, None]))
    bags = np.zeros((holds.shape[1], _BUCKETS), np.float32)
    bags[body.owner, body.term % _BUCKETS] = 1
    both = bags @ bags.T
    alike = fills * both / np.maximum(np.minimum(both.diagonal(), both.diagonal()[:, None]), 1)
    is_later = np.triu(np.ones_like(both), 1)
    return [(part * side).max(1) for part in (fills, alike) for side in (is_later, is_later.T)]


def _telling(question: Question, body: Tokens, is_turn: np.ndarray) -> np.ndarray:
    """Whether a turn is worded like one that tells something, or like small talk."""
    odds = question.index.terms.by_number(question.rarity_of.lexicon.telling)[body.term]
    sums, sizes = (np.bincount(body.owner, each, len(is_turn)) for each in (odds, None))
    return is_turn * sums / np.sqrt(sizes + 4)


def _around(question: Question, units: np.ndarray) -> np.ndarray:
    sums = np.append(0, question.cover[:-1].cumsum())
    return (sums[question.units.searchsorted(units + 5)] - sums[question.units.searchsorted(units - 4)]) / 3
