"""Every kind of answer, from one model for everything and from the classic models."""

from dataclasses import replace

import pytest
import toy_tasks as toy

from dynmem import Example, Reader
from dynmem.stories import generate_stories

SMALL = {"word_width": 48, "width": 32, "layers": 1, "dropout": 0.05, "learning_rate": 5e-3}
TASKS = {
    "sentiment": (toy.sentiment(200), toy.sentiment(40, seed=1)),
    "parts of speech": (toy.parts_of_speech(150), toy.parts_of_speech(40, seed=1)),
    "entities": (toy.entities(150), toy.entities(40, seed=1)),
    "translation": (toy.translations()[20:], toy.translations()[:20]),
    "pronouns": (toy.pronouns(250), toy.pronouns(40, seed=1)),
}


@pytest.fixture(scope="module")
def joint(tmp_path_factory):
    examples = [example for train, _ in TASKS.values() for example in train] + generate_stories(200)
    folder = tmp_path_factory.mktemp("joint")
    Reader.train(examples, **SMALL, batch_size=16, epochs=14).save(folder)
    return Reader.load(folder)


@pytest.mark.parametrize("task", TASKS)
def test_one_model_learns_every_task(joint, task):
    assert joint.evaluate(TASKS[task][1])["accuracy"] >= 0.9


def test_each_task_is_scored_by_its_own_metric(joint):
    assert joint.evaluate(TASKS["translation"][1])["bleu"] > 90
    assert joint.evaluate(TASKS["entities"][1])["entity_f1"] > 0.95
    assert joint.evaluate(TASKS["pronouns"][1])["choice_f1"] > 0.9
    assert "entity_f1" not in joint.evaluate(TASKS["parts of speech"][1])


def test_mixed_questions_come_back_in_order(joint):
    examples = [test[index] for index in range(3) for _, test in TASKS.values()]
    one_by_one = [joint.predict([example])[0].text for example in examples]
    assert [answer.text for answer in joint.predict(examples)] == one_by_one


@pytest.mark.parametrize(
    ("reworded", "usual"),
    [
        ("sentiment?", toy.SENTIMENT),
        ("What's the sentiment of this review?", toy.SENTIMENT),
        ("Is it positive or negative?", toy.SENTIMENT),
        ("Tag the parts of speech.", toy.PARTS),
        ("Which entities are named?", toy.ENTITIES),
        ("List the entities", toy.ENTITIES),
        ("Translate this into French.", toy.FRENCH),
        ("How do you say it in French?", toy.FRENCH),
    ],
)
def test_rewordings_select_the_same_task(joint, reworded, usual):
    assert joint.ask("Ines flew to Oslo", reworded) == joint.ask("Ines flew to Oslo", usual)


@pytest.mark.parametrize(
    "question", ["qq zz", "What is the translation into German?", "What is the capital of Peru?"]
)
def test_a_question_unlike_any_is_told_what_the_model_answers(joint, question):
    answer = joint.ask("A dog runs here.", question)
    assert answer.text is None
    assert toy.SENTIMENT in answer.reason
    assert toy.FRENCH in answer.reason


def test_word_weights_point_into_the_text(joint):
    text = "Well.  Such a  dull play!"
    answer = joint.ask(text, toy.SENTIMENT)
    assert [text[slice(*word.span)] for word in answer.words] == [
        "Well",
        ".",
        "Such",
        "a",
        "dull",
        "play",
        "!",
    ]
    assert {len(word.weights) for word in answer.words} == {joint.config.passes}
    assert {fact.text for fact in answer.evidence} <= {"Well.", "Such a  dull play!"}


def test_entities_slice_the_original(joint):
    text = "Hi \u200c Zoe\u0308 Park  of İzmir"
    answer = joint.ask(text, toy.ENTITIES)
    assert answer.tokens == ["Hi", "Zoe\u0308", "Park", "of", "İzmir"]
    assert answer.entities
    assert all(text[slice(*entity.span)] == entity.text for entity in answer.entities)
    found = joint.ask("Lena  Park flew to New Delhi", toy.ENTITIES).entities
    assert [(entity.text, entity.type) for entity in found] == [("Lena  Park", "PER"), ("New Delhi", "LOC")]


def test_a_pronoun_needs_neither_focus_nor_choices(joint):
    for pronoun, person in (("her", "Mei Lin"), ("his", "Omar")):
        story = f"Omar rang Mei Lin because {pronoun} song was late."
        assert joint.ask(story, f'Who does "{pronoun}" refer to?').text == person


