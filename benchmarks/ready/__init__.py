"""The ready reader beside its peers: `python -m benchmarks.ready --help`."""
