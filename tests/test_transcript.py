import json
import textwrap

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from dynmem.data.transcript import Transcript
from dynmem.memory.saved import load_memory, save_memory
from dynmem.memory.terms import index_words
from dynmem.text import split_sentences

LONG = "I have been meaning to tell you that we finally moved to the flat by the river"


def describe(text):
    facts = list(text.facts_so_far())
    places = [(text.origin(index), text.locate(index, (1, len(fact)))) for index, fact in enumerate(facts)]
    return facts, text.passage_opens(0).tolist(), text.titles(0, len(facts)), places


@pytest.mark.parametrize(
    "passages",
    [
        [f"Ana: {LONG}", f"Bo: {LONG}."],
        [f"[2024-05-01 10:02] Ana: {LONG},", f"[2024-05-01 10:03:09] Bo Li: Good. {LONG}."],
        [f"ana: Hi. {LONG}", "bo: nice", f"ana: {LONG},\nand it is fine."],
        ["1. Omar left. Ines slept.", "2. Mei came."],
        [f"{LONG}. {LONG}.", f"{LONG}."],
        ["A title\n", textwrap.fill(f"{LONG}. " * 5, 60) + "\n", "The end."],
    ],
)
def test_a_passage_is_a_paragraph_or_a_line_that_is_no_wrap(passages):
    whole, text = "\n".join(passages), Transcript()
    text.add_text(whole, None)
    starts = [text.origin(index).start for index in text.passage_opens(0).nonzero()[0]]
    found = [whole[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]
    assert found == [passage.strip() for passage in passages]


def test_passages_do_not_depend_on_where_a_text_is_cut(monkeypatch):
    monkeypatch.setattr("dynmem.text.stream._HELD", 50)
    chat, whole, pieces = "Ana: One. Two. Three.\nBo: Four.\n" * 20, Transcript(), Transcript()
    whole.add_text(chat, "chat")
    for start in range(0, len(chat), 7):
        pieces.add_text(chat[start : start + 7], "chat", runs_on=True)
        pieces.settle()
    assert describe(pieces) == describe(whole)


def test_titles_divide_passages():
    text = Transcript()
    text.add_facts(["a", "b", "c"], None, titles=["A", "A", "B"], grouped=True)
    text.add_facts(["d", "e"], None, titles=["B", "B"])
    text.add_text("It went", None, title="C")
    text.add_text(" on. And on.", None, title="D")
    assert describe(text)[:3] == (
        [*"abcde", "It went", "on.", "And on."],
        [True, False, True, True, True, True, True, False],
        [*"AABBBCDD"],
    )
    assert (text.titles(5, 7), text.titles(7, 99), text.passage_opens(7).tolist()) == (
        ["C", "D"],
        ["D"],
        [False],
    )


@pytest.mark.parametrize(
    "expected",
    [
        ["Omar went to the loft.[1]", "Ines went to the attic."],
        ["Roy et al. [2011] measured it.", "Hale et al.[2] did not."],
        ["1000. Bo works for Acme."],
        [f"{LONG} in\n1999.", "He left."],
        ["At 10:02:11 it failed.", "Omar left."],
        ["Dec 10 07:56:15 host sshd[24]: Closed by the user. [preauth]"],
        ["2024-05-01 10:02:11 INFO: It is busy. Skip."],
    ],
)
def test_footnotes_citations_and_log_lines_split_as_a_reader_would(expected):
    text = " ".join(expected)
    assert [text[start:end] for start, end in split_sentences(text)] == expected


def test_the_index_takes_a_curly_apostrophe_as_a_straight_one():
    assert index_words("I don’t like O’Neil.") == index_words("I don't like O'Neil.")


def test_a_saved_memory_keeps_titles_passages_and_offsets(tmp_path):
    (tmp_path / "a.md").write_text("# Ana\n\n**She** sings. She [acts](x).\n")
    (tmp_path / "b.html").write_text("<h1>Bo</h1><p>He <b>left</b>.")
    text = Transcript()
    text.add_file(tmp_path)
    text.add_text("Mei came. Mei went", str(tmp_path / "b.html"), title="Mei")
    save_memory(tmp_path / "saved", text, None, False)
    opened, _ = load_memory(tmp_path / "saved")
    for each in (text, opened):
        each.add_text(" home.", str(tmp_path / "b.html"), title="Mei")
    assert describe(opened) == describe(text)
    assert describe(opened)[0][-1] == "Mei went home."


def test_a_memory_of_version_1_gets_its_passages(tmp_path):
    text, path = Transcript(), tmp_path / "saved"
    text.add_text(f"{LONG} and\nwe like it. Come soon.\n\nAna: Hi. Ho.\nBo: Yes.", "a")
    text.add_facts(["One. Two.", "Three"], "b")
    text.add_text("Held. Back", "b")
    save_memory(path, text, None, False)
    arrays = {name: load_file(path)[name] for name in ("header", "text", "sizes", "starts", "lines")}
    header = json.loads(arrays["header"].tobytes())
    old = {name: header[name] for name in ("reader", "characters", "sources", "streams")} | {"version": 1}
    for _, stream in old["streams"]:
        del stream["opens"]
    save_file(arrays | {"header": np.frombuffer(json.dumps(old).encode(), np.uint8)}, path)
    assert describe(load_memory(path)[0]) == describe(text)


def test_a_trained_reader_points_into_the_marked_up_file(reader, tmp_path):
    notes = "# Monday\n\n- **Omar** took the [lamp](lamp.md).\n- Omar went to the *loft*.\n"
    (tmp_path / "notes.md").write_text(notes)
    memory = reader.memory()
    memory.add_file(tmp_path)
    answer = memory.ask("Where is the lamp?")
    assert answer.text == notes[slice(*answer.span)] == "loft"
    assert [(fact.title, fact.line, notes[slice(*fact.span)]) for fact in answer.evidence] == [
        ("Monday", 3, "Omar** took the [lamp](lamp.md)."),
        ("Monday", 4, "Omar went to the *loft*."),
    ]
