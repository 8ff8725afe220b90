from importlib import import_module
from pathlib import Path

import pytest

from benchmarks.common import Failures, collect, markdown_table, read_records
from benchmarks.long.measures import Row

SUITES = sorted(main.parent.name for main in Path(__file__).parents[1].glob("benchmarks/*/__main__.py"))


@pytest.mark.parametrize("suite", SUITES)
def test_help_names_the_command_that_runs_the_suite(suite, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["__main__.py", "--help"])
    with pytest.raises(SystemExit):
        import_module(f"benchmarks.{suite}.command").main()
    assert capsys.readouterr().out.startswith(f"usage: python -m benchmarks.{suite} ")


def test_numbers_are_aligned_to_the_right():
    table = markdown_table(["Task", "Score", "Notes"], [["a", "1", "b"]], text_columns=(0, 2))
    assert table.splitlines() == ["| Task | Score | Notes |", "| --- | --: | --- |", "| a | 1 | b |"]


def test_an_interrupted_run_keeps_what_it_measured(tmp_path):
    row, failures = Row("books", "all", 4000, 95.0), Failures()

    def rows():
        yield row
        with failures.caught("the second part"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        collect(rows(), str, tmp_path / "results.jsonl")
    assert read_records(tmp_path / "results.jsonl", lambda values: Row(**values)) == [row]
