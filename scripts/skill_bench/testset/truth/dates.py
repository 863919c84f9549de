"""A sheet's column as dates. 03/04/2025 is March in one country and April in another, so the column must show which."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from typing import Optional

_YEAR_FIRST = re.compile(r"(\d{4})([-/.]) ?(\d\d?)\2 ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")


def day_reader(texts: Iterable[str]) -> Callable[[str], Optional[str]]:
    """Gives a cell's day as 2025-07-31, whatever time follows it. None where the cell has no sure day."""
    readings = {text: _readings(text) for text in set(texts)}
    shown = {order for days in readings.values() if len(days) == 1 for order in days} - {"year"}
    order = shown.pop() if len(shown) == 1 else ""
    return {
        text: min(days.values()) if len(set(days.values())) == 1 else days.get(order) for text, days in readings.items()
    }.get


def _readings(text: str) -> dict[str, str]:
    """Each day that a cell can mean, by what comes first in it. With dots, that is never the month."""
    ways = {}
    if found := _YEAR_FIRST.match(text):
        ways = {"year": found.group(1, 3, 4)}
    elif found := _YEAR_LAST.match(text):
        ways = {"day": found.group(4, 3, 1), **({} if found[2] == "." else {"month": found.group(4, 1, 3)})}
    return {order: day for order, parts in ways.items() if (day := _day(*map(int, parts)))}


def _day(year: int, month: int, day: int) -> Optional[str]:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
