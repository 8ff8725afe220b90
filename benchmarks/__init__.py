"""One folder a suite, each run from the root of a clone as `python -m benchmarks.SUITE`."""
