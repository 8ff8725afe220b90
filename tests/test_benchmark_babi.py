import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.babi import absent, command, data, measure, results, unseen_words
from dynmem.example import Example
from dynmem.formats import read_examples
from dynmem.stories import generate_stories

ROOT = Path(__file__).parents[1]
SHARED_BABI = Path(__file__).parents[2] / "shared/data/babi/en"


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
        [sys.executable, "-m", "benchmarks.babi", *arguments], cwd=ROOT, capture_output=True, text=True
    )


def cells(table):
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()]


def columns(run):
    assert run.returncode == 0, run.stderr
    header, _, *rows = cells(run.stdout)
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def test_one_command_scores_every_task_and_can_be_run_in_parts(folder):
    arguments = [folder, "--set", "epochs=1", "--no-evidence", "--unseen", "--absent", "--validation"]
    arguments += ["--jobs", "1", "--results", folder / "results.jsonl"]
    whole = benchmark(*arguments, "--seeds", "0", "1")
    table = columns(whole)
    assert table["Task"] == ("1 one", "2 two facts", "Mean", "Range of the mean over 2 seeds", "Passed")
    assert table["Training questions"][:2] == ("27", "27")
    assert {"Unseen words", "Declined", "Absent, declined", "CPU seconds"} <= set(table)
    assert "task 2, seed 1: Accuracy" in whole.stderr

    part = benchmark(*arguments, "--seeds", "1", "--tasks", "2")
    assert columns(part)["Task"] == ("2 two facts", "Mean", "Passed")
    assert "Accuracy" not in part.stderr


def test_a_joint_run_trains_one_model_on_all_the_tasks(folder, monkeypatch):
    arguments = ["--joint", "--jobs", "3", "--minutes", "1", "--set", "epochs=1"]
    monkeypatch.setattr(sys, "argv", ["babi", str(folder), *arguments])
    (run,) = command.plan_runs(command.parse_arguments())
    assert (run.tasks, run.threads, run.options["minutes"]) == ([1, 2], 3, 1)
    first, second = measure.measure(run).rows
    assert (first.task, second.task) == (1, 2)
    assert first.scores["seconds"] == second.scores["seconds"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--set", "depth=2"], "depth"), (["--tasks", "7"], "task 7")]
)
def test_a_mistake_gets_one_line(folder, arguments, cause):
    result = benchmark(folder, *arguments)
    assert result.returncode == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_validation_never_reads_the_test_file(folder):
    task = data.find_tasks(folder)[1]
    task.test.unlink()
    train, scored = data.read_task(task, validation=True)
    assert (train + scored, len(scored)) == (read_examples(task.train), 3)


def test_the_table_gives_means_ranges_and_passes_beside_the_paper():
    def result(number, seed):
        accuracy = (940 + 20 * seed + 10 * (number % 2)) / 1000  # an even task's mean is just 95: no pass
        run = measure.Run("en", [number], seed, {}, False, None, False, 1)
        return measure.Result(run, [measure.Row(number, "x", {"accuracy": accuracy, "evidence_f1": 1.0})])

    table = results.report([result(n, seed) for n in range(1, 21) for seed in (1, 0)])
    _, _, first, *_, means, ranges, passes = cells(table)
    assert first == ["1 x", "96.0", "100.0", "1.000"]
    assert means == ["Mean", "95.50", "93.6", "1.000"]
    assert ranges[1:] == ["94.50 to 96.50", "93.6", "1.000"]
    assert passes == ["Passed", "10", "18", ""]


def test_absent_questions_name_known_and_made_up_people_that_the_story_lacks():
    known = [
        Example([f"{name} ran to the {place}."], f"Is {name} in the {place}?", "yes", [0])
        for name in ("Omar", "Ines", "Zoe")
        for place in ("loft", "barn")
    ]
    asked = Example(["Omar ran to the loft.", "Ines ran to the barn."], "Is Omar in the barn?", "no", [0])
    changed = absent.ask_about_absent([asked] * 200, known)
    assert all((e.context, e.answer, e.evidence) == (asked.context, None, None) for e in changed)
    names = [re.fullmatch(r"Is ([A-Z]\w+) in the barn\?", example.question)[1] for example in changed]
    assert 70 < names.count("Zoe") < 130
    assert not {"Omar", "Ines", "Loft", "Barn"} & set(names)


def test_unseen_words_replace_nouns_consistently():
    facts = ["Omar took the lamp.", "Ines took the key.", "Omar ran to the loft.", "Ines ran to the loft."]
    examples = [Example(facts, f"Where is the {thing}?", "loft", [0, 2]) for thing in ("lamp", "key")]
    nouns = unseen_words.find_nouns(examples)
    assert nouns == {"omar", "ines", "lamp", "key", "loft"}
    renamed = unseen_words.rename(examples, nouns)[0]
    person, *_, thing = re.findall(r"\w+", renamed.context[0])
    assert person.istitle()
    assert renamed.context[2] == f"{person} ran to the {renamed.answer}."
    assert (renamed.question, renamed.evidence) == (f"Where is the {thing}?", [0, 2])
    assert not nouns & set(re.findall(r"\w+", renamed.text.lower()))


@pytest.mark.skipif(not SHARED_BABI.is_dir(), reason="needs the bAbI files")
@pytest.mark.parametrize(("number", "count"), [(1, 4 + 6), (2, 4 + 6 + 3), (3, 4 + 6 + 3), (4, 6)])
def test_all_the_names_places_and_objects_of_babi_are_found(number, count):
    task = data.find_tasks(SHARED_BABI)[number]
    assert len(unseen_words.find_nouns(read_examples(task.test))) == count
