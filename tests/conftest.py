from typing import NamedTuple

import pytest
import torch

from dynmem import Reader
from dynmem.cli import main
from dynmem.stories import generate_stories

# The networks here are tiny: more threads only wait for each other.
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def reader():
    """Trained with the defaults, as a user would."""
    return Reader.train(generate_stories(1500, long_places=True))


@pytest.fixture(scope="session")
def ready():
    """Its answer model is loaded by the first answer, and so once."""
    return Reader.load("ready")


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Run a command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run
