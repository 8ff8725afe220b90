"""Asks how things stand in a finished notebook."""

import re
from dataclasses import replace

from dynmem.training.ready.collection import Question
from recipe.generators.asking import in_order, quote, typed
from recipe.generators.grammar import fill, has_slot, inflect
from recipe.generators.notes.notebook import Notebook
from recipe.generators.notes.phrases import frame, word
from recipe.generators.notes.subjects import HOLDING, Mention, Steps, Subject, holdings, standing
from recipe.generators.relations import Relation, relations

_SHARES = {
    "now": 42,
    "past": 9,
    "plan": 4,
    "whether": 12,
    "two-step": 10,
    "who": 3,
    "event": 9,
    "missing": 12,
}
_PAST = {"is": "was", "are": "were", "does": "did"}
_PRESENT = re.compile(r"(?<!~)\b(is|are|does)\b")


class Asker:
    """Each way of asking gives None where the notes do not lend themselves to it."""

    def __init__(self, book: Notebook) -> None:
        self.book, self.rng, self.say = book, book.rng, book.things.say
        self.threads = [(each, *pair) for each in book.cast.subjects for pair in each.threads.items()]

    def choose(self, count: int) -> list[Question]:
        chosen: dict[object, Question] = {}
        for kind in self.rng.choices(list(_SHARES), list(_SHARES.values()), k=count if self.threads else 0):
            ask = getattr(self, f"_{kind.replace('-', '_')}")
            self.yes = self.rng.random() < 0.5
            for _ in range(25):
                question = ask(*self.rng.choice(self.threads))
                if question and chosen.setdefault((question.kind, question.evidence), question) is question:
                    break
        return list(chosen.values())

    def _now(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        # Most threads have one mention, which teaches the least.
        if len(holdings(thread)) < 2 and self.rng.random() < (0.65 if len(thread) == 1 else 0.3):
            return None
        text = self._wording("ask", subject, relation)
        if not (current := standing(thread)):
            return self._question("unsettled", text, None, thread[-1].steps)
        held = holdings(thread)
        if not relation.adds or len(held) == 1:
            kind = "plain" if len(thread) == 1 else "changed" if len(held) > 1 else "unchanged"
            return self._question(kind, text, current.value, current.steps, thread)
        if len(held) == 2 and self.rng.random() < 0.7:
            known, wanted = self.rng.sample(held, 2)
            text = self.say("[Besides|Apart from|Other than] V, {}; {} [besides|as well as] V").replace(
                "V", known.value
            )
            asked = self._wording("ask", subject, relation)
            text = text.replace("{}", asked)
            return self._question(
                "adds", text, wanted.value, wanted.steps, [m for m in thread if m is not known]
            )
        steps = tuple(step for mention in held for step in mention.steps)
        question = self._question("adds", text, current.value, steps, thread)
        return replace(question, answers=(*question.answers, *(mention.value for mention in held[:-1])))

    def _past(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        held, current = holdings(thread), standing(thread)
        recalled = [mention for mention in thread if mention.role == "recall"]
        if relation.adds or relation.fixed or (recalled and len(held) > 1):
            return None
        former = recalled + [mention for mention in held if mention is not current]
        if not former:
            if not current or self.rng.random() > 0.02:
                return None
            text = self._wording("ask_before", subject, relation, past=True, W=current.value)
            return self._question("no-past", text, None, current.steps)
        act = self.rng.choice(["ask_before", "ask_earlier", "ask_first"])
        if recalled and held and (act == "ask_first" or not current):
            return None
        line = [*former, current] if current else former
        if act == "ask_before" and len(line) > 1:
            step = self.rng.randrange(len(line) - 1)
            wanted, later = line[step : step + 2]
            text = self._wording(act, subject, relation, past=True, W=later.value)
            return self._question("past", text, wanted.value, later.steps + wanted.steps, thread)
        if act == "ask_before" or (act == "ask_earlier" and len(former) > 1):
            return None
        text = self._wording(act, subject, relation, past=True)
        return self._question("past", text, former[0].value, former[0].steps, thread)

    def _plan(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        plans = [mention for mention in thread if mention.role == "plan"]
        if len(plans) != 1 or thread[-1] is not plans[0]:
            return None
        text = self._wording("ask_plan", subject, relation)
        return self._question("plan", text, plans[0].value, plans[0].steps, thread)

    def _whether(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        current, asked = standing(thread), self.rng.choice(thread)
        true = asked.role in HOLDING if relation.adds else bool(current and asked.value == current.value)
        if true != self.yes or (len(thread) == 1 and true and self.rng.random() < 0.6):
            return None
        if asked.role in ("denial", "end") or (relation.adds and true):
            settles = asked
        elif current and not relation.adds:
            settles = current
        else:
            return None
        text = self._wording("ask_whether", subject, relation, V=asked.value)
        rivals = [] if relation.adds else thread
        return self._question("yes-no", text, "yes" if true else "no", settles.steps, rivals)

    def _two_step(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        links = [
            each for each in self.threads if (link := standing(each[2])) and link.target and not each[1].adds
        ]
        if not links:
            return None
        subject, relation, thread = self.rng.choice(links)
        link = standing(thread)
        assert link is not None
        assert link.target is not None
        if relation.called and self.rng.random() < 0.5:
            phrase = word(self.say(relation.called), subject)
        else:
            owned = "P N" if subject.pronoun != "it" else "the N of O"
            phrase = word(owned, subject, N=self.say(relation.nouns))
        described = Subject(link.target.kind, phrase, link.target.pronoun)
        second, known = None, link.target.threads
        if self.rng.random() < 0.03:
            second = self.book.cast.unused(link.target, relations("notes")[link.target.kind])
        elif known:
            second = self.rng.choice(list(known))
        if not second or second.adds:
            return None
        text = self._wording("ask", described, second)
        if f"{phrase}'s" in text and phrase.startswith("the "):
            return None
        if second not in known:
            return self._question("no-link", text, None, link.steps, thread)
        if not (last := standing(known[second])) or last.target is subject:
            return None
        return self._question("two-step", text, last.value, link.steps + last.steps, thread + known[second])

    def _who(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        current = standing(thread)
        if not (current and relation.holds and subject.pronoun in ("he", "she")):
            return None
        same = [
            m
            for _, other, each in self.threads
            if other is relation
            for m in each
            if m.value == current.value
        ]
        if len(same) > 1 or subject.name not in self.book.text(current.steps[-1]):
            return None
        text = fill(inflect(f"Who ~{self.say(relation.holds)}"), {"V": current.value, "T": "their"})
        return self._question("who", text, subject.name, current.steps)

    def _event(self, *_: object) -> Question | None:
        if not self.book.events:
            return None
        wordings, slots, place = self.rng.choice(self.book.events)
        slot = self.rng.choice([slot for slot in slots if slot in wordings])
        if slots["S"] == "I" and slot == "S":
            return None
        wording = self.say(wordings[slot] if slot == "S" else wordings[slot][1])
        if slot != "S" and has_slot(wording, "S") and self.rng.random() < 0.1:
            text = fill(wording, slots | {"S": self.book.cast.invent("person").name})
            return self._question("no-subject", text, None, (place,))
        # Some wordings leave a detail out.
        answer = slots[slot] if quote(self.book.text(place), slots[slot]) in self.book.text(place) else None
        return self._question("event" if answer else "no-detail", fill(wording, slots), answer, (place,))

    def _missing(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        rng, book, chance = self.rng, self.book, self.rng.random()
        if chance < 0.2 and subject.kind != "household":
            kind, asked = "no-subject", book.cast.invent(subject.kind)
        elif chance < 0.4 and subject.short:
            given, family = subject.short, subject.name.removeprefix(subject.short)
            name = rng.choice(
                [f"{given} {book.things.new('<surname>')}", book.things.new("<given>") + family]
            )
            kind, asked = "namesake", Subject("person", name, subject.pronoun)
        elif chance < 0.75:
            kind, asked = (
                "someone-else",
                rng.choice([s for s in book.cast.subjects if s.kind == subject.kind]),
            )
            if not book.cast.unused(asked, [relation]):
                return None
        elif never := book.cast.unused(subject, relations("notes")[subject.kind]):
            kind, asked, relation = "never-given", subject, never
        else:
            return None
        if relation in subject.threads and rng.random() < 0.15:
            text = self._wording("ask_whether", asked, relation, V=thread[-1].value)
        else:
            text = self._wording("ask", asked, relation)
        return self._question(kind, text, None, (standing(thread) or thread[-1]).steps)

    def _wording(
        self, act: str, subject: Subject, relation: Relation, *, past: bool = False, **slots: str
    ) -> str:
        if subject.short and self.rng.random() < 0.3:
            subject = Subject(subject.kind, subject.short, subject.pronoun)
        wording = ""
        while not wording or (past and not re.search(r"~|\b(is|are|does|did|was)\b", wording)):
            wording = frame(self.book.things, act, subject, relation)
        if past:
            wording = _PRESENT.sub(lambda verb: _PAST[verb[0]], wording)
        elif act == "ask" and not (relation.fixed or relation.adds) and self.rng.random() < 0.15:
            wording += " " + self.say("now; now; these days; at the moment; currently; right now")
        return word(wording, subject, past=past, **slots)

    def _question(
        self, kind: str, text: str, answer: str | None, steps: Steps, thread: list[Mention] | None = None
    ) -> Question:
        if answer and answer not in ("yes", "no"):
            answer = quote(self.book.text(steps[-1]), answer)
        rivals = tuple(sorted({mention.steps[-1] for mention in thread or []} - set(steps)))
        answers = (answer,) if answer else ()
        return Question(typed(self.rng, text), answers, in_order(*steps), rivals, f"notes/{kind}")
