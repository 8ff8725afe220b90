import json
import sys

import pytest

from dynmem.cli.answer_view import show_answer
from dynmem.cli.progress import training_progress
from dynmem.cli.score_view import show_summary
from dynmem.cli.terminal import show_json
from dynmem.result import Answer, Entity, Evidence, Word
from dynmem.training.report import Progress, Summary

HOSTILE = "[bold]:smile:\x1b[2J\x9b\u202e[/x]"


@pytest.fixture
def shown(capsys):
    """The lines that an answer prints, without blank ones or padding."""

    def shown(answer):
        show_answer(answer)
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines() if line.strip()]

    return shown


def found_in(facts, *indices):
    evidence = [Evidence(index, facts[index], number, 1.0, None) for number, index in enumerate(indices, 1)]
    weights = [[float(index == found) for index in range(len(facts))] for found in indices]
    return Answer("loft", 0.987, evidence=evidence, facts=facts, weights=weights)


def progress_at(seconds):
    return Progress(
        done=seconds / 100,
        seconds=seconds,
        seconds_left=100 - seconds,
        step=1,
        examples=1,
        valid_accuracy=0.5,
    )


def test_facts_stand_beside_the_weights_of_the_passes(shown):
    assert shown(found_in(["Omar took the lamp.", "Ines\nslept.", "Omar went to the loft."], 0, 2)) == [
        "Answer: loft (confidence 0.99)",
        "fact pass 1 pass 2",
        "* 0 Omar took the lamp. 1.00 0.00",
        "1 Ines slept. 0.00 0.00",
        "* 2 Omar went to the loft. 0.00 1.00",
    ]


def test_a_long_context_folds_to_its_evidence(shown):
    assert shown(found_in([f"Fact {index}." for index in range(2000)], 1500, 1))[2:] == [
        "(1 more fact)",
        "* 1 Fact 1. 0.00 1.00",
        "(1,498 more facts)",
        "* 1500 Fact 1500. 1.00 0.00",
        "(499 more facts)",
    ]


def test_words_are_shown_with_their_weights(shown):
    words = [Word("A", (0, 1), [0.1]), Word("dull", (2, 6), [0.8]), Word("film", (7, 11), [0.1])]
    assert shown(Answer("negative", 1.0, words=words))[1:] == [
        "word pass 1",
        "0 A 0.10",
        "* 1 dull 0.80",
        "2 film 0.10",
    ]


def test_tags_and_entities(shown):
    entities = [Entity("Oslo", "LOC", (3, 7))]
    answer = Answer("O B-LOC", 1.0, tokens=["to", "Oslo"], tags=["O", "B-LOC"], entities=entities)
    assert shown(answer)[1:] == ["word tag", "to O", "Oslo B-LOC", "entity type", "Oslo LOC"]


def test_a_declined_answer_gives_its_reason(shown):
    assert shown(Answer(None, 0.0, reason="the context is empty")) == ["No answer: the context is empty"]


@pytest.mark.parametrize(
    "answer",
    [
        Answer(HOSTILE, 1.0),
        Answer(None, 1.0, reason=HOSTILE),
        found_in([HOSTILE], 0),
        Answer("a", 1.0, words=[Word(HOSTILE, None, [1.0])]),
        Answer("O", 1.0, tokens=[HOSTILE], tags=["O"]),
        Answer("O", 1.0, tokens=["a"], tags=["O"], entities=[Entity("a", HOSTILE, None)]),
    ],
)
def test_users_text_stays_text(shown, answer):
    assert r"[bold]:smile:\x1b[2J\x9b\u202e[/x]" in "".join(shown(answer))


def test_json_keeps_any_text_but_prints_no_control_character(capsys):
    show_json({"answer": f"厨房\u2028{HOSTILE}"})
    line = capsys.readouterr().out.removesuffix("\n")
    assert json.loads(line) == {"answer": f"厨房\u2028{HOSTILE}"}
    assert line.isprintable()
    assert "厨房" in line


@pytest.mark.parametrize(
    ("valid_accuracy", "learned", "last_line"),
    [(0.9, True, "most common answer"), (0.3, False, "Check that"), (None, False, "There were too few")],
)
def test_the_summary_warns_only_when_learning_is_not_shown(capsys, valid_accuracy, learned, last_line):
    sizes = {"train_examples": 9, "valid_examples": 1, "steps": 5, "seconds": 1, "parameters": 7}
    accuracies = {"train_accuracy": 1, "valid_accuracy": valid_accuracy, "most_common_accuracy": 0.3}
    show_summary(Summary(**sizes, **accuracies, learned=learned, history=[]))
    assert capsys.readouterr().out.splitlines()[-1].startswith(last_line)


def test_a_log_gets_an_occasional_line_of_progress(capsys):
    with training_progress() as on_progress:
        for seconds in range(20):
            on_progress(progress_at(seconds))
    assert capsys.readouterr().err.splitlines() == [
        "0% done, at most 1 min 40 s left, validation 50.0%",
        "15% done, at most 1 min 25 s left, validation 50.0%",
    ]


def test_a_terminal_gets_a_bar_with_the_time_left(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with training_progress() as on_progress:
        on_progress(progress_at(60))
    out, err = capsys.readouterr()
    assert out == ""
    assert "━" in err
    assert "40 s left" in err
