from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from toy_tasks import sentiment

from dynmem import Example, Reader
from dynmem.config import Config
from dynmem.data.corpus import Corpus
from dynmem.data.grouping import group_by_length
from dynmem.data.passage import Passage
from dynmem.skills.discover import discover_skills
from dynmem.stories import PEOPLE, PLACES, THINGS, generate_stories
from dynmem.training.course import Course
from dynmem.training.material.entities import find_entities
from dynmem.training.material.split import hold_out
from dynmem.training.schedule import Schedule, Score
from dynmem.training.soap import Soap


def skill_of(examples):
    [(skill, passages)] = discover_skills(list(map(Passage, examples)), "fast")
    return skill, passages


@pytest.mark.parametrize("seed", range(5))
def test_a_story_is_never_split_by_validation(seed):
    facts = [[f"Story {story}, fact {n}." for n in range(6)] for story in range(40)]
    growing = [Example(story[:stop], "What?", story[0]) for story in facts for stop in (2, 4, 4, 6)]
    as_text = [replace(example, context=example.text) for example in growing]
    grouped = [Example(f"Phrase {n}.", "What?", str(n // 4), group=str(n // 4)) for n in range(160)]
    for examples in (growing, as_text, grouped):
        train, valid = hold_out(list(map(Passage, examples)), 0.1, np.random.default_rng(seed))
        assert (len(train), len(valid)) == (144, 16)
        assert not {p.example.answer for p in train} & {p.example.answer for p in valid}


def test_entities_include_the_names_that_no_question_or_answer_holds():
    about_things = [example for example in generate_stories(1500) if " the " in example.question]
    found = find_entities(*skill_of(about_things))
    assert found >= {word.lower() for word in PEOPLE + PLACES + THINGS}
    assert found.isdisjoint({"took", "dropped", "went", "the", "to", "where"})


def test_among_questions_of_many_sorts_no_article_or_verb_is_an_entity():
    colours = [
        Example([f"{name} is {colour}."], f"What colour is {name}?", colour)
        for name in PEOPLE
        for colour in ("red", "green", "grey")
    ]
    found = find_entities(*skill_of(generate_stories(600) + colours * 3))
    assert found >= {"omar", "lamp", "loft", "grey"}
    assert found.isdisjoint({"the", "went", "took", "is"})


def test_questions_that_validation_gets_right_are_shown_less_often(monkeypatch):
    monkeypatch.setattr("dynmem.training.material.focus._LEAST_EXAMPLES", 100)
    course = Course(generate_stories(1200), None, Config())
    [lesson], focus = course.lessons, course.focus

    def shown(errors):
        indices = [index for _, group in course.epoch(errors) for index in group if index < len(lesson.train)]
        return np.bincount(focus.groups[indices]) / np.bincount(focus.groups).mean()

    for errors, shares in (([0, 0], [1, 1]), ([0.5, 0.2], [1, 1]), ([0, 0.5], [0.08, 1])):
        assert shown(errors) == pytest.approx(shares, abs=0.05)


def test_identifiers_are_entities_in_a_log_and_rare_words_in_prose_are_not():
    def rare_entities(frame):
        examples = [
            Example([frame(n), f"VAN-{n} reached {PLACES[n % 9]}"], f"Where is PKG-{n}?", PLACES[n % 9])
            for n in range(200)
        ]
        return {word for word in find_entities(*skill_of(examples)) if word.startswith("van")}

    assert len(rare_entities(lambda n: f"{n}:00 PKG-{n} loaded onto VAN-{n}")) == 200
    assert not rare_entities(lambda n: f"PKG-{n} {PEOPLE[n % 12]} {THINGS[n % 7]} {PEOPLE[n % 5]}")


@pytest.mark.parametrize(
    ("answers", "labels", "longest_span", "separator"),
    [
        (["yes", "no", "Yes"], ["no", "yes"], 0, None),
        (["red shed", "lamp", "nowhere"], ["nowhere"], 2, None),
        (["lamp,key", "key", "key,lamp"], [], 1, ","),
        (["n; e", "e; n", "n; n"], ["e", "n"], 0, "; "),
        (["Yes, please", "No, thanks"], ["No, thanks", "Yes, please"], 0, None),
        (["1,000", "2,000", "1,500"], ["1,000", "1,500", "2,000"], 0, None),
    ],
)
def test_the_kind_of_answer_follows_the_data(answers, labels, longest_span, separator):
    kind = skill_of(Example("The lamp and the key are in the red shed.", "What?", a) for a in answers)[
        0
    ].answer
    assert (kind.labels, kind.longest_span, kind.separator) == (labels, longest_span, separator)


def test_questions_about_people_who_are_often_absent_are_one_skill():
    examples = [
        Example(f"{told} went to the loft.", f"Where is {asked}?", "loft" if told == asked else None)
        for told in PEOPLE[:2] * 20
        for asked in PEOPLE[:2]
    ]
    skill, _ = skill_of(examples)
    assert (skill.standing, skill.reads_words) == (False, False)


def test_a_long_story_is_batched_apart():
    corpus = Corpus()
    examples = [*generate_stories(100), Example(["Omar went to the loft."] * 3000, "Where is Omar?")]
    encoded = [corpus.add(Passage(example), example.question, reads_words=False) for example in examples]
    groups = group_by_length(encoded, 32, np.random.default_rng(0))
    assert sorted(index for group in groups for index in group) == list(range(101))
    assert [100] in groups


@pytest.mark.parametrize("most_padding", [0, 10, 100])
def test_a_batch_keeps_to_its_padding(most_padding):
    corpus, lengths = Corpus(), np.random.default_rng(0).integers(1, 40, 200).tolist()
    examples = [Example(["Omar went to the loft."] * length, "Where is Omar?") for length in lengths]
    encoded = [corpus.add(Passage(example), example.question, reads_words=False) for example in examples]
    groups = group_by_length(encoded, 64, most_padding=most_padding)
    assert sorted(index for group in groups for index in group) == list(range(200))
    for sizes in ([lengths[index] for index in group] for group in groups):
        assert max(sizes) * len(sizes) - sum(sizes) <= most_padding
    assert len(groups) <= len(set(lengths))


def last_step(scores, train_loss):
    schedule = Schedule(most_steps=10_000, patience=3, seconds=np.inf)
    for step in range(1, 10_001):
        if step % 100 == 0:
            schedule.observe(step, scores(step), train_loss)
        if schedule.done(step, 0) == 1:
            assert schedule.rate(step, 0) == 0
            return step


def test_training_stops_when_solved_or_stalled_and_waits_longer_on_a_plateau():
    solved = last_step(lambda step: Score(1.0, 0.0), 0.0)
    overfitting = last_step(lambda step: Score(0.5, 1.0), 0.1)
    plateau = last_step(lambda step: Score(0.5, 1.0), 1.0)
    improving = last_step(lambda step: Score(step / 20_000, 1.0), 0.1)
    assert solved < overfitting < plateau < improving == 10_000


def test_without_labels_the_gates_firm_up_before_the_run_winds_down():
    schedule = Schedule(most_steps=10_000, patience=3, seconds=np.inf, firms_up=True)
    schedule.observe(100, Score(0.5, 1.0), 1.0)
    assert schedule.firmness(150) == 0
    for step in range(200, 1000, 100):
        schedule.observe(step, Score(1.0, 0.0), 0.2)
    assert [schedule.firmness(step) for step in (200, 300, 400)] == [0, 0.5, 1]
    assert schedule.wind_down_from == 400


def test_firming_up_waits_for_each_pattern_of_question_and_then_lowers_the_rate():
    schedule = Schedule(most_steps=10_000, patience=3, seconds=np.inf, firms_up=True, firms_gently=True)
    schedule.observe(500, Score(0.995, 0.02), 0.1, errors=[0, 0, 0.15])
    assert (schedule.firmness(900), schedule.rate(900, 0)) == (0, 1)
    schedule.observe(1000, Score(0.998, 0.01), 0.1, errors=[0, 0, 0.02])
    assert (schedule.firmness(1200), schedule.rate(1200, 0)) == (1, 0.25)


def test_a_pattern_that_is_never_learned_does_not_hold_back_firming_up():
    schedule = Schedule(most_steps=10_000, patience=3, seconds=np.inf, firms_up=True, firms_gently=True)
    for step in range(100, 1000, 100):
        schedule.observe(step, Score(0.995, 0.02), 0.1, errors=[0, 0.5])
    assert schedule.firmness(900) == 1


def test_without_labels_the_evidence_is_the_chain_and_is_enough():
    reader = Reader.train(generate_stories(1200), evidence=False, passes=2)
    scores = reader.evaluate(generate_stories(200, seed=1), check_evidence=True)
    assert min(scores["accuracy"], scores["evidence_sufficiency"]) >= 0.97
    assert scores["evidence_f1"] >= 0.9


def test_minutes_fit_the_schedule_into_the_time():
    schedule = Schedule(most_steps=10**9, patience=3, seconds=60)
    assert [round(schedule.rate(20, seconds), 2) for seconds in (30, 51, 60)] == [1, 0.5, 0]
    assert Reader.train(generate_stories(50), minutes=1e-6).summary.steps <= 2


def test_progress_runs_to_the_end():
    reports = []
    summary = Reader.train(generate_stories(100), epochs=3, on_progress=reports.append).summary
    assert [report.step for report in reports] == list(range(1, summary.steps + 1))
    assert (reports[-1].done, reports[-1].seconds_left) == (1, 0)


def test_soap_finds_a_small_signal_beside_a_large_shared_one():
    def final_loss(make):
        torch.manual_seed(0)
        inputs, layer = 0.1 * torch.randn(256, 16) + 3 * torch.randn(16), torch.nn.Linear(16, 8, bias=False)
        targets, optimiser = (
            inputs @ torch.randn(16, 8) / 4,
            make(layer.parameters(), lr=0.01, weight_decay=0),
        )
        for step in range(300):
            optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / 300)
            optimiser.zero_grad()
            (loss := (layer(inputs) - targets).square().mean()).backward()
            optimiser.step()
        return loss.item()

    assert final_loss(partial(Soap, largest_side=16)) < final_loss(torch.optim.AdamW) / 10


def test_beside_other_skills_stories_get_more_practice():
    course = Course([*generate_stories(200), *sentiment(200)], None, Config())
    shown = Counter(course.lessons[n].skill.reads_words for n, group in course.epoch() for _ in group)
    stories = next(lesson for lesson in course.lessons if not lesson.skill.reads_words)
    assert shown[False] >= 4 * len(stories.train)
    assert shown[True] >= 180


def test_firm_gates_are_trained_without_noise_too():
    course = Course(generate_stories(60), None, Config(evidence=False))
    network, batch = course.blueprint.build(course.head_start), course.training_batch(0, range(20))
    network.memory.firm_up(0.8)
    noisy, plain = (network.train(mode)(batch).memory.weights for mode in (True, False))
    torch.testing.assert_close(noisy[::2], plain[::2])
    assert not torch.allclose(noisy[1::2], plain[1::2], atol=1e-3)


def test_a_firm_gate_is_evidence_even_where_a_later_fact_takes_most_of_its_weight():
    course = Course(generate_stories(60), None, Config(evidence=False))
    network, batch = course.blueprint.build(course.head_start).eval(), course.training_batch(0, range(20))
    for one_pass in network.memory.passes:
        one_pass.gates.weight.data.zero_()
        one_pass.gates.bias.data = torch.tensor([2.0 if one_pass is network.memory.passes[0] else -9.0, -9.0])
    shown = []
    for firmness in (0, 1):
        network.memory.firm_up(firmness)
        shown.append(set(network(batch).memory.is_evidence.sum(1).tolist()))
    assert shown == [{1}, {2}]


def test_a_run_that_firming_up_ruins_goes_back_to_its_best_weights(monkeypatch):
    monkeypatch.setattr("dynmem.training.schedule._RECOVERY_STEPS", 100)
    accuracies, seen = iter([1.0, 0.5, 0.5]), []

    def scripted(network, course, team):
        seen.append((float(network.memory.shut), network.memory.ask.weight.detach().clone()))
        return Score(next(accuracies, 0.5), 1.0, 0.01)

    monkeypatch.setattr("dynmem.training.trainer.score", scripted)
    # With no updates from then on, the weights that it went back to are seen at the next validation.
    monkeypatch.setattr(Schedule, "rate", lambda schedule, *_: float(not schedule.went_back_to))
    reader = Reader.train(generate_stories(60), evidence=False, width=8, word_width=8, passes=1)
    best, _, ruined, restored, _ = seen
    assert ruined[0] > best[0] == restored[0]
    assert torch.equal(restored[1], best[1])
    assert not torch.equal(ruined[1], best[1])
    assert reader.summary.steps == 215
