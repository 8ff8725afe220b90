"""Long chats between friends, with questions about what was said. The wordings are in the TOML files."""

import re
from collections import ChainMap, defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from random import Random
from typing import Any, NamedTuple

from dynmem.training.ready.collection import Collection, Paragraph, Place, Question
from recipe.generators.phrasing import capital, choose, expand, past, unmark, wordings

# How many questions of each kind a chat gets, if it holds that many.
_QUOTAS = {
    "fact": 8, "detail": 9, "when": 9, "who": 2, "dated": 3, "chain": 3,
    "update": 2, "plan": 1, "yes": 1, "no": 1, "unanswerable": 5,
}  # fmt: skip
_DATES = ("{d.day} {d:%B %Y}", "{d:%B} {d.day}, {d:%Y}", "{d:%Y-%m-%d}", "{d:%A}, {d.day} {d:%B %Y}")
_PRONOUNS = {"women": ("she", "her", "her"), "men": ("he", "his", "him")}


class _Person(NamedTuple):
    name: str
    called: str  # the name and its short forms, as a template
    he: str
    his: str
    him: str

    def reworded(self, text: str) -> str:
        """From the first person to the third."""
        words = {"my": self.his, "me": self.him, "myself": f"{self.him}self"}
        return re.sub(r"\b(my|me|myself)\b", lambda found: words[found[0]], text)


@dataclass(eq=False)
class _Line:
    text: str
    answer: str | None

    def spelling(self, words: str) -> str:
        found = re.search(re.escape(words), self.text, re.IGNORECASE)
        return found[0] if found else words


_Scene = list[tuple[_Person, list[_Line]]]


class _Asked(NamedTuple):
    text: str
    answer: str | None
    evidence: tuple[_Line, ...]
    rivals: tuple[_Line, ...] = ()


@dataclass
class _Thread:
    """What one person tells of one topic."""

    topic: dict[str, Any]
    teller: _Person
    hearer: _Person
    day: int
    other: str  # a value that is not true of the teller
    outsider: _Person | None  # a speaker who has nothing to tell of this topic
    slots: dict[str, str]
    scene: _Scene = field(default_factory=list)


def chats(rng: Random) -> Collection:
    """Two to four people talk over many days."""
    return _Chat(rng).collection()


