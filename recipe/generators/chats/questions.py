"""Gathers the questions that a chat could be asked while it is written, and chooses among them."""

from collections import defaultdict
from typing import NamedTuple

from dynmem.training.ready.collection import Place, Question
from recipe.generators.chats.people import Person
from recipe.generators.chats.script import DATES, Line, Script, Thread
from recipe.generators.english import capital
from recipe.generators.grammar import choose, fill

# How many questions of each kind a chat gets, if it holds that many.
_QUOTAS = {
    "fact": 8, "detail": 9, "when": 9, "who": 2, "dated": 3, "chain": 3,
    "update": 2, "plan": 1, "yes": 1, "no": 1, "unanswerable": 5,
}  # fmt: skip


class _Asked(NamedTuple):
    text: str
    answer: str | None
    evidence: tuple[Line, ...]
    rivals: tuple[Line, ...] = ()


class Quiz:
    def __init__(self, script: Script) -> None:
        self.script, self.rng = script, script.rng
        self.asked: dict[str, list[_Asked]] = defaultdict(list)

    def fact(self, thread: Thread, wordings: str, line: Line, kind: str = "fact") -> None:
        """Asks for the line's answer, at times by its date, and at times of the wrong person too."""
        if self.script.format and self.script.chance(0.12):
            asked = choose(self.rng, wordings).removesuffix("?")
            frame = choose(self.rng, self.script.talk["ask_dated"])
            asked = asked if frame.startswith("<asked>") else asked[0].lower() + asked[1:]
            self.ask("dated", thread, frame.replace("<asked>", asked), line.answer, (line,))
        else:
            self.ask(kind, thread, wordings, line.answer, (line,))
        if self.script.chance(0.5):
            self.misattribute(thread, wordings, line)

    def misattribute(self, thread: Thread, wordings: str, line: Line) -> None:
        if thread.outsider:
            self.ask("unanswerable", thread, wordings, None, (line,), about=thread.outsider)

    def ask(
        self,
        kind: str,
        thread: Thread,
        wordings: str,
        answer: str | None,
        evidence: tuple[Line, ...],
        rivals: tuple[Line, ...] = (),
        about: Person | None = None,
        **pools: str,
    ) -> None:
        person, day = about or thread.teller, self.script.dates[thread.day]
        pools.update(
            person.pronouns,
            day=self.rng.choice(DATES[:2]).format(d=day),
            month=f"{day:%B} [{day:%Y}|{day:%Y}|]",
        )
        text = fill(person.reworded(self.script.text(thread, wordings, **pools)), {"S": person.name})
        self.asked[kind].append(_Asked(capital(text), answer, evidence, rivals))

    def choose(self, places: dict[Line, Place]) -> list[Question]:
        questions = [
            Question(
                asked.text,
                (asked.answer,) if asked.answer else (),
                tuple(places[line] for line in asked.evidence),
                tuple(places[line] for line in asked.rivals),
                kind,
            )
            for kind, quota in _QUOTAS.items()
            for asked in self.rng.sample(self.asked[kind], min(quota, len(self.asked[kind])))
        ]
        self.rng.shuffle(questions)
        return list({question.text: question for question in questions}.values())
