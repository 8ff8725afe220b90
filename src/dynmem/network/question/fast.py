"""The question module of `fast`: the question is one more sentence, plus the words that it points at."""

from torch import Tensor, nn

from dynmem.network.batch import Batch
from dynmem.network.outputs import Facts
from dynmem.network.ragged import sum_by, take


class FastQuestion(nn.Module):
    def __init__(self, word_width: int, width: int) -> None:
        super().__init__()
        self.focus = nn.Linear(word_width, width, bias=False)

    def forward(self, batch: Batch, facts: Facts) -> Tensor:  # B H
        assert facts.sentences is not None
        question = take(facts.sentences, batch.question)
        if not batch.has_focus:
            return question
        example = batch.mentions.unit[batch.in_focus] // batch.units.size(1)
        words = sum_by(example, take(facts.words, batch.mentions.word[batch.in_focus]), len(question))
        return question + self.focus(words / example.bincount(minlength=len(question)).clamp(min=1)[:, None])
