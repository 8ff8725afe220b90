"""Questions over texts of up to ten million words: accuracy, retrieval's recall, speed and memory.

The Markdown tables go to standard output, and each figure to standard error as it is measured.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.common import add_threads, collect, format_cell, markdown_table, read_records, suite_parser
from benchmarks.long.measures import MEASURES, Row, Setup

LENGTHS = (4_000, 32_000, 128_000, 1_000_000, 10_000_000)
# Kuratov et al. 2024: the mean over tasks 1 to 5, by length in tokens.
PUBLISHED = {
    "ARMT, 145M parameters": (98, 98, 97, 93, 77),
    "Gemini 1.5 Pro, prompted": (78, 68, 59, 42),
    "GPT-4, prompted": (74, 53, 36),
}


def parse_arguments() -> argparse.Namespace:
    parser = suite_parser(__package__, __doc__)
    add = parser.add_argument
    add("folder", type=Path, help="the folder that holds babi and books")
    add("--measures", nargs="*", choices=MEASURES, default=list(MEASURES), help="default: all")
    add("--tasks", type=int, nargs="+", default=[1, 2, 3, 4, 5], metavar="N")
    add("--lengths", type=int, nargs="+", default=LENGTHS, metavar="WORDS")
    add("--samples", type=int, default=100, help="for each cell (%(default)s)")
    add("--log-lines", type=int, default=1_000_000, metavar="N")
    add_threads(parser, "for the timed parts; default: one for each core")
    add("--validation", action="store_true", help="hold out a training book and stories, for tuning")
    add("--models", type=Path, metavar="FOLDER", help="keep the trained models here, and use those present")
    add("--results", type=Path, metavar="FILE", help="append the figures here, and show all that it holds")
    add("--chart", type=Path, metavar="FILE", help="draw accuracy against length")
    return parser.parse_args()


def means(rows: Sequence[Row], measure: str, *, by_task: bool) -> dict[str, dict[int, float]]:
    """For each name and length, the mean over the tasks; a later figure replaces an earlier one."""
    cells = defaultdict(lambda: defaultdict(dict))
    for row in (row for row in rows if row.measure == measure):
        cells[row.name][row.words][row.task] = row.value
        if by_task:
            cells[f"{row.name}, task {row.task}"][row.words][row.task] = row.value
    return {name: {words: fmean(v.values()) for words, v in line.items()} for name, line in cells.items()}


def report(rows: Sequence[Row], measure: str) -> str:
    lines = means(rows, measure, by_task=measure in ("books", "training"))
    lengths = sorted({words for line in lines.values() for words in line})
    return markdown_table(
        [measure, *(f"{words:,} words" if words else "" for words in lengths)],
        (
            [name, *(format_cell(line.get(words), ",.1f") for words in lengths)]
            for name, line in lines.items()
        ),
    )


def draw_chart(rows: Sequence[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 3.4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for (name, line), style in zip(means(rows, "books", by_task=False).items(), ("o-", "s--"), strict=False):
        axes.plot(list(line), list(line.values()), style, color="#0a7d55", label=f"dynmem, {name}")
    for (name, accuracies), colour in zip(PUBLISHED.items(), ("#3b6fb6", "#a8741a", "#777777"), strict=True):
        axes.plot(LENGTHS[: len(accuracies)], accuracies, ".-", color=colour, label=f"{name} (published)")
    axes.set(
        xscale="log", ylim=(0, 103), xlabel="Words (tokens for the published lines)", ylabel="Accuracy, %"
    )
    axes.set_xticks(LENGTHS, ["4k", "32k", "128k", "1M", "10M"])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=8, loc="lower left")
    figure.savefig(path)


def main() -> None:
    given = parse_arguments()
    rows = read_records(given.results, lambda values: Row(**values))
    with tempfile.TemporaryDirectory() as scratch:
        sizes = given.tasks, sorted(given.lengths), given.samples, given.log_lines
        setup = Setup(given.folder, given.models or Path(scratch), *sizes, given.threads, given.validation)
        new = (row for name in given.measures for row in MEASURES[name](setup))
        rows += collect(new, str, given.results)
    print(*(report(rows, measure) for measure in dict.fromkeys(r.measure for r in rows)), sep="\n\n")
    if given.chart:
        draw_chart(rows, given.chart)
