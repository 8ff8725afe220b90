"""Copies of stories in which every name, place and object is a word that no reader has seen."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from random import Random

from dynmem import Example

WORD = re.compile(r"\w+")


def find_nouns(examples: list[Example]) -> set[str]:
    """The names, places and objects of one task, lower-cased.

    They are the answers, and the words that vary in one place of a question, provided that they begin or
    end some fact. That proviso keeps out "yes", numbers, verbs and directions.
    """
    facts = {words_of(fact) for example in examples for fact in example.context}
    first_words, last_words = {fact[0] for fact in facts}, {fact[-1] for fact in facts}
    answers = {word for example in examples for word in words_of(example.answer or "")}
    asked = _varying_words({words_of(example.question) for example in examples})
    nouns = (answers | asked) & (first_words | last_words)
    if not nouns & first_words:  # nobody is ever asked about, as in "Where is the football?"
        nouns |= _varying_words(facts) & first_words
    return nouns


def rename(examples: list[Example], nouns: set[str], seed: int = 0) -> list[Example]:
    """The examples with one made-up word for each noun, in facts, question and answer alike."""
    random = Random(seed)
    made_up: list[str] = []
    while len(made_up) < len(nouns):
        if (word := make_up_word(random)) not in made_up:
            made_up.append(word)
    new_words = dict(zip(sorted(nouns), made_up, strict=True))

    def new_word(match: re.Match[str]) -> str:
        return cased_like(match[0], new_words.get(match[0].lower(), match[0]))

    return [
        replace(
            example,
            context=[WORD.sub(new_word, fact) for fact in example.context],
            question=WORD.sub(new_word, example.question),
            answer=example.answer and WORD.sub(new_word, example.answer),
        )
        for example in examples
    ]


def make_up_word(random: Random) -> str:
    return "".join(random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(3)) + "x"


def cased_like(old: str, new: str) -> str:
    return new.capitalize() if old.istitle() else new


def words_of(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.lower()))


def _varying_words(sentences: Iterable[tuple[str, ...]]) -> set[str]:
    """The words that are the only difference between two sentences."""
    fillers = defaultdict(set)
    for words in sentences:
        for index, word in enumerate(words):
            fillers[words[:index], words[index + 1 :]].add(word)
    return {word for words in fillers.values() if len(words) > 1 for word in words}
