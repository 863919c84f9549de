"""Tells a thousands mark from a comma between two values, as in a CSV row or a JSON array."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Literal

Role = Literal["groups", "separates", "either"]

_REACH = 200
_QUOTED = re.compile(r'"[^"\n]*"')
_DIGITS = "0123456789,"
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}")
_BETWEEN_FIELDS = re.compile(r"[^\d\s],\S|,[^\d\s]")
_ARRAY = re.compile(r'(?P<lead>(?:^|":|[\[,])[ \t]{0,40})?\[[-+\d\s,."]*\]', re.MULTILINE)
_BETWEEN_DIGITS = re.compile(r",(?<=\d,)(?=\d)")
_ARGUMENTS = re.compile(r"\w\([-\d,.]*$")


def comma_role(text: str, at: int) -> Role:
    """The role of the comma at `at`, which stands between a digit and three more."""
    before, after = text[max(0, at - _REACH) : at], text[at : at + _REACH]
    run = before[len(before.rstrip(_DIGITS)) :] + after[: len(after) - len(after.lstrip(_DIGITS))]
    if not _GROUPED.fullmatch(run.strip(",")):
        return "separates"
    unquoted, starts, roles = _data(text)
    if unquoted[at] != ",":
        return "groups"
    role = roles[bisect_right(starts, at) - 1]
    return "either" if role == "groups" and _ARGUMENTS.search(before) else role


def with_fields_apart(text: str) -> str:
    """The text, as long as it was, with a semicolon for each comma that parts two numbers of a CSV row or an array."""
    if not _BETWEEN_DIGITS.search(text):
        return text
    unquoted, starts, roles = _data(text)

    def mark(comma: re.Match[str]) -> str:
        at = comma.start()
        return ";" if unquoted[at] == "," and roles[bisect_right(starts, at) - 1] == "separates" else ","

    return _BETWEEN_DIGITS.sub(mark, text)


@lru_cache(maxsize=2)
def _data(text: str) -> tuple[str, list[int], list[Role]]:
    """The text with its quotations blanked out, and each place from which commas have another role."""
    unquoted = _QUOTED.sub(lambda quoted: '"' * len(quoted[0]), text)
    lines = unquoted.split("\n")
    rows: list[bool] = []
    for _, alike in groupby(lines, key=lambda line: line.count(",")):
        run = list(alike)
        rows += [len(run) > 1 and any(map(_BETWEEN_FIELDS.search, run))] * len(run)
    starts = [0, *accumulate(len(line) + 1 for line in lines[:-1])]
    roles: dict[int, Role] = {start: "separates" if is_row else "groups" for start, is_row in zip(starts, rows)}
    for array in _ARRAY.finditer(unquoted):
        if not rows[bisect_right(starts, array.end() - 1) - 1]:
            roles[array.start()] = "either" if array["lead"] is None else "separates"
            roles.setdefault(array.end(), "groups")
    ordered = sorted(roles)
    return unquoted, ordered, [roles[start] for start in ordered]
