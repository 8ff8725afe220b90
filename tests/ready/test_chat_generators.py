from collections import Counter
from random import Random

import pytest

from dynmem.training.ready.collection import Collection, Place
from recipe.generators.chats import chats

SEEDS = range(25)


def readable(collection: Collection, place: Place) -> str:
    """A sentence with its title and its speaker."""
    sentences, title = collection.paragraphs[place.paragraph]
    return f"{title}\n{sentences[0].partition(': ')[0]}\n{sentences[place.sentence]}"


@pytest.mark.parametrize("generate", [chats])
def test_a_seed_fixes_the_collection(generate):
    assert generate(Random(1)) == generate(Random(1)) != generate(Random(2))


@pytest.mark.parametrize("generate", [chats])
def test_answers_are_in_the_last_evidence_and_no_markup_is_left(generate):
    for seed in SEEDS:
        collection = generate(Random(seed))
        texts = [text for paragraph in collection.paragraphs for text in paragraph.sentences]
        assert not set("".join(texts + [asked.text for asked in collection.questions])) & set("[]{}<>|@")
        for asked in collection.questions:
            assert asked.kind
            assert not set(asked.evidence) & set(asked.rivals)
            assert bool(asked.answers) == (asked.kind != "unanswerable")
            for answer in set(asked.answers) - {"yes", "no"}:
                assert answer in readable(collection, asked.evidence[-1])


def test_chats_are_turns_of_a_few_speakers():
    for seed in SEEDS:
        turns = chats(Random(seed)).paragraphs
        assert all(1 <= len(turn.sentences) <= 5 for turn in turns)
        assert 2 <= len({turn.sentences[0].partition(": ")[0] for turn in turns}) <= 4


def test_chats_mix_the_kinds_of_question():
    kinds = Counter(asked.kind for seed in SEEDS for asked in chats(Random(seed)).questions)
    assert 0.15 < kinds["when"] / kinds.total() < 0.25
    assert 0.08 < kinds["unanswerable"] / kinds.total() < 0.16
    assert min(kinds[kind] for kind in ("chain", "dated", "update", "who", "yes", "no")) > 5
