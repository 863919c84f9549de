"""The one intake for results, whichever route they came by: verify, store, and judge faults."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from ..bugs import inspection, inspection_state
from ..bugs.inspection_state import InspectionJob
from ..formats.documents import decode
from ..formats.secrets import Masker
from ..model import Flag, Trace
from ..runners import agent_command
from ..runners.protocol import Result
from ..workspace import codec, files
from ..workspace.iteration import Iteration
from ..workspace.layout import ANSWER, RUN_TRIES, Packet, Run
from . import schedule, spoilage
from .recording import record_answer, record_timeout
from .recover import withdraw
from .run_setup import masker
from .state import Job
from .verdicts import take_in_grades

OWN_ANSWER = "answer-file.md"  # what a produced answer.md is called, since the answer itself has that name


class Receipt(NamedTuple):
    """What became of a result."""

    job: Job  # as it now stands: a run has a new id for its next try
    is_pending: bool = False  # it is to be done again
    problem: str = ""  # why the result was not accepted


def submit(iteration: Iteration, job: Job, result: Result, *, amend: bool = False, sound_only: bool = False) -> Receipt:
    """Takes in one job's result. A run that is recorded already keeps its record, unless this is to `amend` it.

    With `sound_only`, a run's fault is left pending and not counted: counting rewrites the plan, which only one
    process may do.
    """
    result = _masked(result, masker(iteration))
    with iteration.locked():
        if isinstance(job, Packet):
            return _submit_grades(iteration, job, result)
        if isinstance(job, InspectionJob):
            return _submit_findings(iteration, job, result)
        if iteration.is_recorded(job) and not amend:
            return Receipt(job)
        return _submit_answer(iteration, job, result, sound_only)


def submit_written(iteration: Iteration) -> None:
    """Takes in what graders and inspectors have written to their own files."""
    take_in_grades(iteration)
    inspection.take_in(iteration)


def _submit_answer(iteration: Iteration, run: Run, result: Result, sound_only: bool) -> Receipt:
    produced = {_beside_the_answer(name): content for name, content in result.files.items()}
    text = result.text if result.text.strip() else decode(produced.pop(OWN_ANSWER, b""))
    found = spoilage.examine(iteration, run, replace(result, text=text))
    if result.status == "answered" and not found.fatal:
        if result.log:
            _keep_log(iteration.transcript_file(run), result)
        record_answer(
            iteration,
            run,
            text,
            produced,
            result.trace,
            flags=found.harmless,
            workdir=result.workdir,
            sync=not iteration.has_answer(run),
        )
        return Receipt(run)
    if sound_only:
        return Receipt(run, True)
    _keep_failed_try(iteration, run, result, {**produced, ANSWER: files.encoded(text)})
    return _count_fault(iteration, run, result, found.fatal)


def _count_fault(iteration: Iteration, run: Run, result: Result, void: tuple[Flag, ...]) -> Receipt:
    """Uses up a try. A run that met the time limit on every try is recorded, since that may be its skill's doing."""
    problem = result.problem or f"it is void: {void[0].message}"
    timed_out = result.trace.ending == "timeout"
    if iteration.is_recorded(run):
        withdraw(iteration, run, problem)
    run = schedule.restart(iteration, run, problem, timed_out=timed_out, void=void)
    if run.timeouts == RUN_TRIES:
        record_timeout(iteration, run, result.trace)
    return Receipt(run, not run.given_up, problem)


def _keep_failed_try(iteration: Iteration, run: Run, result: Result, left: Mapping[str, bytes]) -> None:
    log = iteration.transcript_file(run, failed=True)
    _keep_log(log, result)
    if not iteration.has_answer(run) and not iteration.is_recorded(run):  # else there is a copy already
        for name, content in left.items():
            if content:
                files.write(log.with_suffix("") / name, content)


def _submit_grades(iteration: Iteration, packet: Packet, result: Result) -> Receipt:
    """Writes a grader's reply to the packet's grades file, and takes it in. A fault leaves the packet as it was."""
    _keep_log(iteration.grading_file(packet, f"transcript-{len(packet.refusals) + 1}").with_suffix(".jsonl"), result)
    if packet not in iteration.packets():  # graded or withdrawn in the meantime
        return Receipt(packet)
    if result.status != "answered":
        return Receipt(packet, True, result.problem)
    path = iteration.grades_file(packet)  # the packet asks for that file, and for printing only as a last resort
    files.write(path, result.files.get(path.name) or result.text, sync=True)
    now = next((each for each in take_in_grades(iteration) if each.id == packet.id), packet)
    refusal = f"the grades were refused: {now.refusals[-1]}" if now.refusals != packet.refusals else ""
    return Receipt(now, now.state == "pending", refusal)


def _submit_findings(iteration: Iteration, job: InspectionJob, result: Result) -> Receipt:
    _keep_log(iteration.view("inspection") / f"{job.id}.transcript-{len(job.refusals) + 1}.jsonl", result)
    if job not in inspection_state.pending(iteration):
        return Receipt(job)
    if result.status != "answered":
        return Receipt(job, True, result.problem)
    files.write(job.findings, result.files.get(job.findings.name) or result.text, sync=True)
    refusals = inspection.take_in(iteration)
    again = next((each for each in inspection_state.pending(iteration) if each.id == job.id), None)
    return Receipt(again or job, again is not None, f"findings were refused: {refusals[0]}" if refusals else "")


def _masked(result: Result, mask: Masker) -> Result:
    """The result with its secrets masked, before any of it is stored."""

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {mask(key): masked(member) for key, member in value.items()}
        if isinstance(value, list):
            return [masked(member) for member in value]
        return mask(cast(Any, value)) if isinstance(value, (str, bytes)) else value

    trace = codec.decode(masked(codec.plain(result.trace)), Trace) if result.trace.tool_calls else result.trace
    text, problem, produced, log = masked([result.text, result.problem, dict(result.files), result.log])
    return replace(result, trace=trace, text=text, problem=problem, files=produced, log=log)


def _beside_the_answer(name: str) -> str:
    """Renames a produced answer.md. A folder of that name clashes too, as does ANSWER.md on some disks."""
    first, slash, rest = name.partition("/")
    return OWN_ANSWER + slash + rest if first.lower() == ANSWER else name


def _keep_log(path: Path, result: Result) -> None:
    if result.log:
        files.write(path.with_suffix(".log") if result.trace.runner == agent_command.NAME else path, result.log)
