"""A brief as the draft that a host agent fills in, and as the page for whoever makes the change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..model import Outcome
from ..report import sentences
from ..scoring.summary import tally
from ..views.markdown import escape, fenced
from ..views.text import one_line, plural
from .drafting import Group, Record
from .fixes import CLASSES, GREY_AREA, HARNESS_ARTIFACT, SKILL_DEFECT, TEST_SET_ISSUE, Brief, Fix, Key, Line, Test, key
from .patch import Files, line_number, places

_QUOTES = 2  # of each failure: the host agent pays for every one
_HOW = [
    f'Read the evidence, then set each "class" ({", ".join(CLASSES)}) and say why in "cause". "suggested" is a guess.',
    "Merge entries that share a cause, and split those that do not. Every failure stays in some entry.",
    'A skill_defect needs "old" (exact wording, found once in "file") and "new". To add, repeat "old" in "new".',
    "Fix the cause: wording that names a case or its answer only fits the test.",
    'Its "guard" is [{"case", "item", "risk"}]: an item that would fail if the fix went too far. '
    "If none would, add one to the test set first.",
]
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
class Sheet:
    """A verified brief, and what it takes to stand alone."""

    name: str
    iteration: str
    brief: Brief
    records: Sequence[Record]
    upcoming: Mapping[Key, Test]
    files: Files

    @cached_property
    def benched(self) -> Mapping[Key, Record]:
        return {key(record.case.id, record.item.id): record for record in self.records}


def draft_document(groups: Sequence[Group], records: Sequence[Record]) -> dict[str, object]:
    unscored = [(r, o) for r in records for o in r.with_skill if o.verdict in ("error", "ungraded")]
    return {
        "how": _HOW,
        "fixes": [_drafted(f"F{number}", group) for number, group in enumerate(groups, 1)],
        "notes": [_finding(record, record.noted) for record in records if record.noted],
        "unscored": [f"{Line(r.case.id, r.item.id)}: {o.verdict} in {_said(o)}" for r, o in unscored],
    }


def _drafted(name: str, group: Group) -> dict[str, object]:
    return {
        "id": name,
        "class": "",
        "cause": "",
        "suggested": {"class": group.suggested, "reason": group.reason},
        "failures": [_finding(record, record.failed) for record in group.records],
        "likely_lines": [{"file": line.file, "line": line.number, "text": line.text[:400]} for line in group.lines],
        "file": group.lines[0].file if group.lines else "SKILL.md",
        "old": "",
        "new": "",
        "acceptance": [{"case": record.case.id, "item": record.item.id} for record in group.records],
        "guard": [],
    }


def _finding(record: Record, outcomes: Sequence[Outcome]) -> dict[str, object]:
    return {
        "case": record.case.id,
        "item": record.item.id,
        "text": one_line(record.item.text, 300),
        "passed": _counts(record),
        "evidence": _quotes(outcomes),
    }


def _counts(record: Record) -> str:
    arms = (("with the skill", tally(record.with_skill)), ("without", tally(record.without_skill)))
    return ", ".join(f"{counts} {arm}" for arm, counts in arms if counts.of)


def _quotes(outcomes: Sequence[Outcome]) -> list[str]:
    distinct: dict[str, Outcome] = {}
    for outcome in outcomes:
        distinct.setdefault(outcome.evidence, outcome)
    return [_said(outcome) for outcome in list(distinct.values())[:_QUOTES]]


def _said(outcome: Outcome) -> str:
    return f"run {outcome.run}: {one_line(sentences.evidence(outcome), 300)} {one_line(outcome.reason, 300)}".strip()


def markdown(sheet: Sheet) -> str:
    fixes, defects = sheet.brief.fixes, sheet.brief.defects
    parts = [f"# Fix brief for {escape(sheet.name)}", f"From the bench in {escape(sheet.iteration)}."]
    if defects:
        parts[-1] += (
            f" It asks for {plural(len(defects), 'change')} to the skill. Make each as worded, or run `git apply` on"
            " brief.patch from the skill's folder. The work is done when a re-bench shows every acceptance and guard"
            " line holding, and nothing newly failing. Change no test unless it is listed here as a test-set issue."
        )
    for fix in sorted(fixes, key=lambda fix: CLASSES.index(fix.kind)):
        parts += _fix(fix, sheet)
    if noted := [record for record in sheet.records if record.noted]:
        parts += ["## Notes", "These items passed, with a flaw that a grader thought worth telling."]
        parts += [_record(record, record.noted) for record in noted]
    return "\n\n".join(parts) + "\n"


def _fix(fix: Fix, sheet: Sheet) -> Iterator[str]:
    yield f"## {escape(fix.id)}: {_TITLES[fix.kind]}"
    if fix.cause:
        yield escape(fix.cause)
    yield "### What happened"
    for line in fix.failures:
        record = sheet.benched.get(line.key)
        yield _record(record, record.failed or record.noted) if record else f"- **{escape(str(line))}**: every item"
    if fix.kind != SKILL_DEFECT:
        yield _REMEDIES[fix.kind]
        return
    yield "### Change"
    if fix.old:
        text = sheet.files[fix.file].decode("utf-8")
        yield f"In {escape(fix.file)}, at line {line_number(text, places(fix.old, text)[0][0])}, replace"
        yield from (fenced(fix.old), "with")
    else:
        yield f"Create {escape(fix.file)}:"
    yield fenced(fix.new)
    yield from ("### Acceptance", "Each must pass in every run.", _lines(fix.acceptance, sheet))
    yield from ("### Guard", "The change must not break these.", _lines(fix.guard, sheet))


def _record(record: Record, outcomes: Sequence[Outcome]) -> str:
    name = f"{sentences.case_name(record.case.id, record.case.name)}, {record.item.id}"
    details = [f"Prompt: {one_line(record.case.prompt, 400)}", f"Passed: {_counts(record)}", *_quotes(outcomes)]
    return "\n".join([f"- **{escape(name)}**: {escape(record.item.text)}", *(f"  - {escape(d)}" for d in details)])


def _lines(lines: Sequence[Line], sheet: Sheet) -> str:
    rows = []
    for line in lines:
        record = sheet.benched.get(line.key)
        case, item = (record.case, record.item) if record else sheet.upcoming[line.key]
        rows.append(f"- **{escape(str(line))}**{'' if record else ' (new, to be approved)'}: {escape(item.text)}")
        if not record or line.risk:
            rows.append(f"  - Prompt: {escape(one_line(case.prompt, 400))}")
        if line.risk:
            rows.append(f"  - Risk: {escape(line.risk)}")
    return "\n".join(rows)
