"""Taking in the runs that sub-agents have finished."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Optional, Union

from ..errors import BenchError
from ..formats.documents import decode
from ..model import Trace
from ..runners import transcript
from ..runners.own_calls import own_calls
from ..workspace import files, folders, watch
from ..workspace.iteration import Iteration, RunRecord
from ..workspace.layout import ANSWER, Run
from . import cores, run_setup, schedule
from .recording import record_answer
from .recover import recover, reopen

SUBAGENTS = "subagents"
_BLOCKED = re.compile(rf"[\s`*#>]{{0,20}}{run_setup.BLOCKED.rstrip(':')}[`*]*:(.*)")
_OF_TOOLS = re.compile(r"\b(?:Bash|Read|Write|Edit|Glob|Grep|Agent|Web[A-Z]\w+|mcp__\w+)\b")


@dataclass(frozen=True)
class Returned:
    """What the host knows of a sub-agent that has returned."""

    seconds: Optional[float] = None
    tokens: Optional[int] = None
    transcript: Optional[Path] = None
    blocked: bool = False


_NOTHING_KNOWN = Returned()


@dataclass
class Intake:
    filed: dict[str, RunRecord] = field(default_factory=dict)  # by place
    faulted: list[Run] = field(default_factory=list)  # as they now stand: to be rerun, or given up


def take_in(iteration: Iteration, returned: Mapping[str, Returned]) -> Intake:
    """A run with no answer has failed only if the host says that it returned. Otherwise it may not have started."""
    intake = Intake()
    with iteration.locked():
        plan = iteration.plan()
        unknown = set(returned) - {name for run in plan for name in (run.id, *run.earlier)}
        if unknown:
            raise BenchError(f"{iteration.path} has no run {min(unknown)}. An id is the name of a run's task file.")
        intake.filed.update(recover(iteration, returned))
        for run in iteration.plan():
            if run.id in returned and iteration.is_recorded(run):
                intake.filed.pop(run.result_dir, None)
                intake.faulted += filter(None, [_learn_late(iteration, run, returned[run.id])])
        ended = [run for run in iteration.open_runs() if run.id in returned or iteration.has_answer(run)]
        if ended:
            watch.update(iteration)  # first, or a kill after the last run is filed would lose what it finds
        for run, taken in _take_all(iteration, ended, returned):
            if isinstance(taken, RunRecord):
                intake.filed[run.result_dir] = taken
            else:
                intake.faulted.append(schedule.restart(iteration, run, taken))
    return intake


def match_transcripts(iteration: Iteration, folder: Path, returned: Mapping[str, Returned]) -> dict[str, Returned]:
    """Adds each transcript in `folder` to the finished run whose task its first message names."""
    if not folder.is_dir():
        raise BenchError(f"{folder}: there is no such folder. Name the one that holds the sub-agents' .jsonl files.")
    matched = dict(returned)
    finished = [run for run in iteration.plan() if run.id in returned or iteration.has_answer(run)]
    for path in sorted(folder.rglob("*.jsonl"), key=lambda path: path.stat().st_mtime):
        prompt = transcript.read(decode(path.read_bytes()), ()).prompt
        for run in finished:
            if iteration.task_file(run).name in prompt:
                matched[run.id] = replace(matched.get(run.id, Returned()), transcript=path)
    return matched


def _take_all(
    iteration: Iteration, runs: Sequence[Run], returned: Mapping[str, Returned]
) -> Iterator[tuple[Run, Union[RunRecord, str]]]:
    """What another core filed is read back. What it could not file is tried again here, to learn why."""
    taken: dict[str, Union[RunRecord, str]] = {}

    def take(share: Sequence[Run]) -> None:
        for run in share:
            taken[run.id] = _take(iteration, run, returned.get(run.id, _NOTHING_KNOWN))

    count = cores.worth_using(len(runs))
    first, *others = (partial(take, runs[start::count]) for start in range(count))
    cores.side_by_side(first, others)
    take([run for run in runs if run.id not in taken and not iteration.is_recorded(run)])
    return ((run, taken.get(run.id) or iteration.record(run.result_dir)) for run in runs)


def _take(iteration: Iteration, run: Run, known: Returned) -> Union[RunRecord, str]:
    """Files the run, or returns why it is a harness error."""
    trace, denied, log = _usage(iteration, run, known)
    folder = iteration.folder(run)
    if not folder.is_dir():
        return "its folder is gone"
    gathered = folders.gather(folder, iteration.case(run.case), iteration.skill_hashes(run.arm))
    produced, trace = dict(gathered.produced), replace(trace, deleted=gathered.deleted)
    content = produced.pop(ANSWER, None)
    text = decode(content or b"")
    # An empty answer is no fault: it is the model's doing, and leaving it out would flatter its arm.
    fault = _denial(known, denied, text) or (f"it left no readable {ANSWER}" if content is None else "")
    if log:
        files.write(iteration.transcript_file(run, failed=bool(fault)), log)
    return fault or record_answer(iteration, run, text, produced, trace, flags=gathered.flags, workdir=str(folder))


def _denial(known: Returned, denied: Sequence[str], text: str = "") -> str:
    """A real answer may begin with the task's marker too, as a status report does. It goes on to say more."""
    marked = _BLOCKED.match(text)
    said = marked[1].strip("`*. \r") if marked else ""
    is_marked = bool(marked) and (len(said.split()) <= 1 or "\n" not in text.strip() or _OF_TOOLS.search(said))
    if known.blocked or denied or is_marked:
        return f"it was denied {', '.join(denied) or (is_marked and said[:80]) or 'a tool'}"
    return ""


