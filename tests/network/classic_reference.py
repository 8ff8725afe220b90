"""The papers' equations as plain loops over one example, on the weights of the real modules."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass
class Trace:
    facts: list[Tensor]
    question: Tensor
    memory: Tensor
    own: list[Tensor]  # each word's memory
    gates: list[Tensor]
    picks: set[int]
    loss: Tensor


def gru_step(gru, x, h, gate=1.0):
    w_x, u_h = gru.project(x).split(len(h)), (h @ gru.recurrent).split(len(h))
    reset = torch.sigmoid(w_x[1] + u_h[1])
    new = torch.tanh(w_x[0] + reset * u_h[0])
    if len(w_x) == 3:
        update = torch.sigmoid(w_x[2] + u_h[2])
        new = update * new + (1 - update) * h
    return gate * new + (1 - gate) * h


def gru_states(gru, inputs, gates=None):
    """The zero state, then the state after each input."""
    states = [gru.recurrent.new_zeros(len(gru.recurrent))]
    for t, x in enumerate(inputs):
        states.append(gru_step(gru, x, states[-1], 1.0 if gates is None else gates[t]))
    return states


def dmn_facts(module, config, sentences):
    if config.input_scope == "sentence":
        return [gru_states(module.gru, words)[-1] for words in sentences]
    h, facts = gru_states(module.gru, [])[0], []
    for words in sentences:
        for word in words:
            h = gru_step(module.gru, word, h)
        facts.append(h)
    return facts


def encode_positions(words):
    count, width = words.shape
    total = words.new_zeros(width)
    for j, word in enumerate(words, 1):
        weights = [(1 - j / count) - (d / width) * (1 - 2 * j / count) for d in range(1, width + 1)]
        total = total + word.new_tensor(weights) * word
    return total


def fuse(module, inputs):
    ahead, behind = gru_states(module.forwards, inputs)[1:], gru_states(module.backwards, inputs[::-1])[1:]
    return [a + b for a, b in zip(ahead, behind[::-1], strict=True)]


def gate_score(gate, c, m, q):
    def likeness(other):
        return [c * other, (c - other).abs(), *([(gate.bilinear(c) @ other)[None]] if gate.nine else [])]

    z, blocks = likeness(q) + likeness(m), [gate.like_question, gate.like_memory]
    if gate.nine:
        z, blocks = [*z, c, q, m], [*blocks, gate.fact, gate.question, gate.memory]
    w1 = torch.cat([block.weight for block in blocks], 1)
    return gate.score(torch.tanh(w1 @ torch.cat(z) + gate.like_question.bias))[0]


def read(network, config, sentences, asked, *, evidence, reads_words) -> Trace:
    """`sentences` and `asked` are word vectors. `evidence` is None for an unlabelled example."""
    plus, module = config.model == "dmn+", network.memory
    if reads_words:
        words = [word for sentence in sentences for word in sentence]
        facts = fuse(network.input, words) if plus else gru_states(network.input.gru, words)[1:]
    elif plus:
        facts = fuse(network.input, [encode_positions(words) for words in sentences])
    else:
        facts = dmn_facts(network.input, config, sentences)
    q = gru_states(network.question.gru, asked)[-1]

    def update(i, m, e):
        return torch.relu(module.updates[i](torch.cat([m, e, q]))) if plus else module.memory_gru(e, m)

    can_end, end = module.end is not None and not reads_words, len(facts)
    units = [*facts, module.end] if can_end else facts
    wanted = [] if evidence is None else [*evidence, end]
    gated = not plus and (reads_words or config.episode == "gated")
    trace, stopped = Trace(facts, q, q, [q] * len(facts), [], set(), q.new_zeros(())), False
    for i in range(config.passes):
        scores = [gate_score(module.gate, c, trace.memory, q) for c in units]
        scores = torch.stack(scores) if units else q.new_zeros(0)
        if i < len(wanted):
            trace.loss = trace.loss - scores.log_softmax(0)[wanted[i]]
        if stopped:
            continue
        gates = scores.sigmoid() if gated else scores.softmax(0)
        if plus or gated:
            *_, episode = states = gru_states(module.episode_gru, units, gates)
            if reads_words:
                trace.own = [update(i, m, h) for m, h in zip(trace.own, states[1:], strict=True)]
        else:
            episode = sum((g * c for g, c in zip(gates, units, strict=True)), torch.zeros_like(q))
        trace.memory = update(i, trace.memory, episode)
        trace.gates.append(gates[:end])
        pick = int(scores.argmax()) if units else end
        trace.picks |= {pick} - {end}
        stopped = can_end and (wanted[i] if wanted and network.training else pick) == end
    return trace


def answer_loss(decoder, memory, question, symbols, begin):
    cell = {name.removesuffix("_l0"): weight for name, weight in decoder.gru.named_parameters()}
    state, previous, loss = memory, begin, 0
    for symbol in symbols:
        inputs = torch.cat([decoder.embedding.weight[previous], question])
        state = torch.gru_cell(inputs[None], state[None], *cell.values())[0]
        loss, previous = loss - decoder.output(state).log_softmax(0)[symbol], symbol
    return loss
