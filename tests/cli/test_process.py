"""How the command starts and how it ends."""

import os
import signal
from importlib.metadata import version

import pytest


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


def test_ctrl_c_stops_training_without_a_traceback_or_a_folder(start, stories, tmp_path):
    process = start("train", stories, "--out", tmp_path / "m", "--epochs", 100_000, "--patience", 100_000)
    assert any("left" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert not (tmp_path / "m").exists()