def test_a_text_is_translated_sentence_by_sentence(joint):
    first, second = TASKS["translation"][0][:2]
    text = f"{first.context}\n\n{second.context} " * 20
    answer = joint.ask(text, toy.FRENCH)
    assert answer.text == " ".join([first.answer, second.answer] * 20)
    assert all(text[slice(*part.span)] == part.text for part in (*answer.words, *answer.evidence))
    assert [fact.index for fact in answer.evidence] == list(range(40))


def test_each_written_word_says_where_it_looked(joint):
    first, second = TASKS["translation"][1][:2]
    answer = joint.ask(f"{first.text} {second.text}", first.question)
    assert " ".join(word.text for word in answer.alignment) == answer.text
    for word in answer.alignment:
        assert (len(word.weights), sum(word.weights)) == (len(answer.words), pytest.approx(1, abs=0.02))
    assert answer.alignment[0].weights[-1] == 0


def test_tags_that_differ_only_in_case_are_one():
    rows = [
        Example("Ines ran", "Tags?", tokens=["Ines", "ran"], tags=["NAME", tag])
        for tag in ("VERB", "VERB", "verb")
    ]
    tagger = Reader.train(rows, **SMALL, epochs=20)
    assert (tagger.describe()[0]["labels"], tagger.evaluate(rows)["accuracy"]) == (["NAME", "VERB"], 1)


def test_focus_tells_two_equal_words_apart():
    examples = []
    for example in toy.pronouns(300):
        first, second, _ = example.choices
        text = f"{first} said it, and {second} said it."
        for name, start in ((first, text.index(" it") + 1), (second, text.rindex("it"))):
            examples.append(Example(text, "Who said this?", name, focus=(start, start + 2)))
    pointing = Reader.train(examples[40:], **SMALL, epochs=8)
    assert pointing.evaluate(examples[:40])["accuracy"] == 1


@pytest.mark.parametrize("model", ["dmn", "dmn+"])
@pytest.mark.parametrize("task", ["sentiment", "entities", "pronouns"])
def test_the_classic_models_learn_them_too(model, task):
    train, test = TASKS[task]
    options = {"passes": 1, "batch_size": 16, "learning_rate": 1e-2, "weight_decay": 0, "dropout": 0}
    classic = Reader.train(train, model=model, **options, epochs=15)
    assert classic.evaluate(test)["accuracy"] >= 0.75


@pytest.mark.parametrize("model", ["dmn", "dmn+"])
def test_the_classic_models_translate(model):
    train, test = TASKS["translation"]
    assert Reader.train(train, model=model, batch_size=16, epochs=80).evaluate(test)["answer_f1"] >= 0.8


@pytest.mark.parametrize("model", ["fast", "dmn"])
def test_zero_passes_still_answer(model):
    train, test = TASKS["sentiment"]
    plain = Reader.train(train, model=model, **SMALL, passes=0, epochs=15)
    assert plain.evaluate(test)["accuracy"] == 1
    assert plain.predict(test[:1])[0].evidence == []


def test_questions_with_the_same_labels_keep_their_own_meanings():
    examples = [
        replace(example, question=f"Is it {mood}?", answer="yes" if example.answer == mood else "no")
        for example in toy.sentiment(100)
        for mood in ("positive", "negative")
    ]
    asked = Reader.train(examples, **SMALL, epochs=10)
    assert [asked.ask("A dull film.", f"Is it {mood}?").text for mood in ("positive", "negative")] == [
        "no",
        "yes",
    ]


def test_choices_that_are_not_in_the_context_are_judged_by_their_own_words():
    def ask(number, example):
        good, bad = f"a hit, number {number}", f"a flop, number {number}"
        choices = [good, bad][:: 1 if number % 2 else -1]
        return replace(example, answer=good if example.answer == "positive" else bad, choices=choices)

    examples = [ask(*numbered) for numbered in enumerate(toy.sentiment(240))]
    assert Reader.train(examples[40:], **SMALL, epochs=20).evaluate(examples[:40])["accuracy"] >= 0.95


def test_a_stream_holds_only_a_chunk(joint):
    drawn = 0

    def endless():
        nonlocal drawn
        while True:
            drawn += 1
            yield Example("A dull film.", toy.SENTIMENT)

    assert next(joint.stream(endless())).text == "negative"
    assert drawn < 5000
