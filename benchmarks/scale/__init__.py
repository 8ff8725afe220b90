"""Training on up to a million examples: `python -m benchmarks.scale --help`."""
