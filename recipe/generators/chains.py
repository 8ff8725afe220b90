"""A knowledge base of one fact a line, in which later lines correct earlier ones."""

import random
from collections import defaultdict
from typing import NamedTuple

from dynmem.training.ready.collection import Collection, Paragraph, Place, Question
from recipe.generators.asking import quote, typed
from recipe.generators.english import sentence
from recipe.generators.grammar import choose, fill
from recipe.generators.relations import Relation, relations
from recipe.generators.things import Things
from recipe.generators.wordings import load

_QUESTIONS = 30


class Entity(NamedTuple):
    name: str
    kind: str


class Fact(NamedTuple):
    subject: Entity
    relation: Relation
    value: Entity


def chains(rng: random.Random) -> Collection:
    base = _Base(rng, size=round(100 * 15 ** (rng.random() ** 1.5)))
    questions: dict[str, Question] = {}
    while len(questions) < _QUESTIONS:
        steps = rng.choices([1, 2, 3, 4], [33, 36, 23, 8])[0]
        missing = rng.random() < 0.1
        for _ in range(30):
            if question := base.ask(steps, missing):
                questions[question.text] = question
                break
    return Collection([Paragraph((line,)) for line in base.lines], list(questions.values()))


class _Base:
    def __init__(self, rng: random.Random, size: int) -> None:
        self.rng, self.things, self.size = rng, Things(rng), size
        # A narrow base has many facts of each relation, which makes near misses.
        share = rng.uniform(0.35, 1)
        self.relations = {
            kind: rng.sample(known, max(1, round(share * len(known))))
            for kind, known in relations("chains").items()
        }
        self.entities: dict[str, list[Entity]] = defaultdict(list)
        self.waiting: list[Entity] = []
        self.stated: dict[Entity, dict[Relation, list[int]]] = defaultdict(dict)
        self.implied: set[tuple[Entity, str]] = set()
        self.facts: list[Fact] = []
        self.lines: list[str] = []
        self._write(self._invent())

    def ask(self, steps: int, missing: bool) -> Question | None:
        """Follows the facts that hold from a random subject; None if they run out."""
        rng = self.rng
        start = entity = rng.choice(self.facts).subject
        path: list[Relation] = []
        evidence: list[int] = []
        rivals: list[int] = []
        seen = {start}
        for _ in range(steps - missing):
            if not self.stated[entity]:
                return None
            relation, (*outdated, last) = rng.choice(list(self.stated[entity].items()))
            entity = self.facts[last].value
            if entity in seen:
                return None
            seen.add(entity)
            path.append(relation)
            evidence.append(last)
            rivals += outdated
        if missing:
            if not (gap := self._gap(entity)):
                return None
            path.append(gap)
            evidence = evidence or [rng.choice(list(self.stated[entity].values()))[-1]]
            entity = Entity("", gap.value)
            if steps < 3 and entity.kind in self.relations and rng.random() < 0.3:
                path.append(rng.choice(self.relations[entity.kind]))
        return Question(
            typed(rng, self._nest(start, path)),
            () if missing else (quote(self.lines[evidence[-1]], entity.name),),
            tuple(Place(line, 0) for line in evidence),
            tuple(Place(line, 0) for line in rivals),
            "chains/missing" if missing else f"chains/{steps}-step",
        )

    def _gap(self, entity: Entity) -> Relation | None:
        groups = {known.group or known.name for known in self.stated[entity]}
        gaps = [
            relation
            for relation in self.relations.get(entity.kind, [])
            if (relation.group or relation.name) not in groups and (entity, relation.name) not in self.implied
        ]
        return self.rng.choice(gaps) if gaps else None

    def _nest(self, start: Entity, path: list[Relation]) -> str:
        rng, phrase, owner = self.rng, start.name, True
        for step, relation in enumerate(path, 1):
            if step == len(path) and rng.random() < 0.65:
                return fill(choose(rng, relation.asks), {"S": phrase})
            if relation.called and rng.random() < 0.5:
                wording = choose(rng, relation.called)
            else:
                # "'s" after a long phrase would attach to its last name only.
                wording = choose(rng, "the N of S; S's N" if owner else "the N of S")
            phrase = fill(wording, {"S": phrase, "N": choose(rng, relation.nouns)})
            owner = wording == "S's N"
        opening = "Who is" if path[-1].value == "person" else "What is"
        return f"{rng.choice([opening] * 8 + ['Name', 'Tell me'])} {phrase}"

    def _invent(self) -> list[Fact]:
        rng, facts = self.rng, []
        restated = rng.uniform(0.2, 0.5)
        roots = [kind for kind in self.relations if kind not in load("chains")["hubs"]]
        roots = ["person", "person", *rng.sample(roots, rng.randint(3, len(roots)))]
        taken: set[tuple[Entity, str]] = set()
        while len(facts) < self.size:
            if not self.waiting or rng.random() < 0.15:
                self._create(rng.choice(roots))
            subject = self.waiting.pop(rng.randrange(len(self.waiting)))
            known = self.relations[subject.kind]
            for relation in rng.sample(known, min(len(known), rng.randint(1, 4))):
                slot = (subject, relation.group or relation.name)
                if slot in taken or (subject, relation.name) in self.implied:
                    continue
                taken.add(slot)
                times = 1 + (rng.random() < restated) * rng.choice([1, 1, 1, 1, 1, 2])
                for value in dict.fromkeys(self._value(relation) for _ in range(times)):
                    if value != subject:
                        facts.append(Fact(subject, relation, value))
                        self.implied.add((value, relation.inverse))
        rng.shuffle(facts)
        return facts[: self.size]

    def _value(self, relation: Relation) -> Entity:
        rng, kind = self.rng, relation.value
        if kind not in self.relations:
            return Entity(self.things.say(kind), kind)
        known = self.entities[kind]
        if kind in load("chains")["hubs"]:
            reuse = len(known) / (len(known) + 3 + self.size / 120)
        else:
            reuse = 0.4 * min(1, len(known) / 10)
        # A new value cannot have a fact already that the inverse would contradict.
        return rng.choice(known) if not relation.inverse and rng.random() < reuse else self._create(kind)

    def _create(self, kind: str) -> Entity:
        entity = Entity(self.things.new(load("chains")["names"].get(kind, f"<{kind}>")), kind)
        self.entities[kind].append(entity)
        self.waiting.append(entity)
        return entity

    def _write(self, facts: list[Fact]) -> None:
        rng = self.rng
        exported = rng.random() < 0.45
        marker = rng.choice(["", "", "", "", "{}. ", "{}. ", "{}) ", "- ", "* "])
        first = rng.choice([0, 1, 1])
        wordings: dict[object, str] = {}
        for line, fact in enumerate(facts):
            subject, relation, value = fact
            key = relation if exported else (subject, relation)
            if key not in wordings or (not exported and rng.random() < 0.3):
                says = relation.says if rng.random() < 0.75 else load("chains")["says"]
                wordings[key] = fill(choose(rng, says), {"N": choose(rng, relation.nouns)})
            text = sentence(fill(wordings[key], {"S": subject.name, "V": value.name}))
            self.lines.append(marker.format(line + first) + text)
            self.facts.append(fact)
            self.stated[subject].setdefault(relation, []).append(line)
