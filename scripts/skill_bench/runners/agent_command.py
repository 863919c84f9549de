"""Any other agent, as a command: the prompt goes to its stdin, and its stdout is the answer."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..formats.tree_archive import ARCHIVE
from ..model import Ending, Trace
from ..processes.execute import Finished, execute
from ..processes.temporary import temporary_folder
from ..workspace.folders import hide_from_git
from ..workspace.iteration import sha
from ..workspace.layout import SKILLS_FOLDER
from . import scratch
from .protocol import TIMEOUT_ADVICE, File, Result, Status, Task

NAME = "command"
_QUOTED = 240  # characters of a failed command's last words


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    located: Mapping[str, str] = field(default_factory=dict)  # arguments that name the user's files, made absolute

    def __call__(self, task: Task) -> Result:
        with temporary_folder() as folder:
            scratch.set_up(task, folder)
            scratch.unpack({name: File(data) for name, data in task.attachments.items()}, folder)
            hide_from_git(folder, [SKILLS_FOLDER])
            ran = execute(
                self._words(task),
                folder,
                task.timeout,
                stdin=task.prompt,
                env=_environment(task, folder / SKILLS_FOLDER),
            )
            if not ran.started:
                return Result(
                    "halt", Trace(NAME), problem=f"{ran.problem}. Correct the command; it goes through no shell."
                )
            left = scratch.collect(task, folder)
        produced = {name: data for name, data in left.produced.items() if name not in task.attachments}
        problem = _problem(ran, bool(produced.keys() - {ARCHIVE} or left.deleted))
        ending: Optional[Ending] = "timeout" if ran.timed_out else None if problem else "done"
        line = sha(" ".join(self.argv))[:8]
        trace = Trace(NAME, task.model, ran.seconds, ending=ending, deleted=left.deleted, command=line)
        status: Status = "fault" if problem else "answered"
        return Result(status, trace, ran.stdout, problem, produced, ran.stderr, left.flags, str(folder))

    def _words(self, task: Task) -> list[str]:
        """The command's words for this task. One that also names one of the task's inputs means that input."""
        program, *arguments = self.argv
        return [
            program,
            *(word if _path_in(word) in task.inputs else self.located.get(word, word) for word in arguments),
        ]


def _environment(task: Task, installed: Path) -> dict[str, str]:
    around = task.surroundings
    return {
        **os.environ,
        **({"CLAUDE_PLUGIN_ROOT": str(installed / around.plugin_folder)} if around.plugin else {}),
        "SKILL_BENCH_SKILL": os.pathsep.join(str(installed / around.folder_of(skill)) for skill in task.skills),
        "SKILL_BENCH_NEIGHBOURS": os.pathsep.join(str(installed / folder) for folder in around.neighbours.values()),
        "SKILL_BENCH_MODEL": task.model or "",
    }


def parse(line: str, option: str) -> Command:
    """Splits a command line. It will run in another folder, so a word that names a file here is made absolute."""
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
    """The word made absolute, if it names a file, or a folder with a slash: a bare `exec` may be a subcommand."""
    option, equals, path = word.partition("=") if word.startswith("-") else ("", "", word)
    is_folder = os.path.isdir(path) and bool(os.path.dirname(path)) and os.path.normpath(path) != "."
    return option + equals + os.path.abspath(path) if os.path.isfile(path) or is_folder else None


def _problem(ran: Finished, made_files: bool) -> str:
    if ran.exit_status is None:
        return ran.problem + TIMEOUT_ADVICE * ran.timed_out
    said = " ".join((ran.stderr or ran.stdout.strip())[-_QUOTED:].split())
    last_words = f": {said}" if said else ""
    if ran.exit_status < 0:
        return f"the command was ended by signal {-ran.exit_status}{last_words}"
    if ran.exit_status:
        return f"the command exited with status {ran.exit_status}{last_words}"
    return "" if ran.stdout.strip() or made_files else f"the command printed nothing and made no file{last_words}"
