"""Index arithmetic for runs of items that are laid end to end in one array."""

import numpy as np


def run_starts(counts: np.ndarray) -> np.ndarray:
    return counts.cumsum() - counts


def expand(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each item: its run, and its place in the run."""
    run = np.arange(len(counts)).repeat(counts)
    return run, np.arange(len(run)) - run_starts(counts)[run]


def runs(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each item of some runs in an array: its run, and its place in the array."""
    run, place = expand(counts)
    return run, starts[run] + place
