"""Continuing from a model on new data."""

from dataclasses import replace

import pytest
import toy_tasks as toy

from dynmem import DynmemError, Example, Reader
from dynmem.stories import generate_stories

SMALL = {"width": 16, "word_width": 16, "passes": 1, "layers": 0, "dropout": 0.0}
QUICK = {"learning_rate": 0.01, "batch_size": 16}
NEUTRAL = [Example(f"A middling {work}.", toy.SENTIMENT, "neutral") for work in toy.WORKS]


def accuracy(reader, examples):
    return reader.evaluate(examples)["accuracy"]


@pytest.fixture(scope="module")
def old():
    return Reader.train([*toy.sentiment(100), *toy.entities(60)], epochs=8, **SMALL, **QUICK)


def test_a_new_word_and_a_new_answer_are_both_learned(old, tmp_path):
    old.save(tmp_path / "old")
    rows = [*NEUTRAL * 6, *toy.sentiment(40, seed=1)]
    Reader.train(rows, init=tmp_path / "old", out=tmp_path / "new", epochs=12, **QUICK)
    new = Reader.load(tmp_path / "new")
    assert "middling" in set(new.blueprint.vocabulary.words) - set(old.blueprint.vocabulary.words)
    assert (accuracy(old, NEUTRAL), accuracy(new, NEUTRAL)) == (0, 1)
    assert accuracy(new, toy.sentiment(50, seed=2)) >= 0.9
    assert (new.config.width, new.config.layers) == (16, 0)
    # The tagger saw no new example.
    assert new.blueprint.skills[1] == old.blueprint.skills[1]
    assert accuracy(new, toy.entities(30, seed=2)) >= 0.9


def test_before_any_real_step_the_old_answers_stand(old):
    tagged = Example("", toy.ENTITIES, tokens=["Acme", "sank"], tags=["B-ORG", "O"])
    silent = Example("Nothing.", toy.SENTIMENT, None)
    new = Reader.train(
        [*NEUTRAL, silent, tagged, *generate_stories(30)], init=old, epochs=1, learning_rate=1e-9
    )
    assert [skill["labels"] for skill in new.describe()][:2] == [
        ["negative", "positive", "neutral"],
        [*old.describe()[1]["labels"], "B-ORG"],
    ]
    assert len(new.describe()) == 3
    tests = [*toy.sentiment(20, seed=3), *toy.entities(20, seed=3)]
    assert [answer.text for answer in new.predict(tests)] == [answer.text for answer in old.predict(tests)]


def test_a_few_rows_with_one_question_join_the_skill_that_asks_such_questions():
    old = Reader.train(generate_stories(100), epochs=1, **SMALL)
    new = Reader.train([Example("Zed went to the moon.", "Where is Zed?", "moon")] * 30, init=old, epochs=1)
    [skill] = new.blueprint.skills
    assert "zed" in skill.question_words
    assert (
        new.blueprint.vocabulary.words[: len(old.blueprint.vocabulary.words)]
        == old.blueprint.vocabulary.words
    )
    assert set(old.blueprint.vocabulary.entities) <= set(new.blueprint.vocabulary.entities)


def test_a_model_that_writes_its_answers_learns_new_letters():
    old = Reader.train(toy.sentiment(30), model="dmn", epochs=1, **SMALL)
    rows = [replace(example, answer="ça 好") for example in NEUTRAL]
    new = Reader.train(rows * 4, init=old, epochs=40, learning_rate=0.03)
    assert accuracy(new, rows) == 1
    before, after = (reader.blueprint.skills[0].answer for reader in (old, new))
    assert after.encode_choice("positive") == before.encode_choice("positive")


def test_a_sieve_needs_its_distractors_again(tmp_path):
    (tmp_path / "noise.txt").write_text("It rained. Nobody came.")
    options = {"epochs": 1, "distractors": tmp_path / "noise.txt"}
    old = Reader.train(generate_stories(20), **options, **SMALL)
    with pytest.raises(DynmemError, match="--distractors again"):
        Reader.train(generate_stories(20, seed=1), init=old)
    assert Reader.train(generate_stories(20, seed=1), init=old, **options).network.sieve
