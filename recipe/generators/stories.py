"""Short stories in which people go about, and take, leave and give things."""

import random
from dataclasses import dataclass, field
from typing import NamedTuple

from dynmem.training.ready.collection import Collection, Paragraph, Place, Question
from recipe.generators.asking import in_order, quote, typed
from recipe.generators.english import sentence
from recipe.generators.grammar import fill, has_slot, inflect
from recipe.generators.things import Things
from recipe.generators.wordings import load

Steps = tuple[int, ...]  # numbers of sentences


class Known(NamedTuple):
    value: str
    steps: Steps


@dataclass(eq=False)
class Person:
    name: str
    pronoun: str
    visits: list[Known] = field(default_factory=list)
    unreal: list[Known] = field(default_factory=list)  # places only planned or denied
    denied: list[Known] = field(default_factory=list)

    @property
    def place(self) -> str | None:
        return self.visits[-1].value if self.visits else None


@dataclass(eq=False)
class Item:
    name: str
    holder: Person | None = None
    room: str | None = None  # where it can be picked up
    lies: Known | None = None
    last: Steps = ()  # how it came to be held or left
    handled: list[int] = field(default_factory=list)
    holders: list[Person] = field(default_factory=list)
    giver: Person | None = None


def stories(rng: random.Random) -> Collection:
    story = _Story(rng)
    length = rng.choice([rng.randint(2, 6), rng.randint(4, 14), rng.randint(8, 25)])
    while len(story.lines) < length:
        story.go_on()
    for person in story.people:
        story.ask_of_person(person)
    for item in story.items:
        story.ask_of_item(item)
    if not story.questions:
        return stories(rng)
    questions = rng.sample(story.questions, min(len(story.questions), 2 + length // 2))
    if story.as_lines:
        return Collection([Paragraph((line,)) for line in story.lines], questions)
    return Collection([Paragraph(tuple(story.lines))], questions)


class _Story:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.things, self.words = rng, Things(rng), load("stories")
        self.people = [self._person() for _ in range(rng.randint(1, 4))]
        self.items = [Item(name) for name in self._distinct("<object>", rng.randint(1, 4))]
        self.places = self._distinct("<place>", rng.randint(3, 7))
        self.as_lines, self.past = rng.random() < 0.5, rng.random() < 0.88
        self.pronouns, self.openers = rng.choice([0, 0.4, 0.8]), rng.choice([0, 0.15, 0.4])
        self.lines: list[str] = []
        self.questions: list[Question] = []
        self.actor: Person | None = None
        # What "she" and "it" would mean in the next sentence, and the sentence that named it.
        self.named: dict[Person | Item, int] = {}

    def go_on(self) -> None:
        rng = self.rng
        person = self.actor if self.actor and rng.random() < 0.45 else rng.choice(self.people)
        other, item = rng.choice(self.people), rng.choice(self.items)
        place = rng.choice([place for place in self.places if place != person.place])
        act = rng.choices(["go", "handle", "idle", "plan", "deny"], [38, 46, 7, 5, 4])[0]
        if act == "idle":
            self._tell("idle", person)
        elif act in ("plan", "deny"):
            if item.holder is not person and rng.random() < 0.3:
                item.handled.append(self._tell("not_take", person, item)[-1])
            else:
                person.unreal.append(Known(place, self._tell(act, person, place=place)))
                person.denied += person.unreal[-1:] * (act == "deny")
        elif act == "go":
            self._go(person, other, item, place)
        elif item.holder:
            self._part_with(item.holder, other, item)
        elif not item.holders and not item.lies and rng.random() < 0.2:
            steps = self._tell("lie", None, item, place=place)
            self._pass(item, None, steps)
            item.room, item.lies = place, Known(place, steps)
        elif item.room and item.room != person.place:
            self._go(person, other, item, item.room)
        elif item.room == person.place or not item.holders:
            fetched = rng.random() < 0.15
            steps = self._tell("take_along" if fetched else "take", person, item, place=place)
            self._pass(item, person, steps)
            person.visits += [Known(place, steps)] * fetched

    def ask_of_person(self, person: Person) -> None:
        rng, visits = self.rng, person.visits
        said = [known.steps[-1] for known in visits + person.unreal]
        slots = {"S": person.name}
        if person.denied and rng.random() < 0.5:
            denial = person.denied[-1]
            if not visits or (visits[-1].steps < denial.steps and denial.value != person.place):
                self._ask("is_in", slots | {"V": denial.value}, "no", denial.steps)
        if not visits:
            near = said or [n for n, line in enumerate(self.lines) if person.name in line]
            if near:
                self._ask("where", slots, None, (near[-1],))
            return
        now = visits[-1]
        self._ask("where", slots, now.value, now.steps, said)
        if rng.random() < 0.12:
            self._ask("where", {"S": self._person().name}, None, now.steps)
        if rng.random() < 0.4:
            place = self._right_or_wrong(now.value, [known.value for known in visits + person.unreal])
            self._ask("is_in", slots | {"V": place}, _yes(place == now.value), now.steps, said)
        if sum(each.place == now.value for each in self.people) == 1 and rng.random() < 0.2:
            self._ask("who_in", {"V": now.value}, person.name, now.steps)
        step = rng.randrange(len(visits))
        here = visits[step]
        if [known.value for known in visits].count(here.value) == 1:
            slots["V"] = here.value
            if step and rng.random() < 0.6:
                before = visits[step - 1]
                self._ask("before", slots, before.value, here.steps + before.steps, said)
            elif step + 1 < len(visits) and rng.random() < 0.4:
                after = visits[step + 1]
                self._ask("after", slots, after.value, here.steps + after.steps, said)
        held = [item for item in self.items if item.holder is person]
        if len(held) == 1 and rng.random() < 0.4:
            self._ask("carrying", slots, held[0].name, held[0].last)

    def ask_of_item(self, item: Item) -> None:
        rng, holder, slots = self.rng, item.holder, {"X": f"the {item.name}"}
        if not item.last:
            if item.handled or rng.random() < 0.3:
                near = item.handled[-1] if item.handled else rng.randrange(len(self.lines))
                self._ask(rng.choice(["where_thing", "who_has"]), slots, None, (near,))
            return
        where = item.lies
        if holder and holder.visits:
            where = Known(holder.visits[-1].value, item.last + holder.visits[-1].steps)
        if where:
            moves = [known for person in item.holders[-1:] for known in person.visits + person.unreal]
            rivals = item.handled + [known.steps[-1] for known in moves]
            self._ask("where_thing", slots, where.value, where.steps, rivals)
            if where.value in self.places and rng.random() < 0.25:
                place = self._right_or_wrong(where.value, [known.value for known in moves])
                self._ask("thing_in", slots | {"V": place}, _yes(place == where.value), where.steps, rivals)
        if holder and rng.random() < 0.6:
            self._ask("who_has", slots, holder.name, item.last, item.handled)
        if item.holders and rng.random() < 0.3:
            person = rng.choice(item.holders[-2:])
            self._ask("has", slots | {"S": person.name}, _yes(person is holder), item.last, item.handled)
        if holder and item.giver and item.holders.count(holder) == 1 and rng.random() < 0.5:
            self._ask("who_gave", slots | {"S": holder.name}, item.giver.name, item.last)

    def _go(self, person: Person, other: Person, item: Item, place: str) -> None:
        if other is not person and other.place != place and self.rng.random() < 0.12:
            steps = self._tell("go_together", person, other=other, place=place)
            other.visits.append(Known(place, steps[-1:]))
        elif item.holder is person and self.rng.random() < 0.2:
            steps = item.last = self._tell("carry", person, item, place=place)
            item.giver = None
            item.handled.append(steps[-1])
        else:
            steps = self._tell(
                "go" if person.visits or self.rng.random() < 0.8 else "be", person, place=place
            )
        person.visits.append(Known(place, steps))

    def _part_with(self, person: Person, other: Person, item: Item) -> None:
        chance = self.rng.random()
        if other is not person and chance < 0.5:
            if other.place == person.place:
                self._pass(item, other, self._tell("give", person, item, other)[-2:])
                item.giver = person
            elif person.place:
                other.visits.append(Known(person.place, self._tell("go", other, place=person.place)))
        elif chance > 0.85:
            spot = self.things.say("in <container>; on <surface>; under <surface>")
            preposition, name = spot.split(" ", 1)
            steps = self._tell("put", person, item, place=f"{preposition} the {name}")
            self._pass(item, None, steps)
            item.lies = Known(name, steps)
        elif chance > 0.55:
            self._pass(item, None, self._tell("drop", person, item))
            if person.visits:
                item.lies = Known(person.visits[-1].value, item.last + person.visits[-1].steps)

    def _pass(self, item: Item, holder: Person | None, steps: Steps) -> None:
        item.room = item.holder.place if item.holder and not holder else None
        item.holder, item.last, item.lies, item.giver = holder, steps, None, None
        item.handled.append(steps[-1])
        item.holders += [holder] if holder else []

    def _tell(
        self,
        act: str,
        person: Person | None,
        item: Item | None = None,
        other: Person | None = None,
        place: str = "",
    ) -> Steps:
        """Adds a sentence. The steps are those that name its pronouns, and then itself."""
        number, wording = len(self.lines), self.things.say(self.words["acts"][act])
        slots, named = {"V": place, "Y": other.name if other else ""}, {}
        if person and has_slot(wording, "S"):
            short = not other and wording.startswith("S ") and self._may_shorten(person)
            slots["S"] = person.pronoun if short else person.name
            slots["T"] = "her" if person.pronoun == "she" else "his"
            named[person] = self.named[person] if short else number
        if item:
            short = (
                bool(person) and not wording.endswith(("up X", "down X", "Y X")) and self._may_shorten(item)
            )
            short = short and not wording.startswith("X") and " up X" not in wording
            slots["X"] = "it" if short else f"the {item.name}"
            named[item] = self.named[item] if short else number
        if self.lines and self.past and wording.startswith("S ") and self.rng.random() < self.openers:
            wording = f"{self.things.say(self.words['openers'])} {wording}"
        self.lines.append(sentence(fill(inflect(wording, past=self.past), slots)))
        self.actor = person
        self.named = {each: at for each, at in named.items() if not other or each is item}
        return in_order(*sorted(named.values()), number)

    def _may_shorten(self, mentioned: Person | Item) -> bool:
        return mentioned in self.named and self.rng.random() < self.pronouns

    def _ask(
        self,
        kind: str,
        slots: dict[str, str],
        answer: str | None,
        steps: Steps,
        rivals: list[int] | None = None,
    ) -> None:
        if answer and answer not in ("yes", "no"):
            # Behind a pronoun, the answer is in the sentence that names it.
            holding = [step for step in steps if quote(self.lines[step], answer) in self.lines[step]][-1]
            steps, answer = (*steps, holding), quote(self.lines[holding], answer)
        self.questions.append(
            Question(
                typed(self.rng, fill(self.things.say(self.words["asks"][kind]), slots)),
                (answer,) if answer else (),
                tuple(map(self._place, in_order(*steps))),
                tuple(map(self._place, sorted(set(rivals or ()) - set(steps)))),
                f"stories/{kind if answer else 'missing'}",
            )
        )

    def _place(self, number: int) -> Place:
        return Place(number, 0) if self.as_lines else Place(0, number)

    def _right_or_wrong(self, right: str, tempting: list[str]) -> str:
        wrong = [place for place in tempting if place != right] or [p for p in self.places if p != right]
        return right if self.rng.random() < 0.55 else self.rng.choice(wrong)

    def _person(self) -> Person:
        pronoun, pool = self.rng.choice([("she", "<woman>"), ("he", "<man>")])
        name = self.things.new(pool)
        return Person(f"{name} {self.things.say('<surname>')}" if self.rng.random() < 0.12 else name, pronoun)

    def _distinct(self, pool: str, count: int) -> list[str]:
        """No name is part of another, as "lamp" is of "old lamp"."""
        names: list[str] = []
        while len(names) < count:
            name = self.things.say(pool)
            if not any(name in known or known in name for known in names):
                names.append(name)
        return names


def _yes(true: bool) -> str:
    return "yes" if true else "no"
