"""Sentiment, tags, entities, translation and coreference: `python -m benchmarks.tasks --help`."""
