"""Writes a brief: the draft that a host agent fills in, and the page for whoever makes the change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..bugs.records import Bug
from ..model import Outcome
from ..report import sentences
from ..scoring.counts import count_passes
from ..views.markdown import escape, fenced
from ..views.text import one_line, plural
from .drafting import FailureGroup, ItemRecord, group_failures
from .fixes import (
    CLASSES,
    GREY_AREA,
    HARNESS_ARTIFACT,
    SKILL_DEFECT,
    TEST_SET_ISSUE,
    Brief,
    BriefLine,
    CaseItem,
    Fix,
    ItemKey,
    key,
)
from .patch import SkillFiles, find_wording, line_number, text_of

_QUOTES = 2  # of each failure: the host agent pays for every one
_HOW = [
    f'Read the evidence, then set each "class" ({", ".join(CLASSES)}) and say why in "cause". "suggested" is a guess.',
    "Merge entries that share a cause, and split those that do not. An entry with no class is left for later.",
    'A skill_defect needs "old" (exact wording, found once in "file") and "new". To add, repeat "old" in "new".',
    "Fix the cause: wording that names a case or its answer only fits the test.",
    'Its "guard" is [{"case", "item", "risk"}]: an item that would fail if the fix went too far. '
    'A probe, as {"probe", "risk"}, will also do. If none would, add one to the test set first.',
]
_BUG_LINE = "the probes and items that showed it pass; if none did, it is reworded and an inspection finds it fixed"
_TITLES = {
    SKILL_DEFECT: "skill defect",
    TEST_SET_ISSUE: "test-set issue",
    HARNESS_ARTIFACT: "harness artifact",
    GREY_AREA: "grey area",
}
_REMEDIES = {
    TEST_SET_ISSUE: "Correct or remove these tests, and leave the skill alone. The re-bench lets them change.",
    HARNESS_ARTIFACT: "The way in which the bench ran caused this. Change neither the skill nor the test.",
    GREY_AREA: "Reasonable readers could disagree, so no change is asked for.",
}


@dataclass(frozen=True)
class BriefPage:
    """A verified brief, and what it takes to stand alone."""

    name: str
    iteration: str
    brief: Brief
    records: Sequence[ItemRecord]
    upcoming: Mapping[ItemKey, CaseItem]
    files: SkillFiles
    bugs: Mapping[str, Bug]

    @cached_property
    def benched(self) -> Mapping[ItemKey, ItemRecord]:
        return {key(record.case.id, record.item.id): record for record in self.records}


def draft_document(records: Sequence[ItemRecord], bugs: Sequence[Bug], files: SkillFiles) -> dict[str, object]:
    """The draft: an entry for each open bug, worst first, then one for each group of failures that none explains."""
    by_key = {key(record.case.id, record.item.id): record for record in records}
    listed = [bug for bug in bugs if bug.is_open and (bug.file or not bug.failures)]
    explained = {key(failure.case, failure.item) for bug in listed for failure in bug.failures}
    groups = group_failures([record for name, record in by_key.items() if name not in explained], files)
    entries = [_bug_entry(bug, by_key, files) for bug in listed] + [_failure_entry(group) for group in groups]
    unscored = [(r, o) for r in records for o in r.with_skill if o.verdict in ("error", "ungraded")]
    return {
        "how": _HOW,
        "fixes": [{"id": f"F{number}", "class": "", "cause": ""} | entry for number, entry in enumerate(entries, 1)],
        "notes": [_finding(record, record.noted) for record in records if record.noted],
        "unscored": [f"{BriefLine(r.case.id, r.item.id)}: {o.verdict} in {_said(o)}" for r, o in unscored],
    }


def _bug_entry(bug: Bug, records: Mapping[ItemKey, ItemRecord], files: SkillFiles) -> dict[str, object]:
    failed = [records[name] for each in bug.failures if (name := key(each.case, each.item)) in records]
    if bug.proven:
        suggested = {"class": SKILL_DEFECT, "reason": f"The bug is {bug.status}."}
    elif bug.is_disputed:
        suggested = {"class": "", "reason": f"It may be no fault, so ask the user. Its defence: {bug.defence}"}
    else:
        suggested = {"class": "", "reason": "It is only suspected. Check it yourself, or aim a probe or a case at it."}
    about = {"title": bug.title, "severity": bug.severity, "status": bug.status, "line": bug.line, "harm": bug.harm}
    about |= {"lowered_from": bug.lowered_from} if bug.lowered_from else {}
    return {
        "suggested": suggested,
        "bugs": [bug.id],
        "about": {**about, "evidence": _bug_quotes(bug)},
        "failures": [*(_finding(record, record.failed) for record in failed), *({"probe": p} for p in bug.probes)],
        "file": bug.file or "SKILL.md",
        "old": _quotable(bug, files),
        "new": "",
        "acceptance": [{"bug": bug.id}],
        "guard": [],
    }


def _quotable(bug: Bug, files: SkillFiles) -> str:
    """A bug's wording as its file has it, with as many whole lines around it as make it stand only once."""
    text = (text_of(files.get(bug.file or "", b"")) or "").replace("\r\n", "\n")
    found = list(re.finditer(r"\s+".join(map(re.escape, bug.wording.split())), text)) if bug.wording.strip() else []
    if not found:
        return bug.wording
    start, end = next((each for each in found if line_number(text, each.start()) == bug.line), found[0]).span()
    while len(find_wording(text[start:end], text)) > 1:
        start, end = text.rfind("\n", 0, max(start - 1, 0)) + 1, f"{text}\n".find("\n", min(end + 1, len(text)))
    return text[start:end]


