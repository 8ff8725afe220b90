"""Questions over long texts: `python -m benchmarks.long --help`."""
