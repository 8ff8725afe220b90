"""How much of the question, and of the facts read so far, each fact of open text repeats.

The word table can learn all this, but not from a thousand examples of real prose.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from dynmem.network.batch import Rows, Titles
from dynmem.network.episodic.links import Links
from dynmem.network.ragged import sum_by, take

OVERLAP_FEATURES = 38
_USUAL_WEIGHT = 4  # of the rare words of a sentence


class Overlap:
    """Without titles, a fact's features depend on no unread fact, so a long text can skip those."""

    def __init__(self, links: Links, rows: Rows, total: Tensor, titles: Titles | None) -> None:
        """`total` is the rarity of each question's words, summed."""
        self.unit, self.row = _distinct(links.unit, links.row, links.rows)
        self.rarity, self.asked, self.titles = rows.rarity, rows.asked.float(), titles
        self.units, self.rows, self.examples = links.units, links.rows, len(total)
        # Two of the question's words side by side are likely to be one of its phrases.
        asked = take(rows.rarity * rows.asked, links.row)
        pairs = (asked[1:] * asked[:-1]).sqrt() * (links.unit[1:] == links.unit[:-1])
        self.phrases = sum_by(links.unit[1:], pairs, links.units).log1p()[:, None]
        self.total = total.clamp(min=1).repeat_interleave(links.units // len(total))[:, None]
        if titles:
            width = links.units // len(total)  # an example without titles may share a batch with some
            self.has_titles = torch.zeros_like(total).index_fill_(0, titles.unit // width, 1)
            self.has_titles = self.has_titles.repeat_interleave(width)[:, None]
            self.in_paragraph = _distinct(titles.paragraph[self.unit], self.row, links.rows)
            spread = sum_by(self.in_paragraph[1], torch.ones_like(self.in_paragraph[1]), links.rows)
            # A word that most paragraphs hold tells them apart no better than a common one.
            self.telling = rows.rarity / spread.clamp(min=1)

    def features(self, used: Tensor) -> Tensor:  # B T -> B T F
        read_units, asked = used.detach().flatten(), self.asked
        read = self._mark(self.unit, self.row, read_units)
        marks = torch.stack([asked, asked * (1 - read), read * (1 - asked), torch.ones_like(read)], 1)
        body = self._sum(self.unit, self.row, self.rarity[:, None] * marks)
        features = [3 * body[:, :2] / self.total, (body / _USUAL_WEIGHT).log1p(), self.phrases]
        if self.titles:
            titled = self._title_features(self.titles, read_units, read, marks)
            titled += self._leads(self.titles, features[0], self.phrases)
            features.append(torch.cat(titled, 1) * self.has_titles)
        joined = torch.cat(features, 1)
        return F.pad(joined, (0, OVERLAP_FEATURES - joined.size(1))).view(*used.shape, -1)

    def _title_features(
        self, titles: Titles, read_units: Tensor, read: Tensor, marks: Tensor
    ) -> list[Tensor]:
        titled = self._mark(titles.unit, titles.row, read_units)
        named = torch.stack([self.asked, read, read * (1 - self.asked), torch.ones_like(read)], 1)
        title = self._sum(titles.unit, titles.row, self.rarity[:, None] * named)
        covered = title[:, :3] / title[:, 3:].clamp(min=1e-3)
        telling = self.telling[:, None] * torch.cat([marks[:, :3], (titled * (1 - self.asked))[:, None]], 1)
        own = 2 * self._sum(self.unit, self.row, telling).log1p()
        whole = 2 * take(self._sum(*self.in_paragraph, telling[:, :3]), titles.paragraph).log1p()
        paragraph_read = sum_by(titles.paragraph, read_units, self.units)[titles.paragraph] - read_units
        _, sizes = titles.paragraph.unique_consecutive(return_counts=True)
        place = torch.arange(self.units, device=sizes.device) - (sizes.cumsum(0) - sizes).repeat_interleave(
            sizes
        )
        return [
            covered,
            2 * covered[:, :2] ** 8,
            title[:, ::3].log1p(),
            own,
            whole,
            *self._leads(titles, own[:, 1::2]),
            self._behind_best(whole[:, :2]),
            self._behind_best(covered[:, :1]),
            torch.stack(
                [2 * paragraph_read.tanh(), 2.0 * (place == 0), place.log1p(), torch.ones_like(read_units)], 1
            ),
        ]

    def _leads(self, titles: Titles, *features: Tensor) -> list[Tensor]:
        """Each gate is judged alone, so it is told how its fact stands beside the others."""
        values = torch.cat(features, 1)
        places = titles.paragraph[:, None].expand_as(values)
        best = torch.zeros_like(values).scatter_reduce_(0, places, values, "amax")
        return [2 * (values - take(best, titles.paragraph)), self._behind_best(values)]

    def _behind_best(self, values: Tensor) -> Tensor:
        """How far each unit is from the highest of its example."""
        grid = values.view(self.examples, -1, values.size(1))
        return 2 * (grid - grid.amax(1, keepdim=True)).flatten(0, 1)

    def _mark(self, unit: Tensor, row: Tensor, weights: Tensor) -> Tensor:
        """For each row, the highest weight of a unit that holds it."""
        return weights.new_zeros(self.rows).scatter_reduce_(0, row, take(weights, unit), "amax")

    def _sum(self, unit: Tensor, row: Tensor, values: Tensor) -> Tensor:
        return sum_by(unit, take(values, row), self.units)


def _distinct(unit: Tensor, row: Tensor, rows: int) -> tuple[Tensor, Tensor]:
    pairs = (unit * rows + row).unique()
    return pairs // rows, pairs % rows
