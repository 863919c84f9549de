"""Tables, CSV, JSON and YAML in one shape: rows of cells under a header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from ...errors import BenchError
from .. import loose_json, yaml_subset
from ..numbers import figures
from ..tables import Row, grid

_YAML_KEY = re.compile(r"\s*(?:- )?[\w-]+:\s*$|\s*- [\w-]+: ")
_LETTERS = re.compile(r"[^\W\d]{3}")
_WORDY = re.compile(r"[,;] ")


@dataclass(frozen=True)
class Table:
    """`context` is what stands above it: its lead-in, its headings, the keys that it is nested under."""

    header: Row
    rows: Sequence[Row]
    context: tuple[str, ...] = ()
    is_nested: bool = False


def table_of(header: Row, rows: Sequence[Row], context: tuple[str, ...]) -> Table:
    """A "header" whose last cell is a plain figure is the first row of a table that has none."""
    found = figures(header[-1]) if len(header) == 2 else []
    if found and found[0].start == 0 and not found[0].is_year and not _LETTERS.search(header[-1], found[0].end):
        return Table(("", ""), [header, *rows], context)
    return Table(header, rows, context)


def tables_in(text: str, language: str, context: tuple[str, ...]) -> list[Table]:
    """The tables that a block of data amounts to. None of them, if it is to be read line by line."""
    lines = text.strip("\n").split("\n")
    try:
        if text.lstrip().startswith(("{", "[")):
            return list(_nested(_json(text, lines), "", context, depth=0))
        if language in ("yaml", "yml") or (not language and any(_YAML_KEY.match(line) for line in lines)):
            return list(_nested(yaml_subset.parse(text), "", context, depth=0))
    except BenchError:
        return []
    rows = [] if ": " in lines[0] or (language != "csv" and _WORDY.search(lines[-1])) else grid(lines)
    return [table_of(rows[0], rows[1:], context)] if rows else []


def _json(text: str, lines: Sequence[str]) -> object:
    if len(lines) > 1 and all(line.startswith("{") and line.endswith("}") for line in lines):  # JSON Lines
        text = f"[{','.join(lines)}]"
    return loose_json.parse(text.encode("utf-8", "replace"), "")


def _nested(value: object, key: str, context: tuple[str, ...], depth: int) -> Iterator[Table]:
    """An object is a row named by its key. Like objects in a list are rows of one table."""
    objects = [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, dict)]
    shapes: dict[Row, list[Row]] = {}
    for entry in objects:
        flat = {name: _cell(inner) for name, inner in entry.items() if not isinstance(inner, (dict, list))}
        shapes.setdefault(("", *flat), []).append((key, *flat.values()))
        for name, inner in entry.items():
            if isinstance(inner, (dict, list)):
                yield from _nested(inner, name, (key, *context[:3]), depth + 1)
    for header, rows in shapes.items():
        yield Table(header, rows, context, is_nested=depth > 0)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{Decimal(repr(value)):f}"
    return "null" if value is None else str(value)
