"""The text that tells a sub-agent what to do in one run. It differs between arms only in its lines about the skill."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..model import Case
from ..processes.child import GIT_LOCATORS
from ..skills.features import features_of
from ..skills.frontmatter import SKILL_FILE, read_page, read_skill
from ..views.text import one_line
from ..workspace.folders import REPLIES_FOLDER
from ..workspace.installs import Install
from ..workspace.layout import ANSWER, SKILLS_FOLDER
from .arm_notes import RUNS_A_COMMAND

BLOCKED = "BLOCKED:"
_LONGEST_DESCRIPTION = 1536  # Claude Code's own limit in its list of skills

_TASK = """\
# Task

Your working folder is `{id}/`, beside this file. {inputs}Read and write only inside it, and give paths relative to \
it. Your shell starts elsewhere, so begin each command with `{unset}cd` to that folder.
{skills}
The user's message is below. {ending} If a tool that you need is denied, write only `{blocked} ` and the tool's name \
in `{answer}`.

---

{prompt}
"""
_LAST_TURN = (
    "The user cannot answer questions now. When you are done, write your whole reply to them in `{answer}` in that "
    'folder, as your last act, and end with just the word "done".'
)
_EARLIER_TURN = (
    "When you have dealt with it, write your whole reply to them in `{reply}` in that folder. Only then read their "
    "next message, in `{following}` beside this file."
)


def message_name(run_id: str, turn: int) -> str:
    """The file that holds the user's message in a later turn of a conversation. Turns count from 1."""
    return f"{run_id}-{turn}.md"


def reply_name(turn: int) -> str:
    return f"{REPLIES_FOLDER}/{turn}.md"


def first_message(run_id: str, case: Case, install: Install) -> str:
    inherited = " ".join(name for name in GIT_LOCATORS if name in os.environ)
    return _TASK.format(
        id=run_id,
        inputs="The user's files are in it. " if case.inputs else "",
        unset=f"unset {inherited}; " if inherited else "",
        skills="".join(f"\n{paragraph}\n" for paragraph in _about_skills(install)),
        ending=_ending(run_id, 1, case),
        answer=ANSWER,
        blocked=BLOCKED,
        prompt=case.prompt,
    )


def later_message(run_id: str, turn: int, case: Case) -> str:
    return f"The user has written again, below. {_ending(run_id, turn, case)}\n\n---\n\n{case.replies[turn - 2]}\n"


def _ending(run_id: str, turn: int, case: Case) -> str:
    if turn > len(case.replies):
        return _LAST_TURN.format(answer=ANSWER)
    return _EARLIER_TURN.format(reply=reply_name(turn), following=message_name(run_id, turn + 1))


def _about_skills(install: Install) -> Iterator[str]:
    around, tree = install.surroundings, install.tree()
    own = [around.folder_of(skill) for skill in install.arm.skills]
    if len(own) == 1:
        yield f"First read the skill in `{SKILLS_FOLDER}/{own[0]}/{SKILL_FILE}` there, and follow it."
    elif own:
        yield _listing("These skills are installed there. First read those that fit, and follow them.", own, tree)
    if others := list(around.neighbours.values()):
        yield _listing(
            "These other skills are installed there. Read one if it fits, or if a skill calls it.", others, tree
        )
    pages = [read_page(tree[f"{folder}/{SKILL_FILE}"]) for folder in (*own, *others)]
    if hints := list(_stand_ins("\n".join(pages), install)):
        yield " ".join(hints)
    if len(own) == 1 and (banned := features_of(pages[0]).banned_tools):
        yield f"That skill forbids the use of {', '.join(banned)}, except to write your reply."


def _listing(heading: str, folders: list[str], tree: dict[str, Path]) -> str:
    described = ((folder, read_skill(tree[f"{folder}/{SKILL_FILE}"].parent).description) for folder in folders)
    lines = (
        f"- `{SKILLS_FOLDER}/{folder}/{SKILL_FILE}`: {one_line(text, _LONGEST_DESCRIPTION)}"
        for folder, text in described
    )
    return "\n".join([heading, *lines])


def _stand_ins(text: str, install: Install) -> Iterator[str]:
    """Asks the runner to do by hand what Claude Code does when it loads a skill."""
    around = install.surroundings
    if "CLAUDE_SKILL_DIR" in text:
        yield "In a skill, `${CLAUDE_SKILL_DIR}` is the folder of its SKILL.md."
    if around.plugin and "CLAUDE_PLUGIN_ROOT" in text:
        yield f"`${{CLAUDE_PLUGIN_ROOT}}` is `{SKILLS_FOLDER}/{around.plugin_folder}`."
    if "$ARGUMENTS" in text:
        yield "`$ARGUMENTS` is the user's message."
    if RUNS_A_COMMAND.search(text):
        yield "Where a skill has !`command`, first run that command, and read its output in that place."
    if text and "Agent" in around.tools:
        agents = f", as its file in `{SKILLS_FOLDER}/{around.plugin_folder}/agents/` describes" if around.plugin else ""
        yield f"Where a skill hands work to a sub-agent, do that work yourself{agents}."
