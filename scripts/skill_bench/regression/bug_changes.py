"""Compares two versions' probes, and tells the bugs that an edit brought from those that were there before."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Optional

from ..brief.patch import SkillFiles
from ..bugs.records import Bug
from ..formats.documents import decode
from ..model import Case
from .comparison import BarInput, BugChange, ProbeChange
from .set_changes import probe_changes

_SENTENCE_END = re.compile(r"\n|(?<=[.!?])[ \t]")


def compare_probes(given: BarInput) -> Iterator[ProbeChange]:
    """How each probe of either set fared. A probe runs no model, so one failure is enough to block."""
    old, new = ({str(probe.id): probe for probe in tests.suite.probes} for tests in (given.old_tests, given.new_tests))
    for name in {**old, **new}:
        yield _compare_probe(name, old.get(name), new.get(name), given)


def _compare_probe(name: str, was: Optional[Case], now: Optional[Case], given: BarInput) -> ProbeChange:
    row = ProbeChange(name, "new", before=given.old_skill.probe(name), after=given.new_skill.probe(name))
    if was is None:
        return row
    if now is None and given.new_tests.partial:
        return replace(row, standing="unmeasured", effect="open", note="the partial bench left it out")
    changes = probe_changes(was, now, given.old_tests, given.new_tests) if now else ["it is no longer in the test set"]
    if changes:
        row = replace(row, standing="changed" if now else "removed", note="; ".join(changes))
        if issue := given.brief.probe_issue(name):
            return replace(row, note=f"{row.note}, and {issue.id} classes it as a test-set issue")
        return replace(row, effect="blocks")
    before, after = (result.verdict if result else "error" for result in (row.before, row.after))
    if after == "pass":
        return replace(row, standing="fixed" if before == "fail" else "holding")
    row = replace(row, note=row.after.reason if row.after else "it has not run")
    if (before, after) == ("pass", "fail"):
        return replace(row, standing="newly failing", effect="blocks")
    if before == "fail":
        return replace(row, standing="still failing")
    return replace(row, standing="unmeasured", effect="open")


def compare_bugs(given: BarInput) -> Iterator[BugChange]:
    """The new version's open bugs that have a location. A proven one blocks if the edit touched its wording."""
    for bug in given.new_skill.assessment.bugs:
        if not bug.is_open or not wording_stands(bug, given.new_skill.files):
            continue
        if _is_edited(bug, given.old_skill.files, given.new_skill.files):
            yield BugChange(bug, "in edited wording", "blocks" if bug.proven else "none")
        else:
            yield BugChange(bug, "still open" if given.old_skill.bug(bug.id) else "newly noticed")


def wording_stands(bug: Bug, files: SkillFiles) -> bool:
    """Whether a bug's wording is in its file, however the lines are broken."""
    return bool(bug.file and bug.wording.strip()) and _flat(bug.wording) in _flat(_text(files, bug.file))


def _is_edited(bug: Bug, old: SkillFiles, new: SkillFiles) -> bool:
    """Whether a sentence that holds the wording is new. Deleting a "not" just before the wording changes it too."""
    text = _text(new, bug.file)
    was = _flat(_text(old, bug.file)) if bug.file in old else " ".join(_flat(_text(old, name)) for name in old)
    for found in re.finditer(r"\s+".join(map(re.escape, bug.wording.split())), text):
        start = max((end.end() for end in _SENTENCE_END.finditer(text, 0, found.start())), default=0)
        end = _SENTENCE_END.search(text, found.end())
        if _flat(text[start : end.start() if end else None]) not in was:
            return True
    return False


def _text(files: SkillFiles, name: Optional[str]) -> str:
    return decode(files.get(name or "", b""))


def _flat(text: str) -> str:
    return " ".join(text.split())
