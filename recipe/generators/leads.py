"""What the first sentence of a real paragraph says of its title."""

import re
from typing import NamedTuple

from dynmem.training.ready.collection import Paragraph

# Those that overlap with others, such as English and Soviet, are left out.
_NATIONALITIES = """American Argentine Australian Austrian Belgian Brazilian British Canadian Chinese Czech
    Danish Dutch Egyptian Finnish French German Greek Hungarian Indian Iranian Irish Israeli Italian Japanese
    Mexican Nigerian Norwegian Polish Portuguese Romanian Russian Spanish Swedish Swiss Turkish"""
NATIONALITIES = _NATIONALITIES.split()
YEAR = r"\b(?:1\d|20)\d\d\b"
_WORKS = r"film|album|song|single|novel|video game"


class Lead(NamedTuple):
    name: str
    sort: str  # "person", a kind of work such as "film", "body" for what was founded, or ""
    start: int | None  # the year of birth, release or founding
    end: int | None  # the year of death
    nationality: str | None


def tidy(text: str) -> str:
    """Without what is in brackets, and without the stray spaces of some sets."""
    text = re.sub(r"\s*[(\[][^()\[\]]*[)\]]", "", text)
    return " ".join(re.sub(r"(?<=\w)- ", "-", text).split())


def lead(paragraph: Paragraph) -> Lead | None:
    """None unless the paragraph opens by saying what its title is."""
    if not paragraph.title or not paragraph.sentences:
        return None
    name, text = tidy(paragraph.title), paragraph.sentences[0]
    found = re.match(r"(.{1,70}?),? (?:is|was) ((?:an?|the) .*)", tidy(text))
    if not found or not name or name not in paragraph.title or not set(name.split()) <= set(found[1].split()):
        return None
    if re.search(r" (?:that|who|which) ", found[1]):
        return None
    rest = found[2]
    nations = re.match(
        rf"an? (?:\d{{4}} |former |retired )?({'|'.join(NATIONALITIES)}) (?!and|born|-)[a-z]", rest
    )
    nationality = nations[1] if nations else None
    dates = re.match(r"[^(]{1,70}\(([^()]*)\)", text)
    years = [int(year) for year in re.findall(YEAR, dates[1])] if dates else []
    if work := re.match(rf"an? ({YEAR}) (?:[\w-]+ ){{0,5}}?({_WORKS})\b", rest):
        return Lead(name, work[2], int(work[1]), None, nationality)
    if dates and len(years) == 1 and "born" in dates[1]:
        return Lead(name, "person", years[0], None, nationality)
    if len(years) == 2 and 20 < years[1] - years[0] < 105 and nationality:
        return Lead(name, "person", years[0], years[1], nationality)
    if founded := re.match(rf"an? (?:(?!wh|that)[^,])*? (?:founded|established|formed) in ({YEAR})", rest):
        return Lead(name, "body", int(founded[1]), None, nationality)
    return Lead(name, "", None, None, None)
