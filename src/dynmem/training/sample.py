"""Something to ask a model, for people to try. It is saved with the model, so it holds no rare word."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

from dynmem.answering.options import Options
from dynmem.answering.predictor import Predictor
from dynmem.data.passage import Passage
from dynmem.example import Example
from dynmem.metrics import rightness
from dynmem.skills.skill import Sample
from dynmem.text import word_key, word_keys, word_spans

_RARE = 10  # uses in training
_TRIED, _FACTS, _WORDS = 8, range(4, 9), range(8, 60)
_LONGEST = 2000  # characters


def make_sample(examples: Sequence[Example], uses: Counter[str], predictor: Predictor) -> Sample | None:
    """A short training example of common words, with any rare one replaced by random letters and digits."""

    def drawbacks(passage: Passage) -> tuple[float, ...]:
        words = [word for fact in passage.facts[: _WORDS.stop] for word in word_keys(fact)]
        rare = sum(uses[word] < _RARE for word in words) / max(1, len(words))
        steps = min(2, len(passage.example.evidence or ()))
        return len(words) not in _WORDS, round(rare, 1), -steps, len(passage.facts) not in _FACTS, len(words)

    passages = sorted((Passage(e) for e in examples if e.answer or e.tags), key=drawbacks)[:_TRIED]
    disguised = [_disguise(p, uses) for p in map(_shorten, passages) if len(p.example.text) <= _LONGEST]
    trials = [trial for trial in predictor.stream(disguised, Options()) if trial[1].text is not None]
    if not trials:
        return None
    best, answer = max(trials, key=lambda trial: round(rightness(*trial)))
    return Sample(context=list(answer.facts), question=best.question, focus=best.focus, choices=best.choices)


def _shorten(passage: Passage) -> Passage:
    """A long context keeps its evidence and its last few facts."""
    example, count = passage.example, len(passage.facts)
    if count <= _FACTS.stop or example.focus or example.tags:
        return passage
    kept = sorted({*(example.evidence or ()), *range(count - _FACTS.start, count)})
    return Passage(replace(passage.only(kept), answer=example.answer))


def _disguise(passage: Passage, uses: Counter[str]) -> Example:
    """Lengths are kept, and with them every offset."""
    example, random, stand_ins = passage.example, Random(0), dict[str, str]()

    def draw(character: str) -> str:
        if not character.isalnum():
            return character
        return random.choice(
            digits if character.isdigit() else ascii_uppercase if character.isupper() else ascii_lowercase
        )

    def hide(text: str) -> str:
        characters = list(text)
        for start, end in word_spans(text):
            if uses[word_key(word := text[start:end])] < _RARE:
                characters[start:end] = stand_ins.setdefault(word, "".join(map(draw, word)))
        return "".join(characters)

    text = example.text
    # As a list, facts lie one space apart.
    focus = example.focus if " ".join(passage.facts) == text else None
    answer, choices = (
        example.answer and hide(example.answer),
        example.choices and list(map(hide, example.choices)),
    )
    return Example(
        list(map(hide, passage.facts)), hide(example.question), answer, focus=focus, choices=choices
    )
