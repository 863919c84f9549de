"""Lists an iteration's bugs, worst first, and says whether the skill is ready."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Optional

from ..errors import BenchError
from ..model import DECIDED, WITH_SKILL, RunResult
from ..views.text import one_line, plural
from ..workspace.iteration import Iteration, now
from ..workspace.layout import BENCH
from ..workspace.results import collect
from . import history, inspection_state, probe_state
from .causes import Causes
from .inspection_state import Inspection
from .records import SEVERITIES, Assessment, Bug, ProbeResult, Readiness, by_standing


def assess(iteration: Iteration, results: Sequence[RunResult]) -> Assessment:
    """Lists the bugs and decides readiness, from the bench stage's `results`.

    Nothing is run, and the bugs are remembered for later iterations.
    """
    if not iteration.has_subject:
        return Assessment("review", "a leaderboard ranks skills, and looks for no bugs")
    with iteration.locked():
        causes = gather(iteration, results)
        dismissed = history.dismissals(iteration)
    bugs = [
        replace(bug, status="dismissed", note=dismissed[bug.id].reason) if bug.id in dismissed and bug.is_open else bug
        for bug in (*filter(causes.is_listed, causes.located), *causes.unexplained)
    ]
    bugs.sort(key=_rank)
    inspection, probed = causes.inspection, tuple(causes.probes.values())
    inspected = bool(inspection.parts) and all(part.is_read and not part.is_open for part in inspection.parts)
    gaps = [*_unmeasured(iteration, results, probed), *_uninspected(inspection, inspected)]
    notes = [
        *_notes(inspection),
        *(each.message for each in iteration.manifest.warnings if each.code == "suspect-gone"),
    ]
    return Assessment(
        *_readiness(bugs, gaps), tuple(bugs), probed, inspected, tuple(causes.earlier.values()), tuple(notes)
    )


def gather(iteration: Iteration, results: Sequence[RunResult]) -> Causes:
    """The iteration's bugs by cause, which are also stored. Hold the lock."""
    inspection = inspection_state.load(iteration) or Inspection({}, ())
    causes = Causes(iteration, results, probe_state.results(iteration), inspection)
    name, digest = iteration.manifest.name, causes.subject.digest
    history.remember(iteration, history.AssessedBugs(name, digest, causes.suspect_ids, tuple(causes.located)))
    return causes


def dismiss(iteration: Iteration, ids: Sequence[str], reason: Optional[str]) -> list[Bug]:
    """Dismisses bugs throughout the workspace, all or none, and returns them as they now are.

    With None for a reason, it takes their dismissals back.
    """
    if reason is not None and not reason.strip():
        raise BenchError("A dismissal goes on the record with its reason. Give one with --reason.")
    with iteration.locked():
        results, dismissed = collect(iteration), history.dismissals(iteration)
        bugs = assess(iteration, results).bugs
        chosen = {bug.id: bug for bug in (_named(iteration, bugs, bug_id) for bug_id in ids)}
        for bug in chosen.values():
            if reason is not None:
                if bug.status == "cleared":
                    raise BenchError(f"{bug.id} is cleared, so there is nothing to dismiss.")
                dismissed[bug.id] = history.Dismissal(reason, now(), bug.title)
            elif dismissed.pop(bug.id, None) is None:
                raise BenchError(f"{bug.id} is not dismissed, so there is nothing to undo.")
        history.save_dismissals(iteration, dismissed)
        chosen.update({bug.id: bug for bug in assess(iteration, results).bugs if bug.id in chosen})
        return list(chosen.values())


def _named(iteration: Iteration, bugs: Sequence[Bug], bug_id: str) -> Bug:
    for bug in bugs:
        if bug.id.casefold() == bug_id.strip().casefold():
            return bug
    listed = "; ".join(f"{each.id} ({one_line(each.title, 40)})" for each in bugs[:20]) or "none"
    raise BenchError(f"{iteration.path} has no bug {bug_id}. It has: {listed}.")


