"""What the weights learn from, and how many questions of each source every part gets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from dynmem.training.ready.collection import Collection, Paragraph, Question
from recipe import public_sets as sets
from recipe.generators.bridges import bridges
from recipe.generators.chains import chains
from recipe.generators.chats import chats
from recipe.generators.comparisons import comparisons, plain_comparisons
from recipe.generators.notes import notes
from recipe.generators.stories import stories
from recipe.generators.yes_no import plain_yes_no, yes_no
from recipe.indexed import Indexed

Asked = tuple[Indexed, Question]


@dataclass
class Source:
    train: list[Collection]
    held_out: list[Collection]
    gate: int  # questions for the gates
    adapter: int
    confidence: int  # few made-up ones, which are easier than people's own
    untitled: float = 0.0  # the share that is asked with the titles gone, or run into the text
    in_lexicon: bool = True  # not where made-up wordings would pass for the language's own


# A last, shorter round of the adapter leans on single paragraphs and notes.
POLISH = {
    **{"squad2": 1300, "notes": 900, "hotpotqa": 400, "stories": 350, "plain yes or no": 300, "chats": 300},
    **{"friendsqa": 250, "chains": 250, "yes or no": 120, "2wiki": 100, "molweni": 50, "musique": 40},
    **{"comparisons": 40, "plain comparisons": 40},
}


def sources(data: Path) -> dict[str, Source]:
    rng, corpus = Random(0), sets.load(data, "2wiki/corpus")
    hotpot = sets.multi_hop(sets.load(data, "hotpotqa/train"))
    wiki = sets.multi_hop(sets.load(data, "2wiki/train"), corpus)
    musique = sets.multi_hop(sets.load(data, "musique/train"), corpus)
    articles = [sets.squad(article) for article in sets.load(data, "squad2/train")["data"]]
    scenes = [scene for part in ("dev", "test") for scene in sets.load(data, f"friendsqa/{part}")["data"]]
    talks = [
        sets.friends(scenes[start : start + 12], dated=start % 24 == 0) for start in range(0, len(scenes), 12)
    ]
    dialogues = sets.load(data, "molweni/test")["data"]["dialogues"]
    threads = [sets.molweni(dialogues[start : start + 4]) for start in range(0, len(dialogues), 4)]

    def made(
        generator: Callable[[Random], Collection], count: int
    ) -> tuple[list[Collection], list[Collection]]:
        return [generator(rng) for _ in range(count)], [generator(rng) for _ in range(count // 8)]

    def posed(generator: Callable[..., list[Question]], pool: Collection, count: int) -> Collection:
        return Collection(pool.paragraphs, generator(pool, rng, count))

    return {
        "hotpotqa": Source(*_split(hotpot, len(hotpot.questions) * 9 // 10), 2500, 1900, 200, untitled=0.4),
        "2wiki": Source(*_split(wiki, len(wiki.questions) * 9 // 10), 1400, 700, 70, untitled=0.4),
        "musique": Source(*_split(musique, -30), 280, 210, 60, untitled=0.4),
        "bridges": Source([posed(bridges, hotpot, 1500)], [], 1500, 0, 0, untitled=0.4, in_lexicon=False),
        "squad2": Source(articles[:-2], articles[-2:], 1400, 3000, 450, untitled=0.3),
        "friendsqa": Source(talks[:-2], talks[-2:], 2600, 1400, 150),
        "molweni": Source(threads[:-2], threads[-2:], 400, 400, 50),
        "notes": Source(*made(notes, 600), 1500, 3600, 80),
        "stories": Source(*made(stories, 600), 700, 1600, 40),
        "chains": Source(*made(chains, 120), 2000, 2200, 80),
        "chats": Source(*made(chats, 150), 1000, 1700, 50, in_lexicon=False),
        "yes or no": Source(*_split(posed(yes_no, wiki, 1000), -100), 200, 600, 30, 0.2, in_lexicon=False),
        "plain yes or no": Source(*made(plain_yes_no, 100), 300, 800, 15),
        "comparisons": Source(*_split(posed(comparisons, wiki, 1000), -100), 150, 700, 20, in_lexicon=False),
        "plain comparisons": Source(*made(plain_comparisons, 60), 150, 500, 10),
    }


def draw(source: Source, collections: list[Collection], count: int, rng: Random) -> Iterator[Asked]:
    """Every question comes once before any comes again."""
    pairs = [(number, asked) for number, each in enumerate(collections) for asked in each.questions]
    indexed: dict[tuple[int, Callable[[Paragraph], Paragraph]], Indexed] = {}
    drawn = [pair for _ in range(count // max(len(pairs), 1) + 1) for pair in rng.sample(pairs, len(pairs))]
    for number, asked in drawn[:count]:
        form = rng.choice(_UNTITLED) if rng.random() < source.untitled else _as_given
        if (number, form) not in indexed:
            indexed[number, form] = Indexed(Collection(list(map(form, collections[number].paragraphs))))
        yield indexed[number, form], replace(asked, text=asked.text.lower()) if rng.random() < 0.06 else asked


def _split(pool: Collection, place: int) -> tuple[list[Collection], list[Collection]]:
    train, held_out = pool.questions[:place], pool.questions[place:]
    return [Collection(pool.paragraphs, train)], [Collection(pool.paragraphs, held_out)]


def _as_given(part: Paragraph) -> Paragraph:
    return part


def _bare(part: Paragraph) -> Paragraph:
    return Paragraph(part.sentences)


def _run_in(part: Paragraph) -> Paragraph:
    first, *rest = part.sentences or ("",)
    return Paragraph((f"{part.title}: {first}", *rest))


def _lower_case(part: Paragraph) -> Paragraph:
    """As in a script that has no capitals."""
    return Paragraph(
        tuple(sentence.lower() for sentence in part.sentences), part.title and part.title.lower()
    )


_UNTITLED = (*[_bare] * 6, _run_in, _lower_case)
