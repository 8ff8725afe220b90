"""The people who talk in a chat, or are talked about."""

import re
from typing import NamedTuple

from recipe.generators.english import PRONOUNS
from recipe.generators.wordings import load


class Person(NamedTuple):
    name: str
    called: str  # the name and its short forms, as wordings
    group: str  # "women" or "men"

    @property
    def pronouns(self) -> dict[str, str]:
        he = "she" if self.group == "women" else "he"
        him, his = PRONOUNS[he]
        return {"he": he, "him": him, "his": his}

    def reworded(self, text: str) -> str:
        """From the first person to the third."""
        him, his = self.pronouns["him"], self.pronouns["his"]
        words = {"my": his, "me": him, "myself": f"{him}self"}
        return re.sub(r"\b(my|me|myself)\b", lambda found: words[found[0]], text)


def everyone() -> list[Person]:
    return [
        Person(name.split("/")[0], name.replace("/", "|"), group)
        for group in ("women", "men")
        for name in load("chat_talk")[group].split()
    ]


def their(text: str) -> str:
    return re.sub(r"\bmy\b", "their", text).replace("myself", "themselves")
