from collections import Counter
from random import Random

import pytest

from dynmem.training.ready.collection import Collection, Paragraph
from recipe.generators.chats import chats
from recipe.generators.comparisons import comparisons, plain_comparisons
from recipe.generators.yes_no import plain_yes_no, yes_no

SEEDS = range(25)


@pytest.mark.parametrize("generate", [chats, plain_yes_no, plain_comparisons])
def test_only_unanswerable_questions_lack_an_answer(generate):
    for seed in SEEDS:
        for asked in generate(Random(seed)).questions:
            assert bool(asked.answers) == (asked.kind != "unanswerable")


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


def painters() -> Collection:
    """Each was born later than the one before, and every second one is French."""
    paragraphs = []
    for n, name in enumerate(
        f"{a} {b}" for a in ("Ada", "Bo", "Cy", "Di") for b in ("Fenn", "Gault", "Hume")
    ):
        first = f"{name} (born 2 May {1900 + 5 * n}) is a {('French', 'Danish')[n % 2]} painter."
        second = ("She studied in 1990.", "She married in 1991.")[n % 2]
        paragraphs.append(Paragraph((first, second), f"{name} (painter)"))
    return Collection(paragraphs)


def test_yes_is_what_the_prose_says_and_no_is_not():
    collection = painters()
    questions = yes_no(collection, Random(0), 10)
    assert Counter(asked.kind for asked in questions) == {"yes": 4, "no": 4, "unanswerable": 2}
    for asked in questions:
        words = asked.text.removesuffix("?").split()
        value = words[-2] if words[-1] == "painter" else words[-1]
        paragraph, sentence = asked.evidence[0]
        assert (value in collection.paragraphs[paragraph].sentences[sentence]) == (asked.kind == "yes")


def test_comparisons_follow_the_years_and_the_nationalities():
    collection = painters()
    questions = comparisons(collection, Random(0), 200)
    assert len(questions) == 200
    for asked in questions:
        a, b = (place.paragraph for place in asked.evidence)
        if "same" in asked.text:
            assert asked.answers == ("yes" if a % 2 == b % 2 else "no",)
        elif "born first" in asked.text:
            assert f"{asked.answers[0]} (painter)" == collection.paragraphs[min(a, b)].title
