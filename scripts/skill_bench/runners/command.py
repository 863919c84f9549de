"""Any other agent, as a command: the prompt goes to its stdin, and its stdout is the answer."""

import os
import shlex
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..formats.documents import decode
from ..model import Trace
from ..workspace.iteration import sha
from ..workspace.layout import SKILLS_FOLDER
from . import scratch
from .child import CannotStartError, Child, plain
from .protocol import Result, Status, Task

NAME = "command"
_QUOTED = 240  # characters of a failed command's last words


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    located: Mapping[str, str] = field(default_factory=dict)  # arguments that name the user's files, made absolute

    def __call__(self, task: Task) -> Result:
        if task.folder:
            return self._run_in(task.folder, task)
        with scratch.scratch() as folder:
            return self._run_in(folder, task)

    def _run_in(self, folder: Path, task: Task) -> Result:
        scratch.set_up(task, folder)
        skills = os.pathsep.join(str(folder / SKILLS_FOLDER / skill) for skill in task.skills)
        env = {**os.environ, "SKILL_BENCH_SKILL": skills, "SKILL_BENCH_MODEL": task.model or ""}
        # One that also names a file of the run's own, such as an input, means that file.
        argv = [word if _path_in(word) in task.inputs else self.located.get(word, word) for word in self.argv[1:]]
        try:
            with Child([self.argv[0], *argv], folder, env, task.timeout) as child:
                child.send(task.prompt)
                child.close_input()
                text = plain(decode(child.read()))
        except CannotStartError as error:
            return Result("halt", Trace(NAME), problem=f"{error}. Correct the command; it goes through no shell.")
        seconds = round(time.monotonic() - child.started, 3)
        left = scratch.collect(task, folder)
        problem = child.problem or _problem(child, text, bool(left.produced or left.deleted))
        line = sha(" ".join(self.argv))[:8]
        trace = Trace(NAME, task.model, seconds, ending=None if problem else "done", deleted=left.deleted, command=line)
        status: Status = "fault" if problem else "answered"
        return Result(status, trace, text, problem, left.produced, child.errors, left.flags, str(folder))


def parse(line: str, option: str) -> Command:
    """The command runs in another folder, so a word that names a file or folder here is made absolute."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""  # there a backslash is part of a path
    try:
        words = list(lexer)
    except ValueError as error:
        raise BenchError(f"{option}: {str(error).lower()} in {line!r}. Quote it as a shell would.") from error
    if not words:
        raise BenchError(f"{option} is empty. Give the program and its arguments, in quotes.")
    program, *arguments = words
    located = {word: whole for word in arguments if (whole := _located(word))}
    return Command((os.path.abspath(program) if os.path.dirname(program) else program, *arguments), located)


def _path_in(word: str) -> str:
    """The word, or the value of `--option=value`."""
    return (word.partition("=")[2] if word.startswith("-") else word).removeprefix("./")


def _located(word: str) -> Optional[str]:
    """A folder counts only if it is written with a slash, since `exec` or `run` may well be a subcommand."""
    option, equals, path = word.partition("=") if word.startswith("-") else ("", "", word)
    is_folder = os.path.isdir(path) and bool(os.path.dirname(path)) and os.path.normpath(path) != "."
    return option + equals + os.path.abspath(path) if os.path.isfile(path) or is_folder else None


def _problem(child: Child, text: str, made_files: bool) -> str:
    said = " ".join((child.errors or text.strip())[-_QUOTED:].split())
    last_words = f": {said}" if said else ""
    if child.exit_code and child.exit_code < 0:
        return f"the command was ended by signal {-child.exit_code}{last_words}"
    if child.exit_code != 0:
        return f"the command exited with status {child.exit_code}{last_words}"
    return "" if text.strip() or made_files else f"the command printed nothing and made no file{last_words}"
