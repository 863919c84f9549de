"""Checks a filled-in brief against the bench and the skill, before anyone acts on it."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from ..bugs.records import Bug
from ..formats.numbers import figures
from .fixes import CLASSES, SKILL_DEFECT, TEST_SET_ISSUE, Brief, BriefLine, Fix, ItemKey, key
from .patch import SkillFiles, Span, find_wording, line_number, text_of

_OUTSIDE_THE_SKILL = re.compile(r'^evals/|(^|/)(\.\.?|\.git|)(/|$)|[\x00-\x1f:"]', re.IGNORECASE)


@dataclass(frozen=True)
class BriefFacts:
    """What a brief is held against."""

    files: SkillFiles  # the skill as it was benched
    benched: Collection[ItemKey]  # every item of the iteration
    failed: Collection[ItemKey]  # those that failed a run with the skill
    upcoming: Collection[ItemKey]  # every item of the test set as it now stands, which the re-bench will evaluate
    truths: Mapping[ItemKey, float] = field(default_factory=dict)
    renumbered: Collection[ItemKey] = ()  # ids that one expectation had when benched, and another has now
    bugs: Mapping[str, Bug] = field(default_factory=dict)  # by id
    probes: Collection[str] = ()  # of the iteration, and of the set as it now stands
    passed_probes: Collection[str] = ()


def verify(brief: Brief, facts: BriefFacts) -> list[str]:
    """Lists every fault, each with its remedy. An entry that is still as drafted is left alone."""
    faults = [f"{name}: two fixes have this id. Rename one." for name in _repeated_ids(brief)]
    for fix in brief.fixes:
        if not fix.untouched:
            faults += [f"{fix.id}: {fault}" for fault in _fix_faults(fix, brief, facts)]
    if not brief.fixes and (left := _unclassed(brief, facts)):
        faults.append(f"{left[0]} is not classified, and there is no entry. Delete the file for a new draft.")
    return faults + list(_overlaps(brief, facts.files))


def cautions(brief: Brief, facts: BriefFacts) -> Iterator[str]:
    """Warns of what is allowed, but would make a pass mean less."""
    if left := _unclassed(brief, facts):
        more = f"; and {len(left) - 5} more" if len(left) > 5 else ""
        yield f"not classified, so the re-bench asks for no fix of: {'; '.join(left[:5])}{more}"
    lines = [line for fix in brief.defects for line in fix.acceptance]
    accepted = {line.key for line in lines} | _failures_of([line.bug for line in lines], facts)
    for fix in brief.defects:
        for bug in fix.bugs:
            if BriefLine(bug=bug).key not in accepted and not accepted & _failures_of([bug], facts):
                yield f"{fix.id}: bug {bug} has no acceptance line"
        added = {figure.value for figure in figures(fix.new)} - {figure.value for figure in figures(fix.old)}
        for line in fix.failures:
            if line.key in facts.failed and line.key not in accepted:
                yield f"{fix.id}: {line} is put down to the skill, but has no acceptance line"
            if line.key in facts.truths and facts.truths[line.key] in added:
                yield f"{fix.id}: the new wording holds the true value of {line}. Fix the cause, not the case"


def _unclassed(brief: Brief, facts: BriefFacts) -> list[str]:
    """The failures and proven bugs that no classed entry names."""
    classed = [fix for fix in brief.fixes if fix.kind]
    bugs = {bug for fix in classed for bug in fix.bugs}
    bugs |= {line.bug for fix in classed for line in (*fix.failures, *fix.acceptance)}
    named = {line.key for fix in classed for line in fix.failures} | _failures_of(bugs, facts)
    left = [BriefLine(*name) for name in facts.failed if name not in named and not brief.test_set_issue(*name)]
    left += [
        BriefLine(bug=bug.id) for bug in facts.bugs.values() if bug.proven and not bug.failures and bug.id not in bugs
    ]
    return [str(line) for line in left]


def _failures_of(bugs: Collection[str], facts: BriefFacts) -> set[ItemKey]:
    return {key(each.case, each.item) for name in bugs if name in facts.bugs for each in facts.bugs[name].failures}


def _repeated_ids(brief: Brief) -> list[str]:
    return [name for name, count in Counter(fix.id for fix in brief.fixes).items() if count > 1]


def _fix_faults(fix: Fix, brief: Brief, facts: BriefFacts) -> Iterator[str]:
    if fix.kind not in CLASSES:
        yield f'set "class" to one of {", ".join(CLASSES)}.'
    if not fix.failures and not fix.bugs:
        yield 'it names nothing. List what it explains in "failures" or "bugs", or remove it.'
    for line in (*(BriefLine(bug=name) for name in fix.bugs), *fix.failures, *fix.acceptance, *fix.guard):
        if line.bug and line.bug not in facts.bugs:
            yield f"{line} is no bug of this iteration. It has: {', '.join(facts.bugs) or 'none'}."
        if line.probe and line.probe not in facts.probes:
            yield f"{line} is no probe of the test set. Add it there first."
    cases = {case for case, _ in facts.benched}
    for line in fix.failures:
        whole_case = fix.kind == TEST_SET_ISSUE and not line.item and str(line.case) in cases
        if line.is_item and line.key not in facts.benched and not whole_case:
            yield f'"failures" names {line}, which is no item of this iteration.{_choices(line, facts.benched)}'
    if fix.kind == SKILL_DEFECT:
        yield from _wording_faults(fix, facts.files)
        yield from _acceptance_faults(fix, facts)
        yield from _guard_faults(fix)
        yield from _line_faults(fix, brief, facts)
    elif fix.kind in CLASSES and fix.new:
        yield f'only a skill_defect edits the skill. Change the class, or empty "new" of this {fix.kind}.'


def _wording_faults(fix: Fix, files: SkillFiles) -> Iterator[str]:
    if not fix.new.strip():
        yield 'write "new". To delete wording, quote its neighbour too in "old", and the neighbour alone in "new".'
    elif fix.new == fix.old:
        yield '"new" is the same as "old". Write the change.'
    if fix.file in files:
        yield from _quote_faults(fix, files[fix.file])
    elif fix.old or not _can_be_created(fix.file, files):
        nearest = difflib.get_close_matches(fix.file, files, 1) or ["SKILL.md"]
        yield f'"file" is {fix.file!r}, which is not in the skill. Give a path from its folder, such as {nearest[0]}.'


def _can_be_created(name: str, files: SkillFiles) -> bool:
    """Whether a new file may have this name. One that differs only in case is taken, as on Windows and macOS."""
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
    elif not (found := find_wording(fix.old, text)):
        nearest = difflib.get_close_matches(fix.old.strip().split("\n")[0], text.splitlines(), 1, 0.5)
        hint = f" The nearest line is {nearest[0][:200]!r}." if nearest else ""
        yield f'"old" is not in {fix.file} as it was benched. Copy it exactly, line breaks included.{hint}'
    elif len(found) > 1:
        lines = ", ".join(str(line_number(text, start)) for start, _ in found[:5])
        yield f'"old" stands {len(found)} times in {fix.file} (lines {lines}). Quote more, until it stands once.'


def _acceptance_faults(fix: Fix, facts: BriefFacts) -> Iterator[str]:
    own = {line.key for line in fix.failures if line.key in facts.failed} | _failures_of(fix.bugs, facts)

    def shows_the_fix(line: BriefLine) -> bool:
        if line.is_item:
            return line.key in own or line.key not in facts.benched
        return bool(line.bug) or line.probe not in facts.passed_probes

    if not any(map(shows_the_fix, fix.acceptance)):
        yield '"acceptance" must name one of its failures or bugs, or a new item. What already passes shows no fix.'


def _guard_faults(fix: Fix) -> Iterator[str]:
    accepted = {line.key for line in fix.acceptance}
    if all(line.key in accepted for line in fix.guard):
        yield 'add a "guard": {"case", "item", "risk"} for what this fix could break, other than an acceptance line.'
    for line in fix.guard:
        if line.bug:
            yield f"{line} cannot be a guard. Name an item or a probe that would fail if the fix went too far."
        elif not line.risk:
            yield f'the guard on {line} needs a "risk": what this fix could break.'


def _line_faults(fix: Fix, brief: Brief, facts: BriefFacts) -> Iterator[str]:
    own = {line.key for line in fix.failures if line.key in facts.failed}
    for line in (*fix.acceptance, *fix.guard):
        if not line.is_item:
            if line.probe and (issue := brief.probe_issue(line.probe)):
                yield f"{line} cannot vouch for a fix while {issue.id} classes it as a test-set issue."
        elif line.key not in facts.upcoming:
            yield f"{line} is no item of the test set. Add it there first.{_choices(line, facts.upcoming)}"
        elif line.key in facts.renumbered and line.key not in own:
            yield f'{line} was another expectation when benched. Put new ones last in their case, or give them an "id".'
        elif line.key in facts.benched and (issue := brief.test_set_issue(line.case, line.item)):
            yield f"{line} cannot vouch for a fix while {issue.id} classes it as a test-set issue. Name another item."


def _choices(line: BriefLine, known: Collection[ItemKey]) -> str:
    items = [item for case, item in known if case == str(line.case)]
    return f" That case has: {', '.join(items)}." if items else ""


def _overlaps(brief: Brief, files: SkillFiles) -> Iterator[str]:
    spans: list[tuple[Fix, Span]] = []
    for fix in brief.defects:
        found = find_wording(fix.old, text_of(files.get(fix.file, b"")) or "")
        if len(found) == 1:
            spans.append((fix, found[0]))
    for (one, first), (other, second) in combinations(spans, 2):
        if one.file == other.file and (first == second or (first[0] < second[1] and second[0] < first[1])):
            yield f"{one.id} and {other.id}: their edits overlap in {one.file}. Merge them into one fix."
