import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TREES = "(4 (2 it) (4 shines))\n(0 (2 it) (0 stinks))\n" * 10
ENTITIES = "Ines\tB-person\nflew\tO\nto\tO\nOslo\tB-location\n\nit\tO\nshines\tO\n\n" * 10
FILES = {
    **{f"sst/{part}.txt": TREES for part in ("train", "dev", "test")},
    **{
        f"wnut17/{name}": ENTITIES
        for name in ("wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated")
    },
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def benchmark(folder, *arguments):
    command = [
        sys.executable,
        "-m",
        "benchmarks.tasks",
        folder,
        "--threads",
        "1",
        "--minutes",
        "0.02",
        *arguments,
    ]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def rows(run):
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in run.stdout.splitlines()[2:]]


def test_a_run_in_parts_trains_each_cell_once_and_outlives_a_failure(folder):
    arguments = ["--systems", "fast-0", "--results", folder / "results.jsonl", "--tasks"]
    first = benchmark(folder, *arguments, "gap", "sst2")
    assert first.returncode == 1
    assert "Error: fast-0 on gap" in first.stderr
    assert [row[:3] for row in rows(first)] == [["sst2", "fast-0", "accuracy"]]

    again = benchmark(folder, *arguments, "sst2")
    assert (again.returncode, again.stderr, again.stdout) == (0, "", first.stdout)

    other_settings = benchmark(folder, *arguments, "sst2", "--validation")
    assert [row[2] for row in rows(other_settings)] == ["accuracy", "accuracy (validation)"]


@pytest.mark.parametrize(
    ("peer", "library", "task"), [("tfidf", "sklearn", "sst2"), ("spacy", "spacy", "wnut")]
)
def test_a_peer_learns_an_easy_task(folder, peer, library, task):
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    run = benchmark(folder, "--systems", peer, "--tasks", task, "--minutes", "0.05")
    assert [row[3] for row in rows(run)] == ["100.0"], run.stderr
