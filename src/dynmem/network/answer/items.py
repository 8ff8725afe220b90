"""An answer of one or more items, each a label, a span of the context or one of the given choices."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dynmem.network.answer.decoder import END, SILENT
from dynmem.network.batch import NO_TARGET, Batch
from dynmem.network.episodic.linked_pass import ROW_WIDTH
from dynmem.network.layers import IMPOSSIBLE, Mlp
from dynmem.network.names import name_spans
from dynmem.network.outputs import Fit, Reading
from dynmem.network.ragged import take

_WORD_KEY = 16
_KEY = ROW_WIDTH + _WORD_KEY
_FINALISTS, _MANY_WORDS = 8, 1000
_COINCIDENCE = 1e-3
_UNAIDED = 0.25
_UNREAD = -25.0  # a prior below this is that of a fact which no gate opened on


@dataclass(frozen=True)
class Candidates:
    """K things that an item can be: the labels, then W*`longest_span` spans, then the C choices."""

    names: Tensor  # B K
    prior: Tensor  # B K, added to the logits
    keys: Tensor | None  # B W _KEY
    choices: Tensor | None  # B C H

    def saying(self, name: Tensor) -> Tensor:  # B -> B K
        return (self.names == name[:, None]) & (self.prior > IMPOSSIBLE / 2)


@dataclass(frozen=True)
class Picks:
    """The item of each step. `start` counts the example's own words, and is -1 where no span says it."""

    name: Tensor  # B S
    chance: Tensor  # B S
    start: Tensor  # B S
    length: Tensor  # B S


class _Item(NamedTuple):
    name: Tensor  # B
    scores: Tensor  # B K, log-probabilities
    matches: Tensor  # B K, the candidates that say it
    matching: Tensor  # B K, the scores of those alone


