"""Real text in the terminal: the hits of a search and the ready reader's evidence, each under its place."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from dynmem.cli.terminal import hanging, plain, show
from dynmem.result import Answer, Evidence, Hit

NO_HITS = "Nothing in the context matches the question."


def show_hits(hits: Sequence[Hit]) -> None:
    if not hits:
        show(plain(NO_HITS, "yellow"))
    for rank, hit in enumerate(hits, 1):
        if rank > 1:
            show("")
        show(_heading(f"{rank}.", hit, f"score {hit.score:.2f}"))
        for text, matters in _stretches(hit):
            show(hanging(" * ", plain(text, "bold")) if matters else hanging("   ", plain(text)))


def show_evidence(answer: Answer) -> None:
    """In the order in which the passes found it."""
    for fact in answer.evidence:
        text = plain(fact.text)
        if span := answer.span_in(fact):
            start, end = span
            parts = (
                plain(fact.text[:start]),
                plain(fact.text[start:end], "bold green"),
                plain(fact.text[end:]),
            )
            text = Text.assemble(*parts)
        show(
            "", _heading(f"pass {fact.pass_number}", fact, f"weight {fact.weight:.2f}"), hanging("   ", text)
        )


def _heading(label: str, found: Hit | Evidence, remark: str) -> Text:
    parts = [plain(label, "bold")]
    if found.source is not None:
        parts.append(plain(f"{found.source}:{found.line}", "cyan"))
    if found.title:
        parts.append(plain(found.title))
    return Text("  ").join([*parts, plain(f"({remark})", "dim")])


def _stretches(hit: Hit) -> Iterator[tuple[str, bool]]:
    """The passage cut around the sentences that matter, and whether each part is one of them."""
    rest = hit.text
    for sentence in sorted(hit.sentences, key=lambda fact: fact.index):
        before, found, rest = rest.partition(sentence.text)
        if before.strip():
            yield before.strip(), False
        if found:
            yield found, True
    if rest.strip():
        yield rest.strip(), False
