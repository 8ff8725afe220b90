import random

import numpy as np
import pytest

from dynmem.answering.ready.dates import anchor
from dynmem.memory.openings import speaker_label, subject
from dynmem.memory.terms import Terms, index_words
from dynmem.memory.word_index import WordIndex

WORDS = ["Ana", "Omar", "Lisbon", "lamp", "took", "moved", "to", "the", "attic", "firm", "東京", "café"]


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 7))).capitalize() + "."


@pytest.mark.parametrize(
    ("first", "second"),
    [("Moved", "moving"), ("CAFÉ", "cafe"), ("Straße", "STRASSE"), ("ＡＢＣ", "abc"), ("Ёлка", "елка")],
)
def test_case_accents_and_endings_make_no_new_term(first, second):
    assert Terms().stem(first) == Terms().stem(second)


def test_text_without_spaces_is_indexed_by_characters_and_pairs():
    assert index_words("去东京 by train") == ["去", "去东", "东", "东京", "京", "by", "train"]
    assert index_words("मैं दिल्ली गया") == ["मैं", "दिल्ली", "गया"]


@pytest.mark.parametrize(
    ("passage", "expected"),
    [
        ("Ana: I moved.", ("Ana", True)),
        ("[2024-05-01 10:02] Ana Silva: hi", ("Ana Silva", True)),
        ("5/1/24, 10:02 PM - bob: hi", ("bob", True)),
        ("Halden Robotics was founded in 2014.", ("Halden Robotics", False)),
        ("12. Ursula K. Le Guin wrote it.", ("Ursula K. Le Guin", False)),
        ("The reasons are these: cost and time.", ("The", False)),
        ("see https://example.org for more", ("", False)),
    ],
)
def test_a_passage_opens_with_its_speaker_or_its_subject(passage, expected):
    assert subject(passage) == expected
    assert bool(speaker_label(passage)[0]) == expected[1]


@pytest.mark.parametrize("seed", range(5))
def test_postings_are_right_however_the_units_came(seed):
    rng, index, texts = random.Random(seed), WordIndex(), []
    for _ in range(30):
        added, provisional = [sentence(rng) for _ in range(rng.randint(0, 9))], rng.random() < 0.4
        index.add(added, [None] * len(added), provisional=provisional)
        stems = [set(map(index.terms.stem, index_words(text))) for text in texts + added]
        texts += [] if provisional else added
        for stem, term in index.terms.numbers.items():
            holders = [unit for unit, held in enumerate(stems) if stem in held]
            assert index.spread(np.array([term])) == [len(holders)]
            assert sorted(index.holding(np.array([term]), 3)[1]) == holders[-3:]


@pytest.mark.parametrize("seed", range(5))
def test_a_memory_that_is_searched_as_it_grows_finds_what_a_fresh_one_does(ready, seed):
    rng, memory, text = random.Random(seed), ready.memory(), ""
    for _ in range(25):
        piece = sentence(rng) + rng.choice([" ", "\n", "\n\n"])
        memory.add(piece)
        text, question = text + piece, sentence(rng)
        hits = memory.search(question)
        assert [(hit.index, hit.span) for hit in hits] == [
            (hit.index, hit.span) for hit in ready.search(text, question)
        ]
        assert all(text[slice(*mark.span)] == mark.text for hit in hits for mark in hit.sentences)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@pytest.mark.parametrize(
    ("facts", "question"),
    [
        (["王芳住在成都。", "李明喜欢喝茶。", "张伟在银行工作。"], "王芳住在哪里？"),
        (["Ольга работает в больнице.", "Иван купил машину.", "Погода хорошая."], "Где работала Ольга?"),
        (["أحمد يعمل في القاهرة.", "سارة تحب الشاي.", "الجو حار."], "أين يعمل أحمد؟"),
        (["민수는 부산에 산다.", "지영은 커피를 좋아한다.", "비가 온다."], "민수가 어디에 살아요?"),
        (["สมชายอยู่ที่เชียงใหม่", "มาลีชอบกาแฟ", "วันนี้ฝนตก"], "สมชายอยู่ที่ไหน"),
    ],
)
def test_search_works_in_any_script(ready, facts, question):
    assert ready.search([facts[1], facts[0], facts[2]], question)[0].index == 1


def test_a_later_pass_finds_what_shares_no_word_with_the_question(ready):
    firms = [f"Firm{n} Works was started by Person{n} Smith." for n in range(200)]
    facts = [*firms, "Ana is employed at Firm77 Works."]
    question = "Who set up the place where Ana is employed?"
    assert {hit.index for hit in ready.search(facts, question, k=2)} == {77, 200}
    assert 77 not in {hit.index for hit in ready.search(facts, question, k=2, passes=1)}


@pytest.mark.parametrize("context", ["", "...", "\n\n", "🙂", ["", " "], "a", "lamp " * 20_000])
@pytest.mark.parametrize("question", ["Where is the lamp?", "?", "a"])
def test_odd_texts_and_questions_give_hits_or_none(ready, context, question):
    hits = ready.search(context, question)
    assert bool(hits) == bool(set(index_words(question)) & set(index_words(str(context))))


@pytest.mark.parametrize(
    ("answer", "written", "expected"),
    [
        ("yesterday", "8 May, 2023", "7 May 2023"),
        ("last night", "[2024-03-01 09:15] ", "29 February 2024"),
        ("last month", "January 5, 2024", "December 2023"),
        ("three years ago", "2023-05-08", "2020"),
        ("last Friday", "15 July 2023", "the Friday before 15 July 2023"),
        ("next week", "Diary > 15 July 2023", "the week after 15 July 2023"),
        ("yesterday", "01/02/2024", "yesterday"),
        ("yesterday", "Budget 2024", "yesterday"),
        ("4 years", "8 May 2023", "4 years"),
        ("USA Today", "8 May 2023", "USA Today"),
    ],
)
def test_a_relative_time_counts_from_the_day_of_writing(answer, written, expected):
    assert anchor(answer, written) == expected
