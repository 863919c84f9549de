"""A re-bench for the terminal and for programs: short text, JSON and JUnit."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Optional

from ..model import Outcome
from ..report import sentences
from ..scoring.counts import count_passes
from ..views import junit
from ..views.text import one_line
from . import rebench_wording
from .comparison import Effect, ItemChange, Rebench, SkillVersion

_SHOWN = 6  # rows of each kind; the page has them all
_STATES: dict[Effect, junit.State] = {"none": "passed", "blocks": "failure", "open": "error"}


def text(result: Rebench) -> str:
    """The result for the terminal."""
    lines = [rebench_wording.headline(result)]
    if result.comparison.requests:  # the whole account follows once they are settled
        return "\n".join(
            lines + _listed("Suspects", [_row_line(row) for row in rebench_wording.rows_of(result, "suspect")])
        )
    lines += _listed("Bugs", rebench_wording.bug_lines(result))
    lines += _listed("Probes", rebench_wording.probe_lines(result))
    for standing, title in rebench_wording.TITLES.items():
        rows = sorted(rebench_wording.rows_of(result, standing), key=lambda row: row.effect != "blocks")
        lines += _listed(title, [_row_line(row) for row in rows])
    rerun = [row.test for row in result.comparison.rows if row.confirming_new]
    results = sorted(result.comparison.lines, key=lambda each: (each.effect == "none", each.test not in rerun))
    lines += _listed("Brief", [f"{rebench_wording.line_name(each)}: {each.account}" for each in results])
    if result.wording:
        lines.append(f"Wording: {', '.join(f'{fix} {state}' for fix, state in result.wording.items())}")
    if moved := [f"{label} {was} to {now}" for label, was, now, _ in rebench_wording.costs(result).rows if was != now]:
        lines.append("; ".join(moved))
    if result.new.summary:
        lines.append(f"The new version's readiness: {result.new.assessment.headline}")
    return "\n".join([*lines, *(f"warning: {caveat}" for caveat in result.caveats)])


def _listed(title: str, lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _SHOWN} more"] if len(lines) > _SHOWN else []
    return [f"{title}:", *(f"  {line}" for line in [*lines[:_SHOWN], *more])] if lines else []


def _row_line(row: ItemChange) -> str:
    _, now = rebench_wording.examples(row)
    quote = f". Run {now.run}: {one_line(_said(now), 140)}" if now and not now.verdict.startswith("pass") else ""
    return f"{rebench_wording.name(row)}: {rebench_wording.account(row)}{quote}"


def _said(outcome: Optional[Outcome]) -> str:
    return f"{sentences.evidence(outcome)} {outcome.reason}".strip() if outcome else ""


def data(result: Rebench) -> dict[str, object]:
    """The result as JSON."""
    comparison = result.comparison
    return {
        "skill": result.name,
        "verdict": result.verdict,
        "regressions": [_row_data(row) for row in comparison.regressions],
        "items": [_row_data(row) for row in comparison.rows],
        "lines": [
            {"fix": each.fix.id, "kind": each.kind, "case": each.line.case, "item": each.line.item}
            | {"bug": each.line.bug or None, "probe": each.line.probe or None}
            | {"state": rebench_wording.STATES[each.effect], "account": each.account}
            for each in comparison.lines
        ],
        "probes": [
            {"id": each.id, "standing": each.standing, "blocks": each.effect == "blocks", "note": each.note}
            | {"before": each.before and each.before.verdict, "after": each.after and each.after.verdict}
            for each in comparison.probes
        ],
        "bugs": [
            {name: getattr(each.bug, name) for name in ("id", "title", "severity", "status", "file", "line")}
            | {"standing": each.standing, "blocks": each.effect == "blocks"}
            for each in comparison.bugs
        ],
        "wording": dict(result.wording),
        "gaps": list(result.gaps),
        "warnings": list(result.caveats),
        "confirming_runs": result.confirming_runs,
        "old": _version_data(result.old),
        "new": _version_data(result.new),
    }


def _row_data(row: ItemChange) -> dict[str, object]:
    before, after = rebench_wording.examples(row)
    return {
        "case": row.test.case.id,
        "item": row.test.item.id,
        "standing": row.standing,
        "blocks": row.effect == "blocks",
        "may_be_noise": row.may_be_noise,
        "note": row.note,
        "before": asdict(count_passes(row.before)) | {"evidence": _said(before)},
        "after": asdict(count_passes(row.after)) | {"evidence": _said(after)},
        "confirming": row.confirming and dict(zip(("old", "new"), map(asdict, row.confirming))),
    }


def _version_data(version: SkillVersion) -> dict[str, object]:
    arm, size = rebench_wording.arm_of(version), version.footprint
    lift = version.summary and version.summary.lift
    return {
        "iteration": version.iteration,
        "score": arm.score if arm else None,
        "lift": asdict(lift) if lift else None,
        "readiness": version.assessment.readiness if version.summary else None,
        "seconds": arm.seconds.value if arm and arm.seconds else None,
        "tokens": arm.tokens.value if arm and arm.tokens else None,
        "tokens_last_request_only": bool(arm and arm.tokens_last_request_only),
        "footprint": size
        and {name: getattr(size, name) for name in ("resident_tokens", "activation_tokens_max", "bundle_tokens")},
    }


def as_junit(result: Rebench) -> str:
    """JUnit with a failure or an error exactly when the bar is not met. A failure that blocks nothing is skipped."""
    return junit.document(f"{result.name} re-bench", _tests(result))


def _tests(result: Rebench) -> Iterator[junit.Test]:
    for gap in result.gaps:
        yield junit.Test("bar", gap, "error", gap)
    for row in result.comparison.rows:
        excused = row.effect == "none" and (count_passes(row.after).failures or not row.after)
        state = "skipped" if excused else _STATES[row.effect]
        group = sentences.case_name(row.test.case.id, row.test.case.name)
        message = f"{row.standing}: {rebench_wording.account(row)}"
        yield junit.Test(group, row.test.item.id, state, message, _said(rebench_wording.examples(row)[1]))
    for each in result.comparison.lines:
        yield junit.Test("brief", rebench_wording.line_name(each), _STATES[each.effect], each.account)
    for probe in result.comparison.probes:
        passes = probe.after is not None and probe.after.verdict == "pass"
        state = "skipped" if probe.effect == "none" and not passes else _STATES[probe.effect]
        yield junit.Test("probes", probe.id, state, rebench_wording.probe_account(probe))
    for change in result.comparison.bugs:
        state = "failure" if change.effect == "blocks" else "skipped"
        yield junit.Test("bugs", change.bug.id, state, f"{change.standing}: {rebench_wording.bug_name(change.bug)}")
