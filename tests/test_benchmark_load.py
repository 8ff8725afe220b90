import sys

import pytest

from benchmarks.load import command as load


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(load, "QUESTIONS", 64)
    monkeypatch.setattr(
        load, "limit_threads", lambda count: monkeypatch.setenv("OMP_NUM_THREADS", str(count))
    )


def test_no_answer_fails_or_goes_astray_among_bad_requests(reader, tmp_path, monkeypatch, capsys):
    reader.save(tmp_path / "model")
    monkeypatch.setattr(sys, "argv", ["load", str(tmp_path / "model"), "--seconds", "0.4"])
    load.main()
    headings, _, *rows = (line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[:5])
    columns = dict(zip(headings, zip(*rows, strict=True), strict=True))
    assert columns["Run"] == ("1 client", "32 clients, one at a time", "32 clients")
    assert columns["Failed"] == columns["Mixed up"] == ("0", "0", "0")
    refused, sent = columns["Bad requests refused"][2].split(" of ")
    assert int(refused) == int(sent) >= len(load.FAULTS)


@pytest.mark.parametrize(("status", "faults"), [(200, (0, 1)), (503, (1, 0))])
def test_a_failure_and_anothers_answer_are_both_noticed(monkeypatch, status, faults):
    monkeypatch.setattr(
        load, "post", lambda *_: (status, b'{"answer": "loft", "span": null, "evidence": []}')
    )
    tally = load.ask_until(0, load.Server(0, 0), iter([load.Case(b"", ("attic", None, []))]))
    assert (tally.failed, tally.mixed_up) == faults
