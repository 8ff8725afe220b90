"""Some facts of a text, asked in its place. Their answer is put back in terms of the whole."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from dynmem.answering.abstain import EMPTY_CONTEXT, NOT_STATED, withdraw
from dynmem.data.listing import sparse_listing
from dynmem.data.transcript import Origin
from dynmem.result import Answer, Span


@dataclass(frozen=True)
class Excerpt:
    whole: Sequence[str]
    indices: Sequence[int]  # rising
    origin: Callable[[int], Origin]  # of a fact of the whole
    locate: Callable[[int, Span], Span] | None = None  # needed where facts differ from their source

    @property
    def facts(self) -> list[str]:
        return [self.whole[index] for index in self.indices]

    def restore(self, answer: Answer) -> Answer:
        starts = list(accumulate((len(fact) + 1 for fact in self.facts), initial=0))

        def move(span: Span | None) -> Span | None:
            if span is None:
                return None
            first, last = bisect_right(starts, span[0]) - 1, bisect_right(starts, span[1]) - 1
            start, end = span[0] - starts[first], span[1] - starts[last]
            return self._locate(first, (start, start))[0], self._locate(last, (0, end))[1]

        if answer.reason_code == EMPTY_CONTEXT.code and len(self.indices) < len(self.whole):
            answer = withdraw(answer, NOT_STATED)
        evidence = []
        for fact in answer.evidence:
            _, source, line, title = self.origin(index := self.indices[fact.index])
            span, title = move(fact.span), title or fact.title
            evidence.append(replace(fact, index=index, span=span, title=title, source=source, line=line))
        rows = (dict(zip(self.indices, row, strict=True)) for row in answer.weights)
        return replace(
            answer,
            span=move(answer.span),
            evidence=evidence,
            words=answer.words and [replace(word, span=move(word.span)) for word in answer.words],
            entities=answer.entities and [replace(found, span=move(found.span)) for found in answer.entities],
            facts=self.whole,
            weights=[sparse_listing(len(self.whole), row) for row in rows],
        )

    def _locate(self, fact: int, span: Span) -> Span:
        if self.locate:
            return self.locate(self.indices[fact], span)
        start = self.origin(self.indices[fact]).start
        return start + span[0], start + span[1]
