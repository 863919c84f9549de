"""The adapter for a host's sub-agents: reads each finished run's folder and transcript, and submits them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..formats.documents import decode
from ..model import Trace
from ..processes.parallel import cores_for, side_by_side
from ..runners import transcript
from ..runners.lacked import lacked
from ..runners.own_calls import own_calls
from ..runners.protocol import Result, Status
from ..workspace import files, folders, watch
from ..workspace.iteration import Iteration
from ..workspace.layout import ANSWER, Run
from . import reuse, run_setup
from .recover import recover
from .submit import Receipt, submit
from .task_file import BLOCKED

SUBAGENTS = "subagents"
_BLOCKED = re.compile(rf"[\s`*#>]{{0,20}}{BLOCKED.rstrip(':')}[`*]*:(.*)")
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
    recorded: int = 0
    requeued: int = 0  # reused answers that turned out to be another model's
    faulted: list[Run] = field(default_factory=list)  # as they now stand: to be rerun, or given up


def take_in(iteration: Iteration, returned: Mapping[str, Returned]) -> Intake:
    """Submits every finished run. One with no answer has failed only if the host says that it returned."""
    with iteration.holding_records():
        unknown = set(returned) - {name for run in iteration.plan() for name in (run.id, *run.earlier)}
        if unknown:
            raise BenchError(f"{iteration.path} has no run {min(unknown)}. An id is the name of a run's task file.")
        intake = Intake(recover(iteration, returned))
        for run in iteration.plan():
            if (
                run.id in returned
                and iteration.is_recorded(run)
                and (late := _amended(iteration, run, returned[run.id]))
            ):
                _note_fault(intake, submit(iteration, run, late, amend=True))
        ended = [run for run in iteration.open_runs() if run.id in returned or iteration.has_answer(run)]
        if ended:
            watch.update(iteration)  # first, or a kill after the last run is recorded would lose what it finds
        if (cores := cores_for(len(ended))) > 1:
            side_by_side([partial(_submit_sound, iteration, returned, ended[n::cores]) for n in range(cores)], cores)
        for run in ended:
            if not iteration.is_recorded(run):
                result = _result(iteration, run, returned.get(run.id, _NOTHING_KNOWN))
                _note_fault(intake, submit(iteration, run, result))
        intake.recorded += sum(map(iteration.is_recorded, ended))
        intake.requeued = reuse.drop_mismatched(iteration)
    return intake


def _submit_sound(iteration: Iteration, returned: Mapping[str, Returned], runs: Sequence[Run]) -> None:
    for run in runs:
        submit(iteration, run, _result(iteration, run, returned.get(run.id, _NOTHING_KNOWN)), sound_only=True)


def _note_fault(intake: Intake, receipt: Receipt) -> None:
    if receipt.problem and isinstance(receipt.job, Run):
        intake.faulted.append(receipt.job)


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


def _result(iteration: Iteration, run: Run, known: Returned) -> Result:
    """What a sub-agent left in its folder."""
    trace, denied, log = _usage(iteration, run, known)
    folder = iteration.folder(run)
    if not folder.is_dir():
        return Result("fault", trace, problem="its folder is gone", log=log)
    gathered = (
        run_setup.gather(iteration, run)
        if iteration.uses_folders
        else folders.gather(folder, iteration.case(run.case), {})
    )
    for name, content in gathered.produced.items():
        if (masked := run_setup.masker(iteration)(content)) != content:  # the folder stays in the workspace too
            files.write(folder / name, masked)
    produced, trace = dict(gathered.produced), replace(trace, deleted=gathered.deleted) if gathered.deleted else trace
    answer = produced.pop(ANSWER, None)
    text = decode(answer or b"")
    # An empty answer is no fault: it is the model's doing, and leaving it out would flatter its arm.
    problem = _denial(known, denied, text) or (f"it left no readable {ANSWER}" if answer is None else "")
    flags = (*gathered.flags, *lacked(trace, iteration.manifest.name))
    return Result("fault" if problem else "answered", trace, text, problem, produced, log, flags, str(folder))


def _amended(iteration: Iteration, run: Run, known: Returned) -> Optional[Result]:
    """A recorded run's result with what the host has learnt of it since. None if that is nothing."""
    record = iteration.record(run.result_dir)
    trace, denied, log = _usage(iteration, run, known)
    problem = _denial(known, denied)
    if not problem and (record.has_calls or not (log or trace.seconds is not None or trace.tokens is not None)):
        return None
    answer, earlier = iteration.answer(run.result_dir), record.trace
    trace = replace(trace, deleted=earlier.deleted, seconds=earlier.seconds if trace.seconds is None else trace.seconds)
    if trace.tokens is None:
        trace = replace(trace, tokens=earlier.tokens, last_request_only=earlier.last_request_only)
    produced = {name: path.read_bytes() for name, path in answer.files.items()}
    status: Status = "fault" if problem else "answered"
    return Result(status, trace, answer.text, problem, produced, log, record.flags, record.workdir)


def _denial(known: Returned, denied: Sequence[str], text: str = "") -> str:
    """Which tool a run was denied, if any. A status report may begin with the task's marker too, but says more."""
    marked = _BLOCKED.match(text)
    said = marked[1].strip("`*. \r") if marked else ""
    is_marked = bool(marked) and (len(said.split()) <= 1 or "\n" not in text.strip() or _OF_TOOLS.search(said))
    if known.blocked or denied or is_marked:
        return f"it was denied {', '.join(denied) or (is_marked and said[:80]) or 'a tool'}"
    return ""


def _usage(iteration: Iteration, run: Run, known: Returned) -> tuple[Trace, Sequence[str], str]:
    """A run's trace, denied tools and transcript. The host's own token figure covers only the last request."""
    manifest = iteration.manifest
    log = decode(known.transcript.read_bytes()) if known.transcript else ""
    trace = Trace(manifest.runner or SUBAGENTS, manifest.model)
    denied: Sequence[str] = ()
    if log:
        read = transcript.read(log, iteration.arm(run.arm).skills)
        trace, denied = replace(read.trace, runner=trace.runner, model=read.trace.model or trace.model), read.denied
    if trace.tool_calls:
        trace = replace(trace, tool_calls=tuple(own_calls(trace.tool_calls, run.id)))
    if trace.seconds is None and known.seconds is not None:
        trace = replace(trace, seconds=known.seconds)
    if trace.tokens is None and known.tokens is not None:
        trace = replace(trace, tokens=known.tokens, last_request_only=True)
    return trace, denied, log
