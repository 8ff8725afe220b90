"""In a dated note or chat, "yesterday" counts from the day on which it was written."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Any

from dynmem.formats.documents.document import TRAIL

_DATED = re.compile(r"\d{4}|\d\d?[/.]\d\d?[/.]\d\d")
_RELATIVE = re.compile(
    r"(?:just |only |earlier |on )?"
    r"(?P<time>yesterday|today|tomorrow|(?P<night>last night|tonight|this (?:morning|afternoon|evening))"
    r"|(?P<amount>.{1,30}) ago|(?P<side>last|this past|next|this) (?P<unit>\w+day|week(?:end)?|month|year))",
    re.IGNORECASE,
)
_FORMATS = {"day": "{0.day} {0:%B %Y}", "month": "{0:%B %Y}", "year": "{0:%Y}"}


def anchor(answer: str, written: str) -> str:
    """The answer as it reads on any later day, if it is a relative time and `written` is a date."""
    dated = [heading.strip(" []-") for heading in written.split(TRAIL) if _DATED.search(heading)]
    if not ((relative := _RELATIVE.fullmatch(answer)) and dated and (day := _date(dated[-1]))):
        return answer
    today = _FORMATS["day"].format(day)
    night = relative["night"] and ("yesterday" if answer.lower() == "last night" else "today")
    meant = _parser(RELATIVE_BASE=day, PARSERS=["relative-time"]).get_date_data(night or relative["time"])
    if meant.date_obj and meant.period in _FORMATS:
        return _FORMATS[meant.period].format(meant.date_obj)
    if relative["amount"]:
        return f"{relative['amount']} before {today}"
    side = {"next": "after", "this": "of"}.get(relative["side"].lower(), "before")
    return f"the {relative['unit']} {side} {today}"


@lru_cache(maxsize=1024)
def _date(text: str) -> datetime | None:
    """None if it could be read in two ways, as 01/02/2024 can."""
    orders = ["YMD"] if re.match(r"\d{4}", text) else ["DMY", "MDY"]
    parsers = [_parser(STRICT_PARSING=True, DATE_ORDER=order, PARSERS=["absolute-time"]) for order in orders]
    days = {parser.get_date_data(text).date_obj for parser in parsers} - {None}
    return days.pop() if len(days) == 1 else None


def _parser(**settings: Any) -> Any:
    from dateparser.date import DateDataParser  # slow to import, and few answers need it

    return DateDataParser(languages=["en"], settings=settings)
