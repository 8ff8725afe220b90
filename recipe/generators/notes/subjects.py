"""Who and what the notes are about, and what has been said of each."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dynmem.training.ready.collection import Place
from recipe.generators.relations import Relation, relations
from recipe.generators.things import Things
from recipe.generators.wordings import load

Steps = tuple[Place, ...]
HOLDING = ("state", "change")  # the roles of mentions that make a value true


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


def holdings(thread: list[Mention]) -> list[Mention]:
    """The mentions whose value is or was true."""
    return [mention for mention in thread if mention.role in HOLDING]


def standing(thread: list[Mention]) -> Mention | None:
    """The mention that holds now."""
    last = [mention for mention in thread if mention.role in (*HOLDING, "end")][-1:]
    return last[0] if last and last[0].role != "end" else None


class Cast:
    """The subjects of one notebook, and the relations that it records of each kind."""

    def __init__(self, things: Things, sentences: int) -> None:
        rng = things.rng
        self.rng, self.things, self.words = rng, things, load("notes")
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
        for _ in range(1 + sentences // rng.randint(10, 24)):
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

    def pick(self) -> Subject:
        return self.rng.choice(
            self.favourite if self.favourite and self.rng.random() < 0.25 else self.subjects
        )

    def unused(self, subject: Subject, among: list[Relation]) -> Relation | None:
        """A random relation, or None if the subject has it or its like already."""
        relation = self.rng.choice(among)
        links = [each for each in among if each.value in self.words["names"]]
        relation = self.rng.choice(links) if links and self.rng.random() < 0.12 else relation
        taken = {known.group or known.name for known in subject.threads} | subject.implied
        return None if (relation.group or relation.name) in taken else relation

    def other(self, kind: str, subject: Subject) -> Subject:
        known = [
            each for each in self.subjects if each.kind == kind and each is not subject and each.name != "I"
        ]
        if known and self.rng.random() < 0.7:
            return self.rng.choice(known)
        other = self.invent(kind)
        self.subjects += [other] * (self.rng.random() < (0.3 if kind == "person" else 0.8))
        return other

    def _improvise(self, kind: str) -> Relation:
        """People record attributes that no list foresees, and name them with a noun."""
        nouns, value = self.rng.choice(self.words["labels"]["thing" if kind != "person" else kind])
        noun = self.things.new(nouns)
        return Relation(noun, value, nouns=noun, group=nouns)
