"""Planning runs, giving each a folder and a task, and starting one afresh."""

from collections.abc import Iterable, Sequence

from ..model import CaseId, Flag
from ..workspace import watch
from ..workspace.freezing import case_dirs
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, Run, new_id
from .run_setup import lay_out


def plan_runs(
    iteration: Iteration, wanted: Iterable[tuple[CaseId, str, int]], stage: str = BENCH, only: Sequence[str] = ()
) -> list[Run]:
    """Runs for each (case, arm, number), not yet in the plan."""
    folders = case_dirs(iteration.suite, stage)
    return [
        Run(new_id(), case, arm, number, f"{folders[str(case)]}/{arm}/run-{number}", stage, tuple(only))
        for case, arm, number in wanted
    ]


def queue(iteration: Iteration, runs: Sequence[Run]) -> None:
    """Adds runs to the plan. Those that are recorded already, having been adopted, need no folder."""
    with iteration.locked():
        plan = iteration.plan()
        taken = {run.result_dir for run in plan}
        runs = [run for run in runs if run.result_dir not in taken]
        for run in runs:
            if iteration.uses_folders and not iteration.is_recorded(run):
                lay_out(iteration, run)
        iteration.save_plan([*plan, *runs])
        watch.start(iteration)


def restart(
    iteration: Iteration, run: Run, fault: str = "", *, timed_out: bool = False, void: Sequence[Flag] = ()
) -> Run:
    """Gives a run a new id and a clean folder, and keeps the old one. With a `fault` the try counts."""
    with iteration.locked():
        plan = iteration.plan()
        index = next(index for index, each in enumerate(plan) if each.result_dir == run.result_dir)
        if plan[index].id != run.id:
            return plan[index]  # another command has already done it
        fresh = run
        if fault:
            fresh = run._replace(
                faults=(*run.faults, fault), timeouts=run.timeouts + timed_out, voided=(*run.voided, *void)
            )
        if not fresh.given_up:
            fresh = fresh._replace(id=new_id(), earlier=(*run.earlier, run.id))
            if iteration.uses_folders:
                lay_out(iteration, fresh)
        plan[index] = fresh
        iteration.save_plan(plan)
        return fresh