def _learn_late(iteration: Iteration, run: Run, known: Returned) -> Optional[Run]:
    """What the host learns after a run was filed still counts. Returns the run as restarted, if it was blocked."""
    filed = iteration.record(run.result_dir)
    trace, denied, log = _usage(iteration, run, known)
    fault = _denial(known, denied)
    if log and (fault or not filed.has_calls):
        files.write(iteration.transcript_file(run, failed=bool(fault)), log)
    if fault:
        return reopen(iteration, run, fault)
    if not filed.has_calls and (log or trace.seconds is not None or trace.tokens is not None):
        answer = iteration.answer(run.result_dir)
        produced = {name: path.read_bytes() for name, path in answer.files.items()}
        earlier = filed.trace
        trace = replace(
            trace, deleted=earlier.deleted, seconds=earlier.seconds if trace.seconds is None else trace.seconds
        )
        if trace.tokens is None:
            trace = replace(trace, tokens=earlier.tokens, last_request_only=earlier.last_request_only)
        record_answer(iteration, run, answer.text, produced, trace, flags=filed.flags, workdir=filed.workdir)
    return None


def _usage(iteration: Iteration, run: Run, known: Returned) -> tuple[Trace, Sequence[str], bytes]:
    """A transcript has the true token total; the host's own figure covers only the last request."""
    manifest = iteration.manifest
    log = known.transcript.read_bytes() if known.transcript else b""
    trace = Trace(manifest.runner or SUBAGENTS, manifest.model)
    denied: Sequence[str] = ()
    if log:
        read = transcript.read(decode(log), iteration.arm(run.arm).skills)
        trace, denied = replace(read.trace, runner=trace.runner, model=read.trace.model or trace.model), read.denied
    if trace.tool_calls:
        trace = replace(trace, tool_calls=tuple(own_calls(trace.tool_calls, run.id)))
    if trace.seconds is None and known.seconds is not None:
        trace = replace(trace, seconds=known.seconds)
    if trace.tokens is None and known.tokens is not None:
        trace = replace(trace, tokens=known.tokens, last_request_only=True)
    return trace, denied, log
