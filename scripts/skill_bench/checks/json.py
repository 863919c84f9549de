"""`json`: the answer is valid JSON, perhaps of a given shape."""

import json
import re
from collections.abc import Mapping
from typing import Any, NoReturn, Optional

from ..formats import json_schema
from ..formats.passages import code_blocks
from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import spec_fields

FIELDS = frozenset({"schema", "bare"})

_OPENING = re.compile(r'\{\s*"|\[\s*[\[{"]|^\[(?![A-Z])', re.MULTILINE)
_STARTS_AS_JSON = re.compile(r"\s*(?=\{|\[(?![A-Z]))")  # "[Draft]" is prose
_MORE_JSON = re.compile(r'\s*(?:,\s*(?:["{\[\d]|\Z)|[:{}\]"]|\[(?![A-Z])|/[/*])')
_JSON_LANGUAGES = ("json", "jsonc", "json5", "jsonld", "json-ld")


class _NotJson(Exception):
    """Raised for NaN and Infinity, which Python reads but JSON does not have."""


def _refuse(name: str) -> NoReturn:
    raise _NotJson(f"{name} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def problems(spec: Mapping[str, Any]) -> list[str]:
    return json_schema.problems(spec.get("schema", True)) + spec_fields.flag_problems(spec, "bare")


def describe(item: Item) -> str:
    sentence = "Is valid JSON and nothing else" if _is_bare(item) else "Gives valid JSON"
    if "schema" not in item.spec:
        return sentence
    return f"{sentence}, fitting the schema {json.dumps(item.spec['schema'], ensure_ascii=False)}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    text, schema = answer.text.lstrip("\ufeff"), item.spec.get("schema", True)
    whole = _judge_text(text, schema)
    if whole.verdict != "fail" or _is_bare(item):
        return whole
    return _judge_blocks(text, schema) or _judge_within_prose(text, schema) or whole


def _is_bare(item: Item) -> bool:
    """Whether nothing but JSON is allowed. That is the default for a produced file, which a program will read."""
    return bool(item.spec.get("bare", item.spec.get("in")))


def _judge_text(text: str, schema: object) -> Finding:
    try:
        fault = json_schema.first_fault(_DECODER.decode(text), schema)
    except json.JSONDecodeError as error:
        near = f", in {spec_fields.quote(text, error.pos, error.pos + 1)}" if text[error.pos :].strip() else ""
        return Finding("fail", f"Not valid JSON: {error.msg} (line {error.lineno}, column {error.colno}){near}.")
    except _NotJson as error:
        return Finding("fail", f"Not valid JSON: {error}.")
    except (RecursionError, ValueError):
        return Finding("ungraded", "The JSON nests too deeply, or holds too long a number, to be read.")
    if fault:
        return Finding("fail", f"Valid JSON, but {fault}.")
    return Finding("pass", "Valid JSON." if schema is True else "Valid JSON that fits the schema.")


def _judge_blocks(text: str, schema: object) -> Optional[Finding]:
    """Judges the fenced blocks. Where they disagree, one may be the input or an example, so a grader decides."""
    blocks = [
        block
        for block in code_blocks(text)
        if block.language in _JSON_LANGUAGES or (not block.language and block.text.lstrip().startswith(("{", "[")))
    ]
    findings = [(block.line, _judge_text(block.text, schema)) for block in blocks]
    by_verdict = {finding.verdict: f"The block at line {line}: {finding.evidence}" for line, finding in findings}
    if not by_verdict:
        return None
    return Finding(findings[0][1].verdict if len(by_verdict) == 1 else "deferred", " ".join(by_verdict.values()))


def _judge_within_prose(text: str, schema: object) -> Optional[Finding]:
    """Judges unfenced JSON amid prose. Only the first opening is tried, so a part is never taken for the whole."""
    if leading := _STARTS_AS_JSON.match(text):
        start = leading.end()
    elif opening := _OPENING.search(text):
        start = opening.start()
    else:
        return None
    try:
        _, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError, _NotJson):
        return None
    if leading and _MORE_JSON.match(text, end):  # a document that was closed too early, or a second one
        return None
    finding = _judge_text(text[start:end], schema)
    if finding.verdict != "pass":
        return finding
    return Finding("deferred", f"The JSON is sound, but unfenced amid prose: {spec_fields.quote(text, start, end)}.")
