"""The places of a question that name something, and which of those a context must mention."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import groupby

from dynmem.data.passage import Passage
from dynmem.text import word_keys

_LEAST_USES, _MOST_MISSES = 20, 0.005


def find_slots(words: Sequence[str], is_entity: Callable[[str], bool]) -> Iterator[tuple[str, range]]:
    """Each run of entities, named by the two other words before it and the one after: "where is _"."""
    before: list[str] = []
    for naming, run in groupby(range(len(words)), lambda place: is_entity(words[place])):
        places = list(run)
        if naming:
            slot = range(places[0], places[-1] + 1)
            after = [word for word in words[slot.stop : slot.stop + 1] if word.isalnum()]
            yield " ".join([*before[-2:], "_", *after]), slot
        else:
            before += words[places[0] : places[-1] + 1]


def slots_to_mention(
    words: Sequence[str], is_entity: Callable[[str], bool], required: Container[str]
) -> list[tuple[range, bool]]:
    """The parts of a question that must be mentioned, and whether one fact must hold all of a part."""
    parts = []
    for name, slot in find_slots(words, is_entity):
        if name not in required:
            continue
        is_whole = _whole(name, slot) in required
        alone = [place for place in slot if not is_whole and _part(name, slot, place) in required]
        parts += [(range(place, place + 1), False) for place in alone] or [(slot, is_whole)]
    return parts


def _whole(name: str, slot: range) -> str:
    """It counts the words, so that a new one beside a name, as in "Omar now", is no part of it."""
    return f"{name} ({len(slot)} words)"


def _part(name: str, slot: range, place: int) -> str:
    """A slot may hold two things side by side, as in "Who gave Omar tea?"."""
    return f"{name} (word {place - slot.start + 1} of {len(slot)})"


def required_slots(passages: Iterable[Passage], entities: set[str], known: Iterable[str] = ()) -> list[str]:
    """The slots whose words the context has whenever there is an answer.

    Where absence is itself an answer, such as "no" or "none", the examples show it and the slot is left out.
    Slots that are `known` from earlier training need no further uses.
    """
    uses, misses = Counter(dict.fromkeys(known, _LEAST_USES)), Counter[str]()
    for passage in passages:
        if passage.example.answer is not None:
            words, told = word_keys(passage.example.question), passage.vocabulary()
            for name, slot in find_slots(words, entities.__contains__):
                uses[name] += 1
                misses[name] += told.isdisjoint(filler := set(words[slot.start : slot.stop]))
                if len(slot) > 1:
                    uses[whole := _whole(name, slot)] += 1
                    misses[whole] += not any(map(filler.issubset, map(word_keys, passage.facts)))
                    for place in slot:
                        uses[part := _part(name, slot, place)] += 1
                        misses[part] += words[place] not in told
    return sorted(name for name, n in uses.items() if n >= _LEAST_USES and misses[name] <= _MOST_MISSES * n)
