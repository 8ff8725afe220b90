import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dynmem import Answer, Example
from dynmem.data.passage import Passage
from dynmem.metrics import Scores, Trial
from dynmem.result import Entity, Evidence, Word, Written
from dynmem.training.report import Summary
from dynmem.web.alignment import Thread, weave
from dynmem.web.marks import Marker
from dynmem.web.picture import answer_page
from dynmem.web.report import Report
from dynmem.web.rows import Fold, Layout, Row
from dynmem.web.switches import Switches


class Lazy(Sequence):
    """Millions of items, of which a picture may look at few."""

    def __init__(self, item):
        self.item, self.looks = item, 0

    def __len__(self):
        return 5_000_000

    def __getitem__(self, index):
        self.looks += 1
        assert self.looks < 1000
        return self.item(index)


def story(count, *found):
    """An answer whose passes find these facts in turn; None is a pass that finds nothing."""
    evidence = [Evidence(i, f"Fact {i}.", n, 1, None) for n, i in enumerate(found, 1) if i is not None]
    weights = [[float(index == fact) for index in range(count)] for fact in found]
    return Answer("loft", 0.9, evidence=evidence, facts=[f"Fact {i}." for i in range(count)], weights=weights)


def read_by_word(context, weights=None, **fields):
    passage = Passage(Example(context, "What?"))
    weights = weights or [[0.5]] * len(passage.words)
    words = list(map(Word, passage.words, passage.word_spans, weights))
    return Answer("yes", 0.9, words=words, facts=passage.facts, **fields)


def lines(answer, off=None):
    return Layout(answer, Marker(answer), off or {}).lines()


def test_the_trail_leads_from_fact_to_fact_and_across_an_idle_pass():
    assert [row.trail for row in lines(story(4, 0, 2, None, 1))] == [
        ["leave-down", "", "", ""],
        ["through", "", "arrive-up", ""],
        ["arrive-down", "across", "leave-up", ""],
        ["", "", "", ""],
    ]


def test_a_long_context_folds_to_its_evidence_and_what_is_switched_off():
    shown = lines(story(300, 5, 20), off={2: "Off."})
    assert [line.index if isinstance(line, Row) else (line.size, len(line.rows)) for line in shown] == [
        *((2, 2), 2, (3, 3), 6, (14, 14), 21, (279, 0))
    ]
    assert [
        (row.pieces[0].text, row.found_by, row.weights) for row in shown if not isinstance(row, Fold)
    ] == [
        ("Off.", 0, []),
        ("Fact 5.", 1, [1, 0]),
        ("Fact 20.", 2, [0, 1]),
    ]


@pytest.mark.parametrize("text", ["loft", None])
def test_millions_of_facts_are_never_walked(text):
    fact = Evidence(70_000, "Fact 70000.", 1, 1, None, "Chapter 9", "book.txt", 1234)
    facts, weights = Lazy("Fact {}.".format), [Lazy(lambda index: float(index == fact.index))]
    page = answer_page(Answer(text, 0.9, evidence=[fact] if text else [], facts=facts, weights=weights))
    wanted = ["70,000 more facts", "Chapter 9", "book.txt, line 1,234"] if text else ["4,999,997 more facts"]
    assert [part for part in wanted if part not in page] == []


def test_the_answer_is_marked_by_its_span_and_not_by_its_spelling():
    fact = Evidence(1, "🙂 left the loft for the loft.", 1, 1, (10, 39))
    answer = Answer("loft", 1, (34, 38), [fact], facts=["Mei slept", fact.text], weights=[[0, 1]])
    pieces = [(piece.text, piece.is_answer) for piece in Marker(answer).pieces(1)]
    assert pieces == [("🙂 left the loft for the ", False), ("loft", True), (".", False)]


@given(st.text("ab 🙂去。.'<&\n\u200c\u0308", max_size=30))
def test_pieces_spell_out_each_fact_with_every_word_shaded(context):
    answer = read_by_word(context)
    pieces = list(map(Marker(answer).pieces, range(len(answer.facts))))
    assert ["".join(piece.text for piece in fact) for fact in pieces] == answer.facts
    assert [piece.text for fact in pieces for piece in fact if piece.shade] == [w.text for w in answer.words]


def test_words_are_shaded_by_the_pass_that_weighed_them_most():
    answer = read_by_word("A dull film", [[0, 0.01], [0.25, 0.75], [0.5, 0]])
    pieces = Marker(answer, Example("A dull film", "What?", focus=(7, 11))).pieces(0)
    assert [(p.text, p.shade, p.colour) for p in pieces if p.shade] == [("dull", 1, 2), ("film", 0.5, 1)]
    assert [piece.text for piece in pieces if piece.in_focus] == ["film"]


