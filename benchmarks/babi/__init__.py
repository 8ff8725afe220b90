"""Accuracy on the bAbI tasks: `python -m benchmarks.babi --help`."""
