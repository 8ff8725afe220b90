"""The seconds that each command takes: `python -m benchmarks.commands --help`."""
