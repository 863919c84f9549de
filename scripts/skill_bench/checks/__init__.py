"""Validates, describes and judges items. Each check type is a module or package that follows `protocol.Check`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import cast

from ..errors import BenchError, is_disk_full
from ..formats.documents import read_document
from ..formats.patterns import RunawayPattern
from ..model import DECIDED, EXPECTATION, QUESTION, Answer, Case, Item
from .protocol import Check, Finding
from .shared import converted, produced

_TEXT_TYPES = ("required", "forbidden", "regex", "length", "count", "json", "number", "grounded", "claims", "python")
_KEY_TYPES = ("defect", "trap")
_RUN_TYPES = ("file", "changes", "command", "tool", "turns")  # these read no text, so `in` means nothing to them
_FILE_BY_FILE = ("json", "length")  # the other types read the files under `in` as one text
_GRADED_FIELDS = {EXPECTATION: frozenset[str](), QUESTION: frozenset({"anchors", "panel"})}

TYPES = (*_TEXT_TYPES, *_KEY_TYPES, *_RUN_TYPES)


def known_fields(type_name: str) -> frozenset[str]:
    """The keys that an item of this type may have in its spec."""
    if type_name not in TYPES:
        return _GRADED_FIELDS.get(type_name, frozenset())
    return _check(type_name).FIELDS | (frozenset() if type_name in _RUN_TYPES else {"in"})


def problems(item: Item) -> list[str]:
    """What is wrong with an item's type or spec, each with its remedy."""
    if item.type in _GRADED_FIELDS:
        return []
    if item.type not in TYPES:
        return [f'"{item.type}" is not a check type; use one of {", ".join(sorted(TYPES))}']
    return _check(item.type).problems(item.spec) + (produced.glob_problems(item.spec, "in") if _aimed(item) else [])


def describe(item: Item) -> str:
    """What a passing answer does, for a grader: the author's words if any, except where a type must frame them."""
    if item.type not in TYPES or (item.text and item.type not in (*_KEY_TYPES, "claims")):
        return item.text
    sentence = _check(item.type).describe(item)
    return f"{sentence} (in the produced file {item.spec['in']})" if _aimed(item) else sentence


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Code's verdict. A fault in a check is that item's `error`, so it neither fails the answer nor stops the rest."""
    if item.type in _GRADED_FIELDS:
        return Finding("deferred", "")
    if "\r" in answer.text:  # or "$" in a pattern would miss the end of a line written on Windows
        answer = replace(answer, text=answer.text.replace("\r\n", "\n").replace("\r", "\n"))
    try:
        if _aimed(item):
            return _judge_files(item, case, answer)
        return _check(item.type).judge(item, case, answer)
    except (BenchError, RunawayPattern) as error:
        return Finding("error", str(error))
    except Exception as error:
        if is_disk_full(error):
            raise
        return Finding("error", f"The {item.type} check could not run: {type(error).__name__}: {error}")


def needs_skill(item: Item, skill_file_names: Iterable[str]) -> bool:
    """Whether only a run with the skill could pass the item, or fail it. Such an item says nothing about the lift.

    `skill_file_names` are paths inside the skill, such as "scripts/invoice.py".
    """
    if item.type != "tool" or problems(item):
        return False
    from . import tool  # each type is loaded only when a set has it

    return tool.needs_skill(item.spec, list(skill_file_names))


@cache
def _check(type_name: str) -> Check:
    if type_name not in TYPES:
        raise BenchError(f'"{type_name}" is not a check type.')
    return cast(Check, import_module(f".{type_name}", __name__))


def _aimed(item: Item) -> bool:
    return item.spec.get("in") is not None and item.type not in _RUN_TYPES


def _judge_files(item: Item, case: Case, answer: Answer) -> Finding:
    """Judges the files that `in` names. A missing file fails even a ban, since doing nothing must earn nothing."""
    answer = produced.for_glob(case, answer, item.spec["in"])
    names = produced.matching(answer, item.spec["in"])
    if names and not produced.genuine(answer, names):
        return Finding("fail", produced.none_genuine(names))
    if names:
        documents, unreadable = produced.read(answer, names)
    elif given := produced.untouched(case, answer, item.spec["in"]):
        document = read_document(given.name, given.read())
        documents, unreadable = ({given.name: document}, []) if document else ({}, [given.name])
    else:
        return Finding("fail", produced.none_matches(answer, item.spec["in"]))
    unknown = produced.unread(unreadable)
    if not documents:
        return unknown

    def on(text: str, label: str = "") -> Finding:
        finding = _check(item.type).judge(item, case, replace(answer, text=text))
        finding = replace(finding, evidence=f"In {label or produced.listed(list(documents))}: {finding.evidence}")
        return produced.without_secrets(finding, [label] if label else documents)

    if item.type in _FILE_BY_FILE:
        worst = _worst([on(document.text, name) for name, document in documents.items()])
        return unknown if unreadable and worst.verdict != "fail" else worst
    finding = converted.judge(item.spec, documents, on)
    # A verdict that an empty text would get as well rests on something not being there, and it may be in the rest.
    if unreadable and finding.verdict in DECIDED and finding.verdict == on("").verdict:
        return unknown
    return finding


def _worst(findings: Sequence[Finding]) -> Finding:
    order = ("fail", "error", "ungraded", "deferred", "pass_with_note", "pass")
    return min(findings, key=lambda finding: order.index(finding.verdict))
