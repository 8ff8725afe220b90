"""Evidence and answers on HotpotQA, beside retrievers that give their best two sentences.

The Markdown table goes to standard output, and each row to standard error as it ends.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import dynmem
from benchmarks.common import (
    add_settings,
    add_threads,
    collect,
    format_cell,
    in_fresh_process,
    markdown_line,
    markdown_table,
    suite_parser,
)
from benchmarks.long.retrieval import Bm25
from dynmem import Answer, Example
from dynmem.metrics import Scores
from dynmem.result import Evidence

ENCODER, CROSS_ENCODER = "sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
SYSTEMS = ("fast", "encoder", "bm25", "cross-encoder")
_HEADER = ("System", "Questions", "Evidence F1", "Answer F1", "Training seconds", "Milliseconds a question")
_RETRIEVED, _PAIRS_A_CALL = 2, 8

Rank = Callable[[str, Sequence[str]], np.ndarray]


def bm25() -> Rank:
    return lambda question, facts: Bm25(facts).scores(question, facts)


def cross_encoder() -> Rank:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(CROSS_ENCODER)
    model = AutoModelForSequenceClassification.from_pretrained(CROSS_ENCODER)

    @torch.inference_mode()
    def rank(question: str, facts: Sequence[str]) -> np.ndarray:
        scores, order = np.zeros(len(facts)), np.argsort(list(map(len, facts)))
        for part in np.split(order, range(_PAIRS_A_CALL, len(facts), _PAIRS_A_CALL)):
            pairs = [question] * len(part), [facts[index] for index in part]
            scores[part] = model(
                **tokenizer(*pairs, padding=True, truncation=True, return_tensors="pt")
            ).logits[:, 0]
        return scores

    return rank


def retrieve(rank: Rank, example: Example) -> Answer:
    facts = [f"{title}: {fact}" for title, fact in zip(example.titles or (), example.context, strict=True)]
    best = np.argsort(-rank(example.question, facts))[:_RETRIEVED].tolist()
    return Answer(None, 0.0, evidence=[Evidence(index, facts[index], 1, 1.0, None) for index in best])


def measure(system: str, given: argparse.Namespace) -> list[str]:
    train = dynmem.read_examples(given.folder / "train.json")
    if given.validation:
        train, scored = [e for n, e in enumerate(train) if n % 5], train[::5]
    else:
        scored = dynmem.read_examples(given.folder / "test.json")
    scored, seconds = scored[: given.limit], None
    if system in ("fast", "encoder"):
        options: dict[str, Any] = dict(given.set) | (
            {"encoder": given.encoder} if system == "encoder" else {}
        )
        reader = dynmem.Reader.train(train, **options)
        predict, seconds = reader.predict, reader.summary.seconds
    else:
        rank = bm25() if system == "bm25" else cross_encoder()

        def predict(examples: list[Example]) -> list[Answer]:
            return [retrieve(rank, example) for example in examples]

    start, scores = time.perf_counter(), Scores()
    answers = predict(scored)
    each = 1000 * (time.perf_counter() - start) / len(scored)
    for trial in zip(scored, answers, strict=True):
        scores.add(*trial)
    found = scores.to_dict()
    answer_f1 = format_cell(None if seconds is None else found["answer_f1"], ".3f")
    return [
        system,
        str(len(scored)),
        f"{found['evidence_f1']:.3f}",
        answer_f1,
        format_cell(seconds, ",.0f"),
        f"{each:,.1f}",
    ]


def main() -> None:
    parser = suite_parser(__package__, __doc__)
    add = parser.add_argument
    add("folder", type=Path, help="the folder that holds train.json and test.json")
    add("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS, help="default: all")
    add("--encoder", default=ENCODER, metavar="NAME", help="%(default)s")
    add_settings(parser)
    add("--validation", action="store_true", help="hold out and score a fifth of train.json, for tuning")
    add("--limit", type=int, metavar="N", help="score only the first N questions")
    add_threads(parser)
    given = parser.parse_args()
    rows = (in_fresh_process(given.threads, measure, system, given) for system in given.systems)
    print(markdown_table(_HEADER, collect(rows, lambda row: markdown_line(*row))))
