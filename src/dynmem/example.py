"""The one kind of example: a context, a question and an answer."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, Self

from dynmem import limits
from dynmem.errors import DataError, DynmemError
from dynmem.records.fields import FIELDS as FIELDS
from dynmem.records.frames import frame_rows
from dynmem.records.options import ReadOptions
from dynmem.records.rows import RowReader, brief
from dynmem.text import locate_tokens, split_sentences, word_keys

_INDEX = re.compile(r"(\d{1,12})(?:\.0+)?")
_PLAIN_STOP = re.compile(r" ([a-z]{2,20})\. (?=[A-Z])")
_FIELD_NAMES = frozenset(FIELDS)
_LONGEST_SHARED = 200  # characters; longer texts seldom recur


@dataclass(frozen=True, slots=True)
class Example:
    """A checked example. Offsets into a list of facts count the facts as joined by one space."""

    context: str | list[str]
    question: str
    answer: str | None = None  # None: the context does not say
    evidence: list[int] | None = None
    focus: tuple[int, int] | None = None
    choices: list[str] | None = None
    tokens: list[str] | None = None
    tags: list[str] | None = None
    titles: list[str] | None = None  # for each fact, the title of its paragraph
    group: str | None = field(default=None, compare=False)  # kept on one side of a validation split
    source: str | None = field(default=None, compare=False)  # such as "train.jsonl, line 3"
    labelled: bool = field(default=True, compare=False)  # False: no answer was given, not even null

    def __post_init__(self) -> None:
        try:
            self._normalise()
            self._check_agreement()
        except DynmemError as error:
            raise DataError(str(error), self.source) from None

    @property
    def text(self) -> str:
        """The context as the one string that offsets refer to."""
        return self.context if isinstance(self.context, str) else " ".join(self.context)

    @classmethod
    def from_dict(
        cls, mapping: Mapping[str, Any], source: str | None = None, *, question: str | None = None
    ) -> Self:
        """Build an example from a record. Keys may be in any letter case; unknown ones are ignored.

        `question` sets or replaces the record's own.
        """
        values = _known_fields(mapping, source)
        if question is not None:
            values["question"] = question
        if values.get("context") is None and values.get("tokens") is None:
            raise DataError('"context" is missing or null', source)
        if values.get("question") is None:
            raise DataError('"question" is missing; add it, or give one for all with --question', source)
        labelled = "answer" in values or values.get("tags") is not None
        return cls(values.pop("context", None), **values, source=source, labelled=labelled)

    def to_dict(self) -> dict[str, Any]:
        """The record that `from_dict` reads back, ready for JSON."""
        says_nothing = self.labelled and self.tags is None
        return {
            name: list(value) if isinstance(value, list | tuple) else value
            for name in FIELDS
            if (value := getattr(self, name)) is not None or (name == "answer" and says_nothing)
        }

    def _normalise(self) -> None:
        put = object.__setattr__  # as the class is frozen
        for name, convert in _OPTIONAL.items():
            if (value := getattr(self, name)) is not None:
                put(self, name, convert(value, name))
        spelled_by_tokens = self.tokens and (
            self.context is None or (isinstance(self.context, str) and not self.context)
        )
        put(self, "context", _context(" ".join(self.tokens or ()) if spelled_by_tokens else self.context))
        put(self, "question", _shared(_string(self.question, "question").strip()))
        if self.choices and self.answer is not None and self.answer not in self.choices:
            same = (choice for choice in self.choices if word_keys(choice) == word_keys(self.answer))
            put(self, "answer", next(same, self.answer))

    def _check_agreement(self) -> None:
        if not self.question:
            raise DynmemError('"question" is blank')
        if self.evidence and (last := max(self.evidence)) >= _least_facts(self.context):
            facts = len(split_sentences(self.context) if isinstance(self.context, str) else self.context)
            if last >= facts:
                raise DynmemError(
                    f"evidence {last} is out of range: facts count from 0, and the context has {facts}"
                )
        if self.titles is not None and (
            isinstance(self.context, str) or len(self.titles) != len(self.context)
        ):
            raise DynmemError('"titles" needs a context that is a list of facts, and one title for each')
        if self.focus and not 0 <= self.focus[0] < self.focus[1] <= len(self.text):
            raise DynmemError(
                f'"focus" {list(self.focus)} is not a span of the context\'s {len(self.text)} characters'
            )
        if self.choices and self.answer is not None and self.answer not in self.choices:
            raise DynmemError(
                f"the answer {brief(self.answer)} is not among the choices {brief(self.choices)}"
            )
        if self.tags is not None:
            if self.tokens is None:
                raise DynmemError('"tags" needs "tokens", one for each tag')
            if len(self.tags) != len(self.tokens):
                raise DynmemError(f"there are {len(self.tokens)} tokens but {len(self.tags)} tags")
        if self.tokens is not None and locate_tokens(self.text, self.tokens) is None:
            raise DynmemError('"tokens" do not spell out the context; mend them, or leave "context" out')


def as_examples(
    items: Iterable[Example | Mapping[str, Any]], default_question: str | None = None
) -> Iterator[Example]:
    """Examples from examples, records, a DataFrame or a Dataset, each with a source for error messages.

    `default_question` is for rows that have no column for a question or an answer.
    """
    options = ReadOptions(default_question=default_question)
    if (rows := frame_rows(items)) is not None:
        for record, source in RowReader(options, cells=True).read_all(rows):
            yield Example.from_dict(record, source)
        return
    if isinstance(items, Mapping) and any(frame_rows(part) is not None for part in items.values()):
        raise DataError(f"expected one split of the data; choose among {brief(list(items))}")
    if isinstance(items, str | bytes | Mapping | Example) or not isinstance(items, Iterable):
        raise DataError(f"expected a list of examples, got {brief(items)}; see read_examples for files")
    reader = RowReader(options, cells=False)
    for number, item in enumerate(items, 1):
        if isinstance(item, Example):
            yield item if item.source else _placed(item, f"example {number}")
        else:
            for record, source in reader.read(item, f"example {number}"):
                yield Example.from_dict(record, source)


def _placed(example: Example, source: str) -> Example:
    """A copy that shares the example's lists, and is not checked a second time."""
    copy = object.__new__(type(example))
    for name in (*FIELDS, "labelled"):
        object.__setattr__(copy, name, getattr(example, name))
    object.__setattr__(copy, "source", source)
    return copy


