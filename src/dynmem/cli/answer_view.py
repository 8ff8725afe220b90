"""An answer in the terminal, above the facts or words that it read and each pass's weight on them."""

from collections.abc import Mapping, Sequence

from rich.table import Table
from rich.text import Text

from dynmem.cli.passage_view import show_evidence
from dynmem.cli.terminal import new_table, plain, show
from dynmem.data.listing import listing
from dynmem.result import Answer, Entity, Evidence, Word

_MOST_ROWS = 20  # a longer context folds down to its evidence
_HEAVIEST_WORDS = 8
_FAINT, _STRONG = 0.1, 0.5


def show_answer(answer: Answer, *, as_prose: bool = False) -> None:
    """Real sentences are too long for a table, so `as_prose` shows only the evidence, at full width."""
    show(_headline(answer))
    for other in answer.runners_up or ():
        show(Text.assemble("    or: ", plain(other.text), (f"  (confidence {other.confidence:.2f})", "dim")))
    if as_prose:
        show_evidence(answer)
        return
    if answer.tokens and answer.tags:
        show("", _tag_table(answer.tokens, answer.tags))
        if answer.entities:
            show("", _entity_table(answer.entities))
        return
    if answer.facts and answer.weights:
        by_fact = listing(len(answer.facts), lambda index: [row[index] for row in answer.weights])
        # In a short text from one file, a fact's place is plain to see.
        is_short = len(answer.facts) <= _MOST_ROWS and len({fact.source for fact in answer.evidence}) <= 1
        places = {fact.index: "" if is_short else _place(fact) for fact in answer.evidence}
        show("", _weight_table("fact", answer.facts, by_fact, places))
    if answer.words and answer.words[0].weights:
        show("", _word_table(answer.words))


def _place(fact: Evidence) -> str:
    return "" if fact.source is None else f"  {fact.source}:{fact.line}"


def _headline(answer: Answer) -> Text:
    if answer.text is None:
        return plain(f"No answer: {answer.reason}" if answer.reason else "No answer.", "yellow")
    label = ["Tags"] if answer.tags else ["Answer: ", plain(answer.text, "bold green")]
    return Text.assemble(*label, (f"  (confidence {answer.confidence:.2f})", "dim"))


def _word_table(words: list[Word]) -> Table:
    peaks = [max(word.weights) for word in words]
    ranked = sorted(range(len(words)), key=peaks.__getitem__, reverse=True)
    heaviest = {index: "" for index in ranked[:_HEAVIEST_WORDS] if peaks[index] >= 1 / len(words)}
    return _weight_table("word", [word.text for word in words], [word.weights for word in words], heaviest)


def _weight_table(
    unit: str, texts: Sequence[str], weights: Sequence[Sequence[float]], marked: Mapping[int, str]
) -> Table:
    """A row for each text, with a column for each pass and a star and a remark on the marked rows."""
    table = new_table()
    table.add_column(justify="right", no_wrap=True)
    table.add_column(unit, overflow="fold")
    for number in range(1, len(weights[0]) + 1):
        table.add_column(f"pass {number}", justify="right")

    def add_gap(size: int) -> None:
        if size:
            table.add_row("", plain(f"({size:,} more {unit}{'s' if size > 1 else ''})", "dim"))

    next_index = 0
    for index in range(len(texts)) if len(texts) <= _MOST_ROWS else sorted(marked):
        add_gap(index - next_index)
        star, style = ("* ", "bold") if index in marked else ("", "")
        text = Text.assemble(plain(texts[index], style), plain(marked.get(index, ""), "dim"))
        table.add_row(plain(f"{star}{index}", style), text, *map(_shaded, weights[index]))
        next_index = index + 1
    add_gap(len(texts) - next_index)
    return table


def _shaded(weight: float) -> Text:
    return Text(
        f"{weight:.2f}", "dim" if weight < _FAINT else "green" if weight < _STRONG else "black on green"
    )


def _tag_table(tokens: list[str], tags: list[str]) -> Table:
    return _text_table(("word", "tag"), list(zip(tokens, tags, strict=True)))


def _entity_table(entities: list[Entity]) -> Table:
    return _text_table(("entity", "type"), [(entity.text, entity.type) for entity in entities])


def _text_table(headers: tuple[str, str], rows: list[tuple[str, str]]) -> Table:
    table = new_table()
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return table
