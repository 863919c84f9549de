"""What an iteration stores: the frozen set and skills, recorded runs, grades and overrules."""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Callable, Optional, TypeVar, Union

from ..errors import BenchError
from ..formats.documents import decode
from ..model import WITH_SKILL, Answer, Arm, Case, CaseId, Input, Item, Outcome, Suite, ToolCall, Trace
from . import codec, files
from .layout import ANSWER, STAMP, UNATTENDED, Overrule, Packet, Run, RunRecord, check_format, iterations
from .manifest import Manifest

T = TypeVar("T")
_TAKE_IN_AGAIN = "Remove it, and `check` will take the run in again"


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime())


def sha(content: Union[str, bytes]) -> str:
    return hashlib.sha256(files.encoded(content)).hexdigest()


def digest_of(record: object) -> str:
    return sha(json.dumps(codec.plain(record), sort_keys=True))


def relocated(suite: Suite, move: Callable[[Path], Path]) -> Suite:
    """The suite with each of its paths moved. Stored paths are relative, so that a workspace can be."""

    def moved(inputs: Sequence[Input]) -> tuple[Input, ...]:
        return tuple(replace(each, path=each.path and move(each.path)) for each in inputs)

    def moved_case(case: Case) -> Case:
        return replace(
            case, inputs=moved(case.inputs), modules={name: move(path) for name, path in case.modules.items()}
        )

    cases, probes = tuple(map(moved_case, suite.cases)), tuple(map(moved_case, suite.probes))
    return replace(suite, cases=cases, probes=probes, site=moved(suite.site))


