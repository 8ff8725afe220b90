"""What both benchmark commands need."""

import argparse
import json
import os
from typing import Any


def percent(share: float) -> float:
    return round(100 * share, 6)  # so that 950 of 1,000 is never a hair above the pass mark


def format_cell(value: float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)


def parse_setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, got {text!r}")
    try:
        return name.replace("-", "_"), json.loads(value)
    except json.JSONDecodeError:
        return name.replace("-", "_"), value


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
