"""The ready reader wherever a model goes: by name, in folders, in each command and behind HTTP."""

import csv
import json
import re

import pytest
import uvicorn
from fastapi.testclient import TestClient

from dynmem import DynmemError, Reader
from dynmem.cli.demo import NOTES, NOTES_QUESTION
from dynmem.stories import generate_stories
from dynmem.web.server.app import create_app
from dynmem.web.server.messages import Hits
from dynmem.web.settings import Settings

BODY = {
    "context": "The cat is asleep. The boiler was serviced by Gwen.",
    "question": "Who serviced the boiler?",
}


@pytest.fixture
def loaded_once(ready, monkeypatch):
    monkeypatch.setattr(Reader, "load", lambda *_, **__: ready)


@pytest.fixture
def data(tmp_path):
    rows = [BODY | {"answer": "the cat"}, BODY | {"context": "", "answer": None}]
    (path := tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


def test_a_folder_named_ready_comes_first_if_it_holds_a_model(reader, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ready").mkdir()
    assert Reader.load("ready").kind == "ready"
    with pytest.raises(DynmemError, match="not a model"):
        Reader.load("./ready")
    reader.save("ready")
    assert Reader.load("ready").kind == "fast"
    with pytest.raises(DynmemError, match="only a ready reader"):
        Reader.load("ready", reranker="any")


def test_it_is_saved_and_loaded_like_any_model(ready, tmp_path):
    ready.save(tmp_path)
    assert Reader.load(tmp_path).search(**BODY) == ready.search(**BODY)
    with pytest.raises(DynmemError, match="already here"):
        ready.save(tmp_path)


def test_it_says_that_it_has_no_parts_of_a_trained_reader(ready):
    assert (ready.summary, ready.only_question) == (None, None)
    for name in ("network", "config", "blueprint"):
        with pytest.raises(DynmemError, match=f"has no {name}"):
            getattr(ready, name)


@pytest.mark.usefixtures("loaded_once")
def test_ask_names_the_file_and_line_of_each_step_and_draws_them(run, tmp_path):
    out = run("ask", "ready", NOTES_QUESTION, "--context", NOTES, "--html", page := tmp_path / "a.html").out
    assert out.startswith("Answer: Ingrid Solberg")
    assert re.search(r"people.md:5.*\n +Ana works for Halden Robotics,", out)
    assert re.search(r"suppliers.md:5.*\n +Halden Robotics was founded", out)
    assert re.findall(r'dm-found">(.*?)<', page.read_text()) == ["Ingrid Solberg"]


@pytest.mark.usefixtures("loaded_once")
def test_predict_and_eval(run, data, tmp_path):
    run("predict", "ready", data, "--out", table := tmp_path / "out.csv")
    rows = csv.DictReader(table.read_text().splitlines())
    assert [(row["prediction"], row["reason_code"]) for row in rows] == [("Gwen", ""), ("", "empty_context")]
    result = run("eval", "ready", data, "--json", "--check-evidence", "--html", page := tmp_path / "r.html")
    assert json.loads(result.out)["accuracy"] == 0.5
    assert "Gwen" in page.read_text()


def test_http_gives_what_python_gives(ready):
    with TestClient(create_app({"ready": ready}, Settings()), "http://localhost") as client:
        assert client.post("/v1/ask", json=BODY).json() == ready.ask(**BODY).to_dict()
        found = client.post("/v1/search", json=BODY | {"k": 1}).json()
        assert found == {"hits": [hit.to_dict() for hit in ready.search(**BODY, k=1)]}
        assert Hits.model_validate(found).hits[0].sentences
        assert client.get("/v1/models").json()["models"][0]["network"] == "ready"
        for fault, status in [({"k": 0}, 422), ({"question": "a " * 9999}, 422), ({"model": "x"}, 404)]:
            assert client.post("/v1/search", json=BODY | fault).status_code == status


def test_serve_does_not_listen_without_its_answer_model(run, tmp_path, monkeypatch):
    monkeypatch.delattr(uvicorn.Server, "run")
    result = run("serve", "ready", "--port", 0, "--answer-model", tmp_path)
    assert result.code == 1
    assert "Serving" not in result.err


def test_it_adapts_from_its_name_and_from_an_adapted_folder(run, tmp_path):
    examples = generate_stories(12)
    (data := tmp_path / "data.jsonl").write_text("\n".join(json.dumps(e.to_dict()) for e in examples))
    result = run("train", data, "--init", "ready", "--out", out := tmp_path / "mine", "--epochs", 1)
    assert result.code == 0, result.err
    again = Reader.train(examples, init=out, epochs=1)
    assert (Reader.load(out).kind, again.kind) == ("ready", "ready")
    assert Reader.load(out).summary.steps


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--width", 8], "width does not apply"), (["--resume"], "nothing to resume")]
)
def test_adapting_refuses_what_does_not_apply_before_reading_the_data(run, tmp_path, flags, cause):
    assert cause in run("train", "absent.jsonl", "--init", "ready", "--out", tmp_path, *flags).err
