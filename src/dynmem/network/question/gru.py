"""The question module of both published models: a GRU's last state, on the input module's word vectors."""

from torch import Tensor, nn

from dynmem.network.batch import Batch
from dynmem.network.input.gru import encode_sentences
from dynmem.network.outputs import Facts
from dynmem.network.recurrence import Gru


class GruQuestion(nn.Module):
    def __init__(self, gru: Gru) -> None:
        super().__init__()
        self.gru = gru

    def forward(self, batch: Batch, facts: Facts) -> Tensor:  # B H
        return encode_sentences(self.gru, batch.sentences, facts.words, batch.question)
