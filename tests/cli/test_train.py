import json
import re
from random import Random

import pytest

import dynmem
from dynmem.config import Config
from dynmem.stories import PLACES, generate_stories

NON_DEFAULTS = {
    "model": "dmn",
    "evidence": False,
    "seed": 7,
    "minutes": 5.5,
    "device": "cpu:0",
    "passes": 2,
    "width": 12,
    "word_width": 10,
    "layers": 2,
    "input_scope": "sentence",
    "gate_features": 4,
    "episode": "gated",
    "beam": 2,
    "epochs": 1,
    "patience": 3,
    "batch_size": 5,
    "learning_rate": 0.002,
    "weight_decay": 0.03,
    "dropout": 0.15,
    "hide": 0.35,
    "optimiser": "soap",
    "valid_share": 0.25,
}
TINY = ("--epochs", 1, "--width", 8, "--word-width", 8, "--passes", 1)


def flag(name):
    return "--" + name.replace("_", "-")


def test_thirty_rows_train_without_evidence_or_validation(run, write_rows, tmp_path):
    rows = [
        {"context": f"Desk {n} opens at {hour}.", "question": f"When does desk {n} open?", "answer": hour}
        for n, hour in enumerate(["nine", "ten", "noon"] * 10)
    ]
    result = run(
        "train", write_rows("my data/faq.jsonl", rows), "--out", tmp_path / "my model", "--epochs", 2
    )
    assert result.code == 0, result.err
    summary = dynmem.Reader.load(tmp_path / "my model").summary
    assert summary.train_examples + summary.valid_examples >= 30
    assert "left" in result.err
    assert "\x1b" not in result.err


def test_answers_stay_whole_whatever_the_file_is_called(run, write_rows, tmp_path):
    attic = {"context": "Ines is in the attic.", "question": "Where is Ines?"}
    count = {"context": "Omar has a lamp, a key and a map.", "question": "How many things has Omar?"}
    rows = [attic | {"answer": "attic"}, attic | {"answer": ["attic"]}, count | {"answer": 3}]
    data = write_rows("babi_ner.jsonl", rows * 10)
    trained = run("train", data, "--valid", data, "--out", tmp_path / "m", "--epochs", 8, "--batch-size", 4)
    assert trained.code == 0, trained.err
    lines = run("predict", tmp_path / "m", data).out.splitlines()
    assert [json.loads(line)["answer"] for line in lines[:3]] == ["attic", "attic", "3"]


def test_shuffled_answers_are_reported_as_not_learned(run, write_rows, tmp_path):
    random = Random(0)
    rows = [
        {"context": example.context, "question": example.question, "answer": random.choice(PLACES)}
        for example in generate_stories(200)
    ]
    result = run("train", write_rows("shuffled.jsonl", rows), "--out", tmp_path / "m", "--epochs", 2)
    assert result.code == 0, result.err
    for row in ("train", "validation", "most common answer"):
        assert re.search(rf"^{row} +\d+\.\d%", result.out, re.MULTILINE)
    assert "did not learn" in result.out


def test_every_flag_is_read_back_from_the_folder(run, stories, tmp_path):
    flags = [f"{flag(name)}={value}" for name, value in NON_DEFAULTS.items() if name != "evidence"]
    result = run("train", stories, "--out", tmp_path / "m", "--no-evidence", *flags)
    assert result.code == 0, result.err
    saved = dynmem.Reader.load(tmp_path / "m").config
    for name, value in NON_DEFAULTS.items():
        assert getattr(saved, name) == value != Config.model_fields[name].default, name


def test_help_describes_every_option_of_the_config(run):
    text = "".join(run("train", "--help").out.split())
    for name, field in Config.model_fields.items():
        assert flag(name) in text
        assert "".join(field.description.split()) in text


def test_several_training_and_validation_files(run, write_rows, tmp_path):
    a, b, c, d = (write_rows(f"{n}.jsonl", generate_stories(n, seed=n)) for n in (20, 10, 5, 3))
    assert run("train", a, b, "--valid", c, "--valid", d, "--out", tmp_path / "m", "--epochs", 1).code == 0
    summary = dynmem.Reader.load(tmp_path / "m").summary
    assert (summary.train_examples, summary.valid_examples) == (30, 8)


def test_a_model_is_replaced_only_with_overwrite(run, stories, tmp_path):
    train = ("train", stories, "--out", tmp_path / "m", "--epochs", 1)
    assert run(*train).code == 0
    refused = run(*train, "--seed", 1)
    assert refused.code == 1
    assert "overwrite" in refused.err
    assert "Training" not in refused.err
    assert run(*train, "--seed", 2, "--overwrite").code == 0
    assert dynmem.Reader.load(tmp_path / "m").config.seed == 2


def test_a_folder_of_other_files_is_never_replaced(run, stories, tmp_path):
    result = run("train", stories, "--out", tmp_path, "--overwrite")
    assert result.code == 1
    assert "Training" not in result.err
    assert list(tmp_path.iterdir()) == [stories]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--model=lstm", "'dmn+'"),
        ("--gate-features=5", "9 or 4"),
        ("--dropout=1", "dropout"),
        ("--format=x", "babi"),
    ],
)
def test_a_bad_option_is_named_before_training(run, stories, tmp_path, option, cause):
    result = run("train", stories, "--out", tmp_path / "m", option)
    assert result.code == 1
    assert cause in result.err
    assert len(result.err.splitlines()) == 1


def test_a_malformed_file_gets_its_name_line_and_cause(run, write_rows, tmp_path):
    data = write_rows("rows.jsonl", [*generate_stories(2), {"context": "Ines slept.", "answer": "Ines"}])
    result = run("train", data, "--out", tmp_path / "m")
    assert (result.code, result.out) == (1, "")
    assert result.err.startswith(f'Error: {data}, line 3: "question" is missing')


def test_resume_starts_a_new_run_and_leaves_an_ended_one_alone(run, stories, tmp_path):
    train = ("train", stories, "--out", tmp_path / "m", *TINY, "--resume")
    assert "starts from the beginning" in run(*train).err
    saved = (tmp_path / "m" / "dynmem.json").read_bytes()
    again, other = run(*train), run(*train, "--seed", 3)
    assert (again.code, other.code) == (0, 1)
    assert "already ended" in again.err
    assert "with seed at its default, not 3" in other.err
    assert (tmp_path / "m" / "dynmem.json").read_bytes() == saved


def test_init_keeps_the_sizes_and_refuses_others(run, stories, tmp_path):
    assert run("train", stories, "--out", tmp_path / "old", *TINY).code == 0
    train = ("train", stories, "--init", tmp_path / "old", "--epochs", 1, "--out", tmp_path / "new")
    refused = run(*train, "--width", 16)
    assert refused.err == "Error: width: the initial model has width 8, and continuing cannot change that\n"
    assert run(*train).code == 0
    assert dynmem.Reader.load(tmp_path / "new").config.width == 8


def test_a_loss_that_overflows_at_once_leaves_the_old_model(run, stories, tmp_path):
    train = ("train", stories, "--out", tmp_path / "m", *TINY, "--batch-size", 4)
    assert run(*train).code == 0
    result = run(*train, "--overwrite", "--learning-rate", 1e30)
    assert result.code == 1
    assert "stopped being a number" in result.err.splitlines()[-1]
    assert dynmem.Reader.load(tmp_path / "m").config.learning_rate < 1
