"""Hits and answers, in terms of the user's own text."""

from collections import defaultdict
from collections.abc import Sequence

from dynmem.answering.ready.dates import anchor
from dynmem.answering.ready.passages import Passages
from dynmem.answering.ready.passes import Episodes
from dynmem.answering.ready.reading import Reading
from dynmem.answering.ready.retrieval import Sentence, Shortlist
from dynmem.answering.ready.spans import Guess
from dynmem.data.listing import sparse_listing
from dynmem.memory.openings import speaker_label
from dynmem.result import Answer, Evidence, Hit, Span

_MATTERS, _EVIDENCE, _IDLE = 0.25, 0.5, 0.1  # chances


def hits(text: Passages, scores: dict[int, float], listed: Shortlist, episodes: Episodes) -> list[Hit]:
    """In each passage its likeliest sentence is marked, and any other that matters."""
    marked: dict[int, list[Evidence]] = {passage: [] for passage in scores}
    for number, chance in episodes.chances().items():
        sentence = listed.sentences[number]
        if sentence.passage in marked and (chance > _MATTERS or not marked[sentence.passage]):
            fact, span = text.parts(sentence.passage)[sentence.place]
            marked[sentence.passage].append(_evidence(text, fact, span, episodes.first_pass(number), chance))
    found = []
    for passage, score in scores.items():
        facts = text.facts_of(passage)
        start, end = (text.text.locate(fact, (0, len(text.facts[fact]))) for fact in (facts[0], facts[-1]))
        whole, span = " ".join(text.facts[fact] for fact in facts), (start[0], end[1])
        first = text.text.origin(facts[0])
        sentences = sorted(marked[passage], key=lambda sentence: sentence.span or ())
        found.append(
            Hit(whole, min(score, 1.0), passage, first.source, first.line, first.title, span, sentences)
        )
    return found


def answer(text: Passages, reading: Reading, best: Guess | None, confidence: float) -> Answer:
    """The evidence is the likeliest chain through the answer's sentence, and what else the gates favour."""
    sentences, episodes = reading.listed.sentences, reading.episodes
    passes = {n: episodes.first_pass(n) for n, chance in episodes.chances().items() if chance > _EVIDENCE}
    if best:
        passes |= {number: step for step, number in enumerate(_chain(reading, best.segment.sentence))}
    facts = {
        number: text.parts(sentences[number].passage)[sentences[number].place].fact
        for number in {*reading.kept, *passes}
    }
    rows: list[defaultdict[int, float]] = [defaultdict(float) for _ in episodes.passes]
    for row, found in zip(rows, episodes.passes, strict=True):
        for number, fact in facts.items():
            row[fact] = min(1.0, round(row[fact] + found.get(number, 0.0), 4))
    while len(rows) > max(passes.values(), default=0) + 1 and max(rows[-1].values()) < _IDLE:
        rows.pop()
    steps = {facts[number]: step for number, step in sorted(passes.items(), key=lambda item: -item[1])}
    return Answer(
        text=best and wording(reading, best),
        confidence=confidence,
        span=best and _span(text, sentences, best),
        evidence=[
            _evidence(text, fact, None, step, max(row[fact] for row in rows))
            for fact, step in sorted(steps.items(), key=lambda item: item[::-1])
        ],
        question=reading.asked,
        facts=text.facts,
        weights=[sparse_listing(len(text.facts), row) for row in rows],
    )


def wording(reading: Reading, best: Guess) -> str:
    if best.segment.kind != "sentence" or best.text.lower() in reading.asked.lower():
        return best.text
    if reading.asked.lower().startswith("how"):  # "How long ago?" wants no date
        return best.text
    sentence = reading.listed.sentences[best.segment.sentence]
    return anchor(best.text, speaker_label(sentence.opening)[1] or sentence.title or "")


def _chain(reading: Reading, through: int) -> Sequence[int]:
    """`through` is -1 for yes and no, which stand in no sentence."""
    episodes, kept = reading.episodes, set(reading.kept)
    chains = {
        chain: episodes.endings.get(chain, chance / 2)
        for chain, chance in episodes.chains.items()
        if (through < 0 or through in chain) and kept.issuperset(chain)
    }
    return max(chains, key=chains.__getitem__, default=(through,))


def _span(text: Passages, sentences: Sequence[Sentence], best: Guess) -> Span | None:
    if best.segment.kind not in ("sentence", "label"):
        return None
    sentence = sentences[best.segment.sentence]
    fact, (start, _) = text.parts(sentence.passage)[sentence.place if best.segment.kind == "sentence" else 0]
    return text.text.locate(fact, (start + best.span[0], start + best.span[1]))


def _evidence(text: Passages, fact: int, span: Span | None, step: int, weight: float) -> Evidence:
    whole, origin = text.facts[fact], text.text.origin(fact)
    start, end = span or (0, len(whole))
    place, weight = text.text.locate(fact, (start, end)), min(1.0, round(weight, 4))
    return Evidence(fact, whole[start:end], step + 1, weight, place, origin.title, origin.source, origin.line)