def _bug_quotes(bug: Bug) -> list[str]:
    """What a bug's probes and runs said. Its failed items are quoted with those items."""
    return [
        f"{f'probe {each.probe}' if each.probe else f'case {each.case}, run {each.run}'}: {one_line(each.quote, 300)}"
        for each in bug.evidence
        if each.kind != "failure"
    ][:_QUOTES]


def _failure_entry(group: FailureGroup) -> dict[str, object]:
    return {
        "suggested": {"class": group.suggested, "reason": group.reason},
        "failures": [_finding(record, record.failed) for record in group.records],
        "likely_lines": [{"file": line.file, "line": line.number, "text": line.text[:400]} for line in group.lines],
        "file": group.lines[0].file if group.lines else "SKILL.md",
        "old": "",
        "new": "",
        "acceptance": [{"case": record.case.id, "item": record.item.id} for record in group.records],
        "guard": [],
    }


def _finding(record: ItemRecord, outcomes: Sequence[Outcome]) -> dict[str, object]:
    return {
        "case": record.case.id,
        "item": record.item.id,
        "text": one_line(record.item.text, 300),
        "passed": _counts(record),
        "evidence": _quotes(outcomes),
    }


def _counts(record: ItemRecord) -> str:
    arms = (("with the skill", count_passes(record.with_skill)), ("without", count_passes(record.without_skill)))
    return ", ".join(f"{counts} {arm}" for arm, counts in arms if counts.of)


def _quotes(outcomes: Sequence[Outcome]) -> list[str]:
    distinct: dict[str, Outcome] = {}
    for outcome in outcomes:
        distinct.setdefault(outcome.evidence, outcome)
    return [_said(outcome) for outcome in list(distinct.values())[:_QUOTES]]


def _said(outcome: Outcome) -> str:
    return f"run {outcome.run}: {one_line(sentences.evidence(outcome), 300)} {one_line(outcome.reason, 300)}".strip()


def markdown(page: BriefPage) -> str:
    """The text of brief.md."""
    fixes, defects = [fix for fix in page.brief.fixes if fix.kind], page.brief.defects
    parts = [f"# Fix brief for {escape(page.name)}", f"From the bench in {escape(page.iteration)}."]
    if defects:
        parts[-1] += (
            f" It asks for {plural(len(defects), 'change')} to the skill. Make each as worded, or run `git apply` on"
            " brief.patch from the skill's folder. The work is done when a re-bench shows every acceptance and guard"
            " line holding, and nothing newly failing. Change no test unless it is listed here as a test-set issue."
        )
    for fix in sorted(fixes, key=lambda fix: CLASSES.index(fix.kind)):
        parts += _fix(fix, page)
    if noted := [record for record in page.records if record.noted]:
        parts += ["## Notes", "These items passed, with a flaw that a grader thought worth mentioning."]
        parts += [_record(record, record.noted) for record in noted]
    return "\n\n".join(parts) + "\n"


def _fix(fix: Fix, page: BriefPage) -> Iterator[str]:
    yield f"## {escape(fix.id)}: {_TITLES[fix.kind]}"
    if fix.cause:
        yield escape(fix.cause)
    yield "### What happened"
    for bug in (page.bugs[name] for name in fix.bugs):
        head = f"- **Bug {escape(bug.id)}** ({bug.severity}, {bug.status}): {escape(bug.title)}"
        yield "\n".join([head, *(f"  - {escape(detail)}" for detail in (bug.harm, *_bug_quotes(bug)) if detail)])
    for line in fix.failures:
        if record := page.benched.get(line.key):
            yield _record(record, record.failed or record.noted)
        else:
            yield f"- **{escape(str(line))}**{': every item' if line.is_item else ''}"
    if fix.kind != SKILL_DEFECT:
        yield _REMEDIES[fix.kind]
        return
    yield "### Change"
    if fix.old:
        text = page.files[fix.file].decode("utf-8")
        yield f"In {escape(fix.file)}, at line {line_number(text, find_wording(fix.old, text)[0][0])}, replace"
        yield from (fenced(fix.old), "with")
    else:
        yield f"Create {escape(fix.file)}:"
    yield fenced(fix.new)
    yield from ("### Acceptance", "Each must pass in every run.", _lines(fix.acceptance, page))
    yield from ("### Guard", "The change must not break these.", _lines(fix.guard, page))


def _record(record: ItemRecord, outcomes: Sequence[Outcome]) -> str:
    name = f"{sentences.case_name(record.case.id, record.case.name)}, {record.item.id}"
    details = [f"Prompt: {one_line(record.case.prompt, 400)}", f"Passed: {_counts(record)}", *_quotes(outcomes)]
    return "\n".join([f"- **{escape(name)}**: {escape(record.item.text)}", *(f"  - {escape(d)}" for d in details)])


def _lines(lines: Sequence[BriefLine], page: BriefPage) -> str:
    rows = []
    for line in lines:
        if not line.is_item:
            rows.append(f"- **{escape(str(line))}**: {_BUG_LINE if line.bug else 'it passes'}")
            rows += [f"  - Risk: {escape(line.risk)}"] if line.risk else []
            continue
        record = page.benched.get(line.key)
        case, item = (record.case, record.item) if record else page.upcoming[line.key]
        rows.append(f"- **{escape(str(line))}**{'' if record else ' (new, to be approved)'}: {escape(item.text)}")
        if not record or line.risk:
            rows.append(f"  - Prompt: {escape(one_line(case.prompt, 400))}")
        if line.risk:
            rows.append(f"  - Risk: {escape(line.risk)}")
    return "\n".join(rows)
