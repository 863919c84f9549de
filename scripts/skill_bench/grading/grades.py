"""Reading a grader's submission, and refusing one that cannot be trusted."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Optional

from ..errors import BenchError
from ..formats import loose_json
from ..formats.documents import decode
from ..model import DECIDED, QUESTION, Case, Example, Item, Verdict
from .packets import Shown, input_texts, shown_whole
from .quotes import Source

_FENCED = re.compile(r"^```(?:json)?[ \t]*\r?\n(.*?)^```", re.S | re.M | re.I)
_ROWS = re.compile(r'\[\s*\{\s*"answer"')
_ROW = re.compile(r'"answer"\s*:')
_GRADES = re.compile(r'\{\s*"grades"')


class Refusal(Exception):
    """Why a submission is refused. The next grader reads it, so it never says which answer is a control."""


@dataclass(frozen=True)
class Grade:
    answer: str
    item: str
    verdict: Verdict
    quote: str = ""
    reason: str = ""
    value: Optional[float] = None
    absent: bool = False


def read(submission: bytes, case: Case, shown: Mapping[str, Shown], asked: Mapping[str, Sequence[str]]) -> list[Grade]:
    """The grades that were asked for. Any others are ignored."""
    items = {item.id: item for item in case.items}
    rows: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for row in (row for block in _json_in(submission) for row in _rows(block)):
        label = str(row.get("answer")).upper().removeprefix("ANSWER").strip()
        rows.setdefault((label, _item_id(row, items)), []).append({**row, "answer": label})
    grades, problems, inputs_cut = [], [], not shown_whole(input_texts(case))
    for answer, item_ids in asked.items():
        source = Source(shown[answer].parts)
        for item_id in item_ids:
            try:
                row = _only(rows.get((answer, item_id), []))
                grades.append(_grade(row, items[item_id], shown[answer], source, inputs_cut=inputs_cut))
            except Refusal as refusal:
                problems.append(f"{answer}/{item_id}: {refusal}")
    if problems:
        raise Refusal("; ".join(problems[:8]) + (f"; and {len(problems) - 8} more" if len(problems) > 8 else ""))
    return grades


def check_controls(grades: Sequence[Grade], controls: Mapping[str, Example]) -> None:
    """A good example must fail nothing. A bad one is held only to its stated failures: it may well have others."""
    missed = set()
    for grade in grades:
        example = controls.get(grade.answer)
        if example is None or grade.verdict == "ungraded" or (example.fails and grade.item not in example.fails):
            continue
        if (grade.verdict == "fail") != bool(example.fails):
            missed.add(grade.item)
    if missed:
        raise Refusal(
            f"a control answer, whose verdict is known, was misgraded on {', '.join(sorted(missed))}: "
            "read each answer again, against the item's exact words"
        )


def _rows(block: bytes) -> list[Mapping[str, Any]]:
    try:
        document = loose_json.parse(block, "the grades")
    except BenchError as error:
        raise Refusal(str(error)) from None
    rows = document.get("grades") if isinstance(document, dict) else document
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Refusal('the grades must be one object whose "grades" is a list of objects')
    return rows


def _json_in(submission: bytes) -> list[bytes]:
    """A grader that prints its grades often says a few words around them. Any that correct them must not be lost."""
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


def _item_id(row: Mapping[str, Any], items: Collection[str]) -> str:
    """An id in other capitals is still that id, unless it could be either of two."""
    written = str(row.get("item")).strip()
    alike = [] if written in items else [each for each in items if each.casefold() == written.casefold()]
    return alike[0] if len(alike) == 1 else written


def _only(rows: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    if not rows:
        raise Refusal("no grade")
    if any(row.get(key) != rows[0].get(key) for row in rows for key in ("verdict", "value")):
        raise Refusal("two grades that disagree")
    return rows[0]


def _grade(row: Mapping[str, Any], item: Item, shown: Shown, source: Source, *, inputs_cut: bool) -> Grade:
    answer, reason = str(row["answer"]), str(row.get("reason") or "")
    partial = bool(shown.cut or shown.unreadable)
    if (partial or inputs_cut) and row.get("verdict") == "ungraded":
        return Grade(answer, item.id, "ungraded", reason=reason)
    verdict, value = decision(row, item.type == QUESTION)
    quote = row.get("quote") or ""
    if not isinstance(quote, str):
        raise Refusal("the quote must be one string")
    if quote and not source.holds(quote):
        raise Refusal("the quote is not in that answer")
    absent = row.get("absent") is True
    if quote:
        return Grade(answer, item.id, verdict, quote, reason, value, absent)
    if not absent:
        raise Refusal('neither a quote nor "absent": true')
    if shown.cut or (partial and verdict == "fail"):  # what seems absent may lie in the part that was not shown
        return Grade(
            answer, item.id, "ungraded", reason=f"Part of the evidence was not shown. The grader said: {reason}"
        )
    return Grade(answer, item.id, verdict, "", reason, value, absent=True)


def decision(row: Mapping[str, Any], is_question: bool) -> tuple[Verdict, Optional[float]]:
    if is_question:
        value = row.get("value")
        if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value <= 10:
            raise Refusal("the value must be a number from 0 to 10")
        return "pass" if value >= 5 else "fail", value / 10
    verdict: Any = re.sub("[ -]", "_", str(row.get("verdict")).strip().lower())
    if verdict not in DECIDED:
        raise Refusal("the verdict must be pass, pass_with_note or fail")
    return verdict, None
