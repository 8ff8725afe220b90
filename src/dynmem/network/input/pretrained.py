"""A pretrained transformer in the place of word vectors."""

from typing import Self

import torch
from torch import Tensor, nn

from dynmem.network.batch import Sentences
from dynmem.network.ragged import length_groups, sum_by, take

_PIECES_A_CALL, _CALL_COST = 4096, 48


class PretrainedWords(nn.Module):
    """A spelling's features are its pieces, and a word's state is that of its first piece.

    A sentence of more than `most_pieces` is read in consecutive windows.
    """

    before: Tensor
    after: Tensor

    def __init__(
        self, model: nn.Module, before: list[int], after: list[int], most_pieces: int, *, frozen: bool
    ) -> None:
        super().__init__()
        self.model, self.frozen, self.window = model, frozen, most_pieces - len(before) - len(after)
        self.register_buffer("before", torch.tensor(before, dtype=torch.long), persistent=False)
        self.register_buffer("after", torch.tensor(after, dtype=torch.long), persistent=False)
        model.requires_grad_(not frozen)
        # The piece table is a third of the weights, and few of its rows would be touched.
        model.get_input_embeddings().requires_grad_(False)  # type: ignore[operator]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.model.train(mode and not self.frozen)
        return self

    def forward(self, sentences: Sentences) -> Tensor:  # N E
        bags = sentences.spellings
        counts = bags.starts.diff(append=bags.starts.new_tensor([len(bags.features)]))[
            sentences.spelling
        ]  # N
        word, first_piece = torch.repeat_interleave(counts), counts.cumsum(0) - counts
        index = torch.arange(len(word), device=word.device)
        pieces = bags.features[bags.starts[sentences.spelling][word] + index - first_piece[word]]

        totals = sum_by(sentences.sentence, counts, len(sentences.lengths))
        position = index - (totals.cumsum(0) - totals)[sentences.sentence[word]]
        starts = (position % self.window == 0).nonzero()[:, 0]
        lengths, order = starts.diff(append=starts.new_tensor([len(pieces)])).sort(stable=True)
        states, places = [], []
        for first, stop, longest in length_groups(lengths.tolist(), _CALL_COST):
            for rows in torch.arange(first, stop, device=word.device).split(
                max(1, _PIECES_A_CALL // longest)
            ):
                grid = starts[order[rows], None] + torch.arange(longest, device=word.device)
                real = grid < (starts[order[rows]] + lengths[rows])[:, None]
                states.append(self._read(pieces[grid.clamp(max=len(pieces) - 1)], lengths[rows])[real])
                places.append(grid[real])
        return take(torch.cat(states), torch.cat(places).argsort()[first_piece])

    def _read(self, pieces: Tensor, lengths: Tensor) -> Tensor:
        rows, longest = pieces.shape
        ids = torch.cat([self.before.expand(rows, -1), pieces, self.after.expand(rows, -1)], 1)
        ends = len(self.before) + lengths[:, None]
        ids.scatter_(1, ends + torch.arange(len(self.after), device=ids.device), self.after.expand(rows, -1))
        mask = torch.arange(ids.size(1), device=ids.device) < ends + len(self.after)
        states = self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return states[:, len(self.before) : len(self.before) + longest]
