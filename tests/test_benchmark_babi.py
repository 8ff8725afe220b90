import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dynmem.example import Example
from dynmem.formats import read_examples
from dynmem.stories import generate_stories

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
SHARED_BABI = Path(__file__).parents[2] / "shared/data/babi/en"


@pytest.fixture
def babi(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("babi")


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(
        ["qa1_one_train", "qa1_one_test", "qa2_two-facts_train", "qa2_two-facts_test"]
    ):
        lines = []
        for example in generate_stories(30, seed):
            support = " ".join(str(index + 1) for index in example.evidence)
            story = [
                *re.findall(r"\S[^.]*\.", example.context),
                f"{example.question}\t{example.answer}\t{support}",
            ]
            lines += [f"{number} {line}\n" for number, line in enumerate(story, 1)]
        (tmp_path / f"{name}.txt").write_text("".join(lines))
    return tmp_path


def benchmark(*arguments):
    return subprocess.run(
        [sys.executable, BENCHMARKS / "babi.py", *arguments], capture_output=True, text=True
    )


def cells(table):
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()]


def test_one_command_trains_and_scores_every_task(folder):
    result = benchmark(
        folder, "--set", "epochs=1", "--no-evidence", "--unseen", "--validation", "--jobs", "1"
    )
    assert result.returncode == 0, result.stderr
    header, _, *rows = cells(result.stdout)
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert columns["Task"] == ("1 one", "2 two facts", "Mean", "Passed")
    assert columns["Training questions"][:2] == ("27", "27")
    assert "Unseen words" in columns
    assert "task 2: accuracy" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--set", "depth=2"], "depth"), (["--tasks", "7"], "task 7")]
)
def test_a_mistake_gets_one_line(folder, arguments, cause):
    result = benchmark(folder, *arguments)
    assert result.returncode == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_validation_never_reads_the_test_file(babi, folder):
    task = babi.find_tasks(folder)[1]
    task.test.unlink()
    train, scored = babi.read_task(task, validation=True)
    assert (train + scored, len(scored)) == (read_examples(task.train), 3)


def test_the_table_gives_means_and_passes_beside_the_paper(babi):
    def result(number):
        return babi.Result(babi.Task(number, "x", Path(), Path()), 95 + number % 2, None, 1.0, 1000, 3.0)

    *_, means, passes = cells(babi.markdown_table([result(number) for number in range(1, 21)]))
    assert means == ["Mean", "95.5", "93.6", "1.000", "1,000", "3"]
    assert passes[:3] == ["Passed", "10", "18"]


def test_unseen_words_replace_nouns_consistently(babi):
    facts = ["Omar took the lamp.", "Ines took the key.", "Omar ran to the loft.", "Ines ran to the loft."]
    examples = [Example(facts, f"Where is the {thing}?", "loft", [0, 2]) for thing in ("lamp", "key")]
    nouns = babi.find_nouns(examples)
    assert nouns == {"omar", "ines", "lamp", "key", "loft"}
    renamed = babi.rename(examples, nouns)[0]
    person, *_, thing = re.findall(r"\w+", renamed.context[0])
    assert person.istitle()
    assert renamed.context[2] == f"{person} ran to the {renamed.answer}."
    assert (renamed.question, renamed.evidence) == (f"Where is the {thing}?", [0, 2])
    assert not nouns & set(re.findall(r"\w+", renamed.text.lower()))


@pytest.mark.skipif(not SHARED_BABI.is_dir(), reason="needs the bAbI files")
@pytest.mark.parametrize(("number", "count"), [(1, 4 + 6), (2, 4 + 6 + 3), (3, 4 + 6 + 3), (4, 6)])
def test_all_the_names_places_and_objects_of_babi_are_found(babi, number, count):
    assert len(babi.find_nouns(read_examples(babi.find_tasks(SHARED_BABI)[number].test))) == count
