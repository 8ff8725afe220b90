"""Data flows from files to the terminal, and imports point the other way."""

import ast
import subprocess
import sys
from pathlib import Path

import dynmem

LAYERS = [
    {"errors", "limits", "text", "bio", "config", "folder", "digests", "result"},
    {"records", "example", "formats", "spellings", "stories", "checking", "metrics", "result_file"},
    {"network", "data", "kinds", "skills", "pretrained", "blueprint", "rebuilding"},
    {"memory"},
    {"answering"},
    {"training", "storage", "reader"},
    {"web"},
    {"cli", "__init__", "__main__"},
]
RANKS = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}


def imports():
    """Those at the top of each module, as pairs of the package's parts."""
    root = Path(dynmem.__file__).parent
    for file in root.rglob("*.py"):
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("dynmem."):
                yield file.relative_to(root).parts[0].removesuffix(".py"), node.module.split(".")[1]


def test_imports_point_back_along_the_flow():
    assert [(user, used) for user, used in imports() if RANKS[user] < RANKS[used]] == []


def test_the_network_knows_nothing_of_text_or_files():
    assert {used for user, used in imports() if user == "network"} == {"network", "config"}


def test_a_reader_brings_in_neither_the_network_nor_the_trainer_until_it_needs_them():
    program = "import sys, dynmem.reader, dynmem.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not {"torch", "transformers", "dynmem.storage", "dynmem.training.run"} & set(loaded.stdout.split())
