"""The stated limits on input. docs/limits.md lists them, and what goes past one is refused."""

from dynmem.errors import DataError

FILE_BYTES = 2_000_000_000  # after gzip or Parquet is expanded
TEXT_BYTES = 500_000_000  # a file that is held whole, as one context
LINE_CHARACTERS = 100_000_000  # also one cell of a table, and one JSON record
CONTEXT_CHARACTERS = 500_000_000
FACTS = 5_000_000
JSON_DEPTH = 100
ALIGNED_WORDS = 1000  # a longer context gets no alignment, which grows with their square
FACT_CHARACTERS = 500_000
QUESTION_CHARACTERS = 2000  # for the ready reader, and for any search
WORDS_AT_ONCE = 250_000  # that the network reads together, with no skipping


def too_large(what: str, limit: int, unit: str, source: str | None = None) -> DataError:
    return DataError(f"{what} is over the limit of {limit:,} {unit}", source)


def check_question(question: str, source: str | None = None) -> None:
    if len(question) > QUESTION_CHARACTERS:
        raise too_large("the question", QUESTION_CHARACTERS, "characters", source)
