"""Queueing the runs that settle a suspect. They are a stage of their own, so they never enter the lift."""

from collections.abc import Sequence

from ..engine import schedule
from ..engine.recording import adopt
from ..errors import BenchError
from ..model import OLD_SKILL, WITH_SKILL, Arm
from ..report.skill_creator import write_metadata
from ..workspace import freezing, installs
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, CONFIRM, Run
from .comparison import RunRequest


def holds_another_version(new: Iteration, old: Iteration) -> bool:
    """Whether NEW's confirming runs were made against some other skill than OLD's."""
    return any(arm.name == OLD_SKILL and arm.digest != old.arm(WITH_SKILL).digest for arm in new.manifest.arms)


def queue_requests(old: Iteration, new: Iteration, requests: Sequence[RunRequest], *, same_setup: bool) -> None:
    """Adds the requested runs to NEW's plan.

    The first time that a version's case is confirmed, its stored answers are recorded again beside the fresh ones, so
    that one grader judges them all.
    """
    if any(request.old_runs or request.rejudge_old for request in requests):
        if holds_another_version(new, old):
            raise BenchError(
                f"{new.path} was already confirmed against another version than {old.path.name}. "
                "Name that iteration as OLD, or approve a new one."
            )
        freezing.add_arm(new, Arm(OLD_SKILL, "baseline"), installs.frozen(old, WITH_SKILL))
    plan, benched = new.plan(), max(old.manifest.runs, new.manifest.runs)
    runs: list[Run] = []
    for request in requests:
        for arm, source, count in ((OLD_SKILL, old, request.old_runs), (WITH_SKILL, new, request.new_runs)):
            planned = [run.run for run in plan if (run.stage, run.case, run.arm) == (CONFIRM, request.case, arm)]
            if not planned and (source is new or (same_setup and request.rejudge_old)):
                runs += _adopted(new, source, arm, request)
            elif source is new and not request.old_runs:
                count = max(count, 1)  # stored answers are judged again only once, so each later request adds a run
            first = max([benched, *planned]) + 1
            fresh = ((request.case, arm, number) for number in range(first, first + count))
            runs += schedule.plan_runs(new, fresh, CONFIRM, request.items)
    schedule.queue(new, runs)
    write_metadata(new)


def _adopted(new: Iteration, source: Iteration, arm: str, request: RunRequest) -> list[Run]:
    """Copies a case's stored answers as confirming runs. The case is found by its task, since its id may differ."""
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
