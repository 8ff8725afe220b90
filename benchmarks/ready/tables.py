"""The results as Markdown tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from statistics import fmean

from benchmarks.common import format_cell, markdown_line
from benchmarks.ready.results import Result
from benchmarks.ready.scoring import SURE, calibration_error, sure_and_wrong
from benchmarks.ready.sets import BABI, FACTS, SETS
from benchmarks.ready.systems import SYSTEMS

_ACCURACY = {
    "recall": "Recall of evidence paragraphs at 5, or of turns at 10 for locomo",
    "answers": "Answer F1; for facts, the share that holds the label; for locomo-5, the share declined",
}
_SCORES = {("recall", "locomo"): "recall@10"} | {("answers", name): "holds_label" for name in FACTS}
_PEERS_NOTE = (
    "The peers read their best three passages, cut at 512 pieces, in bfloat16. They may decline only on"
    " squad2 and locomo-5, which favours them: dynmem may decline anywhere."
)
_MIX = [name for name in SETS if name != "locomo-5"]
_TIMINGS = {
    "adding": "Adding text, through the first search",
    "latency": "One question over HotpotQA's training paragraphs, already indexed (medians)",
    "scale": "Large memories",
    "interfaces": "One question, with its context given each time (medians)",
}


def report(results: Sequence[Result]) -> str:
    of = defaultdict(list)
    for result in results:
        of[result.measure].append(result)
    parts = []
    for measure, heading in _ACCURACY.items():
        sample = [result for result in of[measure] if result.sampled]
        if len(sample) < len(of[measure]):
            parts += _accuracy(f"{heading}. All questions asked", of[measure], whole_only=True)
        parts += _accuracy(f"{heading}. The peers' sample", sample, whole_only=False)
    if any(SYSTEMS[result.system].finder != "dynmem" for result in of["answers"]):
        parts.append(_PEERS_NOTE)
    parts += _kinds(
        [result for result in of["answers"] if (result.system, result.subject) == ("dynmem", "locomo")]
    )
    parts += _calibration(of["answers"])
    for measure, heading in _TIMINGS.items():
        parts += _timings(heading, of[measure])
    return "\n\n".join(parts)


def _table(heading: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    lines = [columns, ["---", *["--:"] * (len(columns) - 1)], *rows]
    return [f"### {heading}", "\n".join(markdown_line(*line) for line in lines)] if rows else []


def _grouped(results: Sequence[Result]) -> defaultdict[tuple[str, str], list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[result.system, result.subject].append(result)
    return groups


def _mean(results: Sequence[Result]) -> str:
    measure, name = results[0].measure, results[0].subject
    score = _SCORES.get((measure, name), "recall@5" if measure == "recall" else "f1")
    return f"{100 * fmean(result.scores[score] for result in results):.1f}"


def _accuracy(heading: str, results: Sequence[Result], whole_only: bool) -> list[str]:
    """A figure from fewer questions than its column has is left out with `whole_only`, or else says so."""
    groups = _grouped(results)
    counts = {name: most for name in SETS if (most := max(len(groups[key, name]) for key in SYSTEMS))}

    def cell(found: list[Result], count: int) -> str:
        if len(found) == count:
            return _mean(found)
        return "-" if whole_only or not found else f"{_mean(found)} (of {len(found):,})"

    rows = [
        [system.label, *(cell(groups[key, name], count) for name, count in counts.items())]
        for key, system in SYSTEMS.items()
    ]
    rows = [row for row in rows if set(row[1:]) - {"-"}]
    return _table(heading, ["System", *(f"{name} ({count:,})" for name, count in counts.items())], rows)


def _kinds(results: Sequence[Result]) -> list[str]:
    rows = []
    for kind in sorted({str(result.details["kind"]) for result in results}):
        found = [result for result in results if result.details["kind"] == kind]
        rows.append([kind, f"{len(found):,}", _mean(found)])
    return _table("dynmem on locomo, by category", ["Category", "Questions", "F1"], rows)


def _calibration(results: Sequence[Result]) -> list[str]:
    groups = _grouped(results)

    def rows() -> Iterator[list[str]]:
        for key, system in SYSTEMS.items():
            mixes = {"equal mix": _MIX, "equal mix without bAbI": [name for name in _MIX if name not in BABI]}
            mixes |= {name: [name] for name in _MIX if key == "dynmem"}
            for label, names in mixes.items():
                if all(sets := [groups[key, name] for name in names]):
                    yield [f"{system.label}, {label}", *_calibration_cells(sets)]

    columns = ["Questions", "Declined, %", "Error against F1", "Against exact match"]
    columns += [f"Above {SURE}, %", "Of those, F1 of 0, %"]
    return _table(
        "Calibration of the answers given, in ten bins", ["System and sets", *columns], list(rows())
    )


def _calibration_cells(sets: Sequence[Sequence[Result]]) -> list[str]:
    """The smaller sets are repeated, so that each weighs the same."""
    mix = [result.scores for found in sets for result in islice(cycle(found), max(map(len, sets)))]
    by_f1, by_match = (
        [(scores["confidence"], scores[name]) for scores in mix if not scores["declined"]]
        for name in ("f1", "exact_match")
    )
    wrong = sure_and_wrong(by_f1)
    return [
        f"{sum(map(len, sets)):,}",
        f"{100 - 100 * len(by_f1) / len(mix):.1f}",
        format_cell(calibration_error(by_f1), ".3f"),
        format_cell(calibration_error(by_match), ".3f"),
        format_cell(100 * fmean(sure > SURE for sure, _ in by_f1) if by_f1 else None, ".1f"),
        format_cell(wrong and 100 * wrong, ".1f"),
    ]


def _timings(heading: str, results: Sequence[Result]) -> list[str]:
    """Beside a peer's figure is how many times as fast dynmem's first row is."""
    ours = next((result.scores for result in results if result.system == "dynmem"), None)

    def cell(result: Result, name: str) -> str:
        value = result.scores[name]
        text = f"{value:,.0f}" if value >= 100 else f"{value:.1f}"
        if ours is None or result.system == "dynmem":
            return text
        return (
            f"{text} (dynmem {ours[name] / value if result.measure == 'adding' else value / ours[name]:.2f}×)"
        )

    columns = list(results[0].scores) if results else []
    rows = [
        [
            f"{SYSTEMS[result.system].label}, {result.subject}".strip(", "),
            *(cell(result, name) for name in columns),
        ]
        for result in results
    ]
    return _table(f"{heading}, on one thread", ["System", *columns], rows)
