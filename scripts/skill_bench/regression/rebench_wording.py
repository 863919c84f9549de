"""The sentences and tables of a re-bench, shared by all its views."""

from collections import Counter
from collections.abc import Sequence
from typing import Optional

from ..bugs.records import Bug
from ..model import WITH_SKILL, Outcome
from ..report import sentences as wording
from ..scoring.counts import count_passes, value_of
from ..scoring.summary import ArmSummary
from ..views.blocks import Table
from ..views.text import one_line, plural
from .comparison import ItemChange, LineResult, ProbeChange, Rebench, SkillVersion, Standing

TITLES: dict[Standing, str] = {
    "newly failing": "Newly failing",
    "removed": "Removed",
    "changed": "Changed",
    "unmeasured": "Not fully measured",
    "suspect": "Suspect",
    "watch": "To watch",
    "flaky": "Flaky",
    "fixed": "Fixed",
    "still failing": "Still failing",
    "new": "New",
}
STATES = {"none": "holds", "blocks": "broken", "open": "open"}


def headline(result: Rebench) -> str:
    """The skill's name and the verdict, then what stands in the way of a pass, then the counts."""
    comparison = result.comparison
    sentences = [f"{result.name}: {result.verdict}", *result.gaps]
    if blocking := sum(each.effect == "blocks" for each in comparison.bugs):
        sentences.append(f"The edit touched the wording of {plural(blocking, 'proven bug')}")
    names = {**TITLES, "holding": "passing as before"}
    for title, rows in (("Items", comparison.rows), ("Probes", comparison.probes)):
        counts = Counter(row.standing for row in rows)
        if parts := [f"{counts[standing]} {name.lower()}" for standing, name in names.items() if counts[standing]]:
            sentences.append(f"{title}: {', '.join(parts)}")
    if comparison.lines:
        held = sum(line.effect == "none" for line in comparison.lines)
        sentences.append(f"Lines of the brief that hold: {held} of {len(comparison.lines)}")
    if comparison.requests:
        runs = plural(sum(request.old_runs + request.new_runs for request in comparison.requests), "run")
        sentences.append(f"Queued to confirm: {runs} of case {', '.join(str(r.case) for r in comparison.requests)}")
    return ". ".join(sentences) + "."


def probe_lines(result: Rebench) -> list[str]:
    """A line for each probe that did not simply pass both times, the gravest first."""
    probes = sorted(result.comparison.probes, key=lambda each: each.effect == "none")
    return [f"{each.id}: {probe_account(each)}" for each in probes if each.standing != "holding"]


def probe_account(probe: ProbeChange) -> str:
    note = probe.note or (probe.after.reason if probe.after else "")
    return f"{probe.standing}. {one_line(note, 200)}" if note else probe.standing


def bug_lines(result: Rebench) -> list[str]:
    """A line for each open bug of the new version, those that block first."""
    changes = sorted(result.comparison.bugs, key=lambda each: each.effect == "none")
    return [f"{bug_name(each.bug)}: {each.standing}{', which blocks' * (each.effect == 'blocks')}" for each in changes]


def bug_name(bug: Bug) -> str:
    location = f", {bug.file}:{bug.line}" if bug.line else ""
    return f"{bug.id} {one_line(bug.title, 120)} ({bug.severity}, {bug.status}{location})"


def lift(version: SkillVersion) -> str:
    found = version.summary and version.summary.lift
    return f"{wording.lift(found)}, {found.verdict}" if found else "not measured"


def arm_of(version: SkillVersion) -> Optional[ArmSummary]:
    return version.summary.arms.get(WITH_SKILL) if version.summary else None


def scope(result: Rebench) -> str:
    extra = f" Confirming took {plural(result.confirming_runs, 'run')}, which no score includes."
    return f"{result.old.iteration} before, {result.new.iteration} after.{extra if result.confirming_runs else ''}"


def rows_of(result: Rebench, standing: Standing) -> list[ItemChange]:
    return [row for row in result.comparison.rows if row.standing == standing]


def name(row: ItemChange) -> str:
    return f"{wording.case_name(row.test.case.id, row.test.case.name)}, {row.test.item.id}"


def account(row: ItemChange) -> str:
    """An item's counts, and why it stands where it does."""
    sides = ((count_passes(row.before), "before"), (count_passes(row.after), "now"))
    counts = ", ".join(f"{count} {when}" for count, when in sides if count.of)
    parts = [f"passed {counts}" if counts else "", row.note]
    if row.confirming:
        parts[-1] += f" at {row.confirming[0]} for the old version and {row.confirming[1]} for the new"
    if row.may_be_noise:
        parts.append("may be noise")
    return "; ".join(filter(None, parts))


def line_name(result: LineResult) -> str:
    return f"{result.fix.id} {result.kind}, {result.line}"


def examples(row: ItemChange) -> tuple[Optional[Outcome], Optional[Outcome]]:
    """The outcome of each version that best shows what changed."""

    def first(outcomes: Sequence[Outcome], *verdicts: str) -> Optional[Outcome]:
        return next((outcome for verdict in verdicts for outcome in outcomes if outcome.verdict == verdict), None)

    worst_first = ("fail", "ungraded", "error", "pass_with_note", "pass")
    was_fine = row.standing in ("newly failing", "suspect", "watch", "flaky")
    before = first(row.before, *(reversed(worst_first) if was_fine else worst_first))
    by_value = sorted([*row.after, *row.confirming_new], key=lambda outcome: outcome.value or 0)
    return before, first(by_value, *worst_first)


def costs(result: Rebench) -> Table:
    """Both versions' score, time, tokens and footprint. Token counts of different kinds are not subtracted."""
    old, new = _figures(result.old), _figures(result.new)
    rows = []
    for label in dict.fromkeys([*old, *new]):
        was, now = old.get(label), new.get(label)
        decimals = 1 if label.startswith("Seconds") else 0
        cells = ["unknown" if figure is None else f"{figure:,.{decimals}f}" for figure in (was, now)]
        change = "" if was is None or now is None else f"{round(now, decimals) - round(was, decimals):+,.{decimals}f}"
        rows.append([label, *cells, change])
    return Table(["Measure", "Before", "After", "Change"], rows)


def _figures(version: SkillVersion) -> dict[str, float]:
    figures: dict[str, Optional[float]] = {}
    if arm := arm_of(version):
        figures["Score, %"] = None if arm.score is None else 100 * arm.score
        figures["Seconds a run"] = value_of(arm.seconds)
        tokens = "Tokens in a run's last request" if arm.tokens_last_request_only else "Tokens a run"
        figures[tokens] = value_of(arm.tokens)
    if size := version.footprint:
        figures["Resident tokens"] = size.resident_tokens
        figures["Tokens on activation"] = size.activation_tokens_max
        figures["Tokens in all Markdown"] = size.bundle_tokens
    return {label: figure for label, figure in figures.items() if figure is not None}
