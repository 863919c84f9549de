"""The workspace's format: its version, its fixed names, and the records of runs, packets and overrules."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Optional, Union

from ..errors import BenchError
from ..model import Flag, Outcome, Trace
from . import codec, files

FORMAT = 1
BENCH, CONFIRM, ABLATE = "bench", "confirm", "ablate"  # stages: only the first enters scores and the lift
RUN_TRIES, GRADING_TRIES = 2, 3
ANSWER = "answer.md"
SKILLS_FOLDER = ".skills"  # in a run's folder
STAMP = "workspace.json"
UNATTENDED = ("claude", "command", "batch")  # the routes that need no run folders in the workspace

_ITERATION = re.compile(r"iteration-([1-9]\d*)")


class Run(NamedTuple):
    """A planned run. Its opaque `id` names its folder, and changes when the run is started afresh."""

    id: str
    case: Union[int, str]
    arm: str
    run: int
    result_dir: str  # where its answer is stored, relative to the iteration
    stage: str = BENCH
    only: tuple[str, ...] = ()  # the items that it is held to, if not all
    faults: tuple[str, ...] = ()  # why each earlier try failed
    earlier: tuple[str, ...] = ()  # the ids of earlier tries, whose folders are kept
    timeouts: int = 0  # how many of those tries met the time limit
    voided: tuple[Flag, ...] = ()  # what spoilt any of them

    @property
    def given_up(self) -> bool:
        return len(self.faults) >= RUN_TRIES


class PacketEntry(NamedTuple):
    """One answer in a packet: a run's, by its result_dir, or a control, by its index among the case's examples."""

    label: str
    items: tuple[str, ...]
    result_dir: str = ""
    example: Optional[int] = None


class Packet(NamedTuple):
    id: str
    case: Union[int, str]
    stage: str
    grader: str
    entries: tuple[PacketEntry, ...]
    items: tuple[str, ...]
    out: str = ""  # the folder that the user chose for it, if any
    model: Optional[str] = None
    state: Literal["pending", "graded", "ungraded"] = "pending"
    refusals: tuple[str, ...] = ()
    last_seen: str = ""  # identifies the last submission, so that none is counted twice


@dataclass(frozen=True)
class RunRecord:
    """A run's record. It is written last, so a run is either recorded whole or still open."""

    digest: str
    files: tuple[str, ...]
    trace: Trace  # without its tool calls, which can be large and have a file of their own
    outcomes: tuple[Outcome, ...]
    flags: tuple[Flag, ...] = ()
    has_calls: bool = False
    workdir: str = ""  # where the run worked, as its answer may say
    reused_from: str = ""


@dataclass(frozen=True)
class Overrule:
    """The user's verdict on one item of one run, and the verdict that it replaced."""

    result_dir: str
    outcome: Outcome
    was: str
    when: str


class _FormatStamp(NamedTuple):
    format: int


def new_id() -> str:
    return os.urandom(5).hex()


def check_format(path: Path) -> None:
    remedy = "Remove it: each iteration states its format too" if path.name == STAMP else codec.START_ANEW
    found = codec.load(path, _FormatStamp, remedy).format
    if found > FORMAT:
        raise BenchError(f"{path} has format {found}, and this release reads up to {FORMAT}. Upgrade Skill Bench.")


def is_approved(path: Path) -> bool:
    """Whether it is an iteration or a workspace, as against a skill or a set."""
    return any((path / name).is_file() for name in ("iteration.json", STAMP))


def iterations(root: Path) -> list[Path]:
    """A workspace's iterations, oldest first."""
    names = os.listdir(root) if root.is_dir() else []
    numbered = [(int(match[1]), name) for name in names if (match := _ITERATION.fullmatch(name))]
    return [root / name for _, name in sorted(numbered)]


def isolate_from_git(root: Path) -> None:
    """Keeps a workspace out of `git status`, and stops git in a run's folder from finding a repository above it.

    Git stops at the first .git that it meets, and this one leads nowhere. `git init` in a run's folder still works.
    """
    if not os.path.lexists(root / "runs/.git"):
        files.write(root / "runs/.git", "gitdir: none\n")
    if not any(os.path.lexists(root / name) for name in (".gitignore", ".git")):  # else the user has chosen
        files.write(root / ".gitignore", "*\n")
