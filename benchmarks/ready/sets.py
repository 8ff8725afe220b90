"""The benchmark's sets as collections, each with a part for tuning (valid) and a part for reports (test)."""

import re
from pathlib import Path
from typing import Any

from dynmem import DynmemError, read_examples
from dynmem.training.ready.collection import Collection, Paragraph, Place, Question
from recipe.public_sets import load, multi_hop, paragraph, squad

MULTI_HOP = ("hotpotqa", "2wiki", "musique")
FACTS = ("facts-one", "facts-several")  # an answer is right if it holds the label
BABI = ("babi-1", "babi-2", "babi-3")
SETS = (*MULTI_HOP, "squad2", "locomo", "locomo-5", *FACTS, *BABI)
SPLITS = ("valid", "test")


def collections(data: Path, name: str, split: str) -> list[Collection]:
    if name not in SETS or split not in SPLITS:
        raise DynmemError(f"there is no set {name} with a split {split}; the sets are {', '.join(SETS)}")
    valid = split == "valid"
    part = "train" if valid else "test"
    if name in MULTI_HOP:
        pool = multi_hop(
            load(data, f"{name}/{part}"), () if name == "hotpotqa" else load(data, "2wiki/corpus")
        )
        if valid:
            pool.questions = pool.questions[-30 if name == "musique" else len(pool.questions) * 9 // 10 :]
        return [pool]
    if name == "squad2":
        articles = load(data, f"squad2/{part}")["data"]
        return [squad(article) for article in (articles[-2:] if valid else articles)]
    if name in FACTS:
        steps = "sh" if name == "facts-one" else "mh"
        return [_facts(load(data, f"factconsolidation/{steps}_{'6k' if valid else '64k'}"))]
    if name in BABI:
        return _stories(data / "babi" / "en", f"qa{name[-1]}_*_{part}.txt")
    chats = load(data, "locomo/locomo10")
    return [_chat(chat, answerable=name == "locomo") for chat in (chats[:2] if valid else chats[2:])]


def texts(collection: Collection) -> list[str]:
    return [" ".join(part.sentences) for part in collection.paragraphs]


def _chat(sample: dict[str, Any], answerable: bool) -> Collection:
    """LoCoMo marks whole turns as evidence, so each place is the first sentence of its turn."""
    found, talk = Collection([]), sample["conversation"]
    numbers = {}
    for session in filter(re.compile(r"session_\d+").fullmatch, talk):
        day = talk[f"{session}_date_time"].split(" on ")[-1]
        for turn in talk[session]:
            numbers[turn["dia_id"]] = len(found.paragraphs)
            words = f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}".split()
            found.paragraphs.append(paragraph(" ".join(words), day))
    for asked in sample["qa"]:
        evidence = tuple(
            Place(numbers[turn], 0) for turn in dict.fromkeys(asked["evidence"]) if turn in numbers
        )
        wanted = asked["category"] < 5 if answerable else "answer" not in asked
        if wanted and evidence:
            answers = (str(asked["answer"]),) if answerable else ()
            found.questions.append(
                Question(asked["question"], answers, evidence, kind=str(asked["category"]))
            )
    return found


def _facts(file: dict[str, Any]) -> Collection:
    asked = zip(file["questions"], file["answers"], strict=True)
    return Collection(
        [Paragraph((line,)) for line in file["context"].splitlines()],
        [Question(text, tuple(answers), ()) for text, answers in asked],
    )


def _stories(folder: Path, pattern: str) -> list[Collection]:
    """Each question has its own collection: the story up to where it is asked."""
    path = next(folder.glob(pattern), None)
    if path is None:
        raise DynmemError(f"{folder}: no file is named like {pattern}")
    stories = []
    for example in read_examples(path):
        evidence = tuple(Place(number, 0) for number in example.evidence or ())
        question = Question(example.question, (example.answer or "",), evidence)
        stories.append(Collection([Paragraph((fact,)) for fact in example.context], [question]))
    return stories
