import webbrowser
from queue import Queue
from urllib.parse import parse_qs

import pytest
import uvicorn

from dynmem import Memory, ModelUnavailable
from dynmem.cli import demo
from dynmem.stories import generate_stories


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """tests/ready asks the notes with the answer model."""

    def refuse(*_):
        raise ModelUnavailable("there is no network")

    monkeypatch.setattr(Memory, "ask", refuse)


def test_with_no_network_it_shows_the_evidence_and_goes_on_to_the_stories(run, model):
    result = run("demo", "--out", model)
    assert result.code == 0
    assert "there is no network" in result.err
    notes, stories = result.out.split(demo.QUESTION)
    assert " * Ana works for Halden Robotics" in notes
    assert " * Halden Robotics was founded by Ingrid Solberg" in notes
    assert "pass 1" in stories


def test_the_demo_story_is_not_among_its_training_stories():
    assert all(demo.STORY not in example.context for example in generate_stories(demo.TRAINING_QUESTIONS))


def test_the_demo_keeps_its_model_and_uses_it_again(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(demo, "TRAINING_QUESTIONS", 40)
    monkeypatch.setattr(demo, "TRAINING_MINUTES", 0.01)
    first, second = run("demo"), run("demo")
    assert (first.code, second.code) == (0, 0)
    assert "Training" in first.err
    assert "Training" not in second.err
    assert first.out.split(demo.QUESTION)[1] == second.out.split(demo.QUESTION)[1]
    assert "Where is the football?" in second.out
    assert "ask demo-model" in second.out


def test_the_web_demo_opens_the_playground_on_its_story(run, model, monkeypatch):
    opened = Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, sockets: None)
    result = run("demo", "--web", "--out", model)
    address, link = opened.get(timeout=60).split("/#")
    assert address.startswith("http://127.0.0.1:")
    assert f"Serving model at {address}" in result.err
    assert parse_qs(link)["context"][0].split() == demo.STORY.split()
