"""The ready reader beside its peers: `python -m benchmarks.ready --help`."""

import sys
from pathlib import Path

# The other benchmarks are scripts, so those that are used here import their neighbours by bare names.
sys.path.append(str(Path(__file__).parents[1]))
