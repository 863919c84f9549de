"""Telling a sub-agent's own tool calls from those that its task file orders."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..model import ToolCall
from ..workspace.folders import REPLIES_FOLDER
from ..workspace.layout import ANSWER, SKILLS_FOLDER

_NOTHING_LEFT = re.compile(r"(?:[\s;&]|cd [^\s;&|]+|unset(?: GIT_\w+)+)*")


def own_calls(calls: Sequence[ToolCall], run_id: str) -> Iterator[ToolCall]:
    """Drops the calls that read the task or the skill, or write the answer: the harness ordered those."""
    names = (
        rf"{re.escape(run_id)}(?:-\d+)?\.md",
        rf"{re.escape(SKILLS_FOLDER)}[/\\]\S+?[/\\]SKILL\.md",
        rf"{re.escape(REPLIES_FOLDER)}[/\\]\d+\.md",
        re.escape(ANSWER),
    )
    path = rf"""["']?(?:[^\s"']*[/\\])?(?:{"|".join(names)})["']?"""
    text_follows = r"""<<-? ?["']?(?P<end>\w+)["']?"""
    ordered = re.compile(
        rf"\bcat (?:(?=[^\n]*> ?{path})[^\n]*?{text_follows}[^\n]*\n.*?^(?P=end)$|{path}(?=\s*(?:$|[;&])))", re.S | re.M
    )
    for call in calls:
        file, command = call.input.get("file_path"), call.input.get("command")
        if isinstance(file, str) and re.fullmatch(path, file.replace(" ", "_")):
            continue
        if isinstance(command, str) and (rest := ordered.sub("", command)) != command:
            if not _NOTHING_LEFT.fullmatch(rest):
                yield replace(call, input={**call.input, "command": rest})
        else:
            yield call
