import json
import shutil

import pytest

import dynmem
from dynmem.stories import generate_stories

STORY = "Omar took the lamp. Ines slept. Omar went to the loft."
QUESTION = "Where is the lamp?"


@pytest.fixture
def story(tmp_path):
    path = tmp_path / "story.txt"
    path.write_text(STORY)
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_moved_model_answers_the_same_in_a_new_process(run, start, stories, story, tmp_path):
    assert run("train", stories, "--out", tmp_path / "m", "--epochs", 1).code == 0
    expected = run("ask", tmp_path / "m", QUESTION, "--context", story, "--json", "--min-confidence", 0).out
    expected = expected.replace(str(story), "standard input")
    assert json.loads(expected)["answer"]
    stories.unlink()
    moved = (tmp_path / "m").rename(tmp_path / "moved")
    before = contents(moved)
    for hash_seed in ("1", "2"):
        process = start(
            "ask",
            moved,
            QUESTION,
            "--context",
            "-",
            "--json",
            "--min-confidence",
            0,
            PYTHONHASHSEED=hash_seed,
        )
        assert process.communicate(STORY) == (expected, "")
    assert contents(moved) == before


def test_predict_answers_every_row_of_an_uneven_last_batch(run, model, write_rows):
    examples = generate_stories(7, seed=5)
    data = write_rows("seven.jsonl", examples)
    results = [json.loads(line) for line in run("predict", model, data, "--batch-size", 4).out.splitlines()]
    reader = dynmem.Reader.load(model)
    alone = [reader.ask(example.context, example.question) for example in examples]
    assert [result["answer"] for result in results] == [answer.text for answer in alone]
    assert [result["confidence"] for result in results] == pytest.approx(
        [a.confidence for a in alone], abs=1e-4
    )
    assert json.loads(run("eval", model, data, "--batch-size", 4, "--json").out)["examples"] == 7


def test_ask_prints_the_result_that_python_gives(run, model, story):
    result = run("ask", model, QUESTION, "--context", story, "--json")
    expected = dynmem.Reader.load(model).ask(STORY, QUESTION).to_dict()
    expected["evidence"] = [fact | {"source": str(story), "line": 1} for fact in expected["evidence"]]
    assert json.loads(result.out) == expected


def test_ask_shows_the_facts_beside_the_passes(run, model, story):
    out = run("ask", model, QUESTION, "--context", story).out
    assert "pass 1" in out
    assert "Omar went to the loft." in out


def test_ask_takes_choices_and_a_focus(run, model, story):
    ask = ("ask", model, QUESTION, "--context", story, "--json")
    result = run(*ask, "--choice", "Omar", "--choice", "Ines", "--focus", 14, 18, "--min-confidence", 0)
    assert json.loads(result.out)["answer"] in ("Omar", "Ines")
    assert "focus" in run(*ask, "--focus", 14, 999).err


def test_predict_needs_no_answers_but_eval_does(run, model, write_rows):
    data = write_rows("open.jsonl", [{"context": STORY}])
    assert "confidence" in json.loads(run("predict", model, data, "--question", QUESTION).out)
    result = run("eval", model, data, "--question", QUESTION)
    assert result.code == 1
    assert f"{data}, line 1" in result.err


def test_eval_scores_each_file_and_all_together(run, model, write_rows, tmp_path, monkeypatch):
    files = {"a.jsonl": generate_stories(5, seed=1), "[b].jsonl": generate_stories(9, seed=2)}
    for name, examples in files.items():
        write_rows(name, examples)
    monkeypatch.chdir(tmp_path)
    reader = dynmem.Reader.load(model)
    scores = json.loads(run("eval", model, *files, "--json").out)
    assert scores.pop("files") == {name: reader.evaluate(examples) for name, examples in files.items()}
    assert scores == pytest.approx(reader.evaluate(files["a.jsonl"] + files["[b].jsonl"]))
    rows = [line.split()[:2] for line in run("eval", model, *files).out.splitlines()]
    assert rows == [["file", "examples"], ["a.jsonl", "5"], ["[b].jsonl", "9"], ["all", "14"]]


def test_eval_takes_the_order_of_a_list_as_part_of_the_answer(run, write_rows, tmp_path):
    row = {"context": "Omar took the lamp. Omar took the key.", "question": "What is Omar carrying?"}
    other = {"context": "Ines took the map.", "question": "What is Ines carrying?", "answer": "map"}
    data = write_rows("lists.jsonl", [row | {"answer": "lamp,key"}, other] * 15)
    assert (
        run("train", data, "--valid", data, "--out", tmp_path / "m", "--epochs", 8, "--batch-size", 4).code
        == 0
    )
    for answer, accuracy in (("lamp,key", 1), ("key,lamp", 0)):
        test = write_rows("test.jsonl", [row | {"answer": answer}])
        scores = json.loads(run("eval", tmp_path / "m", test, "--json").out)
        assert (scores["accuracy"], scores["answer_f1"]) == (accuracy, 1)


def test_truncated_weights_are_named(run, model, story, tmp_path):
    copy = shutil.copytree(model, tmp_path / "m")
    (weights,) = copy.glob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-100])
    result = run("ask", copy, QUESTION, "--context", story)
    assert result.code == 1
    assert weights.name in result.err
    assert len(result.err.splitlines()) == 1
