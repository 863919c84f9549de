"""Planning runs, giving each a folder and a task, and starting one afresh."""

from collections.abc import Iterable, Sequence
from typing import Optional

from ..model import Arm, Case, CaseId
from ..render.text import one_line
from ..skills.frontmatter import read_skill
from ..workspace import files, folders, watch
from ..workspace.freezing import case_places
from ..workspace.iteration import Iteration
from ..workspace.layout import ANSWER, BENCH, SKILLS_FOLDER, Run, new_id

SITE_URL = "{SITE_URL}"
BLOCKED = "BLOCKED:"

_TASK = """\
# Task

Your working folder is `{id}/`, beside this file. {inputs}Read and write only inside it, and give paths relative to it.
{skills}
The user's message is below. The user cannot answer questions now. When you are done, write your whole reply to them \
in `{answer}` in that folder, as your last act, and end with just the word "done". If a tool that you need is denied, \
write only `{blocked} ` and the tool's name there.

---

{prompt}
"""


def plan_runs(
    iteration: Iteration, wanted: Iterable[tuple[CaseId, str, int]], stage: str = BENCH, only: Sequence[str] = ()
) -> list[Run]:
    """Runs for each (case, arm, number), not yet in the plan."""
    places = case_places(iteration.suite, stage)
    return [
        Run(new_id(), case, arm, number, f"{places[str(case)]}/{arm}/run-{number}", stage, tuple(only))
        for case, arm, number in wanted
    ]


def queue(iteration: Iteration, runs: Sequence[Run]) -> None:
    """Adds runs to the plan. Those that are filed already, having been adopted, need no folder."""
    with iteration.locked():
        plan = iteration.plan()
        taken = {run.place for run in plan}
        runs = [run for run in runs if run.place not in taken]
        for run in runs:
            if not iteration.is_filed(run):
                _lay_out(iteration, run)
        iteration.save_plan([*plan, *runs])
        watch.start(iteration)


def restart(iteration: Iteration, run: Run, fault: str = "") -> Run:
    """Gives a run a clean folder and keeps the old one. With a `fault` the try counts, and the second is the last."""
    with iteration.locked():
        plan = iteration.plan()
        index = next(index for index, each in enumerate(plan) if each.place == run.place)
        if plan[index].id != run.id:
            return plan[index]  # another command has already done it
        fresh = run._replace(faults=(*run.faults, fault)) if fault else run
        if not fresh.given_up:
            fresh = fresh._replace(id=new_id(), earlier=(*run.earlier, run.id))
            _lay_out(iteration, fresh)
        plan[index] = fresh
        iteration.save_plan(plan)
        return fresh


def prompt_for(case: Case, site_port: Optional[int]) -> str:
    return case.prompt.replace(SITE_URL, f"http://127.0.0.1:{site_port}") if site_port else case.prompt


def write_task(iteration: Iteration, run: Run) -> None:
    """The task differs between arms only in its lines about skills."""
    case = iteration.case(run.case)
    task = _TASK.format(
        id=run.id,
        inputs="The user's files are in it. " if case.inputs else "",
        skills=_skill_lines(iteration, iteration.arm(run.arm)),
        answer=ANSWER,
        blocked=BLOCKED,
        prompt=prompt_for(case, iteration.manifest.site_port),
    )
    files.write(iteration.task_file(run), task)


def _lay_out(iteration: Iteration, run: Run) -> None:
    folders.lay_out(iteration.folder(run), iteration.case(run.case), iteration.skill_files(run.arm))
    write_task(iteration, run)


def _skill_lines(iteration: Iteration, arm: Arm) -> str:
    if not arm.skills:
        return ""
    if len(arm.skills) == 1:
        return f"\nFirst read the skill in `{SKILLS_FOLDER}/{arm.skills[0]}/SKILL.md` there, and follow it.\n"
    descriptions = {name: read_skill(iteration.skills_dir(arm.name) / name).description for name in arm.skills}
    listing = (f"- `{SKILLS_FOLDER}/{name}/SKILL.md`: {one_line(text, 1536)}" for name, text in descriptions.items())
    return "\n".join(["\nThese skills are installed there. First read those that fit, and follow them.", *listing, ""])
