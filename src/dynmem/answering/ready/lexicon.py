"""What the ready reader has learned of words. A word that it has never met is judged by the text alone."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Lexicon:
    """Each table is keyed by stem."""

    commonness: dict[str, float] = field(default_factory=dict)  # the share of passages that hold it
    recurrence: dict[str, float] = field(default_factory=dict)  # how often the evidence repeats it, if asked
    telling: dict[str, float] = field(default_factory=dict)  # the log odds that a turn with it is evidence
    associates: dict[str, dict[str, float]] = field(default_factory=dict)  # what the evidence says instead
