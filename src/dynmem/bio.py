"""Tags that mark entities: B-TYPE begins one, I-TYPE continues it and O is outside."""

from collections.abc import Iterable, Sequence

OUTSIDE = "O"
_PREFIXES = ("B-", "I-", "E-", "S-")


def is_bio(tagset: Iterable[str]) -> bool:
    """Whether the tags mark entities, each of which can begin with a B- tag as `may_follow` demands."""
    tags = set(tagset)
    begun, continued = ({tag[2:] for tag in tags if tag.startswith(prefix)} for prefix in ("B-", "I-"))
    return bool(begun) and continued <= begun


def has_prefix(tag: str) -> bool:
    return tag.startswith(_PREFIXES)


def may_follow(previous: str | None, tag: str) -> bool:
    """Whether `tag` is valid after `previous`, which is None at the start of a sequence."""
    return not tag.startswith("I-") or previous in (tag, "B-" + tag[2:])


def entity_ranges(tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """Each entity's type, first token and the token after its last.

    As in seqeval's default mode, a stray I- tag begins an entity, and E- and S- tags end one.
    A run of one bare tag, such as YEAR, is an entity of that type.
    """
    ranges: list[tuple[str, int, int]] = []
    open_type = None
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            open_type = None
            continue
        prefix, entity_type = (tag[0], tag[2:]) if has_prefix(tag) else ("I", tag)
        start = ranges.pop()[1] if prefix in "IE" and entity_type == open_type else index
        ranges.append((entity_type, start, index + 1))
        open_type = entity_type if prefix in "BI" else None
    return ranges
