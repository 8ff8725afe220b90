import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dynmem.errors import DataError
from dynmem.example import Example

ROWS = [
    ["Warm, and clever.", "good"],
    ['A "so-so" plot; dull.', "bad"],
    ["Fun", "good"],
    ["Too long.", "bad"],
]
EXAMPLES = [Example(text, "What is the label?", label) for text, label in ROWS]


def table(rows, separator=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "rows",
    [
        [["text", "label"], *ROWS],
        [["Reviews, March"], [], [" TEXT ", "Label", ""], ["", ""], *ROWS],
        [["id", "label", "sentence", "url"], *([n, label, text, ""] for n, (text, label) in enumerate(ROWS))],
        [["utterance", "label"], *ROWS],
        [["text", "label"], *ROWS[:2], ["text", "label"], *ROWS[2:]],
        ROWS,
        [row[::-1] for row in ROWS],
    ],
)
def test_text_and_label(read, rows, separator):
    assert read(table(rows, separator)) == EXAMPLES


@pytest.mark.parametrize("name", ["sentiment", "mood"])
def test_the_label_column_names_the_question(read, name):
    assert read(table([["text", name], *ROWS]))[0].question == f"What is the {name}?"


def test_native_columns(read):
    rows = [
        ["context", "question", "answer", "evidence", "choices"],
        ["Bo ran.\nAl sat.", "Who sat?", "Al", "1, 0", "Al|Bo"],
        ["['Bo ran', 'Al sat']", "Who slept?", "null", "", ""],
        ["Bo ran.", "Who ran?", "", "", ""],
    ]
    examples = read(table(rows))
    assert examples == [
        Example("Bo ran.\nAl sat.", "Who sat?", "Al", [1, 0], choices=["Al", "Bo"]),
        Example(["Bo ran", "Al sat"], "Who slept?"),
        Example("Bo ran.", "Who ran?"),
    ]
    assert [example.labelled for example in examples] == [True, True, False]
    assert examples[1].source.endswith("line 4")


@pytest.mark.parametrize("text", ["text\nFun\nDull\n", "id,text\n1,Fun\n2,Dull\n"])
def test_text_alone_is_for_prediction(read, text):
    assert [(example.context, example.labelled) for example in read(text)] == [
        ("Fun", False),
        ("Dull", False),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,label\nWarm, clever,good\n", "line 2: expected 2 cells, got 3"),
        ("text,label\nFun,good\nExported today\n", "line 3: expected 2 cells, got 1"),
        ('text,label\n"Fun,good\nDull,bad\n', "line 2: a quoted cell is not closed"),
        ("text,topic,intent\nFun,a,b\n", 'line 1: the columns "topic" and "intent" could each be the answer'),
        ("question,answer\nWho?,Bo\n", "line 1: no column holds the context"),
        (table([["phrase", "kind"], *ROWS], "\t"), "line 1: it is not clear which column"),
    ],
)
def test_faults(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('aé,;|\t\n"').map("x{}x".format), min_size=1), st.sampled_from(",;|"))
def test_cells_are_read_as_they_were_written(read, texts, separator):
    examples = read(table([["text", "label"], *([text, "good"] for text in texts)], separator))
    assert [example.context for example in examples] == texts
