"""The answer module of the DMN: a_t = GRU([y_{t-1}, q], a_{t-1}), from a_0 = the last memory."""

import math

import torch
from torch import Tensor, nn

from dynmem.network.answer.decoder import Decoder, State
from dynmem.network.batch import Batch
from dynmem.network.outputs import Reading


class GruDecoder(Decoder):
    def __init__(self, symbols: int, width: int, longest: int = 1) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, width)
        self.gru = nn.GRU(2 * width, width, batch_first=True)
        self.output = nn.Linear(width, symbols)
        # The memory enters only as a_0, so some units start out holding it to the `longest` answer's end.
        with torch.no_grad():
            self.gru.get_parameter("bias_hh_l0")[width : 2 * width] += torch.linspace(
                0, 4 * math.log(longest), width
            )

    def start(self, batch: Batch, reading: Reading) -> State:
        return reading.memory.vector, reading.question

    def advance(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        hidden, question = state
        symbols = self.embedding(previous)  # B S H
        inputs = torch.cat([symbols, question[:, None].expand_as(symbols)], -1)
        states, last = self.gru(inputs, hidden[None].contiguous())
        return states, (last[0], question)

    def logits(self, features: Tensor) -> Tensor:
        return self.output(features)
