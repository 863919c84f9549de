"""What several check types share: the fields that they validate alike, limits on a count, and quoting."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional

from ...formats import patterns
from ..protocol import Finding

_HEAD = 30_000  # characters
_CONTEXT = 40
_LONGEST_MATCH = 160


def flag_problems(spec: Mapping[str, Any], *keys: str) -> list[str]:
    """Refuses flags that are not booleans. The string "false" is true to Python, and would invert a check."""
    return [f'"{key}" must be true or false' for key in keys if not isinstance(spec.get(key, False), bool)]


def pattern_problems(spec: Mapping[str, Any]) -> list[str]:
    problem = patterns.problem(spec.get("pattern"))
    return [f'"pattern" {problem}'] if problem else []


def choice_problems(spec: Mapping[str, Any], key: str, choices: Sequence[str]) -> list[str]:
    return [] if spec.get(key) in choices else [f'"{key}" must be one of {", ".join(choices)}']


def terms_problems(spec: Mapping[str, Any], key: str) -> list[str]:
    terms = terms_of(spec, key)
    if isinstance(terms, (list, tuple)) and terms and all(isinstance(term, str) and term.strip() for term in terms):
        return []
    return [f'"{key}" must list words or phrases, each in quotes and none blank, such as ["next steps", "2024"]']


def terms_of(spec: Mapping[str, Any], key: str) -> Sequence[str]:
    """The terms under a key. One term may be given without a list around it."""
    terms: Sequence[str] = spec.get(key) or ()
    return [terms] if isinstance(terms, str) else terms


def limit_problems(spec: Mapping[str, Any]) -> list[str]:
    given = {key: spec[key] for key in ("min", "max") if spec.get(key) is not None}
    bad = [key for key, value in given.items() if not is_count(value)]
    if bad:
        return [f'"{key}" must be a whole number, 0 or more, without quotes' for key in bad]
    if not given.get("min") and "max" not in given:
        return ['give "max", or a "min" above 0: without either, the check cannot fail']
    if given.get("min", 0) > given.get("max", math.inf):
        return ['"min" is above "max", so nothing can pass; swap them']
    return []


def is_count(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and value >= 0 and value % 1 == 0


@dataclass(frozen=True)
class Limits:
    """The least and the most that a count may be, both included."""

    least: int = 0
    most: Optional[int] = None

    @classmethod
    def of(cls, spec: Mapping[str, Any]) -> "Limits":
        return cls(int(spec.get("min") or 0), None if spec.get("max") is None else int(spec["max"]))

    def __str__(self) -> str:
        if self.most is None:
            return f"at least {self.least:,}"
        if self.most == self.least:
            return f"exactly {self.most:,}"
        return f"{self.least:,} to {self.most:,}" if self.least else f"at most {self.most:,}"

    def allow(self, count: int) -> bool:
        return self.least <= count and (self.most is None or count <= self.most)

    def measure(self, text: str, count: Callable[[str], "Tally"], noun: str) -> Finding:
        """Counts in a text and judges that. The rest of a very long text is not counted if its start settles it."""
        end = text.rfind("\n", 0, _HEAD) if len(text) > 3 * _HEAD else -1
        if end > 0:
            head = count(text[:end])
            fewest = head.count if head.otherwise is None else min(head.count, head.otherwise)
            if fewest > (self.least if self.most is None else self.most):
                evidence = f"{noun.capitalize()}: {fewest:,} in the first {end:,} characters alone; wanted {self}."
                return Finding("pass" if self.most is None else "fail", evidence)
        return self.judge(count(text), noun)

    def judge(self, tally: "Tally", noun: str) -> Finding:
        """Holds a count to the limits, and defers if a person could fairly count to the other verdict."""
        evidence = f"{noun.capitalize()}: {tally.count:,}; wanted {self}."
        if self.allow(tally.count):
            if tally.perhaps and not self.allow(tally.count + tally.perhaps):
                return Finding("deferred", f"{evidence} It is {tally.count + tally.perhaps:,} {tally.when}.")
            return Finding("pass", evidence)
        for other, how in ((tally.otherwise, tally.how), (tally.count + tally.perhaps, tally.when)):
            low, high = sorted((tally.count, tally.count if other is None else other))
            if high >= self.least and (self.most is None or low <= self.most):
                return Finding("deferred", f"{evidence} It is {other:,} {how}.")
        return Finding("fail", evidence)


@dataclass(frozen=True)
class Tally:
    """A count, and what it would be if counted another fair way, which `how` names.

    `perhaps` is how many more there may be, `when` says. Unlike `otherwise`, it puts a pass in doubt as well.
    """

    count: int
    otherwise: Optional[int] = None
    how: str = ""
    perhaps: int = 0
    when: str = ""


def quote(text: str, start: int, end: int) -> str:
    """A match in quotation marks, with a few whole words of its line on either side."""
    if end - start > _LONGEST_MATCH:
        return f'"{" ".join(text[start : start + _LONGEST_MATCH].split())}..."'
    before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
    after = text[end : end + _CONTEXT].partition("\n")[0]
    if len(before) == _CONTEXT:
        before = "..." + before.split(" ", 1)[-1]
    if len(after) == _CONTEXT:
        after = after.rsplit(" ", 1)[0] + "..."
    return f'"{" ".join((before + text[start:end] + after).split())}"'


def quoted_list(terms: Sequence[str]) -> str:
    return ", ".join(f'"{term}"' for term in terms)
