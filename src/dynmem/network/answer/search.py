"""Beam search over any decoder."""

import torch
from torch import Tensor

from dynmem.network.answer.decoder import END, Decoder, State
from dynmem.network.layers import IMPOSSIBLE


def beam_search(decoder: Decoder, state: State, beam: int, limits: Tensor) -> tuple[Tensor, Tensor]:
    """The best answers (B S, padded with END) and their mean log-probability a symbol (B).

    An example's answer ends after `limits` symbols at the latest.
    """
    size, device = len(limits), limits.device
    best = torch.full((size, int(limits.max()) + 1), END, device=device)
    best_score = torch.full((size,), -torch.inf, device=device)
    active = torch.arange(size, device=device)  # examples still being written, each with equally many rows
    written, totals = torch.full((size, 1), END, device=device), torch.zeros(size, 1, device=device)
    for length in range(1, best.size(1) + 1):
        features, state = decoder.advance(written[:, -1:], state)
        scores = decoder.logits(features[:, 0]).log_softmax(1).view(*totals.shape, -1) + totals[..., None]
        first_row = totals.size(1) * torch.arange(len(active), device=device)

        ended, row = (scores[..., END] / length).max(1)
        better = ended > best_score[active]
        best_score[active[better]] = ended[better]
        best[active[better], : length - 1] = written[(first_row + row)[better], 1:]

        scores[..., END] = IMPOSSIBLE
        totals, picks = scores.flatten(1).topk(min(beam, scores.size(2)))
        # An example is done once its likeliest unfinished answer has fallen behind a finished one.
        going = (totals[:, 0] / (length + 1) > best_score[active]) & (length <= limits[active])
        active, totals, picks = active[going], totals[going], picks[going]
        if not len(active):
            break
        rows = (first_row[going, None] + picks // scores.size(2)).flatten()
        written = torch.cat([written[rows], picks.view(-1, 1) % scores.size(2)], 1)
        state = tuple(part.index_select(0, rows) for part in state)
    return best, best_score
