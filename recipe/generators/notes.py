"""Personal and work notes in which things change, and questions about how they stand."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple

from dynmem.training.ready.collection import Collection, Paragraph, Place, Question
from recipe.generators.relations import Relation, relations
from recipe.generators.things import Things
from recipe.generators.wording import (
    capital,
    fill,
    has_slot,
    in_order,
    inflect,
    load,
    participle,
    quote,
    sentence,
    typed,
    uncapital,
)

Steps = tuple[Place, ...]

_FORMS = {  # as an object, and as a possessive
    "I": ("me", "my"),
    "we": ("us", "our"),
    "he": ("him", "his"),
    "she": ("her", "her"),
    "it": ("it", "its"),
}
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
# Taking V out of "follow a V diet" or "bind to port V" would leave no question.
_CLEAN_GAP = re.compile(r"(?<!port )(?<!size )(?<!firmware )V( (a|as|best|for|in|off|to)\b|$)")
_HOLDING = ("state", "change")


@dataclass(eq=False)
class Subject:
    kind: str
    name: str
    pronoun: str = "it"
    short: str = ""  # what a question may call it
    threads: dict[Relation, list["Mention"]] = field(default_factory=dict)
    implied: set[str] = field(default_factory=set)  # relations that another subject's facts settle


class Mention(NamedTuple):
    role: str  # state, change, end, plan, doubt, denial or recall
    value: str
    steps: Steps  # the sentence, after the one that names its pronoun
    target: Subject | None = None


class Event(NamedTuple):
    wordings: dict[str, str]
    slots: dict[str, str]
    place: Place


def notes(rng: random.Random) -> Collection:
    size = round(5 * 60 ** rng.random())
    book = _Notebook(rng, size)
    while len(book.paragraphs) < size:
        book.write_entry()
    questions = _Asker(book).choose(min(30, 3 + size // 3))
    return Collection(book.paragraphs, questions) if questions else notes(rng)


def _held(thread: list[Mention]) -> list[Mention]:
    return [mention for mention in thread if mention.role in _HOLDING]


def _current(thread: list[Mention]) -> Mention | None:
    last = [mention for mention in thread if mention.role in (*_HOLDING, "end")][-1:]
    return last[0] if last and last[0].role != "end" else None


class _Notebook:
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
        # Subjects that share few relations are easily confused, which is the lesson.
        share = rng.choice([0.15, 0.3, 1])
        self.relations = {
            kind: rng.sample(known, max(4, round(share * len(known))))
            for kind, known in relations("notes").items()
        }
        for kind, known in self.relations.items():
            known += [each for each in relations("notes")[kind] if each.common and rng.random() < 0.6]
            known += [self._improvise(kind) for _ in range(1 + len(known) // 8)]
        self.subjects = [Subject("person", "I", "I")] * (rng.random() < 0.55)
        self.subjects += [Subject("household", "we", "we")] * (rng.random() < 0.12)
        self.favourite = self.subjects[:1]
        others = [kind for kind in self.words["names"] if kind != "person"]
        kinds = ["person"] * rng.choice([1, 3, 6]) + rng.sample(others, rng.randint(1, 5))
        for _ in range(1 + size * (1 + self.longest) // rng.randint(10, 24)):
            self.subjects.append(self.invent(rng.choice(kinds)))

    def invent(self, kind: str) -> Subject:
        things, chance = self.things, self.rng.random()
        if kind != "person":
            return Subject(kind, things.new(self.words["names"][kind]))
        pronoun, pool = self.rng.choice([("she", "<woman>"), ("he", "<man>")])
        given = things.new(pool)
        if chance < 0.5:
            return Subject(kind, given, pronoun)
        if chance < 0.57:
            return Subject(kind, f"{self.rng.choice(['Dr', 'Professor'])} {things.new('<surname>')}", pronoun)
        return Subject(kind, f"{given} {things.new('<surname>')}", pronoun, given)

    def word(
        self, wording: str, subject: Subject, *, short: bool = False, past: bool = False, **slots: str
    ) -> str:
        """Puts a subject into a wording, by name or, if `short`, as a pronoun."""
        objective, possessive = _FORMS[subject.pronoun]
        if short or subject.name == subject.pronoun:
            wording = re.sub(r"\bthe ([\w-]+(?: [\w-]+)?) of O\b", r"P \1", uncapital(wording))
            slots |= {"S": subject.pronoun, "O": objective, "P": possessive}
        else:
            slots |= {"S": subject.name, "O": subject.name, "P": f"{subject.name}'s"}
        return fill(inflect(uncapital(wording), subject.pronoun, past=past), slots | {"T": possessive})

    def frame(self, act: str, subject: Subject, relation: Relation) -> str:
        """A wording of an act, made of the relation's verb phrases or nouns; empty if it has none to suit."""
        say, frames = self.things.say, self.words["frames"][act]
        parts = [
            part for part in frames if getattr(relation, part) and not (relation.adds and part == "nouns")
        ]
        if not parts:
            return ""
        part = self.rng.choices(parts, [1 if part == "nouns" else 2 for part in parts])[0]
        wording, phrase = say(frames[part]), say(getattr(relation, part))
        if part == "nouns":
            owned = say(self.words["owned"]["person" if subject.pronoun != "it" else "thing"])
            wording = re.sub(r"\{owned ?(\w*)\}", lambda m: fill(owned, {"N": f"{m[1]} {phrase}"}), wording)
            return wording.format(what="who" if relation.value == "person" else "what")
        if "{gap}" in wording and not _CLEAN_GAP.search(phrase):
            return ""
        verb, _, rest = phrase.partition(" ")
        forms = {
            "phrase": phrase,
            "did": inflect(f"~{phrase}", subject.pronoun, past=True),
            "done": participle(phrase),
            "gap": re.sub(r"(\b(a|the) )?\bV\b", "", phrase),
        }
        if verb == "be":
            # "Is Ana based in", and not "Does Ana be based in".
            wording = re.sub(
                r"~do ((?:S|not|S still|S currently) )\{(phrase|gap)\}", r"~be \1{rest_\2}", wording
            )
            wording = re.sub(r"(still|no longer|currently|now) ~\{phrase\}", r"~be \1 {rest_phrase}", wording)
            forms |= {"rest_phrase": rest, "rest_gap": forms["gap"][3:]}
        return wording.format(own=phrase, wh=say(relation.wh), **forms)

    def text(self, place: Place) -> str:
        return self.paragraphs[place.paragraph].sentences[place.sentence]

    def write_entry(self) -> None:
        """A few paragraphs under one title."""
        rng = self.rng
        subject = self._pick()
        titled = self.titles == "subject" and subject.name != subject.pronoun
        title = capital(subject.name.removeprefix("the ")) if titled else None
        if self.titles and not titled:
            title = next(self.dates) if self.titles == "date" else self.things.say(self.words["topics"])
        for _ in range(min(rng.randint(1, 3), self.size - len(self.paragraphs))):
            sentences: list[str] = []
            # Where the subject was last named, if a pronoun could mean nobody else.
            named: Steps | None = () if titled else None
            subject = subject if titled else self._pick()
            for number in range(rng.randint(1, self.longest)):
                if number and not titled and rng.random() < 0.3:
                    subject, named = self._pick(), None
                place = Place(len(self.paragraphs), number)
                short = named is not None and rng.random() < 0.7
                text, alone = self._sentence(
                    subject, (*named, place) if short and named else (place,), short, titled
                )
                if alone and text[-1] != "?" and rng.random() < self.joined:
                    steps = (*named, place) if short and named else (place,)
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

    def _improvise(self, kind: str) -> Relation:
        """People record attributes that no list foresees, and name them with a noun."""
        nouns, value = self.rng.choice(self.words["labels"]["thing" if kind != "person" else kind])
        noun = self.things.new(nouns)
        return Relation(noun, value, nouns=noun, group=nouns)

    def _pick(self) -> Subject:
        return self.rng.choice(
            self.favourite if self.favourite and self.rng.random() < 0.25 else self.subjects
        )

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
        return self.word(wording, subject, short=short, Y=self._other("person", subject).name), alone

    def _event(self, subject: Subject, place: Place) -> str | None:
        wordings = self.rng.choice(self.words["events"])
        if any(event.wordings is wordings for event in self.events):
            return None
        slots = {slot: self.things.say(wordings[slot][0]) for slot in "VWXYZ" if slot in wordings}
        self.events.append(Event(wordings, slots | {"S": subject.name}, place))
        return self.word(self.things.say(wordings["says"]), subject, **slots)

    def _fact(self, subject: Subject, steps: Steps, short: bool, titled: bool) -> tuple[str, bool] | None:
        rng, say = self.rng, self.things.say
        if subject.threads and rng.random() < self.updates:
            relation = rng.choice(list(subject.threads))
        elif not (relation := self.unused(subject, self.relations[subject.kind])):
            return None
        thread = subject.threads.get(relation, [])
        if len(thread) > 4 or (thread and relation.fixed):
            return None
        current, role = _current(thread), self._role(relation, thread)
        target = self._other(relation.value, subject) if relation.value in self.words["names"] else None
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
        wording = self.frame(act, subject, relation)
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
        if role in _HOLDING and rng.random() < 0.25 and re.match(r"([SPV]|[Tt]he|We) [^:]*$", wording):
            wording = say(self.words["asides"][role]).replace("{}", uncapital(wording))
        subject.threads.setdefault(relation, []).append(Mention(role, value, steps, target))
        text = self.word(wording, subject, short=short, V=value, W=current.value if current else "")
        return text, not target and any(has_slot(wording, slot) for slot in "SOP")

    def _role(self, relation: Relation, thread: list[Mention]) -> str:
        weights = {"state": 80, "change": 10, "plan": 5, "doubt": 2, "denial": 3, "recall": 2}
        if _current(thread):
            weights = {"state": 20, "change": 44, "plan": 13, "doubt": 5, "denial": 8, "recall": 8, "end": 2}
        if relation.fixed:
            weights = {"state": 95, "doubt": 2, "denial": 3}
        elif relation.adds:
            weights = {"state": 85, "plan": 7, "denial": 8}
        elif any(mention.role == "recall" for mention in thread):
            del weights["recall"]
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def unused(self, subject: Subject, among: list[Relation]) -> Relation | None:
        relation = self.rng.choice(among)
        links = [each for each in among if each.value in self.words["names"]]
        relation = self.rng.choice(links) if links and self.rng.random() < 0.12 else relation
        taken = {known.group or known.name for known in subject.threads} | subject.implied
        return None if (relation.group or relation.name) in taken else relation

    def _other(self, kind: str, subject: Subject) -> Subject:
        known = [
            each for each in self.subjects if each.kind == kind and each is not subject and each.name != "I"
        ]
        if known and self.rng.random() < 0.7:
            return self.rng.choice(known)
        other = self.invent(kind)
        self.subjects += [other] * (self.rng.random() < (0.3 if kind == "person" else 0.8))
        return other

    def _dates(self) -> Iterator[str]:
        day = date(2018, 1, 1) + timedelta(self.rng.randrange(3500))
        style = self.rng.choice(["%Y-%m-%d", "%d %B %Y", "%A %d %B", "%B %d, %Y", "Notes %d/%m/%Y"])
        while True:
            day += timedelta(self.rng.randint(1, 12))
            yield day.strftime(style)


