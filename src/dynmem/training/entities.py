"""Finding the words that stand for someone or something, from how the training examples use them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from dynmem.data.passage import Passage, word_keys
from dynmem.kinds.items import Items, split_list
from dynmem.skills.frames import taking_turns
from dynmem.skills.skill import Skill

_SAMPLE = 20_000
_LEAST_TURNS = 3  # two words that take turns are often opposites, such as left and right

Words = tuple[str, ...]


def find_entities(skill: Skill, passages: Sequence[Passage]) -> set[str]:
    """Words that questions ask about, that answers copy, or that lead from the one to the other."""
    if skill.has_focus:  # what a pronoun refers to turns on what sort of name each is
        return set()
    sample = passages[:: 1 + len(passages) // _SAMPLE]
    if skill.standing:
        return _copied(skill, sample)
    asked, copied = _asked(sample), _copied(skill, sample)
    facts = {word_keys(fact) for fact in {fact for passage in sample for fact in passage.facts}}
    return asked | copied | _bridges(facts, asked, copied)


def _asked(passages: Sequence[Passage]) -> set[str]:
    """A question picks these out of its context, or they take turns in one place of a question."""
    in_question, in_context, in_both = Counter[str](), Counter[str](), Counter[str]()
    for passage in passages:
        question, context = set(word_keys(passage.example.question)), passage.vocabulary()
        in_question.update(question)
        in_context.update(context)
        in_both.update(question & context)
    picked = {
        word
        for word, count in in_question.items()
        if in_both[word] >= 0.99 * count and max(count, in_context[word]) < 0.98 * len(passages)
    }
    questions = {word_keys(passage.example.question) for passage in passages}
    return picked | (taking_turns(questions, _LEAST_TURNS) & in_context.keys())


def _copied(skill: Skill, passages: Sequence[Passage]) -> set[str]:
    if not (isinstance(skill.answer, Items) and skill.answer.longest_span):
        return set()
    answers = {passage.example.answer or "" for passage in passages}
    items = {word_keys(item) for answer in answers for item in split_list(answer)}
    return set[str]().union(*items.difference(map(word_keys, skill.answer.labels)))


def _bridges(facts: set[Words], asked: set[str], copied: set[str]) -> set[str]:
    """Whoever took the lamp and went to the loft: a word seen with one sort of entity, then another."""
    candidates, company = taking_turns(facts, _LEAST_TURNS), defaultdict(set)
    for fact in facts:
        if sorts := frozenset((word in asked, word in copied) for word in fact) - {(False, False)}:
            for word in candidates.intersection(fact):
                company[word].add(sorts)
    return {word for word, seen in company.items() if any(a.isdisjoint(b) for a, b in combinations(seen, 2))}
