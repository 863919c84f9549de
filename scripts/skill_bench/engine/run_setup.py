"""What a run is given: a folder and a task file for a sub-agent, or a Task for a runner."""

from collections import defaultdict
from typing import Optional

from ..model import Arm, Case
from ..runners import scratch
from ..runners.protocol import File, Task
from ..skills.frontmatter import read_skill
from ..views.text import one_line
from ..workspace import files, folders
from ..workspace.iteration import Iteration
from ..workspace.layout import ANSWER, SKILLS_FOLDER, Run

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


def lay_out(iteration: Iteration, run: Run) -> None:
    folders.isolate_from_git(iteration.root)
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


def run_task(iteration: Iteration, run: Run) -> Task:
    """The prompt is the case's own, the same in every arm."""
    case = iteration.case(run.case)
    skills: dict[str, dict[str, File]] = defaultdict(dict)
    for name, file in scratch.load(iteration.skill_files(run.arm)).items():
        skill, _, inside = name.partition("/")
        skills[skill][inside] = file
    return Task(
        case.prompt,
        scratch.load({each.name: each.path for each in case.inputs if each.path}),
        dict(skills),
        replies=case.replies,
        tools=case.tools,
        mcp=case.mcp,
        max_turns=case.max_turns,
        model=iteration.manifest.model,
    )
