"""Finding the skills in training examples, from the examples alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean, median

from dynmem.answers.items import Items, split_list
from dynmem.answers.tags import Tags
from dynmem.answers.text import Text
from dynmem.config import Model
from dynmem.data.passage import Passage, word_keys
from dynmem.skills.skill import Skill

_SAMPLE = 1000
_STANDING_EXAMPLES = 20
_SHORT_FACTS = 3
_FREE_ANSWERS = 100
_NEW_WORDS = 0.05  # for each question
_KEPT_QUESTIONS, _KEPT_WORDS = 8, 2000


def discover_skills(passages: Sequence[Passage], model: Model) -> list[tuple[Skill, list[Passage]]]:
    by_question: dict[tuple[tuple[str, ...], bool], list[Passage]] = defaultdict(list)
    pointing, open_ended = [], []
    for passage in passages:
        example = passage.example
        if example.focus and example.tags is None:
            pointing.append(passage)
        else:
            by_question[word_keys(example.question), example.tags is not None].append(passage)

    standing: list[list[Passage]] = []
    for (question, tagged), group in by_question.items():
        if tagged or _is_standing(question, group, len(passages)):
            standing.append(group)
        else:
            open_ended += group

    groups = [
        (open_ended, False, False),
        (pointing, False, True),
        *((group, True, True) for group in standing),
    ]
    return [(_skill(group, model, *manner), group) for group, *manner in groups if group]


def _is_standing(question: Sequence[str], group: Sequence[Passage], total: int) -> bool:
    """Whether a question is asked of many short texts as a whole, and names nothing in them."""
    sample = _sample(group)
    if len(group) < min(total, _STANDING_EXAMPLES) or any(passage.example.evidence for passage in sample):
        return False
    if median(len(passage.facts) for passage in sample) > _SHORT_FACTS:
        return False
    held = Counter(word for passage in sample for word in passage.vocabulary().intersection(question))
    # Where a question is all that is asked, a word that every context shares with it singles out nothing.
    alone = len(group) == total and median(len(passage.facts) for passage in sample) <= 1
    return alone or max(held.values(), default=0) < 0.9 * len(sample)


def _skill(group: Sequence[Passage], model: Model, standing: bool, reads_words: bool) -> Skill:
    questions = Counter(passage.example.question for passage in group)
    words: Counter[str] = Counter()
    for question, count in questions.items():
        words.update(dict.fromkeys(word_keys(question), count))
    return Skill(
        questions=[question for question, _ in questions.most_common(_KEPT_QUESTIONS)],
        question_words={word: count / len(group) for word, count in words.most_common(_KEPT_WORDS)},
        open_wording=sum(count == 1 for count in words.values()) > _NEW_WORDS * len(group),
        standing=standing,
        reads_words=reads_words,
        has_focus=group[0].example.focus is not None,
        answer=_kind(group, model),
    )


def _kind(group: Sequence[Passage], model: Model) -> Items | Tags | Text:
    if group[0].example.tags is not None:
        return Tags.learn(group)
    if _is_free_text(group):
        return Text.learn(group, free=True)
    if model == "fast":
        return Items.learn(group, copy=True)
    if model == "dmn+" and all(len(word_keys(passage.example.answer or "")) <= 1 for passage in group):
        return Items.learn(group, copy=False)
    return Text.learn(group, free=False)


def _is_free_text(group: Sequence[Passage]) -> bool:
    """Whether most answers are phrases that occur once, and that neither the context nor a choice gives."""
    counts = Counter(passage.example.answer for passage in group)
    sample = _sample(group)
    novel = [
        answer
        for passage in sample
        if (answer := passage.example.answer)
        and counts[answer] <= 2
        and not (passage.example.choices or all(map(passage.holds, split_list(answer))))
    ]
    if len(counts) < _FREE_ANSWERS or 2 * len(novel) <= len(sample):
        return False
    return mean(len(word_keys(answer)) for answer in novel) > 2


def _sample(group: Sequence[Passage]) -> Sequence[Passage]:
    return group[:: 1 + len(group) // _SAMPLE]