def test_entities_are_drawn_whole_and_mistakes_word_by_word():
    tokens, tags = ["Lena", "Park", "left", "Oslo"], ["B-PER", "I-PER", "O", "B-LOC"]
    answer = Answer("", 1, tokens=tokens, tags=tags, facts=["Lena  Park left Oslo"])

    def tagged(answer, example=None):
        return [(p.text, p.tag, p.expected) for p in Marker(answer, example).pieces(0) if p.tag]

    assert [tag for _, tag, _ in tagged(answer)] == tags
    named = replace(answer, entities=[Entity("Lena  Park", "PER", (0, 10)), Entity("Oslo", "LOC", (16, 20))])
    assert tagged(named) == [("Lena  Park", "PER", None), ("Oslo", "LOC", None)]
    label = Example("", "Tags?", tokens=tokens, tags=["B-PER", "O", "O", "B-LOC"])
    assert tagged(named, label) == [("Lena", "B-PER", None), ("Park", "I-PER", "O"), ("Oslo", "B-LOC", None)]


def test_a_translation_is_woven_sentence_by_sentence():
    alignment = [Written("chat", [0.01, 0.99, 0]), Written("noir", [0.7, 0.3, 0]), Written("Oui", [0, 0, 1])]
    answer = read_by_word(["black cat", "Yes"], generated=True, alignment=alignment)
    first, second = weave(answer, Marker(answer))
    assert (first.sources, first.targets, first.favourites) == (
        ["black", "cat"],
        ["chat", "noir"],
        ["cat", "black"],
    )
    assert first.threads == [Thread(1, 0, 0.99), Thread(0, 1, 0.7), Thread(1, 1, 0.3)]
    assert (second.sources, second.threads) == (["Yes"], [Thread(0, 0, 1)])
    assert answer_page(answer).count("<path") == 4


def test_the_focus_moves_with_its_fact_and_goes_with_it():
    example = Example("Mei slept.   Omar ran.  Ines lost her key.", "Whose?", focus=(34, 37))
    rest, whole = Switches(example, {0}).examples
    assert (rest.text, rest.focus, whole) == ("Omar ran. Ines lost her key.", (20, 23), example)
    assert Switches(example, {2}).examples[0].focus is None


def test_a_notebook_gets_the_same_picture_with_styles_that_stay_inside_it():
    answer = story(3, 0, 2)
    styles, output = answer._repr_html_().split("</style>")
    assert re.search(r'<div class="dm">.*</div>(?=</div>$)', output, re.S)[0] in answer_page(answer)
    rules = re.findall(r"^\s*([^@\s][^{}\n]*)\{", styles, re.M)
    assert rules
    assert [rule for rule in rules if ".dm" not in rule] == []


def test_control_characters_are_spelled_out():
    page = answer_page(Answer("a\x1b[2Jb", 1, question="\x00", facts=["\udc80"]))
    assert [part for part in (r"a\x1b[2Jb", r"\x00", r"\udc80") if part not in page] == []


def test_pictures_and_commands_need_neither_the_extra_nor_torch():
    imports = "import sys, dynmem.cli, dynmem.web.picture, dynmem.web.report; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", imports], capture_output=True, text=True).stdout.split()
    assert "dynmem.web.picture" in modules
    assert not {"fastapi", "starlette", "uvicorn", "torch"} & set(modules)


def report_on(trials):
    report, total = Report(), Scores()
    for trial in trials:
        report.add(trial)
        total.add(*trial)
    return report.page("m", Summary.model_construct(history=[]), total, {})


def test_the_report_shows_the_most_confident_mistakes_first():
    def trial(text, confidence):
        return Trial(Example("A.", "Which?", "right"), Answer(text, confidence))

    wrong = [trial(f"wrong {n * 7 % 30}", n * 7 % 30 / 40) for n in range(30)]
    page = report_on([trial("right", 1), trial(None, 1), *wrong])
    assert re.findall(r">wrong (\d+)<", page) == [str(n) for n in range(29, 19, -1)]
    assert "10 of 30" in page


def test_the_report_groups_questions_that_seldom_recur_and_puts_the_weakest_first():
    def rows(names):
        trials = [
            Trial(Example("A.", f"{opening} {name}?", "yes"), Answer(text, 1))
            for name in names
            for opening, text in (("Where is", "yes"), ("Who saw", "no"))
        ]
        return re.findall(r'scope="row"><bdi>(.*?)<', report_on(trials))

    assert rows(["Mei"]) == ["Who saw Mei?", "Where is Mei?"]
    assert rows(range(300)) == ["Who saw …", "Where is …"]


@pytest.mark.parametrize(
    ("source", "clean"),
    [
        ("**[Omar](omar.md)** went to the loft.", "Omar went to the loft."),
        ("| Omar | loft |", "Person: Omar; Place: loft"),
    ],
    ids=["shorter", "longer"],
)
def test_the_answer_is_marked_in_a_fact_whose_source_has_markup_and_in_no_other_file(source, clean):
    other = "Ines slept until the middle of the afternoon."
    evidence = [
        Evidence(0, other, 1, 1.0, (0, len(other)), source="a.md"),
        Evidence(1, clean, 2, 1.0, (0, len(source)), source="b.md"),
    ]
    start = source.index("loft")
    answer = Answer("loft", 1.0, (start, start + 4), evidence, facts=[other, clean])
    assert re.findall(r'dm-found">(.*?)<', answer_page(answer)) == ["loft"]
