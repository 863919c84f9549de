"""Draws the difference between two folders, and two things side by side."""

import difflib
from collections.abc import Iterator, Mapping

from ..formats.documents import decode
from ..formats.secrets import is_secret_file, mask, values_in
from .html import Html, join, remark, tag
from .text import listed

MAX_FILES = 200
MAX_BYTES = 500_000  # of a file that is compared line by line
MAX_LINES = 3000  # of one file's diff
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf")  # files in which keys are masked


def side_by_side(*columns: Html) -> Html:
    """Columns of equal width, which stack on a narrow screen."""
    return tag("div", *(tag("div", column) for column in columns), class_="sides")


def replacement(old: str, new: str) -> Html:
    """Some wording, struck out, above what replaces it."""
    lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
    return tag("pre", *map(_line, lines), class_="diff")


def folder_diff(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Iterator[Html]:
    """One part for each file that differs. It names what it does not show, and never shows a secret file."""
    differing = [name for name in {*before, *after} if before.get(name) != after.get(name)]
    differing.sort(key=lambda name: (name.count("/"), name))
    for name in differing[:MAX_FILES]:
        was, now = before.get(name), after.get(name)
        change = "added" if was is None else "removed" if now is None else "changed"
        yield join([tag("h3", f"{name}, {change}"), _file_diff(name, was or b"", now or b"")])
    if rest := differing[MAX_FILES:]:
        yield remark(f"These differ too, and are not shown: {listed(rest)}.")


def _file_diff(name: str, was: bytes, now: bytes) -> Html:
    sizes = f"{len(was):,} bytes before, {len(now):,} after."
    if is_secret_file(name):
        return remark("Withheld, since such a file holds secrets.")
    if max(len(was), len(now)) > MAX_BYTES:
        return remark(f"Too large to show: {sizes}")
    old, new = (mask(decode(data), values_in(data) if name.lower().endswith(_SETTINGS) else ()) for data in (was, now))
    if "\0" in old or "\0" in new:
        return remark(f"Not text: {sizes}")
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:]
    if not lines:
        return remark(f"No line differs, but for line ends, encoding or a masked secret: {sizes}")
    left = len(lines) - MAX_LINES
    more = [remark(f"{left:,} more lines of this diff are not shown.")] if left > 0 else []
    return join([tag("pre", *map(_line, lines[:MAX_LINES]), class_="diff"), *more])


def _line(line: str) -> Html:
    if line.startswith("@@"):
        return tag("span", line, class_="soft")
    return tag({"+": "ins", "-": "del"}.get(line[:1], "span"), f"{line[:1]} {line[1:]}")
