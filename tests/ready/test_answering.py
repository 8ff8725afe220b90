from dataclasses import replace

import numpy as np
import pytest

from dynmem import DynmemError, Reader
from dynmem.answering.ready.spans import Guess, Guesses, among
from dynmem.answering.ready.weights import PACKAGED, packaged
from dynmem.answering.ready.window import Segment

MOVES = "I live in Porto. The rent is high. I moved to Lisbon."
LAMP = "Ines took the lamp. Ines went to the attic."


@pytest.mark.parametrize(
    ("context", "question", "expected"),
    [
        (MOVES, "Where do I live?", "Lisbon"),
        (f"{MOVES} I might move to Faro next year.", "Where do I live?", "Lisbon"),
        (f"{MOVES} I did not move to Faro.", "Where do I live?", "Lisbon"),
        (MOVES, "Where did I live before Lisbon?", "Porto"),
        (MOVES, "Do I live in Lisbon?", "yes"),
        (f"{LAMP} Ines never went to the cellar.", "Is Ines in the cellar?", "no"),
        ("Omar took the lamp. Omar went to the attic. Omar went to the loft.", "Where is the lamp?", "loft"),
        (LAMP, "Who has the lamp?", "Ines"),
        ("The shop opens at 8.30 on weekdays.", "At what time does the shop open?", "8.30"),
        ("The relay starts 8 workers.", "How many workers does the relay start?", "8"),
        ("A ticket costs £45.", "How much is a ticket?", "£45"),
        (f"{LAMP} Ines never went to the cellar.", "Where is the lamp?", "attic"),
        ("Omar Diaz went to the park. Omar Khan went to the shop.", "Where is Omar Diaz?", "park"),
        ("Ana: I play the cello.\nBen: I play the drums.", "What does Ana play?", "cello"),
    ],
)
def test_it_answers_from_the_fact_that_holds(ready, context, question, expected):
    answer = ready.ask(context, question)
    assert answer.text.removeprefix("the ") == expected
    assert answer.evidence
    if expected not in ("yes", "no"):
        assert context[slice(*answer.span)] == answer.text
        assert any(fact.span[0] <= answer.span[0] < fact.span[1] for fact in answer.evidence)


def test_a_chain_is_shown_pass_by_pass(ready):
    answer = ready.ask(
        "Zoe took the flute. Raj went to the shed. Zoe went to the pier.", "Where is the flute?"
    )
    assert [(fact.index, fact.pass_number) for fact in answer.evidence] == [(0, 1), (2, 2)]


@pytest.mark.parametrize(
    ("context", "question", "code"),
    [
        (LAMP, "How old is Ines?", "not_stated"),
        (LAMP, "Where is Bartholomew?", "not_mentioned"),
        (LAMP, "qq zz", "not_stated"),
        (" ", "Where is the lamp?", "empty_context"),
    ],
)
def test_it_declines_what_the_text_does_not_say(ready, context, question, code):
    answer = ready.ask(context, question)
    assert (answer.text, answer.confidence, answer.span, answer.reason_code) == (None, 0, None, code)


def test_a_threshold_replaces_its_own_judgement(ready):
    assert ready.ask(LAMP, "How old is Ines?", min_confidence=0).confidence < 0.3
    assert ready.ask(LAMP, "Who has the lamp?", min_confidence=1).reason_code == "low_confidence"


def test_runners_up_fall_in_order_and_share_what_is_left(ready):
    answer = ready.ask(MOVES, "Where do I live?", runners_up=5)
    chances = [answer.confidence, *(other.confidence for other in answer.runners_up)]
    assert len(chances) == 6
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) <= 1


def test_choices_are_answered_in_their_own_words_or_declined(ready):
    assert ready.ask(LAMP, "Where is Ines?", choices=["The Cellar", "The Attic"]).text == "The Attic"
    assert ready.ask(LAMP, "Where is Ines?", choices=["cellar", "garden"]).text is None


def test_a_guess_that_fits_two_choices_counts_for_neither():
    said = Guess("Omar", 0.9, 0.9, Segment("sentence", 0, 0, 4), (0, 4))
    assert among(Guesses([said], 0.1), ["Omar Diaz", "Omar Khan"]) == ([], 1.0)


@pytest.mark.parametrize("filler", ["word ", "字", "🙂 ", "</s><s> "])
def test_an_endless_sentence_is_read_where_it_matters(ready, filler):
    context = f"{filler * 3000} the safe code is 4711 {filler * 3000}"
    answer = ready.ask(context, "What is the safe code?", min_confidence=0)
    assert context[slice(*answer.span)] == answer.text
    assert "4711" in answer.text


def test_the_packaged_weights_are_small():
    assert 1e5 < sum(file.stat().st_size for file in PACKAGED.iterdir()) < 10e6


def test_damaged_weights_and_another_answer_model_are_refused(tmp_path):
    replace(packaged(), confidence={"signs": np.zeros(2)}).save(tmp_path / "short")
    with pytest.raises(DynmemError, match="damaged"):
        Reader.load(tmp_path / "short")
    adapter = packaged().adapter
    replace(packaged(), adapter=adapter | {"fingerprint": -adapter["fingerprint"]}).save(tmp_path / "other")
    with pytest.raises(DynmemError, match="not the copy"):
        Reader.load(tmp_path / "other").prepare()
