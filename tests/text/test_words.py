import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dynmem.text import locate_tokens, split_sentences, split_words, word_key, word_spans

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("PKG-4821 left dock_7.", "PKG-4821 left dock_7 ."),
        ("Dr. O'Neil paid $3.50.", "Dr . O ' Neil paid $ 3.50 ."),
        ("Mary's lamp isn’t 'lit'", "Mary 's lamp isn ’t ' lit '"),
        ("well--no, 1,200 at 10:30", "well - - no , 1,200 at 10:30"),
        ("Zoë去了厨房。", "Zoë 去 了 厨 房 。"),
        ("ケーキ น้ำดี", "ケ ー キ น้ำ ดี"),
        ("किताब 부엌에 می\u200cروم", "किताब 부엌에 می\u200cروم"),
        ("ok👩\u200d🔧🇫🇷🇳🇴", "ok 👩\u200d🔧 🇫🇷 🇳🇴"),
        ("\u200b \ufeff\u00ad\x00", ""),
    ],
)
def test_words(text, words):
    assert split_words(text) == words.split()


def test_spans_slice_the_original():
    text = "Hi \u200c Zoe\u0308 Park  of İzmir"
    words = ["Hi", "Zoe\u0308", "Park", "of", "İzmir"]
    assert [text[start:end] for start, end in word_spans(text)] == words
    assert locate_tokens(text, words) == word_spans(text)


def test_a_word_is_the_same_in_any_case_or_composition():
    assert word_key("ZOE\u0308") == word_key("Zoë")
    assert word_key("ＰＫＧ") == word_key("Pkg")
    assert word_key("Straße") == word_key("STRASSE")


@pytest.mark.parametrize("tokens", [["left", "Ines"], ["Ines"], ["Ines", "", "left"], ["In", "left"]])
def test_tokens_that_do_not_spell_the_text_do_not_align(tokens):
    assert locate_tokens("Ines left", tokens) is None


@seeded
@given(st.text())
def test_words_are_located_and_leave_out_nothing_visible(text):
    words, spans = split_words(text), word_spans(text)
    assert [text[start:end] for start, end in spans] == words
    assert all(word.strip() for word in words)
    assert locate_tokens(text, words) == spans


@seeded
@given(st.text("aB19-_.,:'$ \n\x1f"))
def test_ascii_splits_the_same_beside_other_scripts(text):
    assert split_words(text + " é") == [*split_words(text), "é"]


@pytest.mark.parametrize(
    "unit", [".", "a-", "a'", " ", "\n", "\u0301", "🇫", "A. ", '."', "a\n", "1.", "\u200d"]
)
def test_long_runs_take_linear_time(unit):
    text = "é" + unit * 50_000 + "x"
    start = time.process_time()
    split_words(text)
    split_sentences(text)
    assert time.process_time() - start < 2
