import json
from functools import partial
from random import Random

import numpy as np
import pytest

from dynmem import DynmemError, Example, Reader
from dynmem.config import Config
from dynmem.skills.calibration import Calibration
from dynmem.stories import PEOPLE, PLACES, generate_stories
from dynmem.training.course import Course

MOVES = "Omar went to the attic. Ines went to the cellar. Omar went to the loft."


@pytest.mark.parametrize(
    ("context", "question", "reason", "code"),
    [
        ("Ines went to the attic.", "Where is Omar?", 'does not mention "Omar"', "not_mentioned"),
        (MOVES, "Where is the Sextant?", 'does not mention "Sextant"', "not_mentioned"),
        ("Omar took the lamp. Ines went to the attic.", "Where is the lamp?", "does not say", "not_stated"),
        ("Omar yawned. Ines went to the attic.", "Where is Omar?", "does not say", "not_stated"),
        (MOVES, "qq zz", "questions like: Where is", "unknown_question"),
        ("", "Where is Omar?", "empty", "empty_context"),
    ],
)
def test_it_declines_with_the_reason(reader, context, question, reason, code):
    result = reader.ask(context, question).to_dict()
    assert reason in result["reason"]
    assert (result["answer"], result["confidence"], result["span"]) == (None, 0, None)
    assert result.keys() == {"answer", "confidence", "span", "evidence", "reason", "reason_code"}
    (memory := reader.memory()).add(context)
    assert result["reason_code"] == memory.ask(question).reason_code == code


def test_a_fact_that_says_nothing_changes_nothing(reader):
    assert reader.ask(f"{MOVES} Omar yawned loudly.", "Where is Omar?").text == "loft"


def test_a_new_word_beside_a_name_is_not_taken_for_an_absent_one(reader):
    assert reader.ask(MOVES, "Where is Omar now?", min_confidence=1e-9).text == "loft"


def absent_people(answer):
    random = Random(0)
    for _ in range(300):
        places = {person: random.choice(PLACES) for person in random.sample(PEOPLE[:4], 3)}
        asked = random.choice(PEOPLE[:4])
        facts = [f"{person} went to the {place}." for person, place in places.items()]
        yield Example(facts, f"Where is {asked}?", places.get(asked, answer))


def test_where_absence_is_an_answer_nothing_is_derived():
    [lesson] = Course(absent_people("nowhere"), None, Config()).lessons
    assert (lesson.derived, lesson.skill.required_slots, lesson.skill.answer.may_be_silent) == ([], [], False)
    [lesson] = Course(absent_people(None), None, Config()).lessons
    assert lesson.derived
    assert lesson.skill.required_slots == ["where is _"]


def test_each_of_two_things_side_by_side_must_be_mentioned():
    random, examples = Random(0), []
    for _ in range(200):
        (giver, taker), thing = random.sample(PEOPLE, 2), random.choice(["tea", "soup", "rice", "milk"])
        facts = [f"{giver} made {thing}.", f"{taker} was served."]
        examples.append(Example(facts, f"Who gave {taker} {thing}?", giver))
    reader, told = Reader.train(examples, epochs=2), "Omar made tea. Ines was served."
    assert reader.ask(told, "Who gave Ines tea?", min_confidence=1e-9).text
    assert 'does not mention "Zoe"' in reader.ask(told, "Who gave Zoe tea?").reason
    assert 'does not mention "soup"' in reader.ask(told, "Who gave Ines soup?").reason


def test_a_rare_kind_of_question_in_large_data_still_needs_its_mention():
    rare = [
        Example([f"{person} went to the loft."], f"How is {person}?", "glad") for person in PEOPLE[:6] * 5
    ]
    common = [Example([f"{p} went to the {q}."], f"Where is {p}?", q) for p in PEOPLE[:6] for q in PLACES[:5]]
    [lesson] = Course(common * 400 + rare, common, Config()).lessons
    assert "how is _" in lesson.skill.required_slots


