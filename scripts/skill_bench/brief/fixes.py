"""A fix brief, and its reading from the JSON that a host agent fills in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Optional

from ..errors import BenchError
from ..model import Case, CaseId, Item

SKILL_DEFECT, TEST_SET_ISSUE = "skill_defect", "test_set_issue"
HARNESS_ARTIFACT, GREY_AREA = "harness_artifact", "grey_area"
CLASSES = (SKILL_DEFECT, TEST_SET_ISSUE, HARNESS_ARTIFACT, GREY_AREA)

Key = tuple[str, str]


def key(case: CaseId, item: str) -> Key:
    """Names an item of a case. Whoever types a brief may write case 1 as 1 or as "1"."""
    return str(case), item


@dataclass(frozen=True)
class Line:
    """An item that a brief names. With no `item`, a test-set issue covers the whole case."""

    case: CaseId
    item: str = ""
    risk: str = ""

    @property
    def key(self) -> Key:
        return key(self.case, self.item)

    def __str__(self) -> str:
        return f"case {self.case}, {self.item}" if self.item else f"case {self.case}"


@dataclass(frozen=True)
class Fix:
    """Failures with one cause. Only a skill defect has an edit, acceptance lines and guards."""

    id: str
    kind: str  # "class" in the file; empty until settled
    failures: tuple[Line, ...]
    cause: str = ""
    file: str = ""
    old: str = ""
    new: str = ""
    acceptance: tuple[Line, ...] = ()
    guard: tuple[Line, ...] = ()


@dataclass(frozen=True)
class Brief:
    fixes: tuple[Fix, ...] = ()

    @property
    def defects(self) -> list[Fix]:
        return [fix for fix in self.fixes if fix.kind == SKILL_DEFECT]

    @property
    def untouched(self) -> bool:
        """Still the draft: nothing is classed and no wording is written."""
        return bool(self.fixes) and not any(fix.kind or fix.old or fix.new for fix in self.fixes)

    def excuse(self, case: CaseId, item: str) -> Optional[Fix]:
        """The entry that classes this item as a test-set issue, which frees it to change."""
        names = {key(case, item), key(case, "")}
        issues = (fix for fix in self.fixes if fix.kind == TEST_SET_ISSUE)
        return next((fix for fix in issues if any(line.key in names for line in fix.failures)), None)


def read_brief(data: object, where: str) -> Brief:
    """Refuses only a wrong shape. What is missing or untrue is for `verify` to list, all at once."""
    fixes = data.get("fixes") if isinstance(data, dict) else None
    if not isinstance(fixes, list):
        raise BenchError(f'{where}: expected {{"fixes": [...]}}. Correct it, or delete the file for a new draft.')
    return Brief(tuple(_fix(entry, f"F{n}", f"{where}: fix {n}") for n, entry in enumerate(fixes, 1)))


def _fix(entry: object, default_id: str, where: str) -> Fix:
    if not isinstance(entry, dict):
        raise BenchError(f'{where} must be an object, such as {{"class": "grey_area", "failures": [...]}}.')
    return Fix(
        id=" ".join(str(entry.get("id") or default_id).split()),
        kind=_text(entry, "class", where).strip().lower().replace("-", "_").replace(" ", "_"),
        failures=_lines(entry, "failures", where),
        cause=_text(entry, "cause", where),
        file=_text(entry, "file", where).strip().replace("\\", "/").removeprefix("./"),
        old=_text(entry, "old", where).replace("\r\n", "\n"),
        new=_text(entry, "new", where).replace("\r\n", "\n"),
        acceptance=_lines(entry, "acceptance", where),
        guard=_lines(entry, "guard", where),
    )


def _lines(entry: Mapping[str, object], name: str, where: str) -> tuple[Line, ...]:
    given = entry.get(name) or []
    lines = []
    for row in given if isinstance(given, list) else [given]:
        if not isinstance(row, dict) or type(row.get("case")) not in (int, str):
            raise BenchError(f'{where}: each entry of "{name}" must look like {{"case": 1, "item": "total"}}.')
        lines.append(Line(row["case"], _text(row, "item", where).strip(), _text(row, "risk", where).strip()))
    return tuple(lines)


def _text(entry: Mapping[str, object], name: str, where: str) -> str:
    value = entry.get(name)
    if value is None:
        return ""
    if not isinstance(value, str):
        raise BenchError(f'{where}: "{name}" must be a string in double quotes.')
    if any("\ud800" <= char <= "\udfff" for char in value):
        raise BenchError(f'{where}: "{name}" holds half of a \\u escape pair. Write the character itself.')
    return value


class Test(NamedTuple):
    case: Case
    item: Item

    @property
    def key(self) -> Key:
        return key(self.case.id, self.item.id)
