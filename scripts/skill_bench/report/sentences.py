"""The sentences of a report, shared by all its views."""

from collections.abc import Mapping, Sequence
from typing import Optional

from ..model import BY_CODE, CaseId, Outcome
from ..scoring.counts import Mean, PassCount
from ..scoring.statistics import Lift
from ..scoring.summary import ArmSummary, CaseArm
from ..views.text import listed, plural
from .record import Report

MAX_LISTED, MAX_QUOTES, IN_TERMINAL = 200, 3, 8  # report.json holds everything
SMOKE = "Smoke test: one arm, code checks only, and the writer saw the key."
_ISOLATION = {
    "subagents": "weak. General sub-agents see the host's skills and CLAUDE.md",
    "isolated-subagents": "good. The runner agent hides the host's skills and CLAUDE.md, but it is no sandbox: "
    "path-scoped rules, and a CLAUDE.md between the project and the workspace, still reach it",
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


def arm_score(arm: ArmSummary) -> str:
    """An arm's score, with the range that its missing evidence leaves if that shows in whole points."""
    worst, best = percent(arm.worst), percent(arm.best)
    return percent(arm.score) + f" (could be {worst} to {best})" * (arm.score is not None and worst != best)


def pass_power(arm: CaseArm) -> str:
    return "unknown" if arm.pass_k is None else f"{arm.pass_k:.0%} (k={arm.k})"


def gaps(arm: ArmSummary) -> str:
    """What an arm lacks, such as "2 runs lost, 1 item ungraded"."""
    counts = ((arm.failed_runs, "run", "lost"), (arm.errors, "item", "in error"), (arm.ungraded, "item", "ungraded"))
    return ", ".join(f"{plural(count, noun)} {fate}" for count, noun, fate in counts if count)


def more(things: Sequence[object], shown: int = MAX_LISTED) -> list[str]:
    """A line that counts what a list leaves out, if it leaves out anything."""
    return [f"{len(things) - shown:,} more are in report.json."] if len(things) > shown else []


def case_name(case: CaseId, name: str) -> str:
    return f"case {case} ({name})" if name else f"case {case}"


def pass_counts(arms: Mapping[str, PassCount]) -> str:
    return "Passed: " + ", ".join(f"{name} {counts if counts.of else 'unscored'}" for name, counts in arms.items())


def evidence(outcome: Outcome) -> str:
    """An outcome's evidence: code's own account as it is, or a grader's quote in quotation marks."""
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
    """What each arm's score leaves out, and the items that the lift does."""
    arms, main = report.summary.arms, report.summary.main
    lines = [f"Left out of {name}'s score: {gaps(arm)}." for name, arm in arms.items() if arm.has_gaps]
    if main and main.one_sided:
        items = listed(sorted({item for _, item in main.one_sided}))
        lines.append(f"Left out of the lift, since only one arm could pass: {items}.")
    return lines


def isolation(report: Report) -> str:
    if report.smoke:
        return "Isolation: none."
    if report.imported:
        return f"Isolation: {_UNKNOWN_ISOLATION}."
    said = [f"{_ISOLATION.get(runner, _UNKNOWN_ISOLATION)}." for runner in report.runners]
    if "subagents" in report.runners and any(arm.role == "baseline" for arm in report.summary.arms.values()):
        said.append("That may have helped the baseline.")
    return f"Isolation: {' '.join(dict.fromkeys(said)) or 'unknown.'}"


def trust(report: Report) -> list[str]:
    """How the runs were isolated, who decided the verdicts, and how well the graders did."""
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
    if not packets.blinding_leaks:
        return f"Blinding: no word or format separates the arms. Median words: {lengths}."
    return (
        f"Blinding is partial: the arms still differ in {'; '.join(packets.blinding_leaks)}. Median words: {lengths}."
    )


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
