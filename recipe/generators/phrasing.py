"""A grammar for wordings: "a|b" and "[a|b]" choose, "{slot}" is filled, and "<a|b>" marks the answer."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

_CHOICE = re.compile(r"\[([^][]*)\]")
_MARKED = re.compile(r"<([^<>]*)>")
_AN = re.compile(r"\b([Aa])(?= <?(?!uk|uni|use|eu|one)(?:[aeiou]|hour|8|1[18]\b))", re.IGNORECASE)
_IRREGULAR = """become:became begin:began break:broke bring:brought build:built buy:bought catch:caught
    choose:chose come:came cut:cut dig:dug do:did drive:drove drop:dropped eat:ate fall:fell find:found
    fly:flew get:got give:gave go:went grow:grew have:had hear:heard hold:held hurt:hurt keep:kept
    knit:knitted lead:led leave:left lend:lent lose:lost make:made meet:met pay:paid put:put quit:quit
    read:read redo:redid ride:rode run:ran see:saw sell:sold send:sent set:set ship:shipped sing:sang
    sit:sat speak:spoke spend:spent spot:spotted stop:stopped submit:submitted swap:swapped take:took
    teach:taught tell:told throw:threw swear:swore trek:trekked win:won write:wrote"""
PAST = dict(pair.split(":") for pair in _IRREGULAR.split())


@cache
def wordings(pattern: str) -> dict[str, Any]:
    """The tables of the TOML files beside this one that match the pattern."""
    paths = sorted(Path(__file__).parent.glob(pattern))
    return {key: value for path in paths for key, value in tomllib.loads(path.read_text("utf-8")).items()}


def choose(template: str, rng: Random) -> str:
    while _CHOICE.search(template):
        template = _CHOICE.sub(lambda found: rng.choice(found[1].split("|")), template)
    template = _MARKED.sub(lambda found: f"<{rng.choice(found[1].split('|'))}>", template)
    return rng.choice(template.split("|")).strip()


def expand(template: str, rng: Random, slots: Mapping[str, str]) -> str:
    """One wording. A slot's value is a template too."""
    text = re.sub(r"\{(\w+)\}", lambda found: expand(slots[found[1]], rng, slots), choose(template, rng))
    return _AN.sub(r"\1n", " ".join(text.split()))


def capital(text: str) -> str:
    return re.sub(r"^<?\w", lambda found: found[0].upper(), text)


def unmark(text: str) -> tuple[str, str | None]:
    """The plain text, and the answer that was marked in it."""
    found = _MARKED.search(text)
    return _MARKED.sub(r"\1", text), found[1] if found else None


def past(phrase: str) -> str:
    """A verb phrase in the simple past."""
    verb, space, rest = phrase.partition(" ")
    return PAST.get(verb, re.sub(r"(?<![aeiou])y$", "i", verb).removesuffix("e") + "ed") + space + rest
