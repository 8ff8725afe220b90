"""What the first words of a passage say of the rest: who speaks, or whom it is about."""

import regex

# "Ana: ", perhaps after a time such as "[2024-05-01 10:02]" or "5/1/24, 10:02 PM -".
_LABEL = regex.compile(
    r"(?P<time>\[[^\]\n]{4,40}\] ?|\d[\d/.:, -]{6,24}(?:[AaPp][Mm] )?(?:- )?)?+"
    r"(?P<name>[^\s:：.?!,;，。]{1,30}+"
    r"(?:\.? (?:\p{Ll}{1,3} )?[^\p{Ll}\s:：.?!,;][^\s:：.?!,;]{0,30}+){0,4}+)(?::\s|：)"
)
_NAME = regex.compile(
    r"[\W\d]{0,12}+(?:\p{Ll}\w*+ ){0,3}+(?P<name>\p{Lu}[\w'’-]*+"
    r"(?:(?:(?<=\b\p{Lu}\w?)\.)? [\"“]?(?:\p{Ll}{1,3}+ ){0,2}[\p{Lu}\d][\w'’-]*+[\"”]?){0,7})"
)


def speaker_label(passage: str) -> tuple[str, str]:
    """The label of a turn as written, and the time in it. Both are empty for other passages."""
    label = _LABEL.match(passage)
    return (label[0], label["time"] or "") if label else ("", "")


def subject(passage: str) -> tuple[str, bool]:
    """The speaker, or else the first name, which can stand in for a title; and whether it is a turn."""
    if label := _LABEL.match(passage):
        return label["name"], True
    name = _NAME.match(passage)
    return name["name"] if name else "", False
