"""What a run is given: a folder and a task file for a sub-agent, or a Task for a runner."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..formats.documents import decode
from ..formats.secrets import Masker
from ..model import Case, Flag
from ..runners import conversation, scratch
from ..runners.protocol import File, Files, Task
from ..skills import snapshot
from ..skills.features import features_of
from ..skills.frontmatter import SKILL_FILE, read_page
from ..skills.plugins import plugin_of
from ..skills.surroundings import Surroundings
from ..workspace import files, folders, installs, starting_state
from ..workspace.iteration import Iteration
from ..workspace.layout import ANSWER, Run, isolate_from_git
from . import task_file

SITE_URL = "{SITE_URL}"


def _at_site(case: Case, port: Optional[int]) -> Case:
    url = f"http://127.0.0.1:{port}" if port else SITE_URL
    prompt, *replies = (text.replace(SITE_URL, url) for text in (case.prompt, *case.replies))
    return replace(case, prompt=prompt, replies=tuple(replies))


def lay_out(iteration: Iteration, run: Run) -> None:
    """Makes a sub-agent's folder and task file."""
    case = iteration.case(run.case)
    isolate_from_git(iteration.root)
    folders.lay_out(iteration.folder(run), case, starting_state.archive(iteration.path, case))
    installs.copy_into(iteration.folder(run), iteration, run.arm, share_large=True)
    write_task(iteration, run)


def write_task(iteration: Iteration, run: Run) -> None:
    """Writes a sub-agent's task. Each later message of the user's has a file of its own, to be read in its turn."""
    case, path = _at_site(iteration.case(run.case), iteration.manifest.site_port), iteration.task_file(run)
    for turn in range(2, len(case.replies) + 2):
        files.write(path.with_name(task_file.message_name(run.id, turn)), task_file.later_message(run.id, turn, case))
    files.write(path, task_file.first_message(run.id, case, installs.frozen(iteration, run.arm)))


def gather(iteration: Iteration, run: Run) -> folders.Gathered:
    """Reads what a sub-agent left in its folder. The replies of a conversation become one file, as under `run`."""
    case = iteration.case(run.case)
    left = folders.gather(
        iteration.folder(run), case, _installed(iteration, run.arm), whole=folders.needs_whole_tree(case)
    )
    if not case.replies:
        return left
    case, produced = _at_site(case, iteration.manifest.site_port), dict(left.produced)
    earlier = [produced.pop(task_file.reply_name(turn), None) for turn in range(1, len(case.replies) + 1)]
    if None in earlier:
        flag = Flag("not-honoured", "the runner did not answer each of the case's replies in turn")
        return replace(left, produced=produced, flags=(*left.flags, flag))
    answers = [decode(content or b"") for content in (*earlier, produced.get(ANSWER))]
    return replace(
        left, produced={**produced, conversation.FILE: conversation.as_file([case.prompt, *case.replies], answers)}
    )


@lru_cache(maxsize=16)
def _installed(iteration: Iteration, arm: str) -> Mapping[str, str]:
    """The hashes of an arm's files, worked out once for all its runs."""
    return installs.hashes(iteration, arm)


def run_task(iteration: Iteration, run: Run) -> Task:
    """A run as a task that carries its files. The prompt is the case's own, the same in every arm."""
    case = iteration.case(run.case)
    skills, surroundings, shared = _carried(iteration, run.arm)
    return Task(
        case.prompt,
        scratch.load({each.name: each.path for each in case.inputs if each.path}),
        skills,
        surroundings=surroundings,
        shared=shared,
        archive=starting_state.archive(iteration.path, case),
        whole_tree=folders.needs_whole_tree(case),
        replies=case.replies,
        user=case.user,
        tools=case.tools,
        mcp=case.mcp,
        max_turns=case.max_turns,
        model=iteration.manifest.model,
    )


@lru_cache(maxsize=4)
def _carried(iteration: Iteration, arm: str) -> tuple[dict[str, Files], Surroundings, Files]:
    """An arm's files, read once for all its tasks. It is offered the tools that any arm's skills declare."""
    install = installs.frozen(iteration, arm)
    skills: dict[str, dict[str, File]] = defaultdict(dict)
    for name, file in scratch.load(install.files).items():
        skill, _, inside = name.partition("/")
        skills[skill][inside] = file
    pages = (
        iteration.skills_dir(each.name) / skill / SKILL_FILE
        for each in iteration.manifest.arms
        for skill in each.skills
    )
    declared = (tool for page in pages for tool in features_of(read_page(page)).extra_tools)
    tools = tuple(sorted({*install.surroundings.tools, *declared}))
    return dict(skills), replace(install.surroundings, tools=tools), scratch.load(install.shared)


@lru_cache(maxsize=2)
def masker(iteration: Iteration) -> Masker:
    """Masks the environment's secrets and the skills' own."""
    return Masker(secret_values(iteration))


def secret_values(iteration: Iteration) -> frozenset[str]:
    """The values in the .env files and git-ignored credentials of the skills and their plugins."""
    found: set[str] = set()
    skills = {Path(arm.source) for arm in iteration.manifest.arms if Path(arm.source).is_absolute()}
    for folder in skills | {plugin.root for plugin in map(plugin_of, skills) if plugin}:
        with suppress(BenchError, OSError):  # it has moved since approval
            left_out = snapshot.snapshot(folder).left_out
            found |= snapshot.secret_values({folder / name: reason for name, reason in left_out.items()})
    return frozenset(found)


@lru_cache(maxsize=4)
def given_text(iteration: Iteration, arm: str) -> str:
    """The names and text of an arm's shared files. What a baseline read there is no sign that it saw the skill."""
    shared = installs.frozen(iteration, arm).shared
    pages = (path for name, path in shared.items() if f"/{snapshot.PACKAGES}/" not in name)
    return "\n".join(
        [*shared, *(decode(path.read_bytes()) for path in pages if path.stat().st_size < installs.LARGE_BYTES)]
    )
