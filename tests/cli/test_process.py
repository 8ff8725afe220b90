"""How the command starts and how it ends."""

import os
import signal
import subprocess
import sys
from importlib.metadata import version
from textwrap import dedent

import pytest

import dynmem


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"], ["--version"]])
def test_help_does_not_import_torch(start, arguments):
    process = start(*arguments, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in process.communicate()[1].splitlines()}
    assert process.returncode == 0
    assert "typer" in imported
    assert "torch" not in imported


def test_version(run):
    assert run("--version") == (0, f"dynmem {version('dynmem')}\n", "")


def test_a_missing_model_gets_one_line(run, stories, tmp_path):
    result = run("predict", tmp_path / "nowhere", stories)
    assert (result.code, result.out) == (1, "")
    assert "nowhere" in result.err
    assert len(result.err.splitlines()) == 1


@pytest.mark.parametrize("argument", ["[red]\x1b[2J.jsonl", "--[red]\x1b[2J"])
def test_errors_show_markup_and_control_characters_as_text(run, tmp_path, argument):
    result = run("train", argument, "--out", tmp_path / "m")
    assert result.code != 0
    assert r"[red]\x1b[2J" in result.err
    assert "\x1b" not in result.err


def test_a_closed_pipe_ends_quietly(start, model, stories):
    process = start("predict", model, stories)
    process.stdout.close()
    assert process.communicate()[1] == ""
    assert process.returncode == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_gets_one_line(start):
    with open("/dev/full", "w") as full:
        process = start("--version", stdout=full)
    assert process.communicate()[1] == "Error: No space left on device\n"
    assert process.returncode == 1


def test_ctrl_c_saves_the_best_model_so_far(start, stories, tmp_path):
    process = start("train", stories, "--out", tmp_path / "m", "--epochs", 100_000, "--patience", 100_000)
    assert any("left" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    errors = process.communicate()[1]
    assert "Traceback" not in errors
    assert "--resume" in errors
    assert process.returncode == 130
    assert dynmem.Reader.load(tmp_path / "m").summary.stopped == "interrupted"


def test_a_killed_run_resumes_to_the_same_weights(run, stories, tmp_path):
    options = ("--epochs", 4, "--batch-size", 2, "--width", 8, "--word-width", 8, "--passes", 1)
    command = ("train", stories, *options, "--dropout", 0.1, "--out")
    # The process kills itself halfway, as no test can catch that moment from outside.
    script = """
        import os, signal
        from dynmem.cli import main
        from dynmem.training.keeping.keeper import Keeper

        def save_and_die(keeper, state):
            if state.step == len(state.steps.epoch) * 2:
                keeper.save_checkpoint(state)
            if state.step == len(state.steps.epoch) * 2 + 5:
                os.kill(os.getpid(), signal.SIGKILL)

        Keeper.save_if_due = save_and_die
        main()
    """
    arguments = [sys.executable, "-c", dedent(script), *map(str, command), tmp_path / "m"]
    assert subprocess.run(arguments, env=os.environ | {"OMP_NUM_THREADS": "1"}).returncode == -signal.SIGKILL
    assert "--resume" in run("predict", tmp_path / "m", stories).err
    assert "--resume" in run(*command, tmp_path / "m").err

    resumed = run(*command, tmp_path / "m", "--resume")
    assert (resumed.code, run(*command, tmp_path / "unbroken").code) == (0, 0)
    assert "Resuming from step" in resumed.err
    weights = [(tmp_path / name / "weights.safetensors").read_bytes() for name in ("m", "unbroken")]
    assert weights[0] == weights[1]
    assert sorted(os.listdir(tmp_path / "m")) == ["dynmem.json", "weights.safetensors"]
