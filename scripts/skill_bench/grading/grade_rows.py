"""Finds the grades in what a grader wrote, forgiving slips of form but nothing that is in doubt."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..errors import BenchError
from ..formats import loose_json
from ..formats.documents import decode

MAX_GRADES_BYTES = 5_000_000

GradeRow = Mapping[str, Any]

_FENCED = re.compile(r"^```(?:json)?[ \t]*\r?\n(.*?)^```", re.S | re.M | re.I)
_ROWS = re.compile(r'\[\s*\{\s*"answer"')
_ROW = re.compile(r'"answer"\s*:')
_GRADES = re.compile(r'\{\s*"grades"')


class Refusal(Exception):
    """Why a submission is refused. The next grader reads it, so it never says which answer is a control."""


def rows_by_key(submission: bytes, item_ids: Collection[str]) -> dict[tuple[str, str], list[GradeRow]]:
    """The rows that were given for each answer's label and item."""
    rows: dict[tuple[str, str], list[GradeRow]] = {}
    for row in (row for block in _json_in(submission) for row in _rows(block)):
        label = str(row.get("answer")).upper().removeprefix("ANSWER").strip()
        rows.setdefault((label, _item_id(row, item_ids)), []).append(row)
    return rows


def only_row(rows: Sequence[GradeRow], keys: Sequence[str]) -> GradeRow:
    """The one grade of an answer's item. It may be repeated, if the repeats agree on these keys."""
    if not rows:
        raise Refusal("no grade")
    if any(row.get(key) != rows[0].get(key) for row in rows for key in keys):
        raise Refusal("two grades that disagree")
    return rows[0]


def _rows(block: bytes) -> list[GradeRow]:
    try:
        document = loose_json.parse(block, "the grades")
    except BenchError as error:
        raise Refusal(str(error)) from None
    rows = document.get("grades") if isinstance(document, dict) else document
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Refusal('the grades must be one object whose "grades" is a list of objects')
    return rows


def _json_in(submission: bytes) -> list[bytes]:
    """The JSON blocks that hold grades. A grade in the prose around them may be a correction, so it is refused."""
    text = decode(submission)
    blocks = [block for block in _FENCED.findall(text) if "answer" in block] or [_amid_prose(text)]
    if sum(len(_ROW.findall(block)) for block in blocks) != len(_ROW.findall(text)):
        raise Refusal("grades stand in more than one place: give each once, in one object")
    return [block.encode() for block in blocks]


def _amid_prose(text: str) -> str:
    if rows := _ROWS.search(text):
        with suppress(ValueError, RecursionError):
            return text[rows.start() : json.JSONDecoder().raw_decode(text, rows.start())[1]]
    start, end = _GRADES.search(text), text.rfind("}") + 1  # not strict JSON, perhaps
    return text[start.start() : end] if start and start.start() < end else text


def _item_id(row: GradeRow, items: Collection[str]) -> str:
    """The row's item. An id in other capitals is still that id, unless it could be either of two."""
    written = str(row.get("item")).strip()
    alike = [] if written in items else [each for each in items if each.casefold() == written.casefold()]
    return alike[0] if len(alike) == 1 else written
