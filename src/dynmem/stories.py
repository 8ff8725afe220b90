"""Small made-up stories, with questions and evidence, for the demo and for tests."""

from dataclasses import dataclass, field
from random import Random

from dynmem.example import Example

PEOPLE = ("Ines", "Omar", "Mei", "Tariq", "Noor", "Felix", "Asha", "Bruno", "Lena", "Kofi", "Yuki", "Pavel")
PLACES = ("attic", "loft", "cellar", "library", "orchard", "porch", "studio", "pantry", "harbour", "market")
LONG_PLACES = ("red shed", "blue barn", "green room", "old mill", "town hall", "north tower", "boat house")
THINGS = ("lamp", "key", "football", "map", "violin", "kettle", "letter", "umbrella", "basket", "hammer")

_MOVES = ("went to", "walked to", "ran to", "hurried to", "wandered into", "moved to", "is in")
_TAKES = ("took", "picked up", "found", "fetched", "grabbed")
_DROPS = ("dropped", "put down", "set down", "let go of")
_PASTIMES = ("slept", "sang a song", "laughed", "read for a while", "made some tea", "waited")


@dataclass
class _Story:
    """A story being told. `places` holds each known whereabouts with the facts that prove it."""

    facts: list[str] = field(default_factory=list)
    places: dict[str, tuple[str, list[int]]] = field(default_factory=dict)
    holders: dict[str, tuple[str, int]] = field(default_factory=dict)  # who took each thing, in which fact

    def tell(self, fact: str) -> int:
        self.facts.append(fact + ".")
        return len(self.facts) - 1

    def move(self, person: str, verb: str, place: str) -> None:
        self.places[person] = (place, [self.tell(f"{person} {verb} the {place}")])
        for thing, (holder, taken) in self.holders.items():
            if holder == person:
                self._place_with(person, thing, taken)

    def take(self, person: str, verb: str, thing: str) -> None:
        taken = self.tell(f"{person} {verb} the {thing}")
        self.holders[thing] = (person, taken)
        self._place_with(person, thing, taken)

    def drop(self, person: str, verb: str, thing: str) -> None:
        del self.holders[thing]
        self._place_with(person, thing, self.tell(f"{person} {verb} the {thing}"))

    def place_of(self, name: str) -> str | None:
        return self.places[name][0] if name in self.places else None

    def _place_with(self, person: str, thing: str, fact: int) -> None:
        if person in self.places:
            place, moved = self.places[person]
            self.places[thing] = (place, [fact, *moved])


def generate_stories(count: int, seed: int = 0, *, long_places: bool = False) -> list[Example]:
    """`count` questions: where a person is (one fact of evidence), or where a thing is (two).

    With `long_places`, some answers have two words.
    """
    random = Random(seed)
    places = PLACES + LONG_PLACES if long_places else PLACES
    examples: list[Example] = []
    while len(examples) < count:
        story = _tell_story(random, places)
        people = [name for name in story.places if name in PEOPLE]
        things = [name for name in story.places if name in THINGS]
        group = f"story {seed}:{len(examples)}"
        for names, article in ((things, "the "), (people, "")):
            if names:
                name = random.choice(names)
                place, evidence = story.places[name]
                question = f"Where is {article}{name}?"
                examples.append(Example(" ".join(story.facts), question, place, evidence, group=group))
    return examples[:count]


def _tell_story(random: Random, places: tuple[str, ...]) -> _Story:
    story = _Story()
    people, things = random.sample(PEOPLE, random.randint(1, 4)), random.sample(THINGS, 3)
    for _ in range(random.randint(2, 12)):
        person, chance = random.choice(people), random.random()
        here = story.place_of(person)
        free = [thing for thing in things if thing not in story.holders]
        in_reach = [thing for thing in free if story.place_of(thing) in (None, here)]
        held = [thing for thing, (holder, _) in story.holders.items() if holder == person]
        if chance < 0.12:
            story.tell(f"{person} {random.choice(_PASTIMES)}")
        elif chance < 0.42 and in_reach:
            story.take(person, random.choice(_TAKES), random.choice(in_reach))
        elif 0.42 <= chance < 0.57 and held and here:
            story.drop(person, random.choice(_DROPS), random.choice(held))
        else:
            story.move(person, random.choice(_MOVES), random.choice([p for p in places if p != here]))
    return story