class ItemAnswer(nn.Module):
    """`labels` are names, END first. Candidates with the same name share their probability."""

    labels: Tensor

    def __init__(
        self,
        labels: list[int],
        longest_span: int,
        steps: int,
        width: int,
        word_width: int,
        *,
        reads_choices: bool,
        plain: bool = False,
    ) -> None:
        super().__init__()
        self.register_buffer("labels", torch.tensor(labels), persistent=False)
        self.longest_span, self.steps = longest_span, steps
        # Untrained, the score of a choice's own words is noise, and must lose to any label or span.
        self.choice_prior = 0.0 if reads_choices else IMPOSSIBLE / 10
        self.think = nn.Identity() if plain else nn.Sequential(nn.Linear(2 * width, 2 * width), nn.SiLU())
        self.label, self.choose = nn.Linear(2 * width, len(labels)), nn.Linear(2 * width, width)
        if longest_span:
            self.point, self.word_key = nn.Linear(2 * width, 2 * _KEY + 1), nn.Linear(word_width, _WORD_KEY)
        if steps > 1:
            self.said = nn.Parameter(torch.randn(len(labels), _KEY))
            self.advance = Mlp(2 * width + _KEY, 2 * width, 2 * width)

    def forward(self, batch: Batch, reading: Reading) -> Fit:
        candidates, target = self._candidates(batch, reading, 1e-4 if self.training else 1e-12), batch.target
        losses, right = [], []
        for item in islice(self._say(reading, candidates, lambda step, _: target[:, step]), target.size(1)):
            losses.append(-item.matching.logsumexp(1) * item.matches.any(1))
            if not self.training:
                was_read = (item.matches & (candidates.prior > _UNREAD)).any(1)  # or the reader would decline
                right.append((_pick(item.scores, candidates.names) == item.name) & was_read)
        hits = torch.zeros_like(target, dtype=torch.bool)
        if right:
            hits[:, : len(right)] = torch.stack(right, 1)
        return Fit(torch.stack(losses).sum(0).mean(), hits & (target != NO_TARGET))

    def predict(self, batch: Batch, reading: Reading, ranks: int = 1) -> list[Picks]:
        """The likeliest answers that differ in their first item, best first."""
        used, places = reading.memory.used, None
        if self.longest_span and used is not None and batch.mention_grid.numel() > _MANY_WORDS:
            places = _read_first(batch, used)  # no other word can be copied
            batch = replace(batch, mention_grid=batch.mention_grid.gather(1, places))
        candidates, ranked = self._candidates(batch, reading, 0), []
        taken = torch.zeros_like(candidates.names, dtype=torch.bool)

        def choose(step: int, scores: Tensor) -> Tensor:
            return _pick(scores if step else scores.masked_fill(taken, -torch.inf), candidates.names)

        for _ in range(ranks):
            picks: list[tuple[Tensor, ...]] = []
            for item in self._say(reading, candidates, choose):
                fresh = item.matches if picks else item.matches & ~taken
                chance = (item.scores.exp() * fresh).sum(1)
                taken = taken if picks else taken | fresh
                picks.append((item.name, chance, *self._best_span(item.matching, candidates, places)))
                if self.steps > 1 and (item.name == END).all():
                    break
            ranked.append(Picks(*(torch.stack(column, 1) for column in zip(*picks, strict=True))))
        return ranked

    def _say(
        self, reading: Reading, candidates: Candidates, choose: Callable[[int, Tensor], Tensor]
    ) -> Iterator[_Item]:
        """An answer's items, each named by `choose` from its step and scores."""
        state = torch.cat([reading.memory.vector, reading.question], -1)
        said = torch.zeros_like(candidates.names, dtype=torch.bool)
        for step in range(self.steps):
            scores = self._scores(state, candidates, said, step)
            name = choose(step, scores)
            matches = candidates.saying(name)
            matching = scores.masked_fill(~matches, IMPOSSIBLE)
            yield _Item(name, scores, matches, matching)
            if step + 1 < self.steps:
                state, said = self._after(state, candidates, matching), said | matches

    def _candidates(self, batch: Batch, reading: Reading, unread: float) -> Candidates:
        """`unread` is the weight of a span in a fact that no gate opened on."""
        size = len(batch.question)
        names, priors = [self.labels.expand(size, -1)], [reading.question.new_zeros(size, len(self.labels))]
        keys, choices = None, None
        if self.longest_span:
            span_names, span_prior, keys = self._spans(batch, reading, unread)
            names.append(span_names)
            priors.append(span_prior)
        all_names, prior = torch.cat(names, 1), torch.cat(priors, 1)
        if batch.choices.size(1):
            offered, real = batch.choices[:, :, 0], batch.choice_sentences > 0  # B C
            same = (all_names[:, :, None] == offered[:, None]) & (prior > IMPOSSIBLE / 2)[:, :, None]  # B K C
            limited = real.any(1, keepdim=True)
            if self.training:  # so that the answer can be found without choices too
                limited = limited & (torch.rand_like(prior[:, :1]) > _UNAIDED)
            barred = limited & ~same.any(2) & (all_names != END) & (all_names != SILENT)
            # A choice is scored by its own words only when no label or span says it.
            needed = real & ~same.any(1)
            all_names = torch.cat([all_names, offered], 1)
            own_prior = torch.where(needed, self.choice_prior, IMPOSSIBLE)
            prior = torch.cat([prior.masked_fill(barred, IMPOSSIBLE), own_prior], 1)
            vectors = reading.facts.sentences
            blank = prior.new_zeros(*real.shape, self.choose.out_features)
            choices = blank if vectors is None else take(vectors, batch.choice_sentences)
        return Candidates(all_names, prior, keys, choices)

    def _spans(self, batch: Batch, reading: Reading, unread: float) -> tuple[Tensor, Tensor, Tensor]:
        """The names and priors of all spans, and a key for each word that they may start or end on."""
        mentions, grid, memory = batch.mentions, batch.mention_grid, reading.memory
        room = take(batch.sentences.room, mentions.word)
        columns = torch.stack([mentions.word, mentions.row, mentions.unit, batch.names, room])
        word, row, unit, names, room = F.pad(columns, (0, 1))[:, grid]  # B W; padding has no room
        words = take(self.word_key(reading.facts.words), word)
        rows = words.new_zeros(*grid.shape, ROW_WIDTH) if memory.table is None else take(memory.table, row)

        # An answer is copied from a fact that was read, so the evidence always holds it.
        read = words.new_zeros(())
        if memory.used is not None:
            read = (memory.used.detach() + unread).log().clamp(min=IMPOSSIBLE)
            if self.training and memory.wanted is not None:
                soft = (memory.wanted + unread).log()
                read = read + soft - soft.detach()
            read = take(read.flatten(), unit)
        fits = room[..., None] > torch.arange(self.longest_span, device=grid.device)
        prior = torch.where(fits, read[..., None], IMPOSSIBLE)
        return name_spans(names, self.longest_span).flatten(1), prior.flatten(1), torch.cat([rows, words], 2)

    def _scores(self, state: Tensor, candidates: Candidates, said: Tensor, step: int) -> Tensor:  # B K
        thought = self.think(state)
        logits = [self.label(thought)]
        if not step:  # an answer has at least one item
            logits = [F.pad(logits[0][:, 1:], (1, 0), value=IMPOSSIBLE)]
        if candidates.keys is not None:
            queries, again = self.point(thought).split(2 * _KEY, 1)
            starts, ends = (queries.view(-1, 2, _KEY) @ candidates.keys.mT).unbind(1)  # B W
            ends = F.pad(ends, (0, self.longest_span - 1)).unfold(1, self.longest_span, 1)
            spans = (starts[..., None] + ends).flatten(1) / 2
            if step:
                spans = spans + 5 * (again - 1) * said[:, len(self.labels) :][:, : spans.size(1)]
            logits.append(spans)
        if candidates.choices is not None:
            logits.append((candidates.choices @ self.choose(thought)[..., None])[..., 0])
        return (torch.cat(logits, 1) + candidates.prior).log_softmax(1)

    def _span_part(self, values: Tensor, candidates: Candidates) -> Tensor:  # B K -> B W*longest_span
        assert candidates.keys is not None
        return values.narrow(1, len(self.labels), candidates.keys.size(1) * self.longest_span)

    def _after(self, state: Tensor, candidates: Candidates, matching: Tensor) -> Tensor:
        """The state once an item is said. `matching` scores the candidates that say it."""
        shares = matching.detach().softmax(1)
        item = shares[:, : len(self.labels)] @ self.said
        if candidates.keys is not None:
            at_word = self._span_part(shares, candidates).unflatten(1, (-1, self.longest_span)).sum(2)
            item = item + (at_word[:, None] @ candidates.keys)[:, 0]
        return state + self.advance(torch.cat([state, item], -1))

    def _best_span(
        self, matching: Tensor, candidates: Candidates, places: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        if candidates.keys is None:
            nowhere = torch.full_like(candidates.names[:, 0], -1)
            return nowhere, nowhere
        share, place = self._span_part(matching.softmax(1), candidates).max(1)
        start = place // self.longest_span
        if places is not None:
            start = places.gather(1, start[:, None])[:, 0]
        # Where a label gave the answer, a span may say the same by chance.
        return start.masked_fill(share < _COINCIDENCE, -1), place % self.longest_span + 1


def _read_first(batch: Batch, used: Tensor) -> Tensor:
    """For each example, places in `mention_grid`: those in facts that were read, then others as padding."""
    is_read = F.pad(take(used.flatten(), batch.mentions.unit) > 0, (0, 1))[batch.mention_grid]
    return is_read.argsort(dim=1, descending=True, stable=True)[:, : max(1, int(is_read.sum(1).max()))]


def _pick(scores: Tensor, names: Tensor) -> Tensor:
    """The name with the most probability over all its candidates."""
    finalists = names.gather(1, scores.topk(min(_FINALISTS, scores.size(1))).indices)  # B F
    chances = ((finalists[:, :, None] == names[:, None]) * scores.exp()[:, None]).sum(2)
    return finalists.gather(1, chances.argmax(1, keepdim=True))[:, 0]
