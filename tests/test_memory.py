import textwrap
from dataclasses import replace
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from dynmem import DynmemError, Example, Reader, limits
from dynmem.answering import predictor
from dynmem.config import Config
from dynmem.network.episodic.reach import Reach
from dynmem.stories import PEOPLE, PLACES, THINGS, generate_stories
from dynmem.text import split_sentences, stream
from dynmem.training.course import Course

LAMP = "Omar took the lamp. Ines slept. Omar went to the loft."


def assert_same(found, expected):
    def rounded(answer):
        return answer.text, answer.span, answer.reason, [replace(fact, weight=0) for fact in answer.evidence]

    assert rounded(found) == rounded(expected)
    assert found.confidence == pytest.approx(expected.confidence, abs=1e-3)
    assert list(found.facts) == list(expected.facts)
    torch.testing.assert_close(*(torch.tensor(a.weights) for a in (found, expected)), atol=1e-3, rtol=0)


def long_story(seed, stories=30):
    return " ".join(example.text for example in generate_stories(stories, seed=seed))


@pytest.fixture(scope="module")
def untrained():
    """Its gates are ajar everywhere, which is the hardest case for skipping."""
    return Reader.train(generate_stories(60), epochs=4, evidence=False)


@pytest.mark.parametrize(("follows_links", "idle"), [(True, []), (False, []), (True, [1])])
@pytest.mark.parametrize("which", ["reader", "untrained"])
def test_skipping_changes_no_answer(request, monkeypatch, which, follows_links, idle):
    reader = request.getfixturevalue(which)
    monkeypatch.setattr(reader.network.memory, "reach", Reach(follows_links=follows_links, idle_passes=idle))
    monkeypatch.setattr("dynmem.answering.search._FACTS_A_CALL", 50)
    text, memory = long_story(1), reader.memory()
    memory.add(text)
    for name in [*PEOPLE[:4], "Zoltan", *(f"the {thing}" for thing in THINGS[:4])]:
        assert_same(memory.ask(f"Where is {name}?"), reader.ask(text, f"Where is {name}?"))


def test_a_trained_model_follows_links_and_a_long_ask_skips_too(reader, monkeypatch):
    assert reader.blueprint.reach.follows_links
    text = long_story(2)
    whole = reader.ask(text, "Where is the lamp?")
    monkeypatch.setattr(predictor, "_LONG", 100)
    monkeypatch.setattr(limits, "WORDS_AT_ONCE", len(text.split()) // 2)
    assert_same(reader.ask(text, "Where is the lamp?"), whole)


def test_later_facts_override_and_old_text_is_not_encoded_again(reader, monkeypatch):
    memory, encoded, encode = reader.memory(), [], reader.network.input.encode
    memory.add(long_story(3))
    memory.add(LAMP)
    first = memory.ask("Where is the lamp?")
    monkeypatch.setattr(reader.network.input, "encode", lambda s: encoded.append(len(s.lengths)) or encode(s))
    memory.add("Omar went to the planetarium.")
    assert (first.text, memory.ask("Where is the lamp?").text) == ("loft", "planetarium")
    assert first.facts[-1] == "Omar went to the loft."
    assert encoded[0] <= 3  # the new sentence, a filler and padding


def test_evidence_names_the_file_and_the_line(reader, tmp_path):
    prose = textwrap.fill("Ines slept all through the afternoon. " * 3 + "Omar took the lamp. Mei slept.", 62)
    texts = {"prose.txt": prose, "log.txt": "Mei went to the attic\r\nOmar went to the loft.\r\n"}
    memory = reader.memory()
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text.encode())
        memory.add_file(tmp_path / name)
    answer = memory.ask("Where is the lamp?")
    assert [(fact.source, fact.line) for fact in answer.evidence] == [(str(tmp_path / n), 2) for n in texts]
    assert [text[slice(*fact.span)] for text, fact in zip(texts.values(), answer.evidence, strict=True)] == [
        fact.text for fact in answer.evidence
    ]
    assert texts["log.txt"][slice(*answer.span)] == "loft"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["Omar went", " to the loft.", " Dr. Ines", "\n", "\r\n", "\n\n", "去了。"])))
def test_a_text_in_pieces_splits_as_the_whole_does(pieces):
    text, source, found = "".join(pieces), stream.Stream(), []
    for character in text:
        source.feed(character)
        found += zip(*source.take()[0][:3], strict=True)
    found += zip(*source.take(ending=True)[0][:3], strict=True)
    assert found == [(text[a:b], a, 1 + text.count("\n", 0, a)) for a, b in split_sentences(text)]


def test_a_log_longer_than_a_block_keeps_its_lines(reader, monkeypatch):
    monkeypatch.setattr("dynmem.data.transcript.BLOCK", 5000)
    monkeypatch.setattr(stream, "_HELD", 1000)
    lines, memory = [f"Robot{n} went to the {PLACES[n % 7]}" for n in range(1000)], reader.memory()
    for line in lines:
        memory.add(line, source="log")
    answer = memory.ask("Where is Robot700?")
    assert (list(answer.facts), answer.text, answer.evidence[0].line) == (lines, PLACES[0], 701)


def test_lists_are_facts_and_empty_ones_do_no_harm(reader):
    facts, memory = ["", "Omar took the lamp", " ", "Omar went to the loft."], reader.memory()
    assert "empty" in memory.ask("Where is Omar?").reason
    memory.add(facts[:1])
    assert memory.ask("Where is Omar?").text is None
    memory.add(facts[1:])
    assert_same(memory.ask("Where is the lamp?"), reader.ask(facts, "Where is the lamp?"))
    assert "Where is" in memory.ask("qq zz").reason


