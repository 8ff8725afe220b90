from random import Random

import pytest

from benchmarks.long import command, measures, retrieval, samples
from dynmem import Example
from dynmem.text import split_sentences

BOOK = [f"Rain {'and wind ' * (n % 5)}fell on day number {n}." for n in range(40)]
STORY = Example(["Omar took the lamp.", "Ines slept.", "Omar went to the loft."], "Where is the lamp?")


@pytest.mark.parametrize("words", [5, 100, 5000])
def test_a_sample_has_its_length_and_the_story_in_order(words):
    facts, places = samples.Haystack(BOOK).hide(STORY, words, Random(0))
    assert [facts[place] for place in places] == [f for f in facts if f not in BOOK] == STORY.context
    assert abs(len(" ".join(facts).split()) - words) < 15


def test_the_text_for_timing_repeats_no_sentence():
    text = "".join(samples.unrepeated_prose(BOOK, 1000, Random(0)))
    sentences = [" ".join(text[start:end].split()) for start, end in split_sentences(text)]
    assert len(set(sentences)) == len(sentences) > 80


def test_similarity_finds_the_first_step_and_misses_the_second():
    facts = [*STORY.context, *(f"The lamp of room {n} is out of oil." for n in range(4))]
    assert retrieval.recall(retrieval.Bm25(facts + BOOK), STORY.question, facts, [0, 2]) == 0.5


def test_the_table_gives_the_mean_over_tasks_and_each_task():
    row = measures.Row
    rows = [row("books", "all", 4000, value, task) for task, value in ((1, 50), (2, 90), (1, 100))]
    lines = command.report(rows, "books").splitlines()
    assert lines[2:] == ["| all | 95.0 |", "| all, task 1 | 100.0 |", "| all, task 2 | 90.0 |"]
