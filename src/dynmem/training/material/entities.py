"""Finding the words that stand for someone or something, from how the training examples use them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, groupby

from dynmem.data.passage import Passage
from dynmem.kinds.items import Items, split_list
from dynmem.skills.frames import taking_turns
from dynmem.skills.skill import Skill
from dynmem.text import word_keys

_SAMPLE = 20_000
_RARE_SHARE, _PATTERN_USES = 0.02, 10
_ORDINARY = 0.6  # of the facts
_LEAST_TURNS = 3  # two words that take turns are often opposites, such as left and right

Words = tuple[str, ...]


def find_entities(skill: Skill, passages: Sequence[Passage]) -> set[str]:
    """Words that questions ask about, that answers copy, or that lead from the one to the other."""
    if skill.has_focus:  # what a pronoun refers to turns on what sort of name each is
        return set()
    sample = passages[:: 1 + len(passages) // _SAMPLE]
    if skill.standing:
        return copied_words(skill, sample)
    in_question, in_context, in_both = Counter[str](), Counter[str](), Counter[str]()
    for passage in sample:
        question, context = set(word_keys(passage.example.question)), passage.vocabulary()
        in_question.update(question)
        in_context.update(context)
        in_both.update(question & context)
    facts = {word_keys(fact) for fact in {fact for passage in sample for fact in passage.facts}}
    asked, copied = _asked(sample, facts, in_question, in_context, in_both), copied_words(skill, sample)
    rare = {word for word, count in in_context.items() if count < _RARE_SHARE * len(sample)}
    slots = rare if _is_regular(facts, rare | asked | copied) else set()
    return asked | copied | slots | _bridges(_blank(facts, slots - asked - copied), asked, copied)


def _is_regular(facts: set[Words], varying: set[str]) -> bool:
    """Whether most facts are a few patterns filled in, as in a log. Then its rare words are identifiers."""
    patterns = Counter(_blank(facts, varying))
    return 2 * sum(count for count in patterns.values() if count >= _PATTERN_USES) > len(facts)


def _blank(facts: Iterable[Words], words: set[str]) -> list[Words]:
    return [tuple("" if word in words else word for word in fact) for fact in facts]


def _asked(
    passages: Sequence[Passage],
    facts: set[Words],
    in_question: Counter[str],
    in_context: Counter[str],
    in_both: Counter[str],
) -> set[str]:
    """A question picks these out of its context, or they take turns in one place of a question."""
    picked = {
        word
        for word, count in in_question.items()
        if in_both[word] >= 0.99 * count and max(count, in_context[word]) < 0.98 * len(passages)
    }
    questions = {word_keys(passage.example.question) for passage in passages}
    asked = picked | (taking_turns(questions, _LEAST_TURNS) & in_context.keys())
    # Among questions of many sorts, "the" looks asked about. But most facts have it, and it never varies.
    uses = Counter(word for fact in facts for word in asked.intersection(fact))
    common = {word for word, count in uses.items() if count > _ORDINARY * len(facts) > _PATTERN_USES}
    return asked - (common - taking_turns(questions, 2))


def copied_words(skill: Skill, passages: Sequence[Passage]) -> set[str]:
    """The words of the answers that are copied from a context."""
    if not (isinstance(skill.answer, Items) and skill.answer.longest_span):
        return set()
    answers = {passage.example.answer or "" for passage in passages}
    items = {word_keys(item) for answer in answers for item in split_list(answer)}
    return set[str]().union(*items.difference(map(word_keys, skill.answer.labels)))


def _bridges(facts: Sequence[Words], asked: set[str], copied: set[str]) -> set[str]:
    """Whoever took the lamp and went to the loft: a word seen with one sort of entity, then another."""
    candidates, company = taking_turns(facts, _LEAST_TURNS), defaultdict(set)
    joins = Counter[str]()  # less the facts in which it does not: a verb stands between two entities
    for fact in facts:
        if sorts := frozenset((word in asked, word in copied) for word in fact) - {(False, False)}:
            runs = sum(naming for naming, _ in groupby(word in asked or word in copied for word in fact))
            for word in candidates.intersection(fact):
                company[word].add(sorts)
                joins[word] += 1 if runs > 1 else -1
    return {
        word
        for word, seen in company.items()
        if any(a.isdisjoint(b) for a, b in combinations(seen, 2)) and joins[word] < 0
    }
