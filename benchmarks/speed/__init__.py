"""Speed beside plain implementations: `python -m benchmarks.speed --help`."""