class _Chat:
    def __init__(self, rng: Random) -> None:
        self.rng, self.talk = rng, wordings("chat_talk.toml")
        everyone = [
            _Person(name.split("/")[0], name.replace("/", "|"), *pronouns)
            for group, pronouns in _PRONOUNS.items()
            for name in self.talk[group].split()
        ]
        rng.shuffle(everyone)
        size = rng.choice((2, 2, 2, 2, 3, 4))
        self.people, self.strangers = everyone[:size], everyone[size:]
        self.kin = {person: rng.sample(self.talk["kin"], 3) for person in self.people}
        self.count = rng.randint(4, 44)
        self.dates = [date(2015, 1, 1) + timedelta(rng.randrange(4000))]
        for _ in range(2 + self.count // rng.randint(2, 4)):
            self.dates.append(self.dates[-1] + timedelta(rng.randint(1, 24)))
        self.format = rng.choice(_DATES) if rng.random() < 0.87 else None
        self.casual = rng.random() < 0.1  # typed with no capitals
        self.days: list[list[_Scene]] = [[] for _ in self.dates]
        self.asked: dict[str, list[_Asked]] = defaultdict(list)

    def collection(self) -> Collection:
        topics = list(wordings("chat_topics/*.toml").values())
        self.rng.shuffle(topics)
        for thread in [thread for topic in topics[: self.count] for thread in self._threads(topic)]:
            self._tell(thread)
        paragraphs, places = self._lay_out()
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
        return Collection(paragraphs, list({question.text: question for question in questions}.values()))

    def _threads(self, topic: dict[str, Any]) -> list[_Thread]:
        """Sometimes two people have the same kind of news, so only the speaker tells them apart."""
        rng = self.rng
        people = rng.sample(self.people, len(self.people))
        tellers = 2 if self._chance(0.2) else 1
        values = rng.sample(self.talk.get(topic["x"], topic["x"]).split("|"), 4)
        threads = []
        for teller in people[:tellers]:
            hearer = rng.choice([person for person in people if person != teller])
            outsider = people[tellers] if tellers < len(people) else None
            slots = {"x": values.pop(), "about": topic["about"], "friend": self.strangers.pop().name}
            day = rng.randrange(len(self.days) - 1)
            threads.append(_Thread(topic, teller, hearer, day, values.pop(), outsider, slots))
        return threads

    def _tell(self, thread: _Thread) -> None:
        topic = thread.topic
        self.days[thread.day].append(thread.scene)
        if "do" not in topic:
            main = self._state(thread)
        elif self._chance(0.12) and self.kin[thread.teller]:
            return self._hearsay(thread)
        elif self._chance(0.12) and not topic.get("unplanned"):
            return self._plan(thread)
        else:
            main = self._event(thread)
        if main:
            self._details(thread, main)
        if self._chance(0.35):
            self._revisit(thread)
            self._say(thread, "{nothing_new}")
        return None

    def _open(self, thread: _Thread, template: str, **slots: str) -> _Line:
        """The news, with what leads up to it and what is said back."""
        roll = self.rng.random()
        if roll < 0.35:
            self._reply(thread, thread.topic["cue"])
        elif roll < 0.55:
            self._say(thread, "{teaser}")
            self._reply(thread, "{go_on}")
        elif roll < 0.75:
            self._reply(thread, "{whats_new}")
        if roll > 0.55 and self._chance(0.5):
            self._say(thread, "{lead_in}")
        line = self._say(thread, template, **slots)
        if self._chance(0.4):
            self._say(thread, f"{{{self._mood(thread)}_aside}}")
        self._reply(thread, f"{{{self._mood(thread)}_reaction}}")
        if self._chance(0.6):
            self._reply(thread, thread.topic["echo"])
        return line

    def _state(self, thread: _Thread) -> _Line | None:
        """Something that holds for a while. Returns its line unless it is later replaced."""
        topic = thread.topic
        line = self._open(thread, topic["say"])
        if "now" in topic and self._chance(0.5):
            self._revisit(thread)
            if self._chance(0.6):
                new = self._say(thread, topic["now"], x=thread.other)
                self._ask("update", thread, topic["ask"], new.answer, (new,), (line,))
                self._ask("update", thread, topic["before"], line.answer, (line,), (new,))
            else:
                idea = self._say(thread, topic["maybe"], x=thread.other)
                self._ask("update", thread, topic["ask"], line.answer, (line,), (idea,))
            self._reply(thread, "{plain_reaction}")
            return None
        self._fact(thread, topic["ask"], line)
        self._ask("yes", thread, topic["check"], "yes", (line,))
        if "now" in topic:  # only one value can hold at a time
            self._ask("no", thread, topic["check"], "no", (line,), x=thread.other)
        return line

    def _event(self, thread: _Thread) -> _Line:
        topic, rng = thread.topic, self.rng
        time = self._text(thread, "{ago}") if self._chance(0.62) else None
        did = past(self._deed(thread, marked=True))
        line = self._open(thread, "{dated_news}" if time else "{fresh_news}", did=did, time=time or "")
        self._fact(thread, topic["ask"], line)
        do = self._deed(thread)
        thread.slots.update(do=do, did=past(do))
        if when := time or self._title(thread.day):
            self._ask("when", thread, "{ask_when}", line.spelling(when), (line,))
            if self._chance(0.3):
                self._misattribute(thread, "{ask_when}", line)
        if not time and self.format:
            asked = choose(topic["ask"], rng).removesuffix("?").removesuffix(" recently")
            self._ask("dated", thread, asked + " [on {day}|in {month}]?", line.answer, (line,))
        if thread.outsider:
            self._ask("who", thread, "{ask_who}", thread.teller.name, (line,), did=_their(past(do)))
        self._ask("yes", thread, "{ask_whether}", "yes", (line,))
        if self._chance(0.15) and not topic.get("unplanned"):
            do, thread = self._deed(thread, x=thread.other), replace(thread)
            self._revisit(thread)
            denial = self._say(thread, "{denial}", do=do, did=past(do))
            self._reply(thread, "{plain_reaction}")
            self._ask("no", thread, "{ask_whether}", "no", (denial,), do=self._deed(thread, x=thread.other))
            self._ask("update", thread, topic["ask"], line.answer, (line,), (denial,))
        return line

    def _plan(self, thread: _Thread) -> None:
        time = self._text(thread, "{soon}")
        self._reply(thread, "{any_plans}")
        line = self._say(thread, "{plan}", do=self._deed(thread), time=f"<{time}>")
        self._reply(thread, "{plan_reaction}")
        do = self._deed(thread)
        self._ask("when", thread, "{ask_when_planned}", line.answer, (line,), do=do)
        self._ask("no", thread, "{ask_whether_yet}", "no", (line,), do=do, did=past(do))
        self._ask("plan", thread, "{ask_who_plans}", thread.teller.name, (line,), do=_their(do))

    def _hearsay(self, thread: _Thread) -> None:
        """News of someone whose tie to the teller was told on another day."""
        ties, group = self.kin[thread.teller].pop()
        person = next(each for each in self.strangers if (each.he, each.his, each.him) == _PRONOUNS[group])
        self.strangers.remove(person)
        thread.slots.update(friend=person.name, tie=choose(ties, self.rng))
        tie = self._say(thread, "{introduction}")
        self._reply(thread, "{regards}")
        self._later(thread)
        time, did = self._text(thread, "{ago}"), person.reworded(past(self._deed(thread, marked=True)))
        line = self._say(thread, "{hearsay}", did=did, time=time)
        self._reply(thread, "{plain_reaction}")
        by_tie = person._replace(name=f"{thread.teller.name}'s {thread.slots['tie']}")
        do = self._deed(thread)
        self._ask("chain", thread, thread.topic["ask"], line.answer, (tie, line), about=by_tie)
        self._ask(
            "chain", thread, "{ask_when}", line.spelling(time), (tie, line), about=by_tie, do=do, did=past(do)
        )
        self._ask("fact", thread, thread.topic["ask"], line.answer, (line,), about=person)
        self._ask("detail", thread, "{ask_tie}", tie.spelling(person.name), (tie,))
        self._ask("unanswerable", thread, thread.topic["ask"], None, (line,))

    def _details(self, thread: _Thread, main: _Line) -> None:
        """Each is "the hearer's question / the reply / our question". Some are never told."""
        topic, rng = thread.topic, self.rng
        details = topic.get("more", "").strip().splitlines()
        if "do" in topic:
            general = self.talk["mishap_details" if topic.get("sad") else "event_details"]
            if (topic.get("sad") or not topic.get("unplanned")) and self._chance(0.4):
                details.append(rng.choice(general))
        if "why" in topic:
            details.append(self.talk["reason"].replace("WHY", topic["why"]))
        rng.shuffle(details)
        told, far = rng.choice((1, 1, 2, 2, 3)), False
        for detail in details[:told]:
            cue, reply, asked = detail.split(" / ")
            if not far and self._chance(0.2):
                self._revisit(thread)
                far = True
            if far or self._chance(0.75):
                self._reply(thread, cue)
                if self._chance(0.25):
                    self._say(thread, "{hesitation}")
            line, asked = self._say(thread, reply), choose(asked, rng)
            if re.search(r"\{(x|do|did)\}", asked):  # the reply alone does not say what it is about
                self._ask("chain" if far else "detail", thread, asked, line.answer, (main, line))
            else:
                self._fact(thread, asked, line, "detail")
            if self._chance(0.5):
                self._reply(thread, "{plain_reaction}")
        for detail in details[told : told + 1]:
            if self._chance(0.5):
                self._ask("unanswerable", thread, detail.split(" / ")[2], None, (main,))

    def _fact(self, thread: _Thread, template: str, line: _Line, kind: str = "fact") -> None:
        if self.format and self._chance(0.12):
            asked = choose(template, self.rng).removesuffix("?")
            frame = choose(self.talk["ask_dated"], self.rng)
            asked = asked if frame.startswith("ASKED") else asked[0].lower() + asked[1:]
            self._ask("dated", thread, frame.replace("ASKED", asked), line.answer, (line,))
        else:
            self._ask(kind, thread, template, line.answer, (line,))
        if self._chance(0.5):
            self._misattribute(thread, template, line)

    def _misattribute(self, thread: _Thread, template: str, line: _Line) -> None:
        if thread.outsider:
            self._ask("unanswerable", thread, template, None, (line,), about=thread.outsider)

    def _ask(
        self,
        kind: str,
        thread: _Thread,
        template: str,
        answer: str | None,
        evidence: tuple[_Line, ...],
        rivals: tuple[_Line, ...] = (),
        about: _Person | None = None,
        **slots: str,
    ) -> None:
        person, day = about or thread.teller, self.dates[thread.day]
        slots.update(
            he=person.he,
            his=person.his,
            him=person.him,
            day=self.rng.choice(_DATES[:2]).format(d=day),
            month=f"{day:%B} [{day:%Y}|{day:%Y}|]",
        )
        text = person.reworded(self._text(thread, template, **slots)).replace("@", person.name)
        self.asked[kind].append(_Asked(capital(text).replace(" ?", "?"), answer, evidence, rivals))

    def _later(self, thread: _Thread) -> None:
        thread.day = self.rng.randrange(min(thread.day + 1, len(self.days) - 1), len(self.days))
        thread.scene = []
        self.days[thread.day].append(thread.scene)

    def _revisit(self, thread: _Thread) -> None:
        self._later(thread)
        self._reply(thread, "{revisit}")

    def _deed(self, thread: _Thread, marked: bool = False, **slots: str) -> str:
        """The event as a verb phrase, in a new wording each time."""
        do = self._text(thread, thread.topic["do"], **slots)
        return do if marked else unmark(do)[0]

    def _text(self, thread: _Thread, template: str, **slots: str) -> str:
        year = self.dates[thread.day].year - self.rng.randint(1, 6)
        return expand(template, self.rng, ChainMap(slots, thread.slots, {"year": str(year)}, self.talk))

    def _say(self, thread: _Thread, template: str, **slots: str) -> _Line:
        """Returns the sentence with the answer, or else the last."""
        lines = self._lines(self._text(thread, template, you=thread.hearer.called, **slots))
        thread.scene.append((thread.teller, lines))
        return next((line for line in lines if line.answer), lines[-1])

    def _reply(self, thread: _Thread, template: str) -> None:
        text = self._text(thread, template, you=thread.teller.called)
        thread.scene.append((thread.hearer, self._lines(text)))

    def _lines(self, text: str) -> list[_Line]:
        parts = [capital(part) for part in re.split(r"(?<=[.!?]) ", text)]
        if self.casual:
            parts = [part.lower() for part in parts]
        return [_Line(*unmark(part)) for part in parts]

    def _small_talk(self, *keys: str) -> _Scene:
        pair = self.rng.sample(self.people, 2)
        return [
            (pair[n % 2], self._lines(expand(key, self.rng, {**self.talk, "you": pair[1 - n % 2].called})))
            for n, key in enumerate(keys)
        ]

    def _lay_out(self) -> tuple[list[Paragraph], dict[_Line, Place]]:
        paragraphs, places = [], {}
        for day, scenes in enumerate(self.days):
            if not scenes:
                continue
            idle = self.rng.choice(self.talk["idle"]).split(" / ")
            scenes.insert(self.rng.randint(0, len(scenes)), self._small_talk(*idle))
            scenes = [self._small_talk("{hello}", "{hello_back}"), *scenes]
            scenes.append(self._small_talk("{bye}", "{bye_back}"))
            turns: _Scene = []
            for person, lines in (part for scene in scenes for part in scene):
                if turns and turns[-1][0] == person and len(turns[-1][1]) + len(lines) <= 5:
                    turns[-1][1].extend(lines)
                else:
                    turns.append((person, list(lines)))
            for person, lines in turns:
                places.update({line: Place(len(paragraphs), n) for n, line in enumerate(lines)})
                first, *rest = (line.text for line in lines)
                paragraphs.append(Paragraph((f"{person.name}: {first}", *rest), self._title(day)))
        return paragraphs, places

    def _title(self, day: int) -> str | None:
        return self.format and self.format.format(d=self.dates[day])

    def _mood(self, thread: _Thread) -> str:
        return "sad" if thread.topic.get("sad") else "glad" if "do" in thread.topic else "plain"

    def _chance(self, share: float) -> bool:
        return self.rng.random() < share


def _their(text: str) -> str:
    return re.sub(r"\bmy\b", "their", text).replace("myself", "themselves")
