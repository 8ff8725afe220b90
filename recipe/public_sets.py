"""The public sets as collections. The paragraphs of all a file's questions are pooled."""

import json
import random
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from dynmem.text import split_sentences
from dynmem.training.ready.collection import Collection, Paragraph, Place, Question

_SPACE_BEFORE = re.compile(r" (?=[.,!?;:)](?: |$)|n't\b|'(?:s|m|re|ve|ll|d)\b|\.\.\.)")


def load(data: Path, name: str) -> Any:
    return json.loads((data / f"{name}.json").read_text(encoding="utf-8"))


def paragraph(text: str, title: str | None = None) -> Paragraph:
    return Paragraph(tuple(text[start:end] for start, end in split_sentences(text)), title)


def multi_hop(rows: list[dict[str, Any]], others: Iterable[dict[str, str]] = ()) -> Collection:
    """HotpotQA, 2Wiki or MuSiQue, with those of the `others` whose titles are new."""
    numbers: dict[Paragraph, int] = {}
    questions = [(_musique if "paragraphs" in row else _hotpot)(row, numbers) for row in rows]
    titles = {known.title for known in numbers}
    more = [paragraph(other["text"], other["title"]) for other in others if other["title"] not in titles]
    return _shuffled(Collection([*numbers, *more], questions))


def _shuffled(pool: Collection) -> Collection:
    """Left in order, a question's paragraphs would be neighbours, which gives the second one away."""
    order = random.Random(0).sample(range(len(pool.paragraphs)), len(pool.paragraphs))
    moved = {old: new for new, old in enumerate(order)}
    questions = [
        replace(asked, evidence=tuple(Place(moved[number], place) for number, place in asked.evidence))
        for asked in pool.questions
    ]
    return Collection([pool.paragraphs[number] for number in order], questions)


def _hotpot(row: dict[str, Any], numbers: dict[Paragraph, int]) -> Question:
    evidence = []
    for title, sentences in row["context"]:
        kept = [text.strip() for text in sentences if text.strip()]
        number = numbers.setdefault(Paragraph(tuple(kept), title), len(numbers))
        for order, (name, place) in enumerate(row["supporting_facts"]):
            if name == title:
                before = sum(bool(text.strip()) for text in sentences[:place])
                evidence.append((order, Place(number, min(before, len(kept) - 1))))
    places = dict.fromkeys(place for _, place in sorted(evidence))
    return Question(row["question"].strip(), (row["answer"],), tuple(places), kind=row.get("type", ""))


def _musique(row: dict[str, Any], numbers: dict[Paragraph, int]) -> Question:
    """A step's evidence is the sentence that holds its answer."""
    given = {part["idx"]: paragraph(part["paragraph_text"], part["title"]) for part in row["paragraphs"]}
    for part in given.values():
        numbers.setdefault(part, len(numbers))
    evidence = []
    for step in row["question_decomposition"]:
        part = given[step["paragraph_support_idx"]]
        asked = set(re.findall(r"\w+", f"{step['question']} {row['question']}".lower()))
        fits = [
            (step["answer"].lower() in text, len(asked.intersection(re.findall(r"\w+", text))))
            for text in map(str.lower, part.sentences)
        ]
        evidence.append(Place(numbers[part], fits.index(max(fits))))
    answers = (row["answer"], *row["answer_aliases"])
    return Question(row["question"], answers, tuple(evidence), kind=row["id"].split("__")[0])


def squad(article: dict[str, Any]) -> Collection:
    """A whole article is the context of each of its questions."""
    found = Collection([])
    for number, part in enumerate(article["paragraphs"]):
        found.paragraphs.append(paragraph(part["context"], article["title"].replace("_", " ")))
        spans = split_sentences(part["context"])
        for asked in part["qas"]:
            evidence = []
            for near in (asked["answers"] or asked.get("plausible_answers", []))[:1]:
                start, end = near["answer_start"], near["answer_start"] + len(near["text"])
                evidence = [
                    Place(number, n) for n, span in enumerate(spans) if span[0] < end and start < span[1]
                ]
            answers = tuple(dict.fromkeys(answer["text"] for answer in asked["answers"]))
            found.questions.append(Question(asked["question"].strip(), answers, tuple(evidence)))
    return found


def friends(scenes: list[dict[str, Any]], *, dated: bool = False) -> Collection:
    """FriendsQA's scenes as one long talk, with first names. `dated` gives each a day as its title."""
    found = Collection([])
    for scene in (part for each in scenes for part in each["paragraphs"]):
        first = len(found.paragraphs)
        day = f"{date(2020, 1, 1) + timedelta(first):%d %B %Y}" if dated else None
        for turn in scene["utterances:"]:
            speaker = " and ".join(name.split()[0] for name in turn["speakers"] if name[:1].isalpha())
            found.paragraphs.append(_turn(speaker, turn["utterance"])._replace(title=day))
        for asked in scene["qas"]:
            texts = [
                answer["answer_text"].split()[0] if answer["is_speaker"] else _retype(answer["answer_text"])
                for answer in asked["answers"]
            ]
            texts = [text.strip(" .,!?") for text in texts]
            place = _holding(found, first + asked["answers"][0]["utterance_id"], texts[0])
            found.questions.append(Question(_retype(asked["question"]), tuple(texts), (place,)))
    return found


def molweni(dialogues: list[dict[str, Any]]) -> Collection:
    """Molweni's dialogues as one long talk."""
    found = Collection([])
    for dialogue in dialogues:
        first, turns = len(found.paragraphs), dialogue["edus"]
        found.paragraphs += [_turn(turn["speaker"], turn["text"]) for turn in turns]
        for asked in dialogue["qas"]:
            for near in (asked["answers"] or asked.get("plausible_answers", []))[:1]:
                number, end = 0, 0
                for number, turn in enumerate(turns):  # noqa: B007
                    if (end := end + len(f"{turn['speaker']}: {turn['text']} ")) > near["answer_start"]:
                        break
                answers = tuple(_retype(answer["text"]) for answer in asked["answers"])
                place = _holding(found, first + number, _retype(near["text"]))
                found.questions.append(Question(_retype(asked["question"]), answers, (place,)))
    return found


def _turn(speaker: str, text: str) -> Paragraph:
    first, *rest = paragraph(_retype(text)).sentences or ("...",)
    return Paragraph((f"{speaker}: {first}" if speaker else first, *rest))


def _holding(collection: Collection, number: int, answer: str) -> Place:
    holds = [answer.lower() in text.lower() for text in collection.paragraphs[number].sentences]
    return Place(number, holds.index(max(holds)))


def _retype(text: str) -> str:
    """These sets are cut into tokens, and people's own text is not."""
    return _SPACE_BEFORE.sub("", text).replace("gon na", "gonna").replace("wan na", "wanna").strip()
