"""Evidence and answers on HotpotQA: `python -m benchmarks.hotpot --help`."""
