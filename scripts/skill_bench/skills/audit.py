"""Holds what a skill says about itself against its files. None of its code is run."""

from dataclasses import dataclass
from pathlib import Path

from .contents import Remark, read_contents
from .format_rules import breaches
from .named_files import missing_files
from .promises import broken_promises
from .rules import Rule, rules
from .snapshot import require_skills


@dataclass(frozen=True)
class Audit:
    name: str
    folder: Path
    findings: tuple[Remark, ...]
    notes: tuple[Remark, ...]
    rules: tuple[Rule, ...]


def audit_all(path: Path) -> list[Audit]:
    """An audit of each skill at or below `path`."""
    return [audit(folder) for folder in require_skills(path)]


def audit(folder: Path) -> Audit:
    contents = read_contents(folder)
    remarks = [*breaches(contents), *missing_files(contents), *broken_promises(contents)]
    return Audit(
        name=contents.skill.name,
        folder=folder,
        findings=tuple(remark for remark in remarks if remark.is_finding),
        notes=tuple(remark for remark in remarks if not remark.is_finding),
        rules=tuple(rules(contents)),
    )
