"""The generators' wordings, as TOML files in the grammar of grammar.py."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    """The tables of a file, or of several, as in "chat_topics/*"."""
    paths = sorted(Path(__file__).parent.glob(f"{name}.toml"))
    return {key: value for path in paths for key, value in tomllib.loads(path.read_text("utf-8")).items()}
