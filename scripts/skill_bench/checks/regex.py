"""`regex`: a pattern matches the answer as it was written, or with `absent`, does not."""

from collections.abc import Mapping
from typing import Any

from ..formats import digits, patterns
from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import spec_fields

FIELDS = frozenset({"pattern", "absent"})


def problems(spec: Mapping[str, Any]) -> list[str]:
    return spec_fields.pattern_problems(spec) + spec_fields.flag_problems(spec, "absent")


def describe(item: Item) -> str:
    return f"{'Does not match' if item.spec.get('absent') else 'Matches'} the pattern {item.spec['pattern']}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    pattern, absent = item.spec["pattern"], item.spec.get("absent", False)
    text = patterns.trimmed(pattern, answer.text)
    span = digits.first_match(pattern, text)
    if span is None:
        return Finding("pass" if absent else "fail", f"Nothing matches {pattern}")
    return Finding("fail" if absent else "pass", f"Matched in {spec_fields.quote(text, *span)}.")
