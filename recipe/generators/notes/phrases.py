"""Turns a relation and a subject into the words of a statement or a question."""

import re

from recipe.generators.english import PRONOUNS, participle
from recipe.generators.grammar import fill, inflect, uncapital
from recipe.generators.notes.subjects import Subject
from recipe.generators.relations import Relation
from recipe.generators.things import Things
from recipe.generators.wordings import load

# Taking V out of "follow a V diet" or "bind to port V" would leave no question.
_CLEAN_GAP = re.compile(r"(?<!port )(?<!size )(?<!firmware )V( (a|as|best|for|in|off|to)\b|$)")


def word(wording: str, subject: Subject, *, short: bool = False, past: bool = False, **slots: str) -> str:
    """Puts a subject into a wording, by name or, if `short`, as a pronoun."""
    objective, possessive = PRONOUNS[subject.pronoun]
    if short or subject.name == subject.pronoun:
        wording = re.sub(r"\bthe ([\w-]+(?: [\w-]+)?) of O\b", r"P \1", uncapital(wording))
        slots |= {"S": subject.pronoun, "O": objective, "P": possessive}
    else:
        slots |= {"S": subject.name, "O": subject.name, "P": f"{subject.name}'s"}
    return fill(inflect(uncapital(wording), subject.pronoun, past=past), slots | {"T": possessive})


def frame(things: Things, act: str, subject: Subject, relation: Relation) -> str:
    """A wording of an act, made of the relation's verb phrases or nouns; empty if it has none to suit."""
    say, frames = things.say, load("notes")["frames"][act]
    parts = [part for part in frames if getattr(relation, part) and not (relation.adds and part == "nouns")]
    if not parts:
        return ""
    part = things.rng.choices(parts, [1 if part == "nouns" else 2 for part in parts])[0]
    wording, phrase = say(frames[part]), say(getattr(relation, part))
    if part == "nouns":
        owned = say(load("notes")["owned"]["person" if subject.pronoun != "it" else "thing"])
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
        wording = re.sub(r"~do ((?:S|not|S still|S currently) )\{(phrase|gap)\}", r"~be \1{rest_\2}", wording)
        wording = re.sub(r"(still|no longer|currently|now) ~\{phrase\}", r"~be \1 {rest_phrase}", wording)
        forms |= {"rest_phrase": rest, "rest_gap": forms["gap"][3:]}
    return wording.format(own=phrase, wh=say(relation.wh), **forms)
