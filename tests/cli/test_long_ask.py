import io
import json

import pytest

QUESTION = "Where is the lamp?"


@pytest.fixture(scope="module")
def trained(reader, tmp_path_factory):
    reader.save(folder := tmp_path_factory.mktemp("trained"))
    return folder


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "later").mkdir()
    (tmp_path / "first.txt").write_text("Ines slept.\nOmar took the lamp.\nOmar went to the attic.\n")
    (tmp_path / "later/second.txt").write_text("Mei slept.\n\nOmar went to the loft.")
    return "--context", "first.txt", "--context", "later"


def test_files_and_folders_are_one_text_and_evidence_names_its_line(run, trained, texts):
    out = run("ask", trained, QUESTION, *texts).out
    assert out.startswith("Answer: loft")
    assert "first.txt:2" in out
    assert "later/second.txt:3" in out


def test_with_no_question_each_typed_line_is_asked(run, trained, texts, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{QUESTION}\n\nWhere is Zoltan?\nqq zz\n"))
    results = map(json.loads, run("ask", trained, *texts, "--json").out.splitlines())
    assert [(result["answer"], "reason" in result) for result in results] == [
        ("loft", False),
        (None, True),
        (None, True),
    ]
    assert "give a QUESTION" in run("ask", trained, "--context", "-").err


@pytest.mark.parametrize(
    ("story", "question", "reason"),
    [
        ("Ines went to the attic.", "Where is Omar?", "mention"),
        ("Ines slept.", "qq zz", "like"),
        ("", QUESTION, "empty"),
    ],
)
def test_the_command_line_declines_as_python_does(run, trained, reader, tmp_path, story, question, reason):
    (path := tmp_path / "story.txt").write_text(story)
    result = run("ask", trained, question, "--context", path, "--json")
    assert (result.code, json.loads(result.out)) == (0, reader.ask(story, question).to_dict())
    assert reason in run("ask", trained, question, "--context", path).out


def test_runners_up_and_the_page(run, trained, texts, tmp_path):
    assert "    or: " in run("ask", trained, QUESTION, *texts, "--runners-up", 2, "--html", "answer.html").out
    assert "loft" in (tmp_path / "answer.html").read_text()
    assert run("ask", trained, QUESTION, *texts, "--html", "first.txt").code == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [(bytes(range(256)) * 100, "not UTF-8"), (b"word " * 10**7, "over the limit")],
    ids=["binary", "endless"],
)
def test_what_is_no_text_is_refused(run, trained, tmp_path, content, cause):
    (path := tmp_path / "odd").write_bytes(content)
    result = run("ask", trained, QUESTION, "--context", path)
    assert result.code == 1
    assert cause in result.err
    assert "odd" in result.err
