"""The bAbI benchmark's Markdown table, and its line for each finished task."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean

from benchmarks.babi.measure import Result, Row
from benchmarks.common import format_cell, markdown_table, percent

PASS_MARK = 95
# Kumar et al. 2016: 1,000 questions a task, with evidence labels.
PAPER = (
    *(100, 98.2, 95.2, 100, 99.3, 100, 96.9, 96.5, 100, 97.5),
    *(99.9, 100, 99.8, 100, 100, 99.4, 59.6, 95.3, 34.5, 100),
)


@dataclass(frozen=True)
class Column:
    header: str
    score: str
    digits: int
    is_percent: bool = False
    has_pass_mark: bool = False
    finer_mean: bool = False  # published mean errors differ in the second digit

    def mean(self, rows: Iterable[Row]) -> float | None:
        values = [row.scores[self.score] for row in rows if self.score in row.scores]
        if not values:
            return None
        return percent(mean(values)) if self.is_percent else mean(values)

    def show(self, rows: Iterable[Row], *, overall: bool = False) -> str:
        return format_cell(self.mean(rows), f",.{self.digits + (overall and self.finer_mean)}f")


COLUMNS = (
    Column("Accuracy", "accuracy", 1, is_percent=True, has_pass_mark=True, finer_mean=True),
    Column("Unseen words", "unseen_accuracy", 1, is_percent=True, has_pass_mark=True, finer_mean=True),
    Column("DMN paper (1k, evidence)", "paper_accuracy", 1, has_pass_mark=True),
    Column("Evidence F1", "evidence_f1", 3),
    Column("Evidence suffices", "evidence_sufficiency", 1, is_percent=True),
    Column("Evidence size", "evidence_size", 2),
    Column("Calibration error", "calibration_error", 3),
    Column("Declined", "declined", 1, is_percent=True, finer_mean=True),
    Column("Absent, declined", "absent_declined", 1, is_percent=True),
    Column("Training questions", "training_questions", 0),
    Column("Training seconds", "seconds", 0),
    Column("CPU seconds", "cpu_seconds", 0),
)


def describe(result: Result) -> str:
    def scores(row: Row) -> str:
        return "; ".join(f"{c.header} {c.show([row])}" for c in COLUMNS if c.score in row.scores)

    return "\n".join(f"task {row.task}, seed {result.run.seed}: {scores(row)}" for row in result.rows)


def report(results: Sequence[Result]) -> str:
    """A task's figures are means over the seeds, and it passes by its mean."""
    by_task, by_seed = defaultdict(list), defaultdict(list)
    for result in results:
        for row in result.rows:
            beside_paper = Row(row.task, row.name, row.scores | {"paper_accuracy": PAPER[row.task - 1]})
            by_task[row.task].append(beside_paper)
            by_seed[result.run.seed].append(beside_paper)
    tasks = [rows for _, rows in sorted(by_task.items())]
    every = [row for rows in tasks for row in rows]
    columns = [column for column in COLUMNS if column.mean(every) is not None]

    def passed(column: Column) -> str:
        return (
            str(sum((column.mean(rows) or 0) > PASS_MARK for rows in tasks)) if column.has_pass_mark else ""
        )

    def spread(column: Column) -> str:
        seeds = sorted((rows for rows in by_seed.values() if column.mean(rows) is not None), key=column.mean)
        return " to ".join(dict.fromkeys(column.show(seeds[end], overall=True) for end in (0, -1)))

    lines = [
        *([f"{rows[0].task} {rows[0].name}", *(column.show(rows) for column in columns)] for rows in tasks),
        ["Mean", *(column.show(every, overall=True) for column in columns)],
    ]
    if len(by_seed) > 1:
        lines.append([f"Range of the mean over {len(by_seed)} seeds", *map(spread, columns)])
    lines.append(["Passed", *map(passed, columns)])
    return markdown_table(["Task", *(column.header for column in columns)], lines)
