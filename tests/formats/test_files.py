import gzip
import io
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dynmem.errors import DataError, DynmemError
from dynmem.example import Example
from dynmem.formats import FORMATS, iter_examples, read_examples, read_text

seeded = settings(
    derandomize=True,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
RECORD = '{"context": "Zoë left.", "question": "Who left?", "answer": "Zoë"}'
EXAMPLE = Example("Zoë left.", "Who left?", "Zoë")


def test_answers_stay_whole_whatever_the_file_is_called(read):
    lines = [json.dumps({"context": "x", "question": "q", "answer": a}) for a in ("attic", ["attic"], 3)]
    assert [example.answer for example in read("\n".join(lines), "babi_ner.jsonl")] == ["attic", "attic", "3"]


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff\r\n{RECORD}\r\n\r\n{RECORD}",
        f"[{RECORD}, {RECORD}]",
        f"```json\n[\n{RECORD},\n{RECORD}\n]\n```\n",
        json.dumps(json.loads(RECORD), indent=2) * 2,
        gzip.compress(f"{RECORD}\n{RECORD}\n".encode(), mtime=0),
    ],
)
def test_json_however_it_is_laid_out(read, content):
    assert read(content) == [EXAMPLE, EXAMPLE]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "data: the file is empty"),
        ("[]", "no question or example"),
        (f"{RECORD}\n{RECORD[:-9]}\n", "data, line 2: this is not valid JSON"),
        (f'[\n{RECORD},\n{{"context": "x"}}]', 'line 3, record 2: "question" is missing'),
        (f"[{RECORD},\n{RECORD}", "line 2: this is not valid JSON"),
        (f"{RECORD}\n3", "line 2: expected an object"),
        ('{"context":' + "[" * 100_000, "line 1: .*nested too deeply"),
        (f"\n{RECORD}".encode("cp1252"), "line 2: this is not UTF-8"),
        (RECORD.encode("utf-16"), "line 1: this is not UTF-8"),
        (gzip.compress(RECORD.encode())[:-12], "gzip file is damaged"),
        ("Once upon a time.", "line 1: the format is not recognised"),
    ],
    ids=range(11),
)
def test_a_bad_file_gets_its_name_line_and_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(DataError, match="nowhere: there is no such file"):
        read_examples(tmp_path / "nowhere")
    with pytest.raises(DataError, match="is a folder"):
        read_text(tmp_path)


@pytest.mark.parametrize("options", [{"format": "xml"}, {"classes": 3}])
def test_unknown_options(read, options):
    with pytest.raises(DynmemError, match="expected"):
        read(RECORD, **options)


def test_question_is_set_or_replaced(read):
    examples = read('{"context": "a"}\n{"context": "b", "Question": "Old?"}', question="New?")
    assert [example.question for example in examples] == ["New?", "New?"]


def test_plain_lines_are_read_when_asked_for(read):
    assert read("Fine.\n\nDull.\n", format="lines", question="Q?") == [
        Example("Fine.", "Q?"),
        Example("Dull.", "Q?"),
    ]


def test_examples_stream_before_the_file_is_read_to_its_end(tmp_path):
    (tmp_path / "data").write_bytes(f"{RECORD}\n".encode() * 2000 + b"\xff")
    assert next(iter_examples(tmp_path / "data")) == EXAMPLE


def test_standard_input_keeps_its_newlines_and_stays_open(monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO("\ufeffZoë left.\r\nBo came.\r".encode()))
    monkeypatch.setattr("sys.stdin", stdin)
    assert read_text("-") == "Zoë left.\r\nBo came.\r"
    assert not stdin.closed


@seeded
@given(st.lists(st.builds(Example, st.text() | st.lists(st.text()), st.just("Q?"), st.just("a")), min_size=1))
def test_written_examples_are_read_back(read, examples):
    assert read("\n".join(json.dumps(e.to_dict(), ensure_ascii=False) for e in examples)) == examples


PIECES = [*'\t\n\n ,"[]{}()#?_', "1", "1 ", "(2 ", "a", "O", "B-X", "text", "label", "\t_" * 8, "-DOCSTART-"]


@pytest.mark.parametrize("format", [None, *FORMATS])
@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_examples_or_a_plain_error(read, format, text):
    with suppress(DataError):
        assert read(text, format=format)
