import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dynmem.text import split_sentences, split_words

seeded = settings(derandomize=True, deadline=None, max_examples=200)


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" \u200b\n", []),
        ("...", ["..."]),
        ("Dr. O'Neil paid $3.50.", ["Dr. O'Neil paid $3.50."]),
        ("Zoë去了厨房。她拿起了苹果。", ["Zoë去了厨房。", "她拿起了苹果。"]),
    ],
)
def test_text_splits_into_its_sentences_with_no_empty_token(text, expected):
    assert sentences(text) == expected
    assert all(split_words(text))


@pytest.mark.parametrize(
    "expected",
    [
        ["mary left.", "john came."],
        ["John F. Kennedy met Mrs. Park.", "J. R. Hale left."],
        ["It moved to dock B.", "Omar left"],
        ["She flew to the U.S. on Monday, e.g. by jet.", "Why?!", "No.", "See No. 4."],
        ['"Who is it?" he asked.', '"Me."', "(She left.)", "Fine"],
        ["Well... maybe.", "Wait…", "Go."],
        ["He sold pens, ink, etc. in town.", "He sold pens, etc.", "She left."],
        ["The job took 5 ms.", "See example.com now."],
        ["वह घर गया।", "هل ذهب؟", "« Il part. »", "「行く。」", "Oui."],
    ],
)
def test_sentences_on_one_line(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Mary went to the kitchen", "John took the lamp", "Mary left."],
        ["mary went to the kitchen", "john took the lamp", "mary left."],
        ["玛丽去了厨房", "约翰拿起了灯"],
        ["1. Omar took the lamp", "2. Omar left."],
        ["It went to Dock B.", "Omar left at 5 p.m.", "Ines slept."],
        [
            f"2031-04-0{n} 10:00:00 the parcel PKG-{n} was moved from the north depot to dock 4"
            for n in range(9)
        ],
        [f"worker {n} finished loading the parcels that were waiting at the north depot" for n in range(9)],
        [f"Worker {n} finished loading the parcels that were waiting at the north depot" for n in range(9)],
    ],
)
def test_one_event_a_line(lines, newline):
    assert sentences(newline.join(lines)) == lines


@pytest.mark.parametrize("width", [30, 45, 60, 72, 100])
def test_hard_wrapped_prose_is_joined(width):
    prose = [
        "When the rain had stopped at last, Omar carried the heavy brass lamp up to the loft for Mr. Hale.",
        "Ines, who had been asleep since noon in the little room behind the kitchen, heard nothing of it.",
        "By morning the lamp was gone and Omar was on the road to Oslo.",
    ]
    found = sentences("A TITLE\n\n" + textwrap.fill(" ".join(prose), width))
    assert [" ".join(sentence.split()) for sentence in found] == ["A TITLE", *prose]


def test_a_blank_line_always_splits():
    assert sentences("Ask Dr.\n \nwho knows") == ["Ask Dr.", "who knows"]


@seeded
@given(st.text() | st.lists(st.sampled_from([*'aB1.?。"”) \n\r,\u200b\u0301去', "Dr", ". "])).map("".join))
def test_sentences_are_ordered_trimmed_and_lose_no_letter(text):
    spans = split_sentences(text)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    found = sentences(text)
    assert all(sentence == sentence.strip() and split_words(sentence) for sentence in found)
    assert list(filter(str.isalnum, "".join(split_words(" ".join(found))))) == list(
        filter(str.isalnum, "".join(split_words(text)))
    )


@seeded
@given(st.lists(st.sampled_from([*'.!?")*\n\t\x00A7', "word", "prof", "Dr", ". ", " "])).map("".join))
def test_ascii_splits_as_any_other_text_does(text):
    assert split_sentences(text) == split_sentences(text + "\n\né")[:-1]
