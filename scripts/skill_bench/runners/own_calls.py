"""Tells a sub-agent's own tool calls from those that its task file orders."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..model import ToolCall
from ..workspace.folders import REPLIES_FOLDER
from ..workspace.layout import ANSWER, SKILLS_FOLDER

_ABOVE = r"""(?:[^\s"']*[/\\])?"""
_TEXT_FOLLOWS = r"""<<-? ?["']?(?P<end>\w+)["']?"""


def own_calls(calls: Sequence[ToolCall], run_id: str) -> Iterator[ToolCall]:
    """Drops the calls that read the task or the skill, or write the answer. A call on another run's files stays."""
    folder = _ABOVE + re.escape(run_id)
    inside = (
        rf"{re.escape(SKILLS_FOLDER)}(?:[/\\](?!\.\.)[^/\\\s]+)+[/\\]SKILL\.md",
        rf"{re.escape(REPLIES_FOLDER)}[/\\]\d+\.md",
        re.escape(ANSWER),
    )
    path = rf"""["']?(?:{folder}(?:-\d+)?\.md|(?:{folder}[/\\]|\./)?(?:{"|".join(inside)}))["']?"""
    ordered = re.compile(
        rf"\bcat (?:(?=[^\n]*> ?{path})[^\n]*?{_TEXT_FOLLOWS}[^\n]*\n.*?^(?P=end)$|{path}(?=\s*(?:$|[;&])))",
        re.S | re.M,
    )
    nothing_left = re.compile(rf"""(?:[\s;&]|cd ["']?{folder}/?["']?|cd \S*runs/?|unset(?: GIT_\w+)+)*""")
    for call in calls:
        file, command = call.input.get("file_path"), call.input.get("command")
        if isinstance(file, str) and re.fullmatch(path, file.replace(" ", "_")):
            continue
        if isinstance(command, str) and (rest := ordered.sub("", command)) != command:
            if not nothing_left.fullmatch(rest):
                yield replace(call, input={**call.input, "command": rest})
        else:
            yield call
