"""What holds of every generator that makes up both its text and its questions."""

import re
from random import Random

import pytest

from dynmem.training.ready.collection import Collection, Place

pytest.importorskip("faker")

from recipe.generators.chains import chains
from recipe.generators.chats import chats
from recipe.generators.comparisons import plain_comparisons
from recipe.generators.notes import notes
from recipe.generators.stories import stories
from recipe.generators.yes_no import plain_yes_no

SEEDS = {notes: 150, stories: 1500, chains: 15, chats: 25, plain_yes_no: 25, plain_comparisons: 25}
# "*" may be a bullet, and "Lumen S" and "Nimbus X" are names.
MARKUP = re.compile(
    r"[\[\]{}<>|~]|  |(?!^\* )\*|(?<!\S)(?<!Lumen )(?<!Nimbus )[NOPSTV-Z](?![\w'-])|(?<!\S)S's"
)


@pytest.fixture(scope="module", params=SEEDS, ids=lambda generate: generate.__name__)
def generate(request):
    return request.param


@pytest.fixture(scope="module")
def made(generate) -> list[Collection]:
    return [generate(Random(seed)) for seed in range(SEEDS[generate])]


def text(collection: Collection, place: Place) -> str:
    return collection.paragraphs[place.paragraph].sentences[place.sentence]


def test_a_seed_decides_the_collection(generate):
    assert generate(Random(1)) == generate(Random(1)) != generate(Random(2))


def test_every_collection_has_questions_of_named_kinds(made):
    for collection in made:
        assert collection.questions
        for question in collection.questions:
            assert question.kind
            assert len(question.text.split()) > 1, question


def test_the_answer_is_in_the_evidence(generate, made):
    for collection in made:
        for question in collection.questions:
            places = question.evidence if generate is plain_comparisons else question.evidence[-1:]
            shown = [text(collection, place) for place in places]
            if generate in (chats, plain_comparisons):  # a title or a speaker may be the answer
                for sentences, title in (collection.paragraphs[place.paragraph] for place in places):
                    shown += [title or "", sentences[0].partition(": ")[0]]
            for answer in question.answers[:1]:
                assert answer in ("yes", "no") or answer in "\n".join(shown), question


def test_rivals_are_other_sentences_than_the_evidence(made):
    for collection in made:
        for question in collection.questions:
            places = question.evidence + question.rivals
            assert len(set(places)) == len(places), question
            assert all(text(collection, place) for place in places)


def test_no_markup_of_the_wordings_is_left(made):
    for collection in made:
        lines = [line for paragraph in collection.paragraphs for line in paragraph.sentences]
        for line in lines + [question.text for question in collection.questions]:
            assert not MARKUP.search(line), line
