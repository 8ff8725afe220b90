"""Personal and work notes in which things change, and questions about how they stand."""

import random

from dynmem.training.ready.collection import Collection
from recipe.generators.notes.notebook import Notebook
from recipe.generators.notes.questions import Asker


def notes(rng: random.Random) -> Collection:
    size = round(5 * 60 ** rng.random())
    book = Notebook(rng, size)
    while len(book.paragraphs) < size:
        book.write_entry()
    questions = Asker(book).choose(min(30, 3 + size // 3))
    return Collection(book.paragraphs, questions) if questions else notes(rng)
