import json
import re
from dataclasses import replace
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from dynmem import DynmemError, Example, Reader
from dynmem.stories import PEOPLE, PLACES, THINGS, generate_stories

LAMP = "Omar took the lamp. Ines slept. Omar went to the loft."


def weights(answer):
    return torch.tensor(answer.weights)


def test_it_learns_stories_and_their_evidence(reader):
    scores = reader.evaluate(generate_stories(300, seed=1, long_places=True))
    assert scores["accuracy"] >= 0.98
    assert scores["evidence_f1"] >= 0.97
    assert reader.summary.learned


def test_a_result_has_the_documented_form(reader):
    result = json.loads(json.dumps(reader.ask(LAMP, "Where is the lamp?").to_dict()))
    assert (result["answer"], result["span"]) == ("loft", [49, 53])
    assert 0.9 < result["confidence"] <= 1
    assert [(fact["index"], fact["span"]) for fact in result["evidence"]] == [(0, [0, 19]), (2, [32, 54])]
    assert result["evidence"][0]["pass"] < result["evidence"][1]["pass"]


def test_results_come_in_input_order(reader):
    examples = generate_stories(7, seed=2)
    answers = reader.predict(examples, batch_size=4)
    assert [answer.text for answer in answers] == [reader.ask(e.context, e.question).text for e in examples]
    assert reader.evaluate(examples, batch_size=4)["examples"] == 7


@pytest.mark.parametrize("model", ["fast", "dmn", "dmn+"])
def test_neighbours_in_a_batch_change_nothing(model):
    barely = Reader.train(generate_stories(60), model=model, epochs=2)
    short = Example("Omar took the lamp. Omar went to the loft.", "Where is the lamp?")
    long = Example([f"{PEOPLE[i % 12]} went to the {PLACES[i % 7]}." for i in range(60)], "Where is Ines?")
    [alone] = barely.predict([short])
    for neighbour in (long, Example(LAMP, "Where is Omar?")):
        first, _, third = barely.predict([short, neighbour, short])
        for beside in (first, third):
            assert beside.text == alone.text
            assert beside.confidence == pytest.approx(alone.confidence, abs=1e-5)
            torch.testing.assert_close(weights(beside), weights(alone), atol=2e-4, rtol=0)
    assert weights(alone).size(1) == 2


def test_unseen_words_are_copied_as_spelled(reader):
    assert reader.ask("Zoltan went to the planetarium.", "Where is Zoltan?").text == "planetarium"
    story = "Priya took the sextant. Zoltan ran to the Aviary. Priya walked to the Kunsthalle."
    assert reader.ask(story, "Where is the sextant?").text == "Kunsthalle"


def test_stories_with_every_noun_unseen_are_read_as_well(reader):
    nouns = re.compile(r"\b(" + "|".join(PEOPLE + PLACES + THINGS) + r")\b")

    def rename(text):
        return nouns.sub(lambda noun: noun[0][0] + noun[0][:0:-1] + "ix", text)

    examples = [
        Example(*map(rename, (e.context, e.question, e.answer))) for e in generate_stories(300, seed=3)
    ]
    assert reader.evaluate(examples)["accuracy"] >= 0.97


def test_an_unseen_answer_of_two_words_is_copied_whole(reader):
    assert reader.ask("Omar is in the red barn.", "Where is Omar?").text == "red barn"
    assert (
        reader.ask("Omar is in the red barn. Ines is in the red shed.", "Where is Omar?").text == "red barn"
    )


def test_the_order_of_facts_matters(reader):
    moves = ["Omar went to the loft.", "Omar went to the attic."]
    assert reader.ask(moves, "Where is Omar?").text == "attic"
    assert reader.ask(moves[::-1], "Where is Omar?").text == "loft"


def test_the_order_of_words_matters():
    random, examples = Random(0), []
    for _ in range(300):
        payer, payee = random.sample(PEOPLE, 2)
        question, answer = random.choice([("Who paid?", payer), ("Who was paid?", payee)])
        examples.append({"context": f"{payer} paid {payee}.", "question": question, "answer": answer})
    paying = Reader.train(examples)
    assert paying.ask("Omar paid Ines.", "Who paid?").text == "Omar"
    assert paying.ask("Ines paid Omar.", "Who paid?").text == "Ines"
    assert paying.ask("Ines paid Omar.", "Who was paid?").text == "Omar"


def test_the_evidence_is_what_the_answer_rests_on(reader):
    answer = reader.ask(LAMP, "Where is the lamp?")
    assert [fact.index for fact in answer.evidence] == [0, 2]
    assert reader.ask(answer.facts[::2], "Where is the lamp?").text == "loft"
    assert reader.ask(answer.facts[:2], "Where is the lamp?").text != "loft"


def test_the_first_of_two_thousand_facts_is_still_read(reader):
    others = [f"{PEOPLE[2 + i % 10]} walked to the {PLACES[1 + i % 9]}." for i in range(1999)]
    answer = reader.ask(["Ines went to the attic.", *others], "Where is Ines?")
    assert (answer.text, [fact.index for fact in answer.evidence]) == ("attic", [0])


