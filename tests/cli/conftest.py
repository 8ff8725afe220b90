import json
import os
import signal
import subprocess
import sys

import pytest

import dynmem
from dynmem.stories import generate_stories


@pytest.fixture
def start():
    """Start a command in a new process."""

    def start(*arguments, stdout=subprocess.PIPE, **environment):
        return subprocess.Popen(
            [sys.executable, "-m", "dynmem", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | environment,
            # A background job ignores Ctrl-C, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return start


@pytest.fixture
def write_rows(tmp_path):
    def write_rows(name, rows):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        records = (row if isinstance(row, dict) else row.to_dict() for row in rows)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write_rows


@pytest.fixture
def stories(write_rows):
    return write_rows("stories.jsonl", generate_stories(40))


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A barely trained model. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("cli") / "model"
    dynmem.Reader.train(generate_stories(200), epochs=2).save(folder)
    return folder
