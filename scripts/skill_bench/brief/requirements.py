"""What a filled-in brief must satisfy before anyone acts on it."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from ..formats.numbers import figures
from .fixes import CLASSES, SKILL_DEFECT, TEST_SET_ISSUE, Brief, Fix, Key, Line
from .patch import Files, Span, line_number, places, text_of

_OUTSIDE_THE_SKILL = re.compile(r'^evals/|(^|/)(\.\.?|\.git|)(/|$)|[\x00-\x1f:"]', re.IGNORECASE)


@dataclass(frozen=True)
class Facts:
    """What a brief is held against."""

    files: Files  # the skill as it was benched
    benched: Collection[Key]  # every item of the iteration
    failed: Collection[Key]  # those that failed a run with the skill
    upcoming: Collection[Key]  # every item of the test set as it now stands, which the re-bench will evaluate
    truths: Mapping[Key, float] = field(default_factory=dict)
    renumbered: Collection[Key] = ()  # ids that one expectation had when benched, and another has now


def verify(brief: Brief, facts: Facts) -> list[str]:
    """Every fault, each with its remedy."""
    faults = [f"{name}: two fixes have this id. Rename one." for name in _repeated_ids(brief)]
    for fix in brief.fixes:
        faults += [f"{fix.id}: {fault}" for fault in _fix_faults(fix, brief, facts)]
    listed = {line.key for fix in brief.fixes for line in fix.failures}
    faults += [
        f'{Line(case, item)} failed and is not classified. Add it to the "failures" of a fix.'
        for case, item in facts.failed
        if (case, item) not in listed and not brief.excuse(case, item)
    ]
    return faults + list(_overlaps(brief, facts.files))


def cautions(brief: Brief, facts: Facts) -> Iterator[str]:
    """What is allowed, but would make a pass mean less."""
    accepted = {line.key for fix in brief.defects for line in fix.acceptance}
    for fix in brief.defects:
        added = {figure.value for figure in figures(fix.new)} - {figure.value for figure in figures(fix.old)}
        for line in fix.failures:
            if line.key in facts.failed and line.key not in accepted:
                yield f"{fix.id}: {line} is put down to the skill, but has no acceptance line"
            if line.key in facts.truths and facts.truths[line.key] in added:
                yield f"{fix.id}: the new wording holds the true value of {line}. Fix the cause, not the case"


def _repeated_ids(brief: Brief) -> list[str]:
    return [name for name, count in Counter(fix.id for fix in brief.fixes).items() if count > 1]


def _fix_faults(fix: Fix, brief: Brief, facts: Facts) -> Iterator[str]:
    if fix.kind not in CLASSES:
        yield f'set "class" to one of {", ".join(CLASSES)}.'
    if not fix.failures:
        yield 'it names nothing. List what it explains in "failures", or remove it.'
    cases = {case for case, _ in facts.benched}
    for line in fix.failures:
        whole_case = fix.kind == TEST_SET_ISSUE and not line.item and str(line.case) in cases
        if line.key not in facts.benched and not whole_case:
            yield f'"failures" names {line}, which is no item of this iteration.{_choices(line, facts.benched)}'
    if fix.kind == SKILL_DEFECT:
        yield from _wording_faults(fix, facts.files)
        yield from _line_faults(fix, brief, facts)
    elif fix.kind in CLASSES and (fix.old or fix.new):
        yield f'only a skill_defect edits the skill. Change the class, or empty "old" and "new" of this {fix.kind}.'


def _wording_faults(fix: Fix, files: Files) -> Iterator[str]:
    if not fix.new.strip():
        yield 'write "new". To delete wording, quote its neighbour too in "old", and the neighbour alone in "new".'
    elif fix.new == fix.old:
        yield '"new" is the same as "old". Write the change.'
    if fix.file in files:
        yield from _quote_faults(fix, files[fix.file])
    elif fix.old or not _can_be_created(fix.file, files):
        nearest = difflib.get_close_matches(fix.file, files, 1) or ["SKILL.md"]
        yield f'"file" is {fix.file!r}, which is not in the skill. Give a path from its folder, such as {nearest[0]}.'


def _can_be_created(name: str, files: Files) -> bool:
    """A name that differs only in case is taken, as it would be on Windows or macOS."""
    wanted = f"{name.lower()}/"
    taken = (f"{other.lower()}/" for other in files)
    clash = any(wanted.startswith(other) or other.startswith(wanted) for other in taken)
    return not clash and not _OUTSIDE_THE_SKILL.search(name)


def _quote_faults(fix: Fix, data: bytes) -> Iterator[str]:
    text = text_of(data)
    if text is None:
        yield f"{fix.file} is not UTF-8 text, so no patch can carry its wording. Name another file."
    elif not fix.old.strip():
        yield 'write "old": the exact wording to replace. An addition quotes the line that it follows, in both.'
    elif not (found := places(fix.old, text)):
        nearest = difflib.get_close_matches(fix.old.strip().split("\n")[0], text.splitlines(), 1, 0.5)
        hint = f" The nearest line is {nearest[0][:200]!r}." if nearest else ""
        yield f'"old" is not in {fix.file} as it was benched. Copy it exactly, line breaks included.{hint}'
    elif len(found) > 1:
        lines = ", ".join(str(line_number(text, start)) for start, _ in found[:5])
        yield f'"old" stands {len(found)} times in {fix.file} (lines {lines}). Quote more, until it stands once.'


def _line_faults(fix: Fix, brief: Brief, facts: Facts) -> Iterator[str]:
    own = {line.key for line in fix.failures if line.key in facts.failed}
    if not any(line.key in own or line.key not in facts.benched for line in fix.acceptance):
        yield '"acceptance" must name one of this fix\'s failures, or a new item. What already passes shows no fix.'
    accepted = {line.key for line in fix.acceptance}
    if all(line.key in accepted for line in fix.guard):
        yield 'add a "guard": {"case", "item", "risk"} for what this fix could break, other than an acceptance line.'
    for line in fix.guard:
        if not line.risk:
            yield f'the guard on {line} needs a "risk": what this fix could break.'
    for line in (*fix.acceptance, *fix.guard):
        if line.key not in facts.upcoming:
            yield f"{line} is no item of the test set. Add it there first.{_choices(line, facts.upcoming)}"
        elif line.key in facts.renumbered and line.key not in own:
            yield f'{line} was another expectation when benched. Put new ones last in their case, or give them an "id".'
        elif line.key in facts.benched and (issue := brief.excuse(line.case, line.item)):
            yield f"{line} cannot vouch for a fix while {issue.id} classes it as a test-set issue. Name another item."


def _choices(line: Line, known: Collection[Key]) -> str:
    items = [item for case, item in known if case == str(line.case)]
    return f" That case has: {', '.join(items)}." if items else ""


def _overlaps(brief: Brief, files: Files) -> Iterator[str]:
    spans: list[tuple[Fix, Span]] = []
    for fix in brief.defects:
        found = places(fix.old, text_of(files.get(fix.file, b"")) or "")
        if len(found) == 1:
            spans.append((fix, found[0]))
    for (one, first), (other, second) in combinations(spans, 2):
        if one.file == other.file and (first == second or (first[0] < second[1] and second[0] < first[1])):
            yield f"{one.id} and {other.id}: their edits overlap in {one.file}. Merge them into one fix."
