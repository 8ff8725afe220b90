"""Copies of questions that ask about someone or something that their story never mentions."""

import re
from collections import defaultdict
from dataclasses import replace
from random import Random

from benchmarks.babi.unseen_words import WORD, cased_like, find_nouns, make_up_word, words_of
from dynmem import Example


def ask_about_absent(examples: list[Example], known: list[Example], seed: int = 0) -> list[Example]:
    """Each example with the first noun of its question replaced. One without a noun is left out.

    Half the time the new word is one that the `known` questions have in that place, if the story lacks any
    of those. Otherwise it is made up.
    """
    random, nouns = Random(seed), find_nouns(known)

    def first_noun(question: str) -> re.Match[str] | None:
        return next((word for word in WORD.finditer(question) if word[0].lower() in nouns), None)

    fillers = defaultdict(set)  # by the words that lead up to them
    for question in {example.question for example in known}:
        if noun := first_noun(question):
            fillers[question[: noun.start()]].add(noun[0].lower())

    changed = []
    for example in examples:
        if noun := first_noun(example.question):
            before, after = example.question[: noun.start()], example.question[noun.end() :]
            absent = sorted(fillers[before].difference(words_of(example.text), words_of(example.question)))
            word = random.choice(absent) if absent and random.random() < 0.5 else make_up_word(random)
            question = before + cased_like(noun[0], word) + after
            changed.append(replace(example, question=question, answer=None, evidence=None))
    return changed
