"""The report of an evaluation: scores by file and by question, charts, and the most confident mistakes."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import heappush, heappushpop

from dynmem.metrics import Scores, Trial, rightness
from dynmem.training.report import Summary
from dynmem.web.charts import reliability_chart, training_charts
from dynmem.web.markup import render
from dynmem.web.numbers import format_score
from dynmem.web.picture import draw

_MISTAKES = 10
_MOST_GROUPS = 200
_FEW_GROUPS, _FEWEST_EACH = 25, 3  # more questions than that get a row each only if they recur
_OTHERS = "(other questions)"


class Report:
    """Add each trial, then take the `page`. It keeps sums, and only the trials that it will show."""

    def __init__(self) -> None:
        self._by_question: defaultdict[str, Scores] = defaultdict(Scores)
        self._by_opening: defaultdict[str, Scores] = defaultdict(Scores)
        self._worst: list[tuple[float, int, Trial]] = []
        self._trials = self._mistakes = 0

    def add(self, trial: Trial) -> None:
        self._trials += 1
        question = trial.example.question
        words = question.split(None, 2)
        opening = f"{words[0]} {words[1]} …" if len(words) > 2 else question
        for groups, key in ((self._by_question, question), (self._by_opening, opening)):
            groups[key if key in groups or len(groups) < _MOST_GROUPS else _OTHERS].add(*trial)
        if trial.answer.text is not None and (wrong := 1 - rightness(trial.example, trial.answer)):
            self._mistakes += 1
            # Tags and free text can be partly right, and one slip is not the worst mistake.
            keep = heappush if len(self._worst) < _MISTAKES else heappushpop
            keep(self._worst, (trial.answer.confidence * wrong, -self._trials, trial))

    def page(
        self, model: str, summary: Summary | None, total: Scores, files: Mapping[str, dict[str, float]]
    ) -> str:
        bins = total.reliability()
        charts = [reliability_chart(bins)] if bins else []
        charts += training_charts(summary.history) if summary and summary.history else []
        worst = [trial for *_, trial in sorted(self._worst, reverse=True)]
        page = render(
            "report.html",
            model=model,
            total=total.to_dict(),
            files=files,
            questions=self._questions(),
            charts=charts,
            mistakes=self._mistakes,
            worst=[(trial.example, draw(trial.answer, trial.example)) for trial in worst],
            score=format_score,
        )
        return str(page)

    def _questions(self) -> list[tuple[str, dict[str, float]]]:
        """Weakest first. Questions that seldom recur are grouped by their first two words."""
        most = max(_FEW_GROUPS, min(_MOST_GROUPS, self._trials // _FEWEST_EACH))
        groups = self._by_question if len(self._by_question) <= most else self._by_opening
        rows = [(name, scores.to_dict()) for name, scores in groups.items()]
        return sorted(rows, key=lambda row: (row[1]["accuracy"], -row[1]["examples"]))
