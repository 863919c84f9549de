"""Turns a run's tool calls into what a grader is shown: in order, scrubbed, and without the loading of the skill."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Optional

from ..formats.secrets import is_secret_file
from ..model import ToolCall
from .parts import GAP, ShownCall, share_room

MAX_CALLS = 100
CHARS_PER_CALL, MIN_CHARS, MAX_CHARS = 600, 6_000, 24_000
WITHHELD = "[withheld: it may hold secrets]"

_READING_TOOLS = ("Read", "Glob", "Grep", "LS")
_READING_COMMAND = re.compile(r"(?:cat|ls|head|tail|find|grep|wc|cd|echo|sed -n)(?:\s(?:2>|[^>])*)?")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_ELSEWHERE = ("/", "~", "$", "../..")  # how a path starts that leads out of the skills' folder
_PATH_KEYS = ("file_path", "path", "notebook_path")


class SkillLoading:
    """Recognises the calls that only load or read a skill. Running one of its scripts is an action, and stays."""

    def __init__(self, skills: Collection[str], pages: Iterable[str]) -> None:
        names = "|".join(map(re.escape, sorted(skills))) or "(?!)"
        self._skills = skills
        self._folder = re.compile(rf"(?<![\w.])\.skills\b|skills[/\\]+(?:{names})(?![\w-])")
        self._lines = {line.strip() for page in pages for line in page.splitlines()}

    def removed_from(self, call: ToolCall) -> Optional[ToolCall]:
        """A call less the skill's own lines in its result. None if all that it did was load or read the skill."""
        if call.name == "Skill":  # handing work to a neighbour is an action
            called = {str(value).lstrip("/").rpartition(":")[2] for value in call.input.values()}
            return None if called.intersection(self._skills) else call
        if call.name in _READING_TOOLS:
            return None if any(self._folder.search(str(value)) for value in call.input.values()) else call
        steps = [step.strip() for step in re.split(r"&&|[;|\n]", str(call.input.get("command", ""))) if step.strip()]
        reading = [step for step in steps if _READING_COMMAND.fullmatch(step)]
        of_skill = list(self._are_the_skills(reading))
        if len(reading) == len(steps) and all(of_skill) and any(map(self._folder.search, steps)):
            return None
        if not any(of_skill):
            return call
        lines = (line for line in call.result.splitlines() if line.strip() not in self._lines)
        return replace(call, result="\n".join(lines))

    def _are_the_skills(self, steps: Sequence[str]) -> Iterator[bool]:
        """For each path that these reading commands read, whether it is in the skill's folder."""
        is_inside = False
        for step in steps:
            for path in _paths(step):
                is_skills = bool(self._folder.search(path)) or (is_inside and not path.startswith(_ELSEWHERE))
                if step.startswith("cd"):
                    is_inside = is_skills
                else:
                    yield is_skills


def _paths(step: str) -> list[str]:
    """The files and folders that a reading command names. A bare number is taken for an option's value."""
    name, *words = (word.strip("\"'") for word in _WORD.findall(step))
    if name == "find":
        words = list(takewhile(lambda word: not word.startswith("-"), words))
    operands = [word for word in words if not re.fullmatch(r"-.*|2>.*|/dev/null|\+?\d+", word)]
    if name in ("ls", "find"):
        return operands or ["."]
    return [] if name == "echo" else operands[1:] if name in ("grep", "sed") else operands


def show_calls(
    calls: Sequence[ToolCall], loading: SkillLoading, secret_files: Collection[str], scrub: Callable[[str], str]
) -> tuple[tuple[ShownCall, ...], int]:
    """The calls within their limits, and how many were left out of the middle.

    Inputs get their room before results, since what a run did matters more than what came back.
    """
    actions = [action for call in calls if (action := loading.removed_from(call))]
    left_out = max(len(actions) - MAX_CALLS, 0)
    del actions[MAX_CALLS // 2 : MAX_CALLS // 2 + left_out]
    actions = [_without_secrets(call, secret_files) for call in actions]
    room = min(max(CHARS_PER_CALL * len(actions), MIN_CHARS), MAX_CHARS)
    inputs = _shortened([scrub(_input_text(call)) for call in actions], room // 2)
    results = _shortened([scrub(call.result.strip()) for call in actions], room - sum(map(len, inputs)))
    rows = zip(actions, inputs, results)
    return tuple(ShownCall(scrub(call.name), given, result, call.failed) for call, given, result in rows), left_out


def _without_secrets(call: ToolCall, secret_files: Collection[str]) -> ToolCall:
    """Strips a call on a secret file of that file's content, and keeps its name."""
    paths = {key: call.input[key] for key in _PATH_KEYS if is_secret_file(str(call.input.get(key, "")))}
    if paths:
        return replace(call, input=paths, result=WITHHELD)
    command = str(call.input.get("command", ""))
    known = {PurePosixPath(name).name for name in secret_files}
    for word in filter(is_secret_file, re.findall(r"[\w./~-]+", command)):
        if word.startswith(".") or "/" in word or word in known:  # `process.env` in a line of code is no file
            writes = re.search(rf"(?:>|\btee\b)[^\n;&|]*{re.escape(word)}", command)
            return replace(call, input={"command": f"{WITHHELD} > {word}"} if writes else call.input, result=WITHHELD)
    return call


def _input_text(call: ToolCall) -> str:
    return "\n".join(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in call.input.items()
    )


def _shortened(texts: Sequence[str], room: int) -> list[str]:
    """Cuts the middle from a long text, since a command's output often ends with what matters."""
    shortened = []
    for text, length in zip(texts, share_room([len(text) for text in texts], room)):
        half = (length - len(GAP)) // 2
        shortened.append(text if length == len(text) else text[:half] + GAP + text[len(text) - half :])
    return shortened
