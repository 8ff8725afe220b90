"""bAbI stories hidden in books, in the manner of BABILong (Kuratov et al. 2024)."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from dynmem import Example
from dynmem.formats import read_text
from dynmem.text import split_sentences, split_words

LONG_SENTENCE = 10  # tokens
_WRAPPED = re.compile(r"(.{1,72}) ")


def book_sentences(files: Sequence[Path], shortest: int = 1) -> list[str]:
    texts = map(read_text, files)
    sentences = (" ".join(text[a:b].split()) for text in texts for a, b in split_sentences(text))
    return [sentence for sentence in sentences if len(split_words(sentence)) >= shortest]


class Haystack:
    def __init__(self, sentences: list[str]) -> None:
        self.sentences = sentences
        self.words = np.array([len(sentence.split()) for sentence in sentences])

    def hide(self, story: Example, words: int, random: Random) -> tuple[list[str], list[int]]:
        """Consecutive sentences from a random offset with the story's facts among them, and their places."""
        offset = random.randrange(len(self.sentences))
        rounds, rest = divmod(max(0, words - len(story.text.split())), int(self.words.sum()))
        turned = self.sentences[offset:] + self.sentences[:offset]
        facts = turned * rounds + turned[: np.roll(self.words, -offset).cumsum().searchsorted(rest)]
        gaps = sorted(random.randint(0, len(facts)) for _ in story.context)
        whole: list[str] = []
        for fact, start, stop in zip(story.context, [0, *gaps], gaps, strict=False):
            whole += facts[start:stop]
            whole.append(fact)
        return whole + facts[gaps[-1] :], [gap + number for number, gap in enumerate(gaps)]


def unrepeated_prose(sentences: Sequence[str], words: int, random: Random) -> Iterator[str]:
    """Wrapped paragraphs of sentences that each join the halves of two from the books, so none recurs."""
    halves = [(parts[: len(parts) // 2], parts[len(parts) // 2 :]) for parts in map(str.split, sentences)]
    seen: set[int] = set()
    while words > 0:
        made = (" ".join(random.choice(halves)[0] + random.choice(halves)[1]) for _ in range(5))
        fresh = [sentence for sentence in dict.fromkeys(made) if hash(sentence) not in seen]
        seen.update(map(hash, fresh))
        paragraph = " ".join(fresh)
        words -= paragraph.count(" ") + 1
        yield _WRAPPED.sub("\\1\n", paragraph + " ") + "\n"
