"""Search, in Python and on the command line. None of it needs the answer model."""

import io
import json
import subprocess
import sys

import pytest

from dynmem import DynmemError, Reader
from dynmem.cli.demo import NOTES, NOTES_QUESTION

FACTS = [
    "The van is blue.",
    "Halden Robotics was founded by Ingrid Solberg.",
    "Leila ordered the cameras.",
    "Ana works for Halden Robotics.",
]


def test_hits_are_items_of_the_list_best_first(ready):
    hits = ready.search(FACTS, NOTES_QUESTION, k=2)
    assert {hit.index for hit in hits} == {1, 3}
    assert [hit.text for hit in hits] == [FACTS[hit.index] for hit in hits]
    assert hits[0].score >= hits[1].score


def test_items_with_one_title_stay_apart_and_are_found_by_it(ready):
    facts, titles = ["It is blue.", "It is insured.", "It is sweet."], ["Van", "Van", "Melon"]
    (hit,) = ready.search(facts, "Is the van insured?", k=1, titles=titles)
    assert (hit.index, hit.title, hit.text) == (1, "Van", "It is insured.")


def test_a_trained_reader_searches_as_the_ready_one_does_also_as_its_memory_grows(ready, reader):
    assert reader.search(FACTS, NOTES_QUESTION) == ready.search(FACTS, NOTES_QUESTION)
    memory = reader.memory()
    memory.add(FACTS)
    assert memory.search("kettle") == []
    memory.add("The kettle leaks.", source="kitchen", title="Repairs")
    (hit,) = memory.search("kettle", k=1)
    assert (hit.text, hit.source, hit.line, hit.title) == ("The kettle leaks.", "kitchen", 1, "Repairs")


def test_a_saved_memory_opens_in_either_kind_of_reader(ready, reader, tmp_path):
    for writer in (ready, reader):
        memory = writer.memory()
        memory.add_file(NOTES)
        memory.add("Omar took the lamp. Omar went to the loft.", source="story")
        memory.save(path := tmp_path / writer.kind)
        for opener in (ready, reader):
            assert opener.memory(path).search(NOTES_QUESTION) == memory.search(NOTES_QUESTION)
        assert reader.memory(path).ask("Where is the lamp?").text == "loft"


@pytest.mark.parametrize(
    ("question", "options", "cause"),
    [
        (" ", {}, "blank"),
        ("word " * 10_000, {}, "over the limit"),
        ("van", {"k": 0}, "k:"),
        ("van", {"passes": 0}, "passes:"),
        ("van", {"titles": ["one"]}, "one title for each"),
    ],
    ids=["blank", "long", "k", "passes", "titles"],
)
def test_a_faulty_search_is_refused(ready, question, options, cause):
    with pytest.raises(DynmemError, match=cause):
        ready.search(FACTS, question, **options)


def test_searching_imports_neither_torch_nor_transformers():
    program = f"""
import sys
sys.modules.update(torch=None, transformers=None)
from dynmem import Reader
from dynmem.cli import main
assert Reader.load("ready").search({FACTS}, "van")[0].index == 0
main(["search", "insurance", "--context", {str(NOTES)!r}])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "insurance on the van" in done.stdout


def test_the_command_shows_places_and_stars_the_sentences_that_matter(run):
    out = run("search", "Who founded Halden Robotics?", "--context", NOTES, "-k", 1).out
    heading, *lines = out.splitlines()
    assert "suppliers.md:5" in heading
    assert "Halden Robotics" in heading
    assert lines[0] == " * Halden Robotics was founded by Ingrid Solberg in 2014."
    assert lines[-1].startswith("   ")
    assert lines[-1].endswith("about ten weeks.")


def test_json_is_one_hit_a_line_as_python_gives_them(run, ready):
    (memory := ready.memory()).add_file(NOTES)
    lines = run("search", NOTES_QUESTION, "--context", NOTES, "-k", 3, "--json").out.splitlines()
    assert list(map(json.loads, lines)) == [hit.to_dict() for hit in memory.search(NOTES_QUESTION, 3)]


def test_it_says_when_nothing_matches(run):
    shown, as_json = (run("search", "zebra", "--context", NOTES, *flags) for flags in ([], ["--json"]))
    assert (shown.code, as_json.code, as_json.out) == (0, 0, "")
    assert "Nothing" in shown.out
    assert "Nothing" in as_json.err


def test_piped_text_is_shown_as_text(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"The [red]kettle[/red] \x1b[2J leaks.")))
    assert "The [red]kettle[/red] \\x1b[2J leaks." in run("search", "kettle", "--context", "-").out


@pytest.mark.parametrize("command", [["search"], ["ask", "ready"]])
def test_a_long_question_and_an_empty_folder_are_refused_before_any_reading(
    run, command, tmp_path, monkeypatch
):
    monkeypatch.delattr(Reader, "memory")
    assert "over the limit" in run(*command, "word " * 10_000, "--context", NOTES).err
    assert "no files" in run(*command, "van", "--context", tmp_path).err