def _known_fields(record: object, source: str | None) -> dict[str, Any]:
    """The values of a record that an example has a field for, under the fields' names."""
    if not isinstance(record, dict | Mapping):
        raise DataError(f"expected an object with a context and a question, got {brief(record)}", source)
    values = {}
    for key, value in record.items():
        name = key if key in _FIELD_NAMES else str(key).strip().lower()
        if name in values:
            raise DataError(f'"{name}" is given twice', source)
        if name in _FIELD_NAMES:
            values[name] = value
    return values


def _least_facts(context: str | list[str]) -> int:
    """A lower bound that spares most contexts a split, which takes longer than all the rest of reading."""
    if isinstance(context, list):
        return len(context)
    stops = sum(map(_ends_sentence, _PLAIN_STOP.findall(context)))
    return stops + (stops > 0)


@lru_cache(maxsize=2**15)
def _ends_sentence(word: str) -> bool:
    return len(split_sentences(f"It was {word}. Then it was not.")) == 2


def _shared(text: str) -> str:
    """One string for equal texts: a million examples may have the same question."""
    return _first_seen(text) if len(text) <= _LONGEST_SHARED else text


@lru_cache(maxsize=2**15)  # sys.intern would never let go of a string in Python 3.12
def _first_seen(text: str) -> str:
    return text


def _wrong(name: str, expected: str, value: object) -> DynmemError:
    return DynmemError(f'"{name}" must be {expected}, not {brief(value)}')


def _string(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise _wrong(name, "text", value)
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise DynmemError(
                f'"{name}" holds half a character: the lone surrogate {value[error.start]!a}'
            ) from None
    return value


def _list(value: Any, name: str) -> list[Any]:
    if hasattr(value, "tolist"):  # the arrays in a data frame
        value = value.tolist()
    if not isinstance(value, list | tuple):
        raise _wrong(name, "a list", value)
    return value if isinstance(value, list) else list(value)


def _strings(value: object, name: str) -> list[str]:
    items = _list(value, name)
    try:
        _string("".join(items), name)
    except TypeError:
        raise _wrong(name, "a list of texts", value) from None
    return list(map(_shared, items))


def _context(value: Any) -> str | list[str]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        _check_size(len(value) if isinstance(value, str) else 0)
        return _string(value, "context")
    facts = _list(value, "context")
    if len(facts) > limits.FACTS:
        raise limits.too_large("the context", limits.FACTS, "facts")
    _check_size(sum(len(fact) for fact in facts if isinstance(fact, str)))
    return _strings(facts, "context")


def _check_size(characters: int) -> None:
    if characters > limits.CONTEXT_CHARACTERS:
        raise limits.too_large("the context", limits.CONTEXT_CHARACTERS, "characters")


def _label(value: object, name: str) -> str:
    if not isinstance(value, str):
        value = _as_text(value)
    if label := _string(value, name).strip():
        return _shared(label)
    raise DynmemError(f'"{name}" holds a blank value')


def _as_text(value: Any) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real | Decimal) and math.isfinite(value):
        return str(int(float(value)) if float(value).is_integer() else value)  # 3 and 3.0 are one answer
    return value.isoformat() if hasattr(value, "isoformat") else value


def _labels(value: object, name: str) -> list[str]:
    return [_label(item, name) for item in _list(value, name)]


def _answer(value: Any, name: str) -> str | None:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str) and not value.strip():
        raise DynmemError('"answer" is blank; use null where the context does not say')
    if isinstance(value, list | tuple):
        return ",".join(_labels(value, name)) or None
    return _label(value, name)


def _choices(value: object, name: str) -> list[str] | None:
    """Of choices that differ only in letter case or spaces, the first is kept."""
    distinct: dict[tuple[str, ...], str] = {}
    for choice in _labels(value, name):
        distinct.setdefault(word_keys(choice), choice)
    return list(distinct.values()) or None


def _indices(value: object, name: str) -> list[int]:
    """Whole numbers, however they were saved: 2, 2.0 or "2"."""
    items = _list(value, name)
    if all(type(item) is int and item >= 0 for item in items):
        return items.copy()
    matches = [_INDEX.fullmatch(str(item)) for item in items]
    if not all(matches):
        raise _wrong(name, "a list of whole numbers from 0", value)
    return [int(match[1]) for match in matches if match]


def _evidence(value: object, name: str) -> list[int] | None:
    return _indices([value] if isinstance(value, Real) else value, name) or None


def _span(value: object, name: str) -> tuple[int, int]:
    offsets = _indices(value, name)
    if len(offsets) != 2:
        raise _wrong(name, "a start and an end", value)
    return offsets[0], offsets[1]


_OPTIONAL = {
    "answer": _answer,
    "evidence": _evidence,
    "focus": _span,
    "choices": _choices,
    "tokens": _strings,
    "tags": _labels,
    "titles": _strings,
    "group": _label,
}
