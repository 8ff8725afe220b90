"""A spaCy tagger or entity recogniser from scratch, with all the defaults of `spacy init config`."""

# ruff: noqa: E402
import sys
import time
from collections.abc import Sequence

# spaCy imports PyTorch wherever it is installed, and would be charged for memory that it never uses.
sys.modules.setdefault("torch", None)

from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example as Pair
from spacy.training.loop import create_train_batches, train_while_improving
from spacy.util import fix_random_seed, load_model_from_config, registry

from benchmarks.tasks.data import Predict, Split, score
from dynmem import Answer, Example
from dynmem.bio import OUTSIDE, entity_ranges

_LOOP_SETTINGS = ("dropout", "eval_frequency", "accumulate_gradient", "patience", "max_steps")


def train(split: Split, *, minutes: float) -> Predict:
    deadline, entities = time.monotonic() + 60 * minutes, split.metric == "entity_f1"
    fix_random_seed(0)
    config = init_config(lang="en", pipeline=["ner" if entities else "tagger"], optimize="efficiency")
    nlp = load_model_from_config(config, auto_fill=True)
    settings = nlp.config.interpolate()["training"]
    pairs = [_pair(nlp, example, entities) for example in split.train]
    optimiser = nlp.initialize(lambda: pairs)

    def predict(examples: Sequence[Example]) -> list[Answer]:
        docs = nlp.pipe(Doc(nlp.vocab, words=e.tokens) if e.tokens else e.text for e in examples)
        return [Answer(None, 1.0, tags=_tags(doc, entities)) for doc in docs]

    def validate() -> float:
        return score(predict, split.valid, split.metric) or 0

    batcher = registry.resolve({"batcher": settings["batcher"]})["batcher"]
    steps = train_while_improving(
        nlp,
        optimiser,
        create_train_batches(nlp, lambda _: pairs, batcher, settings["max_epochs"]),
        lambda: (validate(), {}),
        exclude=[],
        annotating_components=[],
        before_update=None,
        **{name: settings[name] for name in _LOOP_SETTINGS},
    )
    best_score, best = -1.0, b""
    for _, progress, is_best in steps:
        if is_best:
            best_score, best = progress["score"], nlp.to_bytes(exclude=["vocab", "tokenizer"])
        if time.monotonic() > deadline:
            break
    if validate() < best_score:
        nlp.from_bytes(best, exclude=["vocab", "tokenizer"])
    return predict


def _pair(nlp: Language, example: Example, entities: bool) -> Pair:
    gold = Doc(nlp.vocab, words=example.tokens, tags=None if entities else example.tags)
    if entities:
        gold.set_ents(
            [Span(gold, start, end, kind) for kind, start, end in entity_ranges(example.tags or [])]
        )
    return Pair(Doc(nlp.vocab, words=example.tokens), gold)


def _tags(doc: Doc, entities: bool) -> list[str]:
    if not entities:
        return [token.tag_ for token in doc]
    return [f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else OUTSIDE for token in doc]
