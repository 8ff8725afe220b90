"""Who says what on which day, and how that is laid out as turns."""

import re
from collections import ChainMap
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from typing import Any

from dynmem.training.ready.collection import Paragraph, Place
from recipe.generators.chats.people import Person, everyone
from recipe.generators.grammar import expand, statement, unmark
from recipe.generators.wordings import load

DATES = ("{d.day} {d:%B %Y}", "{d:%B} {d.day}, {d:%Y}", "{d:%Y-%m-%d}", "{d:%A}, {d.day} {d:%B %Y}")


@dataclass(eq=False)
class Line:
    text: str
    answer: str | None

    def spelling(self, words: str) -> str:
        found = re.search(re.escape(words), self.text, re.IGNORECASE)
        return found[0] if found else words


Scene = list[tuple[Person, list[Line]]]


@dataclass
class Thread:
    """What one person tells of one topic."""

    topic: dict[str, Any]
    teller: Person
    hearer: Person
    day: int
    other: str  # a value that is not true of the teller
    outsider: Person | None  # a speaker who has nothing to tell of this topic
    pools: dict[str, str]
    scene: Scene = field(default_factory=list)

    @property
    def mood(self) -> str:
        return "sad" if self.topic.get("sad") else "glad" if "do" in self.topic else "plain"


class Script:
    """The speakers and days of one chat, and the scenes of each day."""

    def __init__(self, rng: Random, days: int) -> None:
        self.rng, self.talk = rng, load("chat_talk")
        people, size = everyone(), rng.choice((2, 2, 2, 2, 3, 4))
        rng.shuffle(people)
        self.people, self.strangers = people[:size], people[size:]
        self.dates = [date(2015, 1, 1) + timedelta(rng.randrange(4000))]
        for _ in range(days - 1):
            self.dates.append(self.dates[-1] + timedelta(rng.randint(1, 24)))
        self.format = rng.choice(DATES) if rng.random() < 0.87 else None
        self.casual = rng.random() < 0.1  # typed with no capitals
        self.days: list[list[Scene]] = [[] for _ in self.dates]

    def later(self, thread: Thread) -> None:
        """Moves the thread to a new scene on a later day."""
        thread.day = self.rng.randrange(min(thread.day + 1, len(self.days) - 1), len(self.days))
        thread.scene = []
        self.days[thread.day].append(thread.scene)

    def revisit(self, thread: Thread) -> None:
        self.later(thread)
        self.reply(thread, "<revisit>")

    def deed(self, thread: Thread, marked: bool = False, **pools: str) -> str:
        """The event as a verb phrase, in a new wording each time."""
        do = self.text(thread, thread.topic["do"], **pools)
        return do if marked else unmark(do)

    def text(self, thread: Thread, wordings: str, **pools: str) -> str:
        year = self.dates[thread.day].year - self.rng.randint(1, 6)
        return expand(self.rng, wordings, ChainMap(pools, thread.pools, {"year": str(year)}, self.talk))

    def say(self, thread: Thread, wordings: str, **pools: str) -> Line:
        """Returns the sentence with the answer, or else the last."""
        lines = self._lines(self.text(thread, wordings, you=thread.hearer.called, **pools))
        thread.scene.append((thread.teller, lines))
        return next((line for line in lines if line.answer), lines[-1])

    def reply(self, thread: Thread, wordings: str) -> None:
        text = self.text(thread, wordings, you=thread.teller.called)
        thread.scene.append((thread.hearer, self._lines(text)))

    def lay_out(self) -> tuple[list[Paragraph], dict[Line, Place]]:
        paragraphs, places = [], {}
        for day, scenes in enumerate(self.days):
            if not scenes:
                continue
            idle = self.rng.choice(self.talk["idle"]).split(" / ")
            scenes.insert(self.rng.randint(0, len(scenes)), self._small_talk(*idle))
            scenes = [self._small_talk("<hello>", "<hello_back>"), *scenes]
            scenes.append(self._small_talk("<bye>", "<bye_back>"))
            turns: Scene = []
            for person, lines in (part for scene in scenes for part in scene):
                if turns and turns[-1][0] == person and len(turns[-1][1]) + len(lines) <= 5:
                    turns[-1][1].extend(lines)
                else:
                    turns.append((person, list(lines)))
            for person, lines in turns:
                places.update({line: Place(len(paragraphs), n) for n, line in enumerate(lines)})
                first, *rest = (line.text for line in lines)
                paragraphs.append(Paragraph((f"{person.name}: {first}", *rest), self.title(day)))
        return paragraphs, places

    def title(self, day: int) -> str | None:
        return self.format and self.format.format(d=self.dates[day])

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def _lines(self, text: str) -> list[Line]:
        lines = [statement(part) for part in re.split(r"(?<=[.!?]) ", text)]
        if self.casual:
            lines = [(plain.lower(), answer and answer.lower()) for plain, answer in lines]
        return [Line(*line) for line in lines]

    def _small_talk(self, *keys: str) -> Scene:
        pair = self.rng.sample(self.people, 2)
        return [
            (pair[n % 2], self._lines(expand(self.rng, key, {**self.talk, "you": pair[1 - n % 2].called})))
            for n, key in enumerate(keys)
        ]
