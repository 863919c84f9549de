"""Holds a check to the text of files, allowing for what turning them into text has added or left out."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ...formats.documents import Document
from ...formats.tables import record_count
from ...model import DECIDED
from ..protocol import Finding
from . import spec_fields

_LIKE_A_RESULT = re.compile(r"\d|\\d|#[A-Z]|TRUE|FALSE")  # a figure, an error such as #REF!, or a truth value


def judge(spec: Mapping[str, Any], documents: Mapping[str, Document], on: Callable[[str], Finding]) -> Finding:
    """Judges the files as one text with `on`, and defers if formulas saved without results could change that."""
    terms = [*spec_fields.terms_of(spec, "terms"), *spec_fields.terms_of(spec, "contains")]
    seeks_marks = any(not any(map(str.isalnum, term)) for term in terms)
    text = "\n\n".join(_text(spec, name, document, seeks_marks) for name, document in documents.items())
    finding = on(text)
    if finding.verdict not in DECIDED or not any(document.is_uncalculated for document in documents.values()):
        return finding
    if "truth" in spec:
        is_open = finding.verdict == "fail"
    elif _LIKE_A_RESULT.search(spec.get("pattern") or ""):
        is_open = on("").verdict == finding.verdict
    else:
        results = [term for term in terms if _LIKE_A_RESULT.search(term)]
        is_open = bool(results) and on("\n\n".join([text, *results])).verdict != finding.verdict
    if not is_open:
        return finding
    return Finding("deferred", f"{finding.evidence} But formulas were saved without their results: work those out.")


def _text(spec: Mapping[str, Any], name: str, document: Document, seeks_marks: bool) -> str:
    """The text that a check reads. Whoever forbids "#" in a Word file means a typed one, not a heading's mark."""
    if seeks_marks and document.unmarked:
        return document.unmarked()
    if spec.get("of") == "table_rows" and name.lower().endswith((".csv", ".tsv")):
        rows = record_count(document.text)
        return document.text if rows is None else "| header |\n" + "| row |\n" * rows
    return document.text
