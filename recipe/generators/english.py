"""As much English inflection as the wordings need."""

import re

from recipe.generators.wordings import load

PRONOUNS = {  # as an object, and as a possessive
    "I": ("me", "my"),
    "we": ("us", "our"),
    "he": ("him", "his"),
    "she": ("her", "her"),
    "it": ("it", "its"),
}
# The "*" of a marked answer may come between. "Plan A is" holds no article.
_BEFORE_VOWEL = re.compile(r"(?:\ba|^A)(?= \*?(?i:(?!eu|one\b)[aeio]|u[mpr]|un(?!i)|hour|8|1[18]\b))")


def conjugate(verb: str, pronoun: str, *, in_past: bool = False) -> str:
    if in_past:
        return "were" if (verb, pronoun) == ("be", "we") else past(verb)
    if verb == "be":
        return {"I": "am", "we": "are"}.get(pronoun, "is")
    if pronoun in ("I", "we"):
        return verb
    if verb.endswith(("s", "sh", "ch", "x", "o")):
        return f"{verb}es"
    return "has" if verb == "have" else re.sub(r"(?<=[^aeou])y$", "ie", verb) + "s"


def past(phrase: str) -> str:
    """A phrase that opens with a verb, in the simple past."""
    return _past_forms(phrase)[0]


def participle(phrase: str) -> str:
    return _past_forms(phrase)[-1]


def with_articles(text: str) -> str:
    """Turns "a" into "an" before a vowel sound."""
    return _BEFORE_VOWEL.sub(r"\g<0>n", text)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capital(text if text[-1] in ".?!" else f"{text}.")


def _past_forms(phrase: str) -> list[str]:
    verb, space, rest = phrase.partition(" ")
    regular = re.sub(r"(?<=[^aeou])y$", "i", verb).removesuffix("e") + "ed"
    return [form + space + rest for form in load("verbs").get(verb, regular).split()]
