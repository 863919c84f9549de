"""Queueing the runs that settle a suspect. They are a stage of their own, so they never enter the lift."""

from collections.abc import Sequence

from ..engine import schedule
from ..engine.recording import adopt
from ..errors import BenchError
from ..model import OLD_SKILL, WITH_SKILL, Arm
from ..workspace import freezing
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, CONFIRM, Run
from .comparison import Request


def holds_another_version(new: Iteration, old: Iteration) -> bool:
    """Whether NEW's confirming runs were made against some other skill than OLD's."""
    return any(arm.name == OLD_SKILL and arm.digest != old.arm(WITH_SKILL).digest for arm in new.manifest.arms)


def queue_requests(old: Iteration, new: Iteration, requests: Sequence[Request], *, same_setup: bool) -> int:
    """Returns how many runs were planned, stored answers included.

    Both versions' stored answers are filed again beside the fresh ones, so that one grader judges them all.
    """
    if holds_another_version(new, old):
        raise BenchError(
            f"{new.path} was already confirmed against another version than {old.path.name}. "
            "Name that iteration as OLD, or approve a new one."
        )
    if any(request.old_runs for request in requests):
        freezing.add_arm(new, Arm(OLD_SKILL, "baseline"), old.skill_files(WITH_SKILL))
    plan, benched = new.plan(), max(old.manifest.runs, new.manifest.runs)
    runs: list[Run] = []
    for request in requests:
        for arm, source, total in ((OLD_SKILL, old, request.old_runs), (WITH_SKILL, new, request.new_runs)):
            planned = [run for run in plan if (run.stage, run.case, run.arm) == (CONFIRM, request.case, arm)]
            if total and not planned and (same_setup or source is new):
                planned = _adopted(new, source, arm, request)
                runs += planned
            made = min(sum(item in run.only for run in planned) for item in request.items)
            first = max([benched, *(run.run for run in planned)]) + 1
            fresh = ((request.case, arm, number) for number in range(first, first + total - made))
            runs += schedule.plan_runs(new, fresh, CONFIRM, request.items)
    schedule.queue(new, runs)
    return len(runs)


def _adopted(new: Iteration, source: Iteration, arm: str, request: Request) -> list[Run]:
    """A case is found by its task, since its id may have changed. Each answer keeps its run's number."""
    task = new.manifest.tasks[str(request.case)]
    alike = [case for case, digest in source.manifest.tasks.items() if digest == task]
    case = str(request.case) if str(request.case) in alike else next(iter(alike), None)
    stored = [
        run
        for run in source.plan()
        if (run.stage, str(run.case), run.arm) == (BENCH, case, WITH_SKILL) and source.is_recorded(run)
    ]
    copies = schedule.plan_runs(new, ((request.case, arm, run.run) for run in stored), CONFIRM, request.items)
    for copy, original in zip(copies, stored):
        adopt(new, copy, source, original.result_dir)
    return copies
