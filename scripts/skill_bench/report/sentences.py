"""The sentences of a report, shared by all its views."""

from collections.abc import Mapping
from typing import Optional

from ..model import BY_CODE, CaseId, Outcome
from ..scoring.statistics import Lift
from ..scoring.summary import ArmSummary, Mean, Tally
from ..views.text import plural
from .record import Report

SMOKE = "Smoke test: one arm, code checks only, and the writer saw the key. It claims no lift."
_ISOLATION = {
    "subagents": "weak. General sub-agents see the host's skills and CLAUDE.md, which may have helped the baseline",
    "isolated-subagents": "good. The runner agent hides the host's skills and CLAUDE.md, but it is no sandbox",
    "claude": "good. Each run was its own Claude Code, without the user's skills, plugins, memory or CLAUDE.md, "
    "but it is no sandbox",
    "batch": "complete. The skill was supplied as a system prompt, without tools, so this does not show that it fires",
}
_UNKNOWN_ISOLATION = "unknown. It depends on the agent that gave the answers"


def percent(share: Optional[float]) -> str:
    return "no score" if share is None else f"{share:.0%}"


def points(difference: float) -> str:
    whole = round(difference * 100)
    return f"{whole:+d}" if whole else "0"


def lift(found: Lift) -> str:
    spread = "too few runs for an interval"
    if found.low is not None and found.high is not None:
        spread = f"95% interval {points(found.low)} to {points(found.high)}"
    unit = "point" if points(found.estimate) in ("+1", "-1") else "points"
    return f"{points(found.estimate)} {unit} ({spread})"


def verdict(report: Report) -> str:
    summary = report.summary
    failures = f"{plural(len(summary.failures), 'item')} failed at least once" if summary.failures else "No item failed"
    unscored = sum(summary.arms[each.arm].role == "candidate" for each in summary.unscored)
    failures += f", but {plural(unscored, 'item')} went unscored." if unscored else "."
    if report.arms_without_runs:
        return f"No verdict: no valid run of {', '.join(report.arms_without_runs)}."
    if report.smoke:
        return f"{SMOKE} {failures}"
    scores = ", ".join(f"{name} {percent(arm.score)}" for name, arm in summary.arms.items())
    if report.is_board:
        return f"Mean scores: {scores}. These claim no ranking: `board` says which gaps are more than noise."
    if summary.lift is None:
        return f"No lift is claimed: {scores}. {failures}"
    opening = {"helps": "The skill helps", "hurts": "The skill hurts", "inconclusive": "Inconclusive"}
    return (
        f"{opening[summary.lift.verdict]}: {scores}, a lift of {lift(summary.lift)}. With the skill, {failures.lower()}"
    )


def case_name(case: CaseId, name: str) -> str:
    return f"case {case} ({name})" if name else f"case {case}"


def tallies(arms: Mapping[str, Tally]) -> str:
    return "Passed: " + ", ".join(f"{name} {counts if counts.of else 'unscored'}" for name, counts in arms.items())


def evidence(outcome: Outcome) -> str:
    """Code's evidence is its own account; a grader's is a quote."""
    if outcome.by == BY_CODE:
        return outcome.evidence
    return f'"{outcome.evidence}"' if outcome.evidence else "(rests on absence)" * outcome.absent


def figure(found: Optional[Mean], runs: int, form: str) -> str:
    if found is None:
        return "unknown"
    return form.format(found.value) + (f" (known for {found.known} of {runs})" if found.known < runs else "")


def tokens(arm: ArmSummary) -> str:
    return figure(arm.tokens, arm.runs, "{:,.0f}") + " (last request only)" * arm.tokens_last_request_only


def left_out(report: Report) -> list[str]:
    """What was not scored, in plain sight."""
    lines = []
    for name, arm in report.summary.arms.items():
        counts = [
            f"{plural(count, noun)} {fate}"
            for count, noun, fate in (
                (arm.failed_runs, "run", "lost to harness errors"),
                (arm.errors, "item", "in error"),
                (arm.ungraded, "item", "ungraded"),
            )
            if count
        ]
        if counts:
            lines.append(f"Left out of {name}'s score: {', '.join(counts)}.")
    return lines


def isolation(report: Report) -> str:
    if report.smoke:
        return "Isolation: none."
    said = [f"{_ISOLATION.get(runner, _UNKNOWN_ISOLATION)}." for runner in report.runners]
    return f"Isolation: {' '.join(dict.fromkeys(said)) or 'unknown.'}"


def trust(report: Report) -> list[str]:
    grading, packets = report.summary.grading, report.packets
    lines = [isolation(report), f"Code decided {plural(grading.by_code, 'verdict')}."]
    if packets.total:
        agreement = f"pairs of graders agreed on {grading.agreement} verdicts" if grading.agreement else "not measured"
        lines += [
            f"Graders decided {grading.by_graders:,} in {plural(packets.total, 'packet')}: "
            f"{grading.by_graders - grading.on_absence:,} with a verified quote, "
            f"{grading.on_absence:,} on absence alone.",
            f"Submissions refused: {packets.refusals}. Packets left ungraded: {packets.ungraded}. "
            f"Controls graded rightly: {packets.controls or 'none was given'}. Agreement: {agreement}.",
            _blinding(report),
        ]
    for name, arm in report.summary.arms.items():
        if arm.reused_runs:
            lines.append(f"{name} reuses {plural(arm.reused_runs, 'earlier answer')}, checked and graded afresh.")
        if arm.retried_runs:
            lines.append(f"{name} needed a second try for {plural(arm.retried_runs, 'run')}.")
    return lines


def _blinding(report: Report) -> str:
    packets = report.packets
    if not packets.blinding_measured:
        return "Blinding: too few answers to measure."
    lengths = ", ".join(f"{arm} {words:,.0f}" for arm, words in packets.median_words.items())
    if not packets.tells:
        return f"Blinding: no word or format separates the arms. Median words: {lengths}."
    return f"Blinding is partial: the arms still differ in {'; '.join(packets.tells)}. Median words: {lengths}."


def footprint(report: Report) -> list[str]:
    now, before = report.footprint, report.earlier_footprint
    if now is None:
        return []
    sizes = {
        "resident_tokens": "resident",
        "activation_tokens_max": "on activation",
        "bundle_tokens": "in all Markdown",
    }
    said = [
        f"{getattr(now, key):,}{f' ({getattr(now, key) - getattr(before, key):+,})' if before else ''} {words}"
        for key, words in sizes.items()
    ]
    change = "; in brackets, the change since the last iteration" if before else ""
    return [f"Footprint, in tokens (never scored{change}): {', '.join(said)}. Band: {now.footprint_band}."]
