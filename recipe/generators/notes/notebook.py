"""Writes the notes in one person's style, and records what each sentence says."""

import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from dynmem.training.ready.collection import Paragraph, Place
from recipe.generators.english import capital, sentence
from recipe.generators.grammar import fill, has_slot, uncapital
from recipe.generators.notes.phrases import frame, word
from recipe.generators.notes.subjects import HOLDING, Cast, Mention, Steps, Subject, standing
from recipe.generators.relations import Relation
from recipe.generators.things import Things
from recipe.generators.wordings import load


class Event(NamedTuple):
    wordings: dict[str, str]
    slots: dict[str, str]
    place: Place


class Notebook:
    def __init__(self, rng: random.Random, size: int) -> None:
        self.rng, self.things, self.words = rng, Things(rng), load("notes")
        self.size, self.paragraphs = size, list[Paragraph]()
        self.longest = rng.choice([1, 1, 3, 4])
        self.titles = rng.choice(["", "", "", "subject", "date", "topic"])
        self.filler, self.updates = rng.uniform(0.05, 0.35), rng.choice([0.15, 0.4, 0.5, 0.6])
        self.bullet = rng.choice(["", "", "", "", "- "]) if self.longest == 1 else ""
        self.terse, self.joined = rng.random() < 0.25, rng.choice([0, 0.1, 0.3])
        self.events: list[Event] = []
        self.dates = self._dates()
        self.cast = Cast(self.things, size * (1 + self.longest))

    def text(self, place: Place) -> str:
        return self.paragraphs[place.paragraph].sentences[place.sentence]

    def write_entry(self) -> None:
        """A few paragraphs under one title."""
        rng = self.rng
        subject = self.cast.pick()
        titled = self.titles == "subject" and subject.name != subject.pronoun
        title = capital(subject.name.removeprefix("the ")) if titled else None
        if self.titles and not titled:
            title = next(self.dates) if self.titles == "date" else self.things.say(self.words["topics"])
        for _ in range(min(rng.randint(1, 3), self.size - len(self.paragraphs))):
            sentences: list[str] = []
            # Where the subject was last named, if a pronoun could mean nobody else.
            named: Steps | None = () if titled else None
            subject = subject if titled else self.cast.pick()
            for number in range(rng.randint(1, self.longest)):
                if number and not titled and rng.random() < 0.3:
                    subject, named = self.cast.pick(), None
                place = Place(len(self.paragraphs), number)
                short = named is not None and rng.random() < 0.7
                steps = (*named, place) if short and named else (place,)
                text, alone = self._sentence(subject, steps, short, titled)
                if alone and text[-1] != "?" and rng.random() < self.joined:
                    more, alone = self._sentence(subject, steps, True, False)
                    text += rng.choice([", and ", ", and ", " and ", "; ", " - "]) + more
                if not alone:
                    named = None
                elif not short and subject.name != subject.pronoun:
                    named = () if titled else (place,)
                if self.terse and rng.random() < 0.6:
                    text = re.sub(r"^I (?=[a-z]+ed )", "", text)
                text = sentence(text)
                sentences.append(
                    self.bullet + (text.removesuffix(".") if self.terse and self.longest == 1 else text)
                )
            self.paragraphs.append(Paragraph(tuple(sentences), title))

    def _sentence(self, subject: Subject, steps: Steps, short: bool, titled: bool) -> tuple[str, bool]:
        """A sentence, and whether it is about its subject alone."""
        rng, say = self.rng, self.things.say
        chance = rng.random()
        if chance < 0.1 and subject.kind == "person" and (text := self._event(subject, steps[-1])):
            return text, False
        if chance < 1 - self.filler and (told := self._fact(subject, steps, short, titled)):
            return told
        wording = say(self.words["filler"]["thing" if subject.pronoun == "it" else "person"])
        alone = not has_slot(wording, "Y") and any(has_slot(wording, slot) for slot in "SOP")
        return word(wording, subject, short=short, Y=self.cast.other("person", subject).name), alone

    def _event(self, subject: Subject, place: Place) -> str | None:
        wordings = self.rng.choice(self.words["events"])
        if any(event.wordings is wordings for event in self.events):
            return None
        slots = {slot: self.things.say(wordings[slot][0]) for slot in "VWXYZ" if slot in wordings}
        self.events.append(Event(wordings, slots | {"S": subject.name}, place))
        return word(self.things.say(wordings["says"]), subject, **slots)

    def _fact(self, subject: Subject, steps: Steps, short: bool, titled: bool) -> tuple[str, bool] | None:
        rng, say = self.rng, self.things.say
        if subject.threads and rng.random() < self.updates:
            relation = rng.choice(list(subject.threads))
        elif not (relation := self.cast.unused(subject, self.cast.relations[subject.kind])):
            return None
        thread = subject.threads.get(relation, [])
        if len(thread) > 4 or (thread and relation.fixed):
            return None
        current, role = standing(thread), self._role(relation, thread)
        target = self.cast.other(relation.value, subject) if relation.value in self.words["names"] else None
        if target and relation.inverse:
            if relation in target.threads or relation.inverse in target.implied:
                return None
            target.implied.add(relation.inverse)
        value = target.name if target else say(relation.value)
        plans = [mention for mention in thread[-1:] if mention.role == "plan"]
        if current and role == "end":
            value, target = current.value, current.target
        elif plans and role == "change" and rng.random() < 0.3:
            value, target = plans[0].value, plans[0].target
        elif any(value in known.value or known.value in value for known in thread):
            return None
        act = "add" if relation.adds and current and role == "state" and rng.random() < 0.6 else role
        wording = frame(self.things, act, subject, relation)
        if (
            titled
            and short
            and role == "state"
            and relation.nouns
            and not relation.adds
            and rng.random() < 0.4
        ):
            wording = fill(say(self.words["fields"]), {"N": say(relation.nouns)})
        if not wording or (has_slot(wording, "W") and not current):
            return None
        if role in HOLDING and rng.random() < 0.25 and re.match(r"([SPV]|[Tt]he|We) [^:]*$", wording):
            wording = say(self.words["asides"][role]).replace("{}", uncapital(wording))
        subject.threads.setdefault(relation, []).append(Mention(role, value, steps, target))
        text = word(wording, subject, short=short, V=value, W=current.value if current else "")
        return text, not target and any(has_slot(wording, slot) for slot in "SOP")

    def _role(self, relation: Relation, thread: list[Mention]) -> str:
        weights = {"state": 80, "change": 10, "plan": 5, "doubt": 2, "denial": 3, "recall": 2}
        if standing(thread):
            weights = {"state": 20, "change": 44, "plan": 13, "doubt": 5, "denial": 8, "recall": 8, "end": 2}
        if relation.fixed:
            weights = {"state": 95, "doubt": 2, "denial": 3}
        elif relation.adds:
            weights = {"state": 85, "plan": 7, "denial": 8}
        elif any(mention.role == "recall" for mention in thread):
            del weights["recall"]
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def _dates(self) -> Iterator[str]:
        day = date(2018, 1, 1) + timedelta(self.rng.randrange(3500))
        style = self.rng.choice(["%Y-%m-%d", "%d %B %Y", "%A %d %B", "%B %d, %Y", "Notes %d/%m/%Y"])
        while True:
            day += timedelta(self.rng.randint(1, 12))
            yield day.strftime(style)
