"""Choosing the skill that a question asks for."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from dynmem.answers.text import Text
from dynmem.data.passage import word_keys
from dynmem.skills.skill import Skill

_STEM = 5
_COMMON_WEIGHT = 0.05
_ENOUGH = 0.2
_SHOWN_QUESTIONS = 3


class Router:
    """`common` are the commonest words of the training text, which say little about what is asked."""

    def __init__(self, skills: Sequence[Skill], common: Sequence[str]) -> None:
        self.skills, self.common = skills, set(map(_stem, common))
        self.known = [set(map(word_keys, skill.questions)) for skill in skills]
        self.cues = [_cues(skill) for skill in skills]
        self.users = Counter(stem for cues in self.cues for stem in cues)
        self.route = lru_cache(maxsize=2**12)(self._route)

    def offer(self) -> str:
        """What to tell someone whose question fits no skill."""
        shown = [
            q
            for skill in self.skills
            for q in skill.questions[: 1 if len(self.skills) > 1 else _SHOWN_QUESTIONS]
        ]
        return "This model was not trained on such a question. It can answer questions like: " + " | ".join(
            shown
        )

    def _route(self, question: str, has_focus: bool = False, has_tags: bool = False) -> int | None:
        words = word_keys(question)
        stems = {_stem(word) for word in words if any(map(str.isalnum, word))}
        ranked = []
        for number, (skill, cues) in enumerate(zip(self.skills, self.cues, strict=True)):
            shared = stems & cues.keys()
            known = words in self.known[number]
            if known or (shared and (not skill.standing or self._rewords(words, shared, skill))):
                score = sum(
                    self._weight(stem) * cues[stem] ** 0.25 / self.users[stem] ** 2 for stem in sorted(shared)
                )
                suits = (skill.has_focus == has_focus and has_focus) or (
                    has_tags and skill.answer.kind == "tags"
                )
                ranked.append((suits, known, score, number))
        return max(ranked)[-1] if ranked else None

    def _rewords(self, words: Sequence[str], shared: set[str], skill: Skill) -> bool:
        """Whether a question keeps enough of what matters in a standing one."""
        usual = list(map(_stem, word_keys(skill.questions[0])))
        needed = _ENOUGH * sum(map(self._weight, usual))
        if sum(map(self._weight, shared)) < needed:
            return False
        # Putting another word in place of one that matters asks for something else: German, not French.
        swapped = [old for old, new in zip(usual, map(_stem, words), strict=False) if old != new]
        return not (len(usual) == len(words) and len(swapped) == 1 and self._weight(swapped[0]) >= needed)

    def _weight(self, stem: str) -> float:
        # In any language, the words that only hold a sentence together are short and common.
        return len(stem) ** 3 * (_COMMON_WEIGHT if stem in self.common else 1)


def _cues(skill: Skill) -> dict[str, float]:
    """The stems that point to a skill: those of its questions and, for a standing question, of its labels."""
    cues: dict[str, float] = {}
    for word, share in skill.question_words.items():
        cues[_stem(word)] = max(share, cues.get(_stem(word), 0))
    if skill.standing and not isinstance(skill.answer, Text):
        cues |= {_stem(word): 1 for label in skill.answer.labels[:100] for word in word_keys(label)}
    for word in list(skill.question_words):
        cues |= {_stem(part): skill.question_words[word] for part in word.split("-") if part != word}
    return cues


def _stem(word: str) -> str:
    return word[:_STEM].removesuffix("s") or word