def test_a_sentence_of_500_words_is_read_to_its_end(reader):
    for last in ("attic", "cellar"):
        answer = reader.ask(f"Ines went to {'the ' * 496}{last}.", "Where is Ines?")
        assert answer.text in (last, f"the {last}")  # a place may have two words


@pytest.mark.parametrize("context", ["", [], " \n", [""], "\u200c"])
def test_an_empty_context_is_declined(reader, context):
    answer = reader.ask(context, "Where is Omar?")
    assert (answer.text, answer.confidence, answer.evidence) == (None, 0, [])
    assert "empty" in answer.reason


def test_a_strange_question_is_told_what_the_model_answers(reader):
    answer = reader.ask(LAMP, "qq zz")
    assert answer.text is None
    assert "Where is" in answer.reason


def test_choices_limit_the_answer(reader):
    story = "Omar went to the attic. Omar went to the loft."
    assert reader.ask(story, "Where is Omar?", choices=["Attic", "Loft"]).text == "Loft"
    assert reader.ask(story, "Where is Omar?", choices=["moon", "attic"], min_confidence=0).text == "attic"
    assert reader.ask(story, "Where is Omar?", choices=["moon", "mars"]).text is None


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["Omar went to the loft.", "Zoë去了厨房。", "...", "\r\n", " "])
        | st.text(max_size=20),
        max_size=6,
    )
)
def test_every_span_slices_the_original(reader, parts):
    for context in ("".join(parts), parts):
        text = Example(context, "?").text
        answer = reader.ask(context, "Where is Omar?")
        assert 0 <= answer.confidence <= 1
        assert all(text[slice(*fact.span)] == fact.text for fact in answer.evidence)
        assert answer.span is None or text[slice(*answer.span)] == answer.text


@pytest.mark.parametrize("model", ["fast", "dmn", "dmn+"])
def test_the_same_seed_gives_the_same_model(model):
    def train(seed):
        return list(Reader.train(generate_stories(50), model=model, epochs=2, seed=seed).network.parameters())

    before = torch.get_rng_state()
    assert all(map(torch.equal, train(1), train(1)))
    assert not all(map(torch.equal, train(1), train(2)))
    assert torch.equal(before, torch.get_rng_state())


def test_no_evidence_ignores_the_labels():
    examples = generate_stories(50)
    ignoring = Reader.train(examples, evidence=False, epochs=1)
    without = Reader.train([replace(example, evidence=None) for example in examples], epochs=1)
    assert all(map(torch.equal, ignoring.network.parameters(), without.network.parameters()))


def test_lists_are_generated_and_null_is_learned():
    random, examples = Random(0), []
    for _ in range(700):
        facts = [(random.choice(PEOPLE[:3]), thing) for thing in random.sample(THINGS, random.randint(1, 3))]
        held = ", ".join(thing for person, thing in facts if person == "Ines") or None
        examples.append(Example([f"{p} took the {t}." for p, t in facts], "What has Ines got?", held))
    carrying = Reader.train(examples)
    story = "Ines took the sextant. Omar took the key. Ines took the lamp."
    assert carrying.ask(story, "What has Ines got?").text == "sextant, lamp"
    for choices in (None, ["key", "lamp"]):
        assert carrying.ask("Omar took the key.", "What has Ines got?", choices=choices).text is None


@pytest.mark.parametrize("model", ["fast", "dmn", "dmn+"])
def test_questions_that_never_had_a_context_are_answered_without_one(model):
    pairs = {"When do you open?": "at nine", "Do you deliver?": "yes", "Where is the shop?": "by the mill"}
    examples = [Example("", question, answer) for question, answer in pairs.items()]
    faq = Reader.train(examples * 5, valid=examples, model=model, epochs=150)
    assert {question: faq.ask("", question).text for question in pairs} == pairs


@pytest.mark.parametrize("model", ["fast", "dmn", "dmn+"])
def test_a_single_example_trains(model):
    lone = Reader.train([Example(LAMP, "Where is the lamp?", "loft")], model=model, epochs=60)
    assert lone.ask(LAMP, "Where is the lamp?").text == "loft"
    assert lone.summary.valid_accuracy is None


def test_every_row_of_a_small_faq_is_learned():
    rows = [Example("Ask the shop.", f"What about item {n}?", f"See leaflet {n}, please.") for n in range(30)]
    assert Reader.train(rows).evaluate(rows)["accuracy"] == 1


@pytest.mark.parametrize(
    ("examples", "options", "cause"),
    [
        ([], {}, "no training examples"),
        ([{"context": LAMP, "question": "Where?"}], {}, 'example 1: a training example needs an "answer"'),
        (generate_stories(5), {"valid": []}, "no validation examples"),
        (generate_stories(5), {"pases": 3}, "pases: there is no such option"),
        (generate_stories(5), {"width": 0}, "width"),
        (generate_stories(5), {"device": "abacus"}, "cannot use the device 'abacus'"),
        (generate_stories(5), {"freeze_encoder": True}, "no encoder"),
        (generate_stories(5), {"learning_rate": 1e30}, "lower learning_rate"),
    ],
)
def test_mistakes_name_their_cause(examples, options, cause):
    with pytest.raises(DynmemError, match=cause):
        Reader.train(examples, **options)
