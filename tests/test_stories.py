import re

import pytest

from dynmem.stories import LONG_PLACES, PLACES, generate_stories


def facts_of(example):
    return re.findall(r"\S[^.]*\.", example.context)


def last_index(facts, pattern):
    return max(index for index, fact in enumerate(facts) if re.search(pattern, fact))


@pytest.mark.parametrize("count", [0, 1, 7])
def test_gives_the_number_of_questions_asked_for(count):
    assert len(generate_stories(count)) == count


def test_the_seed_decides_the_stories():
    assert generate_stories(20, seed=1) == generate_stories(20, seed=1) != generate_stories(20, seed=2)


@pytest.mark.parametrize("long_places", [False, True])
def test_evidence_and_answers_follow_from_the_text(long_places):
    any_place = "|".join(PLACES + LONG_PLACES)
    for example in generate_stories(500, long_places=long_places):
        facts = facts_of(example)
        subject = example.question.removeprefix("Where is ").removesuffix("?")
        proof, person, known = [], subject, facts
        if subject.startswith("the "):
            handled = last_index(facts, rf"{subject}\.")
            proof, person = [handled], facts[handled].split()[0]
            if re.search("dropped|down|let go", facts[handled]):
                known = facts[:handled]
        moved = last_index(known, rf"^{person} .* the ({any_place})\.")
        assert example.evidence == [*proof, moved]
        assert facts[moved].endswith(f"the {example.answer}.")


def test_both_kinds_of_question_are_common():
    sizes = [len(example.evidence) for example in generate_stories(300)]
    assert min(sizes.count(1), sizes.count(2)) > 90


def test_places_of_two_words_are_optional():
    assert {example.answer for example in generate_stories(300)} == set(PLACES)
    assert {example.answer for example in generate_stories(300, long_places=True)} > set(LONG_PLACES)


def test_questions_about_one_story_share_a_group():
    contexts = {}
    for example in generate_stories(100):
        assert contexts.setdefault(example.group, example.context) == example.context
    assert 50 <= len(contexts) < 100
