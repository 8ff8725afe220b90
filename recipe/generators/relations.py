"""What can be said and asked of each kind of subject. The wordings are in wordings/.

In a wording S is the subject, O the same as an object, P its possessive and T "his" or "my".
V is the value, W the one before it, and N one of the `nouns`.
"""

from dataclasses import dataclass
from functools import cache

from recipe.generators.wordings import load


@dataclass(frozen=True, eq=False)
class Relation:
    name: str
    value: str  # a kind of subject, or wordings of a value
    says: str = ""  # whole statements
    asks: str = ""  # whole questions
    nouns: str = ""  # "manager", as in "P manager is V"
    called: str = ""  # phrases that stand for the value, to nest in a longer question
    wh: str = "What"  # asks for the V of `holds` and `moves`
    holds: str = ""  # verb phrases for the state: "live in V"
    moves: str = ""  # verb phrases for a change: "move to V"
    changes: str = ""  # whole statements of a change
    adds: bool = False  # a second value joins the first
    fixed: bool = False  # the value never changes
    common: bool = False  # noted and asked about more than the rest
    group: str = ""  # relations that are easily taken for each other; a subject has only one of them
    inverse: str = ""  # the value's relation that a fact settles too


@cache
def relations(file: str) -> dict[str, list[Relation]]:
    """By the kind of subject."""
    return {
        kind: [Relation(name, **fields) for name, fields in table.items()]
        for kind, table in load(file)["of"].items()
    }
