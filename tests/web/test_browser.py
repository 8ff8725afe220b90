"""The playground and the saved pages, in real Chromium."""

from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from dynmem import Answer, Example
from dynmem.metrics import Scores, Trial
from dynmem.result import Evidence, RunnerUp, Word, Written
from dynmem.web.picture import answer_page
from dynmem.web.report import Report

STORY = "Omar went to the attic. Omar took the lamp. Ines slept. Omar went to the loft."
QUESTION = "Where is the lamp?"
MARKUP = "\"'><script>window.ran=1</script><img src=data:, onerror=window.ran=1>"


def stand_in(answer, example=None):
    skill = {"questions": [MARKUP], "kinds": ["label"], "labels": [MARKUP], "example": example}
    return SimpleNamespace(
        kind="fast",
        describe=lambda: [skill],
        predict=lambda examples, **_: list(map(answer, examples)),
    )


def visit(page, client, story=STORY, question=QUESTION):
    page.goto(f"{client.base_url}/#{urlencode({'context': story, 'question': question})}")


def ask(page, story, question):
    page.get_by_label("Story", exact=True).fill(story)
    page.get_by_label("Question", exact=True).fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()


def assert_nothing_ran(page):
    assert page.locator("body script, body img").count() == 0
    assert page.evaluate("window.ran") is None


def test_the_ready_reader_opens_on_an_example_and_its_facts_can_be_switched_off(page, serve, ready):
    page.goto(str(serve({"ready": ready}).base_url))
    expect(page.locator(".dm-found")).to_be_visible()
    ask(page, "The cat is asleep. The boiler was serviced by Gwen.", "Who serviced the boiler?")
    expect(page.locator(".dm-answer")).to_have_text("Gwen")
    page.get_by_role("switch", name="Fact 1").click()
    expect(page.locator(".dm-answer")).to_have_text("No answer")


def test_ask_then_switch_a_fact_off_and_on(page, client):
    page.goto(str(client.base_url))
    ask(page, STORY, QUESTION)
    expect(page.locator(".dm-evidence .dm-text")).to_have_text(
        ["Omar took the lamp.", "Omar went to the loft."]
    )
    expect(page.locator(".dm-answer")).to_have_text("loft")
    expect(page.locator(".dm-confidence")).to_contain_text("% confident")

    page.locator(".dm-text", has_text="loft").click()
    expect(page.locator(".dm-answer")).to_have_text("attic")
    expect(page.locator(".dm-before")).to_contain_text("loft")
    expect(page.get_by_role("switch", checked=False)).to_have_accessible_name(
        "Fact 3: Omar went to the loft."
    )

    page.get_by_role("button", name="Switch all on").click()
    expect(page.locator(".dm-answer")).to_have_text("loft")


