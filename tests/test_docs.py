import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dynmem import Reader

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_example(page, number=0, **names):
    exec(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)[number], names)
    return names


def test_the_python_example_runs_as_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_example("docs/python.md")["answer"].text == "loft"


def test_the_ready_example_runs_as_shown():
    names = run_example("docs/python.md", 1, Reader=Reader)
    assert (names["answer"].text, {hit.index for hit in names["hits"]}) == ("Ingrid Solberg", {0, 1})


def test_the_ready_page_runs_as_shown():
    names = run_example("docs/ready.md")
    assert (names["where"].text, names["when"].text) == ("Lisbon", "1 June 2024")


def test_the_memory_example_runs_as_shown(tmp_path, monkeypatch, reader):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(type(reader), "train", lambda _: reader)
    names = run_example("docs/long-texts.md")
    assert names["answer"].text == names["memory"].ask("Where is the lamp?").text == "loft"


def test_the_readme_commands_run_as_shown_in_an_empty_folder(tmp_path):
    """`.ci/run` points DYNMEM_BIN at the built wheel's command."""
    session = "".join(re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S))
    folder = os.environ.get("DYNMEM_BIN", Path(sys.executable).parent)
    environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}

    def words(text):
        return re.sub(r"\d[\d.,%]*( min \d+)?", "", text).split()

    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
        run = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert (run.returncode, words(run.stdout)) == (0, words(shown)), run.stderr


def test_the_core_needs_no_extra():
    blocked = ("fastapi", "uvicorn", "pyarrow", "pandas")
    core = "dynmem.cli, dynmem.reader, dynmem.web.report"
    program = f"import sys; sys.modules.update(dict.fromkeys({blocked})); import {core}"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_modules_train_in_a_loop_of_ones_own():
    names = run_example("docs/architecture.md")
    assert names["loss"].isfinite()
    assert names["network"].input.embedding.table.weight.grad.any()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        text = target.read_text(encoding="utf-8") if anchor else ""
        headings = [re.sub(r"[^\w -]", "", title).lower() for title in re.findall(r"^#+ (.*)", text, re.M)]
        assert not anchor or anchor in [heading.replace(" ", "-") for heading in headings]
