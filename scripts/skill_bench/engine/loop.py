"""The loop: say what is pending, have an adapter do it, take the results in, and repeat.

    state(iteration)                the pending jobs and the next step
    adapter(jobs)                   has agents do them: Claude Code, a command, a batch or a recording
    submit(iteration, job, result)  verifies and stores one result, and judges any fault

A host agent goes round the same loop one command at a time, with its sub-agents as the adapter.
"""

from collections.abc import Callable, Sequence
from typing import Optional

from ..bugs import inspection, probes
from ..workspace.iteration import Iteration
from . import ablation, packing, subagents, submit
from .state import Job, State, state

# Does jobs, and gives each result to `submit`. Returns False if the rest must wait for a later command.
Adapter = Callable[[Sequence[Job]], bool]


def advance(iteration: Iteration) -> State:
    """Runs any probes, takes in what graders and inspectors wrote, plans the runs that follow, and gives the state."""
    probes.run_pending(iteration)
    with iteration.locked():
        submit.submit_written(iteration)
        while (now := state(iteration)).is_ablation_due:
            ablation.extend(iteration)
        return now


def drive(
    iteration: Iteration, adapter: Adapter, grader_models: Sequence[Optional[str]] = (None,), *, inspect: bool = True
) -> State:
    """Goes round the loop until only the report is left, or the adapter stops."""
    while True:
        subagents.take_in(iteration, {})
        now = advance(iteration)
        if not now.runs:
            packing.blind(iteration, packing.PackingOptions(models=grader_models))
            now = state(iteration)
        if inspect and now.is_scored and now.is_inspection_due:
            inspection.start(iteration)
            now = state(iteration)
        jobs = now.runs or now.packets or (now.inspections if inspect else ())
        if not jobs:
            return now
        if not adapter(jobs):
            return state(iteration)
