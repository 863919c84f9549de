"""Reading back all that an iteration has measured."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..model import BY_CODE, Flag, Outcome, RunResult
from ..scoring.flags import run_flags
from ..scoring.scores import run_score, settle
from . import watch
from .iteration import Iteration
from .layout import ABLATE, BENCH, Run, RunRecord


def collect(iteration: Iteration, stage: str = BENCH) -> list[RunResult]:
    """The results of a stage's runs that are recorded or given up, in the order of the plan."""
    results = []
    with iteration.locked():
        later = _later_votes(iteration, stage)
        for run in (run for run in iteration.plan() if run.stage == stage):
            if iteration.is_recorded(run):
                record = iteration.record(run.result_dir)
                if record.trace.ending == "timeout":
                    results.append(_timed_out(iteration, run, record, later.get(run.result_dir, ())))
                else:
                    results.append(_result(iteration, run, record, later.get(run.result_dir, ())))
            elif run.given_up:
                results.append(_harness_error(iteration, run))
    return results


def flags(iteration: Iteration, results: Sequence[RunResult]) -> list[Flag]:
    """Every flag of an iteration: stray writes, void tries, and those of its results."""
    voided = [
        Flag(flag.code, f"case {run.case}, {run.arm} run {run.run}: {flag.message}, so that try is void")
        for run in iteration.plan()
        for flag in dict.fromkeys(run.voided)  # both tries may be void for one reason
    ]
    return [*watch.flags(iteration), *voided, *run_flags(results)]


def _later_votes(iteration: Iteration, stage: str) -> dict[str, list[Outcome]]:
    """What graders and the user said, by result_dir."""
    votes: dict[str, list[Outcome]] = defaultdict(list)
    for packet in iteration.packets():
        if packet.stage == stage and packet.state != "pending":
            for result_dir, outcomes in iteration.grades(packet).items():
                votes[result_dir].extend(outcomes)
    for overrule in iteration.overrules():
        votes[overrule.result_dir].append(overrule.outcome)
    return votes


def _result(iteration: Iteration, run: Run, record: RunRecord, later: Sequence[Outcome]) -> RunResult:
    votes = (*record.outcomes, *later) if later else record.outcomes
    if iteration.manifest.smoke:
        read = iteration.left_to_a_reader(run, votes)
        votes = tuple(
            _not_graded(run, each) if each.verdict == "deferred" and each.item not in read else each for each in votes
        )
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
        trace=record.trace,
        digest=record.digest,
        flags=record.flags,
        faults=run.faults,
        reused_from=record.reused_from,
    )


def _timed_out(iteration: Iteration, run: Run, record: RunRecord, later: Sequence[Outcome]) -> RunResult:
    """A run that met the time limit on every try: its skill's failure if another arm finished, and else missing."""
    rivals = (each for each in iteration.plan() if each.stage != ABLATE)
    others = (each for each in rivals if each.case == run.case and each.arm != run.arm)
    endings = (iteration.record(each.result_dir).trace.ending for each in others if iteration.is_recorded(each))
    if not iteration.arm(run.arm).skills or all(ending == "timeout" for ending in endings):
        return _harness_error(iteration, run)
    evidence = f"It timed out twice on a case that another arm finished: {run.faults[-1]}"
    failed = (Outcome(run.case, run.arm, run.run, item.id, "fail", evidence) for item in iteration.items(run))
    return _result(iteration, run, replace(record, outcomes=tuple(failed)), later)


def _not_graded(run: Run, vote: Outcome) -> Outcome:
    reason = "A smoke test has no grader."
    return Outcome(run.case, run.arm, run.run, vote.item, "ungraded", vote.evidence, by=BY_CODE, reason=reason)


def _harness_error(iteration: Iteration, run: Run) -> RunResult:
    items = iteration.items(run)
    outcomes = tuple(Outcome(run.case, run.arm, run.run, item.id, "error", run.faults[-1]) for item in items)
    return RunResult(run.case, run.arm, run.run, run.result_dir, outcomes, outcomes, valid=False, faults=run.faults)