class _Asker:
    """Each way of asking gives None where the notes do not lend themselves to it."""

    def __init__(self, book: _Notebook) -> None:
        self.book, self.rng, self.say = book, book.rng, book.things.say
        self.threads = [(each, *pair) for each in book.subjects for pair in each.threads.items()]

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
        if len(_held(thread)) < 2 and self.rng.random() < (0.65 if len(thread) == 1 else 0.3):
            return None
        text = self._wording("ask", subject, relation)
        if not (current := _current(thread)):
            return self._question("unsettled", text, None, thread[-1].steps)
        held = _held(thread)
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
        held, current = _held(thread), _current(thread)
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
        current, asked = _current(thread), self.rng.choice(thread)
        true = asked.role in _HOLDING if relation.adds else bool(current and asked.value == current.value)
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
            each for each in self.threads if (link := _current(each[2])) and link.target and not each[1].adds
        ]
        if not links:
            return None
        subject, relation, thread = self.rng.choice(links)
        link = _current(thread)
        assert link is not None
        assert link.target is not None
        if relation.called and self.rng.random() < 0.5:
            phrase = self.book.word(self.say(relation.called), subject)
        else:
            owned = "P N" if subject.pronoun != "it" else "the N of O"
            phrase = self.book.word(owned, subject, N=self.say(relation.nouns))
        described = Subject(link.target.kind, phrase, link.target.pronoun)
        second, known = None, link.target.threads
        if self.rng.random() < 0.03:
            second = self.book.unused(link.target, relations("notes")[link.target.kind])
        elif known:
            second = self.rng.choice(list(known))
        if not second or second.adds:
            return None
        text = self._wording("ask", described, second)
        if f"{phrase}'s" in text and phrase.startswith("the "):
            return None
        if second not in known:
            return self._question("no-link", text, None, link.steps, thread)
        if not (last := _current(known[second])) or last.target is subject:
            return None
        return self._question("two-step", text, last.value, link.steps + last.steps, thread + known[second])

    def _who(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        current = _current(thread)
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
            text = fill(wording, slots | {"S": self.book.invent("person").name})
            return self._question("no-subject", text, None, (place,))
        # Some wordings leave a detail out.
        answer = slots[slot] if quote(self.book.text(place), slots[slot]) in self.book.text(place) else None
        return self._question("event" if answer else "no-detail", fill(wording, slots), answer, (place,))

    def _missing(self, subject: Subject, relation: Relation, thread: list[Mention]) -> Question | None:
        rng, book, chance = self.rng, self.book, self.rng.random()
        if chance < 0.2 and subject.kind != "household":
            kind, asked = "no-subject", book.invent(subject.kind)
        elif chance < 0.4 and subject.short:
            given, family = subject.short, subject.name.removeprefix(subject.short)
            name = rng.choice(
                [f"{given} {book.things.new('<surname>')}", book.things.new("<given>") + family]
            )
            kind, asked = "namesake", Subject("person", name, subject.pronoun)
        elif chance < 0.75:
            kind, asked = "someone-else", rng.choice([s for s in book.subjects if s.kind == subject.kind])
            if not book.unused(asked, [relation]):
                return None
        elif never := book.unused(subject, relations("notes")[subject.kind]):
            kind, asked, relation = "never-given", subject, never
        else:
            return None
        if relation in subject.threads and rng.random() < 0.15:
            text = self._wording("ask_whether", asked, relation, V=thread[-1].value)
        else:
            text = self._wording("ask", asked, relation)
        return self._question(kind, text, None, (_current(thread) or thread[-1]).steps)

    def _wording(
        self, act: str, subject: Subject, relation: Relation, *, past: bool = False, **slots: str
    ) -> str:
        if subject.short and self.rng.random() < 0.3:
            subject = Subject(subject.kind, subject.short, subject.pronoun)
        wording = ""
        while not wording or (past and not re.search(r"~|\b(is|are|does|did|was)\b", wording)):
            wording = self.book.frame(act, subject, relation)
        if past:
            wording = _PRESENT.sub(lambda verb: _PAST[verb[0]], wording)
        elif act == "ask" and not (relation.fixed or relation.adds) and self.rng.random() < 0.15:
            wording += " " + self.say("now; now; these days; at the moment; currently; right now")
        return self.book.word(wording, subject, past=past, **slots)

    def _question(
        self, kind: str, text: str, answer: str | None, steps: Steps, thread: list[Mention] | None = None
    ) -> Question:
        if answer and answer not in ("yes", "no"):
            answer = quote(self.book.text(steps[-1]), answer)
        rivals = tuple(sorted({mention.steps[-1] for mention in thread or []} - set(steps)))
        answers = (answer,) if answer else ()
        return Question(typed(self.rng, text), answers, in_order(*steps), rivals, f"notes/{kind}")
