"""The lines of the results file."""

from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.common import read_records


@dataclass(frozen=True)
class Result:
    """One question's scores, or one timing."""

    measure: str
    system: str
    subject: str  # a set, or what was timed
    scores: dict[str, float]
    split: str = ""  # empty for timings
    question: int = 0  # counted through the set's collections
    sampled: bool = False  # whether the question is in the peers' sample
    details: dict[str, object] = field(default_factory=dict)


def read_results(path: Path, split: str) -> list[Result]:
    """Those of this split, and the timings. Where something was measured again, the last result counts."""
    results = read_records(path, lambda record: Result(**record))
    latest = {(r.measure, r.system, r.subject, r.question): r for r in results if r.split in (split, "")}
    return list(latest.values())
