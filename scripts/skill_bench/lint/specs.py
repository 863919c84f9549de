"""Holds each code check to the rules of its type, and words it for people."""

import ast
from dataclasses import replace
from functools import lru_cache

from .. import checks
from ..model import EXPECTATION, QUESTION, Case, Item
from ..testset.fields import Log, did_you_mean

_SHARED_KEYS = frozenset({"id", "type", "text", "weight", "group", "critical"})


def is_code(item: Item) -> bool:
    """Whether the item is a check, as opposed to an expectation or a question."""
    return item.type not in (EXPECTATION, QUESTION)


def needs_python(item: Item) -> bool:
    """Whether the check, or its true value, is a function in one of the set's modules."""
    truth = item.spec.get("truth")
    return item.type == "python" or (isinstance(truth, dict) and "module" in truth)


def runs_code(item: Item) -> bool:
    """Whether judging it runs the set's Python or one of its commands."""
    return needs_python(item) or item.type == "command"


def rule_behind(item: Item) -> str:
    """What code will really test, where the author's own words stand in front of it."""
    if not is_code(item) or item.type in ("defect", "trap") or checks.problems(item):
        return ""
    rule = checks.describe(replace(item, text=""))
    return "" if rule == item.text else rule


def described(case: Case, log: Log) -> Case:
    """The case with each sound check given its description. Faults in the other checks are logged."""
    items = (_described(item, log.at(f"item {item.id}")) if is_code(item) else item for item in case.items)
    return replace(case, items=tuple(items))


def _described(item: Item, log: Log) -> Item:
    if item.type in checks.TYPES:
        known = checks.known_fields(item.type)
        log.ignored(item.spec, _SHARED_KEYS | known)
        item = replace(item, spec={key: value for key, value in item.spec.items() if key in known})
    faults = checks.problems(item) + [
        f'"{key}" holds a backspace, which is what \\b means in double quotes; write \\\\b instead.'
        for key, value in item.spec.items()
        if key != "args" and _has_backspace(value)
    ]
    for fault in faults:
        log.error("bad-check", fault)
    return item if faults else replace(item, text=checks.describe(item))


def _has_backspace(value: object) -> bool:
    if isinstance(value, (dict, list)):
        return any(map(_has_backspace, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and "\b" in value


def check_functions(case: Case, log: Log) -> None:
    """Checks that each named function is in its module, so that a typo shows before the runs are paid for."""
    for item in filter(needs_python, case.items):
        call = item.spec if item.type == "python" else item.spec["truth"]
        module, function = call["module"], call["function"]
        try:
            names = _names_in(case.modules[module].read_bytes())
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            log.at(f"item {item.id}").error("bad-check", f"{module} is not valid Python: {error}. Correct it.")
            continue
        if not names & {function, "*"}:
            log.at(f"item {item.id}").error(
                "bad-check", f"{module} has no {function!r}.{did_you_mean(function, names)}"
            )


@lru_cache(maxsize=64)
def _names_in(source: bytes) -> frozenset[str]:
    """Every name that a module may define, found without running it."""
    names = set()
    for node in ast.walk(ast.parse(source, "its text")):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return frozenset(names)
