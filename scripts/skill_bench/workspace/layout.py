"""Where an iteration keeps things, and the two lists that say what is pending.

`status` needs only this module, so it avoids the imports that would double its start-up time.
"""

import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, NamedTuple, Optional, Union

from ..errors import BenchError
from . import codec, files

FORMAT = 1
BENCH, CONFIRM = "bench", "confirm"  # stages: only the first enters scores and the lift
RUN_TRIES, GRADING_TRIES = 2, 3
ANSWER = "answer.md"
SKILLS_FOLDER = ".skills"  # in a run's folder
STAMP = "workspace.json"

_ITERATION = re.compile(r"iteration-([1-9]\d*)")


class Run(NamedTuple):
    """A planned run. Its opaque `id` names its folder, and changes when the run is started afresh."""

    id: str
    case: Union[int, str]
    arm: str
    run: int
    result_dir: str  # where it is filed, relative to the iteration
    stage: str = BENCH
    only: tuple[str, ...] = ()  # the items that it is held to, if not all
    faults: tuple[str, ...] = ()  # why each earlier try failed
    earlier: tuple[str, ...] = ()  # the ids of earlier tries, whose folders are kept

    @property
    def given_up(self) -> bool:
        return len(self.faults) >= RUN_TRIES


class PacketEntry(NamedTuple):
    """One answer in a packet: a run's, by its place, or a control, by its index among the case's examples."""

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


class _Stamp(NamedTuple):
    format: int


def new_id() -> str:
    return os.urandom(5).hex()


def check_format(path: Path) -> None:
    remedy = "Remove it: each iteration states its format too" if path.name == STAMP else codec.START_ANEW
    found = codec.load(path, _Stamp, remedy).format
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


class Layout:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.root = self.path.parent
        self._plan: tuple[bytes, list[Run]] = (b"[]", [])
        if not (self.path / "iteration.json").is_file():
            inside = iterations(self.path)
            hint = f"Did you mean {inside[-1]}?" if inside else "Give the path that `approve` printed."
            if (self.path / "plan.json").is_file():
                raise BenchError(f"{self.path / 'iteration.json'} is missing. {codec.START_ANEW}.")
            raise BenchError(f"{path} is not an iteration: it has no iteration.json. {hint}")
        check_format(self.path / "iteration.json")
        if (self.root / STAMP).exists():
            check_format(self.root / STAMP)

    def locked(self) -> AbstractContextManager[None]:
        """Held around every read that leads to a write. One process may take it again."""
        return files.locked(self.root / ".lock")

    def view(self, name: str) -> Path:
        """A file at the iteration's top, such as report.html or brief.json."""
        return self.path / name

    @property
    def inputs_dir(self) -> Path:
        return self.path / "inputs"

    @property
    def site_dir(self) -> Path:
        return self.inputs_dir / "site"

    def plan(self) -> list[Run]:
        """Read each time, since another command may have changed it, but decoded only if so."""
        path, known = self.path / "plan.json", self._plan
        content = codec.read(path)
        if content != known[0]:
            known = self._plan = (content, codec.parse(path, content, list[Run]))
        return list(known[1])

    def save_plan(self, plan: Sequence[Run]) -> None:
        codec.save(self.path / "plan.json", plan, sync=True)

    def folder(self, run: Run) -> Path:
        """Where a run works: beside the iteration, which holds the key, and not beneath it."""
        return self.root.joinpath("runs", run.id)

    def task_file(self, run: Run) -> Path:
        return self.root.joinpath("runs", f"{run.id}.md")

    def has_answer(self, run: Run) -> bool:
        return os.path.lexists(f"{self.root}/runs/{run.id}/{ANSWER}")

    def is_laid_out(self, run: Run) -> bool:
        folder = f"{self.root}/runs/{run.id}"
        return os.path.isdir(folder) and os.path.isfile(f"{folder}.md")

    def has_stored_answer(self, run: Run) -> bool:
        return os.path.isfile(f"{self.path}/{run.result_dir}/outputs/{ANSWER}")

    def is_recorded(self, run: Run) -> bool:
        return os.path.exists(self.record_file(run.result_dir))

    def record_file(self, result_dir: str) -> str:
        return f"{self.path}/{result_dir}/run.json"

    def open_runs(self) -> list[Run]:
        """Runs that are neither filed nor given up."""
        return [run for run in self.plan() if not run.given_up and not self.is_recorded(run)]

    def packets(self) -> list[Packet]:
        return codec.load(self.path / "packets.json", list[Packet])

    def packed_results(self) -> set[str]:
        """The places whose answers have gone to a grader."""
        return {seat.result_dir for packet in self.packets() for seat in packet.entries}

    def save_packets(self, packets: Sequence[Packet]) -> None:
        codec.save(self.path / "packets.json", packets, sync=True)

    def packet_file(self, packet: Packet) -> Path:
        return (Path(packet.out) if packet.out else self.root / "packets") / packet.id / "packet.md"

    def is_whole(self, packet: Packet) -> bool:
        """A grader given half a packet would fail answers for what it never saw."""
        path = self.packet_file(packet)
        return path.is_file() and b"\nEnd of packet: " in path.read_bytes()

    def grades_file(self, packet: Packet) -> Path:
        """Where the grader writes."""
        return self.packet_file(packet).with_name("grades.json")
