"""The text and the questions that are timed. None of it is from a test split."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random
from string import ascii_lowercase

from benchmarks.ready.sets import collections, texts
from dynmem.training.ready.collection import Collection

_WORD = re.compile(r"([^\W\d]+)")
# With these, ten times the text has about three times the vocabulary, as in real text.
_RARE_USES, _RESPELLED_SHARE = 5, 0.3


def wikipedia(data: Path) -> Collection:
    return collections(data, "hotpotqa", "valid")[0]


def mixed_text(data: Path, pool: Collection, words: int) -> Iterator[tuple[str | None, str]]:
    """The title and text of paragraphs from the pool and from novels, the pool's evidence first.

    When they run out they come again with some rare words respelled. The other words stay, so a search has
    more and more places to weigh.
    """
    paragraphs = [(part.title, text) for part, text in zip(pool.paragraphs, texts(pool), strict=True)]
    evidence = dict.fromkeys(
        paragraphs[place.paragraph] for each in pool.questions for place in each.evidence
    )
    for book in sorted((data / "books" / "train").glob("*.txt")):
        parts = book.read_text(encoding="utf-8").split("\n\n")
        paragraphs += [(book.stem, " ".join(part.split())) for part in parts if part.strip()]
    Random(0).shuffle(paragraphs)
    paragraphs.sort(key=lambda paragraph: paragraph not in evidence)
    uses = Counter(word for _, text in paragraphs for word in _WORD.findall(text))
    rare = [word for word, times in uses.items() if times <= _RARE_USES]
    for copy in count():
        random = Random(copy)
        chosen = random.sample(rare, int(_RESPELLED_SHARE * len(rare))) if copy else []
        spellings = {word: word[0] + "".join(random.sample(ascii_lowercase, 2)) + word[1:] for word in chosen}
        for title, text in paragraphs:
            yield title and _respell(title, spellings), _respell(text, spellings)
            if (words := words - len(text.split())) <= 0:
                return


def _respell(text: str, spellings: dict[str, str]) -> str:
    parts = _WORD.split(text)
    return "".join(map(spellings.get, parts, parts))
