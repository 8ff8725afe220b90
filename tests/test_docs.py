import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_example(page):
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)[1], names)
    return names


def test_the_python_example_runs_as_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_example("docs/python.md")["answer"].text == "loft"


def test_the_modules_train_in_a_loop_of_ones_own():
    names = run_example("docs/architecture.md")
    assert names["loss"].isfinite()
    assert names["network"].input.embedding.table.weight.grad.any()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([\w./]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / name if name else page).read_text(encoding="utf-8")
        headings = [re.sub(r"[^\w -]", "", title).lower() for title in re.findall(r"^#+ (.*)", text, re.M)]
        assert not anchor or anchor in [heading.replace(" ", "-") for heading in headings]
