"""Choosing the skill that a question asks for, by the stems that it shares with each skill's questions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from dynmem.example import Example
from dynmem.kinds.text import Text
from dynmem.skills.skill import Skill
from dynmem.text import word_key, word_keys

_STEM = 5
_COMMON_WORDS, _COMMON_WEIGHT = 100, 0.05
_ENOUGH = 0.2  # of a standing question's weight
_MOST_STRANGE = 0.6  # of any other question's
_SHOWN_QUESTIONS = 3
_FACTS_AT_ONCE = 10_000


class Router:
    """`words` are those of the training text, commonest first."""

    def __init__(self, skills: Sequence[Skill], words: Sequence[str]) -> None:
        self.skills = skills
        self.common = set(_stems(words[: min(_COMMON_WORDS, len(words) // 50)]))
        self.known = [set(map(word_keys, skill.questions)) for skill in skills]
        self.cues = list(map(_cues, skills))
        self.users = Counter(stem for cues in self.cues for stem in cues)
        self._ranked = lru_cache(maxsize=2**12)(self._rank)

    def route(self, example: Example, facts: Sequence[str] | None = None) -> int | None:
        """The number of the skill, or None if the question is unlike any in training.

        `facts` stand in for the example's context.
        """
        ranked = self._ranked(example.question, example.focus is not None, example.tokens is not None)
        for number, strange in ranked:
            if not strange or self._names_things_in(facts or [example.text], example.question, strange):
                return number
        return None

    def offer(self) -> list[str]:
        """The questions to show someone whose question fits no skill."""
        each = max(1, _SHOWN_QUESTIONS // len(self.skills))
        return [question for skill in self.skills for question in skill.questions[:each]]

    def _rank(self, question: str, has_focus: bool, has_tokens: bool) -> list[tuple[int, list[str]]]:
        """The skills that may fit, best first, each with the stems that would be strange in its questions."""
        words = word_keys(question)
        stems, ranked = _stems(words), []
        for number, (skill, cues) in enumerate(zip(self.skills, self.cues, strict=True)):
            shared, known = sorted(cues.keys() & stems), words in self.known[number]
            if known or (shared and (not skill.standing or self._rewords(stems, shared, skill))):
                suits = (has_focus and skill.has_focus) or (has_tokens and skill.answer.kind == "tags")
                score = sum(
                    self._weight(stem) * cues[stem] ** 0.25 / self.users[stem] ** 2 for stem in shared
                )
                strange = [] if skill.standing or skill.open_wording else [s for s in stems if s not in cues]
                ranked.append((known, suits, score, number, strange))
        return [(number, strange) for *_, number, strange in sorted(ranked, reverse=True)]

    def _names_things_in(self, facts: Sequence[str], question: str, strange: Sequence[str]) -> bool:
        """Whether a question's new words are mostly in the context, as new names would be."""
        allowed = _MOST_STRANGE * sum(map(self._weight, _stems(word_keys(question))))
        for start in range(0, len(facts), _FACTS_AT_ONCE):
            if sum(map(self._weight, strange)) > allowed:
                text = word_key(" ".join(facts[start : start + _FACTS_AT_ONCE]))
                strange = [stem for stem in strange if stem not in text]
        return sum(map(self._weight, strange)) <= allowed

    def _rewords(self, stems: Sequence[str], shared: Sequence[str], skill: Skill) -> bool:
        """Whether a question keeps enough of a standing one, with its weightiest word or a label."""
        usual = _stems(word_keys(skill.questions[0]))
        needed = _ENOUGH * sum(map(self._weight, usual))
        heaviest = max(map(self._weight, usual), default=0)
        telling = any(
            self._weight(stem) >= heaviest or (stem not in usual and len(stem) > 2) for stem in shared
        )
        if not telling or sum(map(self._weight, shared)) < needed:
            return False
        # Putting a new word in place of one that matters asks for something else: German, not French.
        swapped = [old for old, new in zip(usual, stems, strict=False) if old != new]
        is_swap = len(usual) == len(stems) and len(swapped) == 1 and not set(stems).issubset(shared)
        return not (is_swap and self._weight(swapped[0]) >= needed)

    def _weight(self, stem: str) -> float:
        # In any language, the words that only hold a sentence together are short and common.
        return len(stem) ** 3 * (_COMMON_WEIGHT if stem in self.common else 1)


def _cues(skill: Skill) -> dict[str, float]:
    """The stems that point to a skill, with the share of its questions that hold each."""
    rarest_first = reversed(skill.question_words.items())
    cues = {stem: share for word, share in rarest_first for stem in _stems([word])}
    if skill.standing and not isinstance(skill.answer, Text):  # as in "Is it positive or negative?"
        cues |= dict.fromkeys(_stems(word for label in skill.answer.labels for word in word_keys(label)), 1.0)
    return cues


def _stems(words: Iterable[str]) -> list[str]:
    parts = (part for word in words for part in word.split("-") if any(map(str.isalnum, part)))
    return [part[:_STEM].removesuffix("s") or part for part in parts]
