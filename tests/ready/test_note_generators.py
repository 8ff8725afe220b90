"""Generated notes, stories and chains ask a sound mix of questions."""

import random

import pytest

from dynmem.training.ready.collection import Question

pytest.importorskip("faker")

from recipe.generators.chains import chains
from recipe.generators.notes import notes
from recipe.generators.stories import stories

SEEDS = {notes: 150, stories: 1500, chains: 15}


@pytest.fixture(scope="module", params=SEEDS, ids=lambda generate: generate.__name__)
def asked(request: pytest.FixtureRequest) -> list[Question]:
    made = [request.param(random.Random(seed)) for seed in range(SEEDS[request.param])]
    return [question for collection in made for question in collection.questions]


def test_some_questions_have_rivals_and_some_have_no_answer(asked: list[Question]) -> None:
    assert sum(bool(question.rivals) for question in asked) > 0.2 * len(asked)
    assert 0.05 < sum(not question.answers for question in asked) / len(asked) < 0.25


def test_yes_and_no_are_balanced(asked: list[Question]) -> None:
    yes, no = (sum(question.answers == (word,) for question in asked) for word in ("yes", "no"))
    assert abs(yes - no) <= 0.25 * (yes + no)


def test_the_later_line_of_a_knowledge_base_holds() -> None:
    for seed in range(5):
        for question in chains(random.Random(seed)).questions:
            assert all(rival < max(question.evidence) for rival in question.rivals)
