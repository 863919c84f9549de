"""The sentences and tables of a re-bench, shared by all its views."""

from collections import Counter
from collections.abc import Sequence
from typing import Optional

from ..model import Outcome
from ..report import sentences as wording
from ..scoring.summary import tally, value_of
from ..views.blocks import Table
from ..views.text import plural
from .comparison import LineResult, Rebench, ItemChange, Standing, SkillVersion

TITLES: dict[Standing, str] = {
    "newly failing": "Newly failing",
    "removed": "Removed",
    "changed": "Changed",
    "unmeasured": "Not fully measured",
    "suspect": "Being confirmed",
    "watch": "To watch",
    "flaky": "Flaky",
    "fixed": "Fixed",
    "still failing": "Still failing",
    "new": "New",
}
STATES = {"none": "holds", "blocks": "broken", "open": "open"}


def headline(result: Rebench) -> str:
    comparison = result.comparison
    counts = Counter(row.standing for row in comparison.rows)
    names = {**TITLES, "holding": "passing as before"}
    parts = [f"{counts[standing]} {name.lower()}" for standing, name in names.items() if counts[standing]]
    sentences = [result.verdict.capitalize(), *result.gaps]
    if parts:
        sentences.append(f"Items: {', '.join(parts)}")
    if comparison.lines:
        held = sum(promise.effect == "none" for promise in comparison.lines)
        sentences.append(f"Lines of the brief that hold: {held} of {len(comparison.lines)}")
    if comparison.requests:
        sentences.append(f"Queued to confirm: case {', '.join(str(request.case) for request in comparison.requests)}")
    return ". ".join(sentences) + "."


def scope(result: Rebench) -> str:
    extra = f" Confirming took {plural(result.confirming_runs, 'run')}, which no score includes."
    return f"{result.old.iteration} before, {result.new.iteration} after.{extra if result.confirming_runs else ''}"


def rows_of(result: Rebench, standing: Standing) -> list[ItemChange]:
    return [row for row in result.comparison.rows if row.standing == standing]


def name(row: ItemChange) -> str:
    return f"{wording.case_name(row.test.case.id, row.test.case.name)}, {row.test.item.id}"


def account(row: ItemChange) -> str:
    sides = ((tally(row.before), "before"), (tally(row.after), "now"))
    counts = ", ".join(f"{count} {when}" for count, when in sides if count.of)
    parts = [f"passed {counts}" if counts else "", row.note]
    if row.confirming:
        parts[-1] += f" at {row.confirming[0]} for the old version and {row.confirming[1]} for the new"
    if row.may_be_noise:
        parts.append("may be noise")
    return "; ".join(filter(None, parts))


def line_name(promise: LineResult) -> str:
    return f"{promise.fix.id} {promise.kind}, {promise.line}"


def examples(row: ItemChange) -> tuple[Optional[Outcome], Optional[Outcome]]:
    """The outcome of each version that best shows what changed."""

    def first(outcomes: Sequence[Outcome], *verdicts: str) -> Optional[Outcome]:
        return next((outcome for verdict in verdicts for outcome in outcomes if outcome.verdict == verdict), None)

    worst_first = ("fail", "ungraded", "error", "pass_with_note", "pass")
    was_fine = row.standing in ("newly failing", "suspect", "watch", "flaky")
    before = first(row.before, *(reversed(worst_first) if was_fine else worst_first))
    return before, first([*row.after, *row.later], *worst_first)


def costs(result: Rebench) -> Table:
    """A figure that neither version has is left out. Token counts of different kinds are not subtracted."""
    old, new = _figures(result.old), _figures(result.new)
    rows = []
    for label in dict.fromkeys([*old, *new]):
        was, now = old.get(label), new.get(label)
        find_wording = 1 if label.startswith("Seconds") else 0
        cells = ["unknown" if figure is None else f"{figure:,.{find_wording}f}" for figure in (was, now)]
        change = "" if was is None or now is None else f"{round(now, find_wording) - round(was, find_wording):+,.{find_wording}f}"
        rows.append([label, *cells, change])
    return Table(["Measure", "Before", "After", "Change"], rows)


def _figures(version: SkillVersion) -> dict[str, float]:
    figures: dict[str, Optional[float]] = {}
    if arm := version.summary:
        figures["Score, %"] = None if arm.score is None else 100 * arm.score
        figures["Seconds a run"] = value_of(arm.seconds)
        tokens = "Tokens in a run's last request" if arm.tokens_last_request_only else "Tokens a run"
        figures[tokens] = value_of(arm.tokens)
    if size := version.footprint:
        figures["Resident tokens"] = size.resident_tokens
        figures["Tokens on activation"] = size.activation_tokens_max
        figures["Tokens in all Markdown"] = size.bundle_tokens
    return {label: figure for label, figure in figures.items() if figure is not None}
