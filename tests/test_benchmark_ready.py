import json
from importlib import import_module

import pytest

TOWNS = {"Ines": "Porto", "Omar": "Tunis", "Lena": "Graz", "Kofi": "Accra"}


@pytest.fixture
def ready():
    """Imports a module of this benchmark."""
    return lambda name: import_module(f"benchmarks.ready.{name}")


@pytest.fixture
def data(tmp_path):
    rows = [
        {
            "question": f"Where does {name} live?",
            "answer": town,
            "context": [[name, [f"{name} lives in {town}."]], [town, [f"{town} has a market."]]],
            "supporting_facts": [[name, 0]],
        }
        for name, town in TOWNS.items()
    ]
    (tmp_path / "hotpotqa").mkdir()
    (tmp_path / "hotpotqa" / "test.json").write_text(json.dumps(rows))
    return tmp_path


@pytest.mark.parametrize(("system", "label"), [("dynmem", "dynmem"), ("bm25", "BM25")])
def test_a_run_goes_on_where_it_stopped(ready, data, capsys, system, label):
    if system == "bm25":
        pytest.importorskip("bm25s")
    results = data / "results.jsonl"
    arguments = [str(data), "--results", str(results), "--sets", "hotpotqa", "--measures", "recall"]
    ready("command").main([*arguments, "--systems", system, "--questions", "3"])
    assert "| System | hotpotqa (3) |" in capsys.readouterr().out
    ready("command").main([*arguments, "--systems", system])
    assert f"| System | hotpotqa (4) |\n| --- | --: |\n| {label} | 100.0 |" in capsys.readouterr().out
    assert len(results.read_text().splitlines()) == 4


@pytest.mark.parametrize(
    ("answer", "labels", "score"),
    [
        ("The old mill.", ["a barn", "old mill"], 1),
        ("mill pond", ["old mill"], 0.5),
        (None, ["mill"], 0),
        (None, [], 1),
        ("mill", [], 0),
    ],
)
def test_f1_takes_the_best_label_and_rewards_declining_only_without_one(ready, answer, labels, score):
    assert ready("scoring").f1(answer, labels) == score


def test_each_set_weighs_the_same_in_the_calibration_of_the_mix(ready):
    def answer(name, number):
        right = float(name != "squad2")
        scores = dict.fromkeys(("f1", "exact_match", "holds_label"), right) | {"confidence": 1, "declined": 0}
        return ready("results").Result("answers", "dynmem", name, scores, "test", number, True, {"kind": ""})

    results = [answer(name, n) for name in ready("sets").SETS for n in range(50 if name == "squad2" else 1)]
    assert "| dynmem, equal mix | 59 | 0.0 | 0.100 | 0.100 | 100.0 | 10.0 |" in ready("tables").report(
        results
    )