def test_a_saved_memory_goes_on_where_it_was(reader, untrained, tmp_path):
    other, path = reader.memory(), tmp_path / "memory"
    other.add(["Ines went to the secret."])
    memory = reader.memory(sharing=other)
    memory.add(f"{long_story(4)}\n\nZoë took the lamp. Zoë went ", source="diary")
    memory.save(path)
    assert b"secret" not in path.read_bytes()
    for each in (memory, opened := reader.memory(path)):
        each.add("to the loft.", source="diary")
    assert opened.ask("Where is the lamp?").text == "loft"
    assert_same(opened.ask("Where is the lamp?"), memory.ask("Where is the lamp?"))
    expected = untrained.ask(f"{long_story(4)}\n\nZoë took the lamp. Zoë went ", "Where is Omar?")
    assert untrained.memory(path).ask("Where is Omar?").confidence == pytest.approx(
        expected.confidence, abs=1e-3
    )


def test_saving_destroys_nothing_and_a_damaged_file_is_named(reader, tmp_path):
    memory, path, notes = reader.memory(), tmp_path / "memory", tmp_path / "notes.txt"
    notes.write_text("Keep me.")
    memory.save(path)
    with pytest.raises(DynmemError, match="already here"):
        memory.save(path)
    with pytest.raises(DynmemError, match="not a saved memory"):
        memory.save(notes, overwrite=True)
    memory.save(path, overwrite=True)
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(DynmemError, match="damaged"):
        reader.memory(path)


def test_a_model_that_cannot_skip_reads_the_whole_text_up_to_a_limit(monkeypatch):
    classic = Reader.train(generate_stories(30), model="dmn+", epochs=1)
    memory = classic.memory()
    memory.add(LAMP.replace(" Ines", "\n\n  Ines"))
    assert_same(
        memory.ask("Where is Omar?"), classic.ask(LAMP.replace(" Ines", "\n\n  Ines"), "Where is Omar?")
    )
    monkeypatch.setattr(limits, "WORDS_AT_ONCE", 10)
    with pytest.raises(DynmemError, match="limit of 10 words"):
        memory.ask("Where is Omar?")


@pytest.mark.parametrize(
    ("limit", "text"),
    [("FACTS", "Ines slept.\n\n" * 200), ("CONTEXT_CHARACTERS", LAMP), ("FACT_CHARACTERS", "x" * 101)],
)
def test_text_past_a_limit_is_refused_and_the_rest_is_kept(reader, monkeypatch, limit, text):
    memory = reader.memory()
    memory.add(LAMP)
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(DynmemError, match="limit of 100"):
        memory.add(text)
    assert memory.ask("Where is the lamp?").text == "loft"


def chatter(count, seed):
    random = Random(seed)
    words = [
        *("".join(random.choices("aeioubdgklmnprst", k=5)) for _ in range(200)),
        *["the", "to", "went"] * 5,
    ]
    return [
        " ".join([random.choice(PEOPLE), *random.choices(words + list(PLACES), k=random.randint(1, 14))])
        + "."
        for _ in range(count)
    ]


def test_distractors_are_learned_and_ignored_in_a_long_text(tmp_path, monkeypatch):
    monkeypatch.setattr("dynmem.training.trainer._SIEVE_STEPS", 150)
    (tmp_path / "chatter.txt").write_text("\n".join(chatter(1500, 0)))
    stories = [example for example in generate_stories(1200) if " the " not in example.question]
    Reader.train(stories, distractors=tmp_path / "chatter.txt", passes=1).save(tmp_path / "model")
    reader, noise = Reader.load(tmp_path / "model"), chatter(3000, 1)
    facts = [*noise[:5], "Omar went to the planetarium.", *noise[5:]]
    answer = reader.ask(facts, "Where is Omar?")
    assert (answer.text, [fact.index for fact in answer.evidence]) == ("planetarium", [5])
    assert reader.ask(facts[:12], "Where is Omar?").span == answer.span
    assert reader.ask(noise[:3], "Where is Omar?").reason == "The context does not say."


@pytest.mark.parametrize(
    ("line", "known"), [("Rain fell on the door, {}.", True), ("Robot{} went to the door.", False)]
)
def test_common_words_of_distractors_are_known_unless_they_look_like_facts(tmp_path, line, known):
    (tmp_path / "other.txt").write_text("\n".join(map(line.format, range(50))))
    words = Course(generate_stories(100), None, Config(distractors=tmp_path)).blueprint.vocabulary.words
    assert ("door" in words, "49" in words) == (known, False)


@pytest.mark.parametrize(
    ("examples", "cause"),
    [(generate_stories(5), "no sentence"), ([Example("Fine.", "Mood?", "good")], "as a whole")],
)
def test_useless_distractors_are_refused(tmp_path, examples, cause):
    (tmp_path / "empty.txt").touch()
    with pytest.raises(DynmemError, match=cause):
        Reader.train(examples, distractors=tmp_path)


@pytest.mark.parametrize("which", ["reader", "untrained"])
def test_a_large_batch_looks_only_at_linked_facts_and_answers_the_same(request, monkeypatch, which):
    reader, examples = request.getfixturevalue(which), generate_stories(80, seed=3)
    monkeypatch.setattr(reader.network.memory, "reach", Reach(follows_links=True))
    examples.append(Example("Zoltan slept.", "Where is Omar?"))
    for found, example in zip(reader.predict(examples), examples, strict=True):
        assert_same(found, reader.ask(example.context, example.question))
