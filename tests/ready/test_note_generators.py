"""The labels of generated notes, stories and chains agree with their text."""

import random
import re
from collections.abc import Callable

import pytest

from dynmem.training.ready.collection import Collection, Place, Question

pytest.importorskip("faker")

from recipe.generators.chains import chains
from recipe.generators.notes import notes
from recipe.generators.stories import stories

Generator = Callable[[random.Random], Collection]
Asked = list[tuple[Collection, Question]]

SEEDS = {notes: 150, stories: 1500, chains: 15}


@pytest.fixture(scope="module", params=SEEDS, ids=lambda generate: generate.__name__)
def asked(request: pytest.FixtureRequest) -> Asked:
    made = [request.param(random.Random(seed)) for seed in range(SEEDS[request.param])]
    assert all(collection.questions for collection in made)
    return [(collection, question) for collection in made for question in collection.questions]


def text(collection: Collection, place: Place) -> str:
    return collection.paragraphs[place.paragraph].sentences[place.sentence]


@pytest.mark.parametrize("generate", SEEDS)
def test_a_seed_decides_the_collection(generate: Generator) -> None:
    assert generate(random.Random(1)) == generate(random.Random(1))
    assert generate(random.Random(1)) != generate(random.Random(2))


def test_the_answer_is_in_the_last_evidence(asked: Asked) -> None:
    for collection, question in asked:
        assert question.kind
        last = text(collection, question.evidence[-1])
        for answer in question.answers[:1]:
            assert answer in ("yes", "no") or answer in last, question


def test_rivals_are_other_sentences_than_the_evidence(asked: Asked) -> None:
    for collection, question in asked:
        places = question.evidence + question.rivals
        assert len(set(places)) == len(places), question
        assert all(text(collection, place) for place in places)


def test_some_questions_have_rivals_and_some_have_no_answer(asked: Asked) -> None:
    assert sum(bool(question.rivals) for _, question in asked) > 0.2 * len(asked)
    assert 0.05 < sum(not question.answers for _, question in asked) / len(asked) < 0.25


def test_yes_and_no_are_balanced(asked: Asked) -> None:
    yes, no = (sum(question.answers == (word,) for _, question in asked) for word in ("yes", "no"))
    assert abs(yes - no) <= 0.25 * (yes + no)


def test_no_markup_of_the_wordings_is_left(asked: Asked) -> None:
    for collection, question in asked:
        for line in (question.text, *(text(collection, place) for place in question.evidence)):
            assert not re.search(r"[\[\]{}<>|~]|  |(?<!\S)[NOPSTV-Z](?![\w'-])", line), line
        assert len(question.text.split()) > 1, question


def test_the_later_line_of_a_knowledge_base_holds() -> None:
    for seed in range(5):
        for question in chains(random.Random(seed)).questions:
            assert all(rival < max(question.evidence) for rival in question.rivals)