def test_min_confidence_takes_the_place_of_the_models_own_judgement(reader):
    answer = reader.ask(MOVES, "Where is Omar?", min_confidence=1, runners_up=1)
    assert answer.text is None
    assert "below 1" in answer.reason
    assert [other.text for other in answer.runners_up] == ["loft"]
    guess = reader.ask("Omar took the lamp.", "Where is the lamp?", min_confidence=0)
    assert guess.text is not None
    assert guess.confidence < 0.5
    with pytest.raises(DynmemError, match="min_confidence"):
        reader.ask(MOVES, "Where is Omar?", min_confidence=95)


def test_runners_up_are_distinct_in_order_and_share_what_is_left(reader):
    for example in generate_stories(20, seed=5):
        plain, answer = (reader.ask(example.context, example.question, runners_up=n) for n in (0, 3))
        assert (answer.text, answer.confidence, plain.runners_up) == (plain.text, plain.confidence, None)
        texts, confidences = zip(*((a.text, a.confidence) for a in (answer, *answer.runners_up)), strict=True)
        assert len(set(texts)) == len(texts) == 4
        assert list(confidences) == sorted(confidences, reverse=True)
        assert sum(confidences) <= 1 + 1e-4


@pytest.mark.parametrize(("slope", "bias"), [(0.4, -1), (1, 0), (2, 0.5)])
def test_calibration_finds_how_confidence_maps_to_accuracy(slope, bias):
    random, true = np.random.default_rng(0), Calibration(slope=slope, bias=bias)
    confidences = random.beta(2, 1, 4000).tolist()
    fitted = Calibration.fit(confidences, [random.random() < true(c) for c in confidences])
    assert max(abs(fitted(c) - true(c)) for c in (0.1, 0.5, 0.9, 0.99)) < 0.04


def test_calibration_barely_moves_on_little_or_no_evidence():
    assert Calibration.fit([], []) == Calibration()
    assert 0.7 < Calibration.fit([0.7], [1])(0.7) < 0.8


def test_a_model_that_learned_noise_by_heart_is_not_confident(tmp_path):
    random = Random(0)
    rows = [Example(f"Item {n} is here.", "Which sort?", random.choice("abcd")) for n in range(60)]
    held_out = [Example(row.context, row.question, random.choice("abcd")) for row in rows * 5]
    Reader.train(rows, valid=held_out, word_width=16, width=8, epochs=20, learning_rate=0.02).save(tmp_path)
    assert Reader.load(tmp_path).evaluate(held_out)["calibration_error"] < 0.08


def test_the_sample_is_answered_and_holds_no_rare_word(reader):
    assert reader.ask(**reader.describe()[0]["example"]).text is not None
    rows = [
        Example(f"Patient Xq{n}z is {state}.", "How is it?", state)
        for n in range(20)
        for state in ("ill", "well")
    ]
    example = Reader.train(rows, epochs=2).describe()[0]["example"]
    assert "Patient" in json.dumps(example)
    assert "Xq" not in json.dumps(example)


def test_a_name_of_two_words_must_be_mentioned_whole(monkeypatch):
    random, examples = Random(0), []
    for _ in range(300):
        names = map(" ".join, zip(random.sample(PEOPLE[:4], 3), random.sample(PEOPLE[4:8], 3), strict=True))
        places = {name: random.choice(PLACES) for name in names}
        asked = random.choice(list(places))
        facts = [f"{name} went to the {place}." for name, place in places.items()]
        examples.append(Example(facts, f"Where is {asked}?", places[asked]))
    reader = Reader.train(examples, epochs=2)
    known, mixed = f"{PEOPLE[0]} {PEOPLE[4]}", f"{PEOPLE[0]} {PEOPLE[5]}"
    others = [f"{PEOPLE[0]} {PEOPLE[6]}", f"{PEOPLE[1]} {PEOPLE[4]}", f"{PEOPLE[1]} {PEOPLE[5]}"]
    facts = [f"{name} went to the loft." for name in ["Zoltan Kiss"] * 3 + [known] + others * 3]
    memory = reader.memory()
    memory.add(facts)
    monkeypatch.setattr(reader.network.memory, "shut", reader.network.memory.shut + 100)  # nothing is read
    for ask in (partial(reader.ask, facts), memory.ask):
        assert f'does not mention "{mixed}"' in ask(f"Where is {mixed}?").reason
        assert "mention" not in ask(f"Where is {known}?").reason
        assert "mention" not in ask(f"Where is {known} now?").reason
