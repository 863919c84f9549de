"""The lines that a report opens with: readiness, what limits the verdict, and the lift."""

from collections.abc import Iterable, Iterator

from ..model import OLD_SKILL, WITH_SKILL
from ..scoring.summary import ArmComparison
from ..views.text import listed, plural
from . import sentences
from .record import Report

FIRES_ENOUGH = 0.8  # below this share of runs, the score says as much of the description as of the body


def headline(report: Report) -> str:
    """The first line: the skill's standing, then what is missing and what to do, if that decides anything."""
    return f"{standing(report)} {_obstacle(report)}".strip()


def standing(report: Report) -> str:
    """The skill and its readiness, and how many verdicts the user overruled."""
    overruled = f" {plural(report.overruled_count, 'verdict')} overruled." * bool(report.overruled)
    if report.is_board:
        return f"{report.name}: {len(report.summary.arms)} entrants.{overruled}"
    readiness = report.assessment.headline.rstrip(".")
    return f"{report.name}: {readiness[0].lower()}{readiness[1:]}.{overruled}"


def alerts(report: Report, *, name_cases: bool = True) -> list[str]:
    """What the reader must know before any figure: how seldom the skill fired, and what kind of bench this is."""
    ids = [str(case.id) for case in report.suite.cases]
    cases = f"case {listed(ids)}" if name_cases else plural(len(ids), "case")
    kinds = (
        (report.smoke, sentences.SMOKE),
        (report.quick, "Quick bench: one run of each case, and no baseline."),
        (report.partial, f"Partial bench, of {cases} only. It says nothing of the set's other cases."),
        (bool(report.imported), f"Imported from {report.imported}: the answers were made elsewhere, and scored here."),
    )
    return [*seldom_fired(report), *(sentence for applies, sentence in kinds if applies)]


def lift_line(report: Report) -> str:
    """The arms' scores and, where two arms can be compared, the verdict on the lift."""
    summary, main = report.summary, report.summary.main
    if report.is_board:
        scores = _scores(report, summary.arms)
        return f"Mean scores: {scores}. These claim no ranking: `board` says which gaps are more than noise."
    if main is None or main.here.lift is None:
        return f"No lift is claimed: {_scores(report, summary.arms)}. {_failures(report)}"
    lift = main.here.lift
    scores = _scores(report, (main.first, main.second))
    fair = " on the items that both arms could pass" * bool(main.one_sided)
    return f"{_opening(main, lift.verdict)}: {scores}, a lift of {sentences.lift(lift)}{fair}. {_failures(report)}"


def in_words(report: Report) -> str:
    """The whole verdict as one paragraph."""
    return " ".join([headline(report), *alerts(report), lift_line(report)])


def tone(report: Report) -> str:
    """The banner's colour. Green needs a ready skill with nothing missing, no alert, and no sign that it hurts."""
    if report.is_board:
        return ""
    if report.assessment.readiness == "not_ready":
        return "fail"
    lift, skill = report.summary.lift, report.summary.arms[WITH_SKILL]
    in_doubt = skill.has_gaps or _obstacle(report) or alerts(report) or (lift and lift.verdict == "hurts")
    return "pass" if report.assessment.readiness == "ready" and not in_doubt else "pass_with_note"


def seldom_fired(report: Report) -> Iterator[str]:
    """A warning for each skill that was loaded in few of its runs, or in none."""
    for name, arm in report.summary.arms.items():
        if name in report.subjects and arm.fired and arm.fired.value < FIRES_ENOUGH:
            fired, whose = round(arm.fired.value * arm.fired.known), "The skill" if name == WITH_SKILL else name
            yield (
                f"{whose} fired in {fired or 'none'} of {plural(arm.fired.known, 'run')}. "
                "A run in which it did not fire tests only its description, so look at that first."
            )


def missing(report: Report) -> str:
    """Says what evidence is missing, and what the user can do to get it."""
    arms = report.summary.arms
    what = "; ".join(f"{name} has {sentences.gaps(arm)}" for name, arm in arms.items() if arm.has_gaps)
    refused = bool(report.packets.ungraded)
    steps = (
        (any(arm.failed_runs for arm in arms.values()), 'put right the report\'s "Harness errors" and approve again'),
        (any(arm.errors for arm in arms.values()), 'mend the checks under "Not scored" and approve again'),
        (refused, "have the refused packets graded again with `blind --force`"),
        (not refused and any(arm.ungraded for arm in arms.values()), 'settle what is "Not scored" with `overrule`'),
    )
    return f"{what}. To decide, {'; '.join(step for applies, step in steps if applies)}."


def different_setups(mismatch: str) -> str:
    return f"they were answered by {mismatch}. Approve again with --no-reuse, and run every arm the same way."


def _obstacle(report: Report) -> str:
    """Why there is no verdict on the scores, and what to do about it. Empty if nothing stands in the way."""
    arms, main = report.summary.arms, report.summary.main
    if report.arms_without_runs:
        return f"No verdict: no valid run of {', '.join(report.arms_without_runs)}; {missing(report)}"
    if all(arm.score is None for arm in arms.values()):
        if report.smoke or not any(arm.has_gaps for arm in arms.values()):
            return "Nothing was scored: add checks that code can decide, or bench it with graders."
        return f"Nothing was scored: {missing(report)}"
    if main and main.here.mismatch:
        return f"The arms cannot be compared: {different_setups(main.here.mismatch)}"
    if main and main.here.gaps_matter:
        return f"The lift is inconclusive, because evidence is missing: {missing(report)}"
    return ""


def _opening(main: ArmComparison, verdict: str) -> str:
    if verdict == "inconclusive":
        return "Inconclusive"
    if main.second == OLD_SKILL:
        return f"The new version is {'better' if verdict == 'helps' else 'worse'}"
    return f"The skill {verdict}"


def _scores(report: Report, names: Iterable[str]) -> str:
    return ", ".join(f"{name} {sentences.arm_score(report.summary.arms[name])}" for name in names)


def _failures(report: Report) -> str:
    skill, failed = report.summary.arms[WITH_SKILL], len(report.summary.failures)
    if failed:
        return f"With the skill, {plural(failed, 'item')} failed at least once."
    if skill.score is None:
        return "No run with the skill has a score."
    if skill.has_gaps:
        return f"With the skill, what was scored passed, but it has {sentences.gaps(skill)}."
    return "With the skill, no item failed."