def _rank(bug: Bug) -> tuple[int, int, int, bool, int]:
    """Orders bugs by standing, then by severity. Of the disputed ones, the likeliest come first."""
    group = 0 if bug.proven else 1 + ("suspected", "cleared", "dismissed").index(bug.status)
    doubt = bug.is_disputed * (100 - (bug.confidence or 0))
    return group, doubt, SEVERITIES.index(bug.severity), bug.file is None, -len(bug.failures)


def _readiness(bugs: Sequence[Bug], gaps: Sequence[str]) -> tuple[Readiness, str]:
    """The readiness, and its reason.

    A bug that the inspector disputes or lowers to minor no longer blocks, but "ready" waits for the user's word on it.
    """
    proven, suspected, disputed, closed = by_standing(bugs)
    if any(bug.blocks for bug in bugs):
        critical = sum(bug.severity == "critical" for bug in proven)
        reason = plural(len(proven), "bug") + f", {critical} critical" * bool(critical)
        others = [
            f"{len(some)} more {kind}" for kind, some in (("suspected", suspected), ("disputed", disputed)) if some
        ]
        return "not_ready", reason + f"; {', '.join(others)}" * bool(others)
    waiting = (
        (proven, "bug", "that only the inspection rates minor, to fix or dismiss"),
        (suspected, "suspected bug", "to prove, fix or dismiss"),
        (disputed, "disputed bug", "to fix or dismiss"),
    )
    undecided = [
        f"{plural(grave, kind)} {step}"
        for some, kind, step in waiting
        if (grave := sum((bug.lowered_from or bug.severity) != "minor" for bug in some))
    ]
    if undecided or gaps:
        return "review", "; ".join([*undecided, *gaps])
    minor, dismissed = len(bugs) - len(closed), sum(bug.status == "dismissed" for bug in closed)
    left = f"only {plural(minor, 'minor bug')} left" if minor else "no open bugs"
    return "ready", left + f", {dismissed} dismissed" * bool(dismissed)


def _unmeasured(iteration: Iteration, results: Sequence[RunResult], probed: Sequence[ProbeResult]) -> Iterator[str]:
    manifest = iteration.manifest
    kinds = {
        "a smoke test is not a full bench": manifest.smoke,
        "a quick bench runs each case only once": manifest.quick,
        "only some of the cases ran": manifest.partial,
        "the answers were imported": manifest.imported,
    }
    yield from (kind for kind, applies in kinds.items() if applies)
    planned = sum(run.stage == BENCH for run in iteration.plan())
    if missing := planned - sum(result.valid for result in results):
        yield f"no answer from {plural(missing, 'run')}"
    if undecided := sum(each.verdict not in DECIDED for result in results if result.valid for each in result.outcomes):
        yield f"no verdict on {plural(undecided, 'item')}"
    if unlike := sum(any(flag.code == "not-honoured" for flag in result.flags) for result in results):
        yield f"{plural(unlike, 'run')} did not go as the case asks (flagged not-honoured)"
    fired = [result.trace.fired for result in results if result.arm == WITH_SKILL]
    if fired.count(False) * 2 > len(fired):
        yield "most runs never loaded the skill"
    if unsure := sum(probe.verdict not in ("pass", "fail") for probe in probed):
        yield f"no verdict from {plural(unsure, 'probe')}"


def _uninspected(inspection: Inspection, inspected: bool) -> Iterator[str]:
    if not inspected:
        yield "the inspection is unfinished" if inspection.parts else "not inspected yet"
    elif inspection.unread:
        yield "the inspection did not read everything"
    elif any(part.unverified for part in inspection.parts):
        yield "some of the inspector's findings could not be verified"


def _notes(inspection: Inspection) -> Iterator[str]:
    if unread := inspection.unread:
        more = f" and {len(unread) - 10:,} more" * (len(unread) > 10)
        yield f"There was too much to inspect. Not read, or read in part: {', '.join(unread[:10])}{more}."
    for part in inspection.parts:
        if part.unverified:
            yield f"An inspector ran out of tries; `inspect --force` starts again. The last fault: {part.refusals[-1]}"
