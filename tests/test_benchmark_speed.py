import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from network.test_classic import EXAMPLES, Bench
from torch.testing import assert_close

from benchmarks import speed_timing
from benchmarks.peers import padded_stories, plain_training
from benchmarks.speed import measures, results
from dynmem import Example

ROOT = Path(__file__).parents[1]
STORIES = "".join(
    f"1 Omar went to the {place}.\n2 Ines slept.\n3 Where is Omar?\t{place}\t1\n"
    for place in ["loft", "barn"] * 20
)


@pytest.fixture
def folder(tmp_path):
    for size in ("en", "en-10k"):
        (tmp_path / size).mkdir()
        for number in (2, 3):
            for part in ("train", "test"):
                (tmp_path / size / f"qa{number}_x_{part}.txt").write_text(STORIES)
    return tmp_path


@pytest.fixture
def measure(folder, monkeypatch):
    """The rows of a measure, with both sides in this process so that PyTorch loads only once."""
    monkeypatch.setattr(measures, "in_fresh_process", lambda _, side, *arguments: side(*arguments))
    monkeypatch.setattr(speed_timing, "_LEAST_TIMED_SECONDS", 0.01)

    def run(name, **options):
        bench = measures.Bench(folder, folder, 1, 1.0, {"epochs": 1} | options)
        return list(measures.MEASURES[name](bench))

    return run


def cells(line):
    return [cell.strip() for cell in line.strip("|").split("|")]


def test_the_command_prints_a_table_and_outlives_a_failed_measure(folder):
    (folder / "en/qa2_x_train.txt").unlink()
    arguments = ["--measures", "prediction", "learning", "--baseline-minutes", "1e-9", "--threads", "1"]
    command = [sys.executable, "-m", "benchmarks.speed", folder, *arguments, "--set", "epochs=1"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    error, progress = run.stderr.splitlines()
    assert run.returncode == 1
    assert re.fullmatch("Error: prediction: .* there is no task 2", error)
    header, _, row = run.stdout.splitlines()
    assert row == progress
    assert dict(zip(cells(header), cells(row), strict=True))["Baseline"].startswith("over ")


@pytest.mark.parametrize(("name", "count"), [("training", 2), ("prediction", 1), ("classic", 2)])
def test_a_rate_is_measured_on_both_sides(measure, name, count):
    rows = measure(name)
    assert [row.unit for row in rows] == ["examples/s"] * count
    assert all(side.value > 0 and side.megabytes > 0 for row in rows for side in (row.ours, row.baseline))


def test_both_sides_stop_when_they_have_learned(measure):
    (row,) = measure("learning", epochs=100)
    assert [(side.accuracy, side.fell_short) for side in (row.ours, row.baseline)] == [(1, False)] * 2


@pytest.mark.parametrize(
    ("unit", "ours_short", "baseline_short", "shown"),
    [
        ("s", False, False, ["2.0 s", "10.0 s", "5.0x"]),
        ("s", False, True, ["2.0 s", "over 10.0 s", "over 5.0x"]),
        ("s", True, False, ["over 2.0 s", "10.0 s", "-"]),
        ("examples/s", False, False, ["2.0 examples/s", "10.0 examples/s", "0.20x"]),
    ],
)
def test_a_ratio_says_how_much_faster_we_are(unit, ours_short, baseline_short, shown):
    sides = results.Figure(2, fell_short=ours_short), results.Figure(10, fell_short=baseline_short)
    assert cells(results.describe(results.Row("x", unit, 1, *sides)))[1:4] == shown


def test_an_article_does_not_make_an_answer_wrong():
    examples = [Example("Omar went to the loft.", "Where is Omar?", place) for place in ("loft", "barn")]
    assert speed_timing.time_asking(lambda *_: "the Loft.", examples).accuracy == 0.5


def test_the_published_window_keeps_the_last_sentences():
    vocabulary = padded_stories.Vocabulary(EXAMPLES, most_facts=2)
    cut = vocabulary.encode("Omar left. Ines slept. Omar took the lamp.", "Who?")
    assert_close(cut, vocabulary.encode(["Ines slept.", "Omar took the lamp."], "Who?"))


def copy_gru(ours, plain):
    """Our parts are the candidate, reset and update; PyTorch's are reset, keep and candidate."""

    def reorder(weight):
        candidate, reset, update = weight.chunk(3)
        return torch.cat([reset, -update, candidate])

    plain.weight_ih_l0.copy_(reorder(ours.input.weight))
    plain.bias_ih_l0.copy_(reorder(ours.input.bias + ours.offset))
    plain.weight_hh_l0.copy_(reorder(ours.recurrent.T))
    plain.bias_hh_l0.zero_()


@pytest.mark.parametrize("model", ["dmn", "dmn+"])
@torch.no_grad()
def test_given_our_weights_a_plain_model_computes_our_memory(model):
    bench = Bench(model=model, word_width=7)
    examples = [example for example in EXAMPLES if example.context]
    reader = plain_training.PlainReader(examples, plain_training.Recipe(model, width=7, passes=4, dropout=0))
    ours, plain, gate = bench.network, reader.network.double(), bench.network.memory.gate

    for word, number in reader.vocabulary.numbers.items():
        plain.embedding.weight[number] = bench.vectors(word)[0]
    copy_gru(ours.question.gru, plain.ask)
    blocks = [gate.like_question, gate.like_memory]
    if model == "dmn":
        blocks += [gate.fact, gate.question, gate.memory]
        copy_gru(ours.input.gru, plain.read)
        plain.bilinear, plain.update = gate.bilinear, ours.memory.memory_gru
    else:
        copy_gru(ours.input.forwards, plain.forwards)
        copy_gru(ours.input.backwards, plain.backwards)
        plain.episode.input, plain.updates = ours.memory.episode_gru.input, ours.memory.updates
        plain.episode.recurrent.weight.copy_(ours.memory.episode_gru.recurrent.T)
    plain.gate[0].weight.copy_(torch.cat([block.weight for block in blocks], 1))
    plain.gate[0].bias, plain.gate[2] = gate.like_question.bias, gate.score

    memory, _ = plain.remember(plain_training.pad(reader.stories))
    expected = ours(bench.batch()).memory.vector[[bool(example.context) for example in EXAMPLES]]
    assert_close(memory, expected, atol=1e-5, rtol=1e-5)
