"""Two-step questions over titled paragraphs of open text."""

from dataclasses import replace

import pytest
import toy_tasks as toy

from dynmem import Reader


@pytest.fixture(scope="module")
def prose():
    return Reader.train(toy.articles(300), epochs=6, width=24, word_width=16, passes=2)


def test_the_passes_follow_a_title_to_its_paragraph(prose):
    assert prose.blueprint.reads_prose
    unseen = toy.articles(60, seed=1)
    assert prose.evaluate(unseen)["evidence_f1"] >= 0.9
    for fact in prose.predict(unseen[:1])[0].evidence:
        assert fact.to_dict()["title"] == unseen[0].titles[fact.index]


def test_neighbours_in_a_batch_change_nothing():
    prose = Reader.train(toy.articles(40), epochs=1, width=8, word_width=8)  # its gates are all ajar
    examples = toy.articles(3, seed=2)
    examples[1] = replace(examples[1], context=examples[1].context[:4], titles=None, evidence=None)
    for together, example in zip(prose.predict(examples), examples, strict=True):
        [alone] = prose.predict([example])
        assert together.weights[0] == pytest.approx(alone.weights[0], abs=2e-4)


def test_a_memory_of_prose_gives_what_the_whole_text_does(prose):
    examples, memory = toy.articles(10, seed=3), prose.memory()
    memory.add(facts := [fact for example in examples for fact in example.context])
    for example in examples:
        found, expected = memory.ask(example.question), prose.ask(facts, example.question)
        assert found.text == expected.text
        assert found.weights[-1] == pytest.approx(expected.weights[-1], abs=1e-3)