class Iteration:
    """One approved bench: where each of its files lies, and reading and writing them."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.root = self.path.parent
        self._lock_file = self.root / ".lock"
        self._decoded: dict[str, tuple[int, Any]] = {}
        self._held: Optional[dict[str, RunRecord]] = None
        if not (self.path / "iteration.json").is_file():
            inside = iterations(self.path)
            hint = f"Did you mean {inside[-1]}?" if inside else "Give the path that `approve` printed."
            if (self.path / "plan.json").is_file():
                raise BenchError(f"{self.path / 'iteration.json'} is missing. {codec.START_ANEW}.")
            raise BenchError(f"{path} is not an iteration: it has no iteration.json. {hint}")
        check_format(self.path / "iteration.json")
        if (self.root / STAMP).exists():
            check_format(self.root / STAMP)
        self.manifest = codec.load(self.path / "iteration.json", Manifest)
        self._verify()

    def _verify(self) -> None:
        expected = {"set.json", *self.manifest.frozen}
        for top in (self.path / "inputs", *(self.skills_dir(arm.name) for arm in self.manifest.arms)):
            for folder, _, names in os.walk(top):
                paths = (Path(folder, name).relative_to(self.path) for name in names)
                expected.update(path.as_posix() for path in paths if not files.is_ignored(path.parts))
        for name in sorted(expected):
            path = self.path / name
            if not path.is_file() or sha(path.read_bytes()) != self.manifest.frozen.get(name):
                raise BenchError(
                    f"{path} is not as it was approved, so this bench is stopped. "
                    "Undo the change, or edit the original and approve a new iteration."
                )

    def locked(self) -> AbstractContextManager[None]:
        """Takes the workspace's lock. Hold it around every read that leads to a write; it can be nested."""
        return files.locked(self._lock_file)

    @contextmanager
    def holding_records(self) -> Iterator[None]:
        """Takes the lock, and reads each run's record at most once while it is held."""
        with self.locked():
            outer, self._held = self._held, {} if self._held is None else self._held
            try:
                yield
            finally:
                self._held = outer

    def view(self, name: str) -> Path:
        """A file at the iteration's top, such as report.html or brief.json."""
        return self.path / name

    @property
    def inputs_dir(self) -> Path:
        return self.path / "inputs"

    @property
    def site_dir(self) -> Path:
        return self.inputs_dir / "site"

    def _load(self, path: str, kind: type[T], remedy: str = codec.START_ANEW) -> T:
        """Reads a record. Another command may have changed its file, so only the decoding is cached."""
        content = codec.read(path, remedy)
        known = self._decoded.get(path)
        if known is None or known[0] != hash(content):
            known = self._decoded[path] = (hash(content), codec.parse(path, content, kind, remedy))
        record: T = known[1]
        return record

    def plan(self) -> list[Run]:
        return list(self._load(f"{self.path}/plan.json", list[Run]))

    @property
    def uses_folders(self) -> bool:
        """Whether its runs work in folders of the workspace, as sub-agents do."""
        return self.manifest.runner not in UNATTENDED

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
        return run.result_dir in (self._held or ()) or os.path.exists(self.record_file(run.result_dir))

    def record_file(self, result_dir: str) -> str:
        return f"{self.path}/{result_dir}/run.json"

    def open_runs(self) -> list[Run]:
        """Runs that are neither recorded nor given up."""
        return [run for run in self.plan() if not run.given_up and not self.is_recorded(run)]

    def packets(self) -> list[Packet]:
        return list(self._load(f"{self.path}/packets.json", list[Packet]))

    def packed_results(self) -> set[str]:
        """The result_dirs whose answers have gone to a grader."""
        return {entry.result_dir for packet in self.packets() for entry in packet.entries}

    def save_packets(self, packets: Sequence[Packet]) -> None:
        codec.save(self.path / "packets.json", packets, sync=True)

    def packet_file(self, packet: Packet) -> Path:
        return (Path(packet.out) if packet.out else self.root / "packets") / packet.id / "packet.md"

    def is_whole(self, packet: Packet) -> bool:
        """Whether a packet's text is there to its end. Half a packet would fail answers for what was never shown."""
        path = self.packet_file(packet)
        return path.is_file() and b"\nEnd of packet: " in path.read_bytes()

    def grades_file(self, packet: Packet) -> Path:
        """Where the grader writes."""
        return self.packet_file(packet).with_name("grades.json")

    def save_manifest(self, manifest: Manifest) -> None:
        codec.save(self.path / "iteration.json", manifest, sync=True)
        self.manifest = manifest

    @cached_property
    def suite(self) -> Suite:
        return relocated(codec.load(self.path / "set.json", Suite), self.path.joinpath)

    @cached_property
    def _cases(self) -> dict[str, Case]:
        from . import starting_state  # slow to import, and `status` has no use for it

        return {str(case.id): starting_state.as_built(self.path, case) for case in self.suite.cases}

    def case(self, case_id: CaseId) -> Case:
        if str(case_id) not in self._cases:
            raise BenchError(f"{self.path} has no case {case_id}. It has: {', '.join(list(self._cases)[:20])}.")
        return self._cases[str(case_id)]

    def items(self, run: Run) -> Sequence[Item]:
        """The items that a run is held to. A confirming run has only some of its case's."""
        items = self.case(run.case).items
        return [item for item in items if item.id in run.only] if run.only else items

    def left_to_a_reader(self, run: Run, outcomes: Sequence[Outcome]) -> set[str]:
        """The items that code deferred and that someone will read. A smoke test's host reads only figures."""
        deferred = {outcome.item for outcome in outcomes if outcome.verdict == "deferred"}
        if deferred and self.manifest.smoke:
            return deferred & {item.id for item in self.items(run) if item.type == "number"}
        return deferred

    @property
    def has_subject(self) -> bool:
        """Whether it tests one skill. A leaderboard has entrants instead."""
        return any(arm.name == WITH_SKILL and arm.skills for arm in self.manifest.arms)

    def arm(self, name: str) -> Arm:
        for arm in self.manifest.arms:
            if arm.name == name:
                return arm
        raise BenchError(f"{self.path} has no arm {name}. It has: {', '.join(a.name for a in self.manifest.arms)}.")

    def skills_dir(self, arm: str) -> Path:
        """Holds one folder for each of the arm's skills."""
        return self.path / "skill" / arm

    def skill_files(self, arm: str) -> dict[str, Path]:
        """An arm's frozen files, as SKILL/FILE."""
        return {name: self.skills_dir(arm) / name for name in self.skill_hashes(arm)}

    def skill_hashes(self, arm: str) -> dict[str, str]:
        return self._hashes_under(f"skill/{arm}/")

    def hashes(self, folder: Path) -> dict[str, str]:
        """The approved hash of each frozen file beneath a folder."""
        return self._hashes_under(f"{folder.relative_to(self.path).as_posix()}/")

    def _hashes_under(self, prefix: str) -> dict[str, str]:
        return {name[len(prefix) :]: digest for name, digest in self.manifest.frozen.items() if name.startswith(prefix)}

    def outputs(self, result_dir: str) -> Path:
        return self.path.joinpath(result_dir, "outputs")

    def store_outputs(self, run: Run, text: str, produced: Mapping[str, bytes], trace: Trace, *, sync: bool) -> Answer:
        """Stores a run's files, answer and tool calls.

        The answer follows the files, so it shows that they are whole.
        """
        outputs = self.outputs(run.result_dir)
        for name, content in produced.items():
            if not (outputs / name).resolve().is_relative_to(outputs):
                raise BenchError(f"{run.result_dir}: the produced file {name} would lie outside its folder.")
            files.write(outputs / name, content, sync=sync)
        files.write(f"{outputs}/{ANSWER}", text, sync=sync)
        if trace.tool_calls is not None:
            codec.save(outputs.with_name("calls.json"), trace.tool_calls, sync=sync)
        return Answer(text, {name: outputs / name for name in produced}, outputs, trace)

    def store_record(self, run: Run, record: RunRecord, *, sync: bool) -> None:
        codec.save(self.record_file(run.result_dir), record, sync=sync)
        if self._held is not None:
            self._held[run.result_dir] = record

    def move_result(self, run: Run, target: Path) -> None:
        """Moves all that is stored of a run to `target`, after which the run is not recorded."""
        target.parent.mkdir(parents=True, exist_ok=True)
        files.replace(self.path / run.result_dir, target)
        if self._held is not None:
            self._held.pop(run.result_dir, None)

    def transcript_file(self, run: Run, *, failed: bool = False) -> Path:
        """Where a run's transcript is stored. A failed try's goes under faults/, apart from the valid try's."""
        return self.path / "faults" / f"{run.id}.jsonl" if failed else self.path / run.result_dir / "transcript.jsonl"

    def record(self, result_dir: str) -> RunRecord:
        held = {} if self._held is None else self._held
        if result_dir not in held:
            held[result_dir] = self._load(self.record_file(result_dir), RunRecord, _TAKE_IN_AGAIN)
        return held[result_dir]

    def answer(self, result_dir: str) -> Answer:
        """Reads a stored answer, and refuses one that has changed since it was recorded."""
        record, outputs = self.record(result_dir), self.outputs(result_dir)
        produced = {name: outputs / name for name in record.files}
        folder = f"{self.path}/{result_dir}"  # as text, since a page reads thousands and pathlib is slow
        remedy = f"Move {folder} out of the workspace, and `check` will take the run in or queue it again"
        try:
            text = decode(files.read(f"{folder}/outputs/{ANSWER}"))
            digest = answer_digest(text, {name: path.read_bytes() for name, path in produced.items()})
        except FileNotFoundError as error:
            raise BenchError(f"{error.filename} is missing. {remedy}.") from None
        if digest != record.digest:
            raise BenchError(f"{outputs} changed after it was recorded. {remedy}.")
        trace = record.trace
        if record.has_calls:
            calls = codec.load(outputs.with_name("calls.json"), tuple[ToolCall, ...], remedy)
            trace = replace(trace, tool_calls=calls)
        return Answer(text, produced, outputs, trace)

    def grading_file(self, packet: Packet, kind: str) -> Path:
        """Where one kind of a packet's records is stored.

        The kinds are `shown` (what the grader saw), `outcomes` (what was accepted) and `try-N` (each submission).
        """
        return self.path / "grading" / f"{packet.id}.{kind}.json"

    def grades(self, packet: Packet) -> dict[str, tuple[Outcome, ...]]:
        """A graded packet's outcomes, by result_dir."""
        remedy = "Remove it if it is there, and `report` will read the grader's submission again"
        stored = codec.load(self.grading_file(packet, "outcomes"), dict[str, tuple[Outcome, ...]], remedy)
        return {entry.result_dir: stored[entry.result_dir] for entry in packet.entries if entry.result_dir in stored}

    def overrules(self) -> list[Overrule]:
        path = self.path / "overrules.json"
        remedy = "Restore it from a copy, or remove it and repeat each `overrule`, which report.md lists"
        return codec.load(path, list[Overrule], remedy) if path.exists() else []

    def save_overrules(self, overrules: Sequence[Overrule]) -> None:
        codec.save(self.path / "overrules.json", overrules, sync=True)


def answer_digest(text: str, produced: Mapping[str, bytes]) -> str:
    """A hash of an answer and its files. Texts that differ only in white space get the same one."""
    return sha(" ".join([*text.split(), *(f"{name}:{sha(content)}" for name, content in sorted(produced.items()))]))
