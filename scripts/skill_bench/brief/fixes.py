"""A fix brief, and its reading from the JSON that a host agent fills in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Optional

from ..errors import BenchError
from ..model import Case, CaseId, Item

SKILL_DEFECT, TEST_SET_ISSUE = "skill_defect", "test_set_issue"
HARNESS_ARTIFACT, GREY_AREA = "harness_artifact", "grey_area"
CLASSES = (SKILL_DEFECT, TEST_SET_ISSUE, HARNESS_ARTIFACT, GREY_AREA)

ItemKey = tuple[str, str]


def key(case: CaseId, item: str) -> ItemKey:
    """Names an item of a case. Whoever types a brief may write case 1 as 1 or as "1"."""
    return str(case), item


class CaseItem(NamedTuple):
    """An item, with the case that it belongs to."""

    case: Case
    item: Item

    @property
    def key(self) -> ItemKey:
        return key(self.case.id, self.item.id)


@dataclass(frozen=True)
class BriefLine:
    """What a brief names: an item of a case, a whole case, a bug or a probe."""

    case: CaseId = ""
    item: str = ""
    risk: str = ""
    bug: str = ""
    probe: str = ""

    @property
    def is_item(self) -> bool:
        return not self.bug and not self.probe

    @property
    def key(self) -> ItemKey:
        return key(self.case, self.item) if self.is_item else key("", str(self))

    def __str__(self) -> str:
        if not self.is_item:
            return f"bug {self.bug}" if self.bug else f"probe {self.probe}"
        return f"case {self.case}, {self.item}" if self.item else f"case {self.case}"


@dataclass(frozen=True)
class Fix:
    """Failures and bugs with one cause. Only a skill defect has an edit, acceptance lines and guards."""

    id: str
    kind: str  # "class" in the file; empty until settled
    failures: tuple[BriefLine, ...]
    cause: str = ""
    file: str = ""
    old: str = ""
    new: str = ""
    acceptance: tuple[BriefLine, ...] = ()
    guard: tuple[BriefLine, ...] = ()
    bugs: tuple[str, ...] = ()

    @property
    def untouched(self) -> bool:
        """Whether it is still as drafted, with no class and no new wording."""
        return not self.kind and not self.new


@dataclass(frozen=True)
class Brief:
    """The entries of a brief.json."""

    fixes: tuple[Fix, ...] = ()

    @property
    def defects(self) -> list[Fix]:
        return [fix for fix in self.fixes if fix.kind == SKILL_DEFECT]

    @property
    def untouched(self) -> bool:
        """Whether every entry is still as drafted."""
        return bool(self.fixes) and all(fix.untouched for fix in self.fixes)

    def test_set_issue(self, case: CaseId, item: str) -> Optional[Fix]:
        """The entry that classes this item as a test-set issue, which frees it to change."""
        return self._issue_for({key(case, item), key(case, "")})

    def probe_issue(self, probe: str) -> Optional[Fix]:
        """The entry that classes this probe as a test-set issue."""
        return self._issue_for({BriefLine(probe=probe).key})

    def _issue_for(self, names: set[ItemKey]) -> Optional[Fix]:
        issues = (fix for fix in self.fixes if fix.kind == TEST_SET_ISSUE)
        return next((fix for fix in issues if any(line.key in names for line in fix.failures)), None)


def read_brief(data: object, where: str) -> Brief:
    """Reads parsed JSON as a brief. Only a wrong shape is refused: `verify` lists what is missing or untrue."""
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
        bugs=tuple(_id(name, "bugs", where) for name in _listed(entry, "bugs")),
    )


def _listed(entry: Mapping[str, object], name: str) -> list[object]:
    given = entry.get(name) or []
    return given if isinstance(given, list) else [given]


def _lines(entry: Mapping[str, object], name: str, where: str) -> tuple[BriefLine, ...]:
    lines = []
    for row in _listed(entry, name):
        kinds = [kind for kind in ("case", "bug", "probe") if isinstance(row, dict) and kind in row]
        if not isinstance(row, dict) or len(kinds) != 1 or type(row[kinds[0]]) not in (int, str):
            shapes = '{"case": 1, "item": "total"}, {"bug": "ID"} or {"probe": "ID"}'
            raise BenchError(f'{where}: each entry of "{name}" must look like {shapes}.')
        bug, probe = (_id(row[kind], kind, where) if kind in row else "" for kind in ("bug", "probe"))
        item, risk = (_text(row, part, where).strip() for part in ("item", "risk"))
        lines.append(BriefLine(row.get("case", ""), item, risk, bug, probe))
    return tuple(lines)


def _id(value: object, name: str, where: str) -> str:
    if type(value) not in (int, str) or not str(value).strip():
        raise BenchError(f'{where}: "{name}" takes ids in double quotes, as the report gives them.')
    return str(value).strip()


def _text(entry: Mapping[str, object], name: str, where: str) -> str:
    value = entry.get(name)
    if value is None:
        return ""
    if not isinstance(value, str):
        raise BenchError(f'{where}: "{name}" must be a string in double quotes.')
    if any("\ud800" <= char <= "\udfff" for char in value):
        raise BenchError(f'{where}: "{name}" holds half of a \\u escape pair. Write the character itself.')
    return value
