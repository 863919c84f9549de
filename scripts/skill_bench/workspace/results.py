"""Reading back all that an iteration has measured."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Optional

from ..model import BY_CODE, Flag, Outcome, RunResult
from ..scoring.scores import run_score, settle
from ..scoring.summary import run_flags
from . import watch
from .iteration import Iteration, RunRecord
from .layout import BENCH, Run


def collect(
    iteration: Iteration, stage: str = BENCH, at_hand: Optional[Mapping[str, RunRecord]] = None
) -> list[RunResult]:
    """A stage's runs that are filed or given up, in the order of the plan. Records `at_hand` are not read again."""
    results, at_hand = [], at_hand or {}
    with iteration.locked():
        later = _later_votes(iteration, stage)
        for run in (run for run in iteration.plan() if run.stage == stage):
            if run.result_dir in at_hand or iteration.is_recorded(run):
                filed = at_hand.get(run.result_dir) or iteration.record(run.result_dir)
                results.append(_result(iteration, run, filed, later.get(run.result_dir, ())))
            elif run.given_up:
                results.append(_harness_error(iteration, run))
    return results


def flags(iteration: Iteration, results: Sequence[RunResult]) -> list[Flag]:
    return [*watch.flags(iteration), *run_flags(results)]


def awaits_grader(iteration: Iteration) -> bool:
    """Whether any deferred item, in any stage, has no grade yet."""
    stages = {run.stage for run in iteration.plan()}
    return any(has_deferred(result) for stage in stages for result in collect(iteration, stage))


def has_deferred(result: RunResult) -> bool:
    return any(outcome.verdict == "deferred" for outcome in result.outcomes)


def _later_votes(iteration: Iteration, stage: str) -> dict[str, list[Outcome]]:
    """What graders and the user said, by place."""
    votes: dict[str, list[Outcome]] = defaultdict(list)
    for packet in iteration.packets():
        if packet.stage == stage and packet.state != "pending":
            for result_dir, outcomes in iteration.grades(packet).items():
                votes[result_dir].extend(outcomes)
    for overrule in iteration.overrules():
        votes[overrule.result_dir].append(overrule.outcome)
    return votes


def _result(iteration: Iteration, run: Run, filed: RunRecord, later: Sequence[Outcome]) -> RunResult:
    votes = (*filed.outcomes, *later) if later else filed.outcomes
    if iteration.manifest.smoke:
        votes = tuple(_not_graded(run, vote) if vote.verdict == "deferred" else vote for vote in votes)
    outcomes = tuple(settle(votes)) if later else votes
    score = run_score(outcomes, iteration.items(run), iteration.suite.rubric)
    return RunResult(
        case=run.case,
        arm=run.arm,
        run=run.run,
        result_dir=run.result_dir,
        outcomes=outcomes,
        votes=votes,
        score=score,
        trace=filed.trace,
        digest=filed.digest,
        flags=filed.flags,
        faults=run.faults,
        reused_from=filed.reused_from,
    )


def _not_graded(run: Run, vote: Outcome) -> Outcome:
    reason = "A smoke test has no grader."
    return Outcome(run.case, run.arm, run.run, vote.item, "ungraded", vote.evidence, by=BY_CODE, reason=reason)


def _harness_error(iteration: Iteration, run: Run) -> RunResult:
    items = iteration.items(run)
    outcomes = tuple(Outcome(run.case, run.arm, run.run, item.id, "error", run.faults[-1]) for item in items)
    return RunResult(run.case, run.arm, run.run, run.result_dir, outcomes, outcomes, valid=False, faults=run.faults)