def test_the_keyboard_is_enough_and_keeps_its_place(page, client):
    visit(page, client)
    page.get_by_role("switch").first.focus()
    for key in ("Tab", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("attic")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("loft")
    page.locator("#context").fill("Mei took the lamp. Mei went to the porch.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("porch")


def test_an_empty_story_is_declined_and_errors_show_in_place(page, serve, reader):
    visit(page, serve({"stories": reader}, max_body=1000), story="")
    expect(page.locator(".dm-answer")).to_have_text("No answer")
    expect(page.locator(".dm-reason")).to_contain_text("empty")
    for story, question, cause in ((STORY, " ", "is blank"), (STORY * 20, QUESTION, "over 1,000 bytes")):
        ask(page, story, question)
        expect(page.get_by_role("alert")).to_contain_text(cause)
    page.route("**/picture", lambda route: route.abort(), times=1)
    ask(page, STORY, QUESTION)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    ask(page, STORY, "qq zz")
    expect(page.get_by_role("switch")).to_have_count(4)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_markup_in_a_story_a_question_a_label_and_a_name_stays_text(page, serve):
    def label(example):
        return Answer(MARKUP, 1, question=example.question, facts=example.context)

    model = stand_in(label, {"context": [MARKUP], "question": MARKUP, "choices": [MARKUP]})
    page.goto(str(serve({MARKUP: model, "other": model}).base_url))
    for part in (".dm-text", ".dm-question", ".dm-answer", ".dm-chosen", "h2", "#examples button"):
        expect(page.locator(part).first).to_have_text(MARKUP)
    assert_nothing_ran(page)


def test_markup_stays_text_in_saved_pages_and_notebooks(page, reader):
    fact = Evidence(0, MARKUP, 1, 1, (0, len(MARKUP)), MARKUP, MARKUP, 1)
    shared = {"question": MARKUP, "facts": [MARKUP], "evidence": [fact], "weights": [[1]]}
    words = [Word(MARKUP, fact.span, [1])]
    answers = [
        Answer(MARKUP, 1, fact.span, runners_up=[RunnerUp(MARKUP, 0.5)], **shared),
        Answer(None, 0, reason=MARKUP, words=words, **shared),
        Answer(MARKUP, 1, tokens=[MARKUP], tags=[MARKUP], **shared),
        Answer(MARKUP, 1, generated=True, words=words, alignment=[Written(MARKUP, [1])], **shared),
    ]
    report, scores = Report(), Scores()
    for answer in answers:
        trial = Trial(Example(MARKUP, MARKUP, f"not {MARKUP}", source=MARKUP), answer)
        report.add(trial)
        scores.add(*trial)
    notebook = "".join(answer._repr_html_() for answer in answers)  # first: it has no policy to protect it
    for html in (
        notebook,
        answer_page(answers[0]),
        report.page(MARKUP, reader.summary, scores, {MARKUP: {}}),
    ):
        page.set_content(html)
        expect(page.locator(".dm-question").first).to_have_text(MARKUP)
        assert_nothing_ran(page)


def test_it_opens_on_the_example_and_counts_a_focus_in_code_points(page, serve):
    def focused(example):
        return Answer(example.text[slice(*example.focus)], 1)

    example = {"context": ["🙂🙂 Hi.", "Ines lost her key."], "question": "Whose?", "focus": [17, 20]}
    page.goto(str(serve({"pronouns": stand_in(focused, example)}).base_url))
    expect(page.locator(".dm-answer")).to_have_text("her")
    expect(page.locator("#clear-focus")).to_contain_text("“her”")
    page.locator("#context").evaluate(
        "box => box.setSelectionRange(box.value.indexOf('key'), box.value.length)"
    )
    page.get_by_role("button", name="Focus on the selected words").click()
    expect(page.locator(".dm-answer")).to_have_text("key.")


def test_models_stand_side_by_side_behind_a_token(page, serve, reader):
    visit(page, serve({"stories": reader, "other": stand_in(lambda _: Answer("moon", 1))}, token="right"))
    token = page.get_by_label("This server needs its token")
    token.fill("wröng")
    token.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    token.fill("right")
    token.press("Enter")
    expect(page.locator(".dm-answer")).to_have_text(["loft", "moon"])
    left, right = (panel.bounding_box() for panel in page.locator("article").all())
    assert (left["y"], left["x"] + left["width"] <= right["x"]) == (right["y"], True)
    page.get_by_role("checkbox", name="stories").uncheck()
    expect(page.locator(".dm-answer")).to_have_text(["moon"])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_long_story_folds_and_fits_a_phone_in_either_scheme(page, client, scheme):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    visit(page, client, "Mei sang a song. " * 30 + "Ines went to the attic.", "Where is Ines?")
    expect(page.get_by_role("switch")).to_have_count(1)
    page.get_by_text("30 more facts").click()
    expect(page.get_by_role("switch")).to_have_count(31)
    for part in ("html", ".dm-facts"):
        assert page.locator(part).evaluate("node => node.scrollWidth - node.clientWidth") == 0
    red = page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")
