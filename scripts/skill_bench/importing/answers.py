"""Submits another tool's answers to a new iteration, whose plan then holds those runs and no others."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Optional

from ..engine import schedule
from ..engine.submit import submit
from ..formats.documents import decode
from ..formats.tree_archive import ARCHIVE
from ..model import Case, CaseId, Flag, Trace
from ..runners.protocol import Result
from ..workspace import folders
from ..workspace.iteration import Iteration
from ..workspace.layout import RUN_TRIES, Run
from .creator_folders import BOOKKEEPING, TOOL, outputs_of, trace_of

NO_REPLY = "no-reply"
_REPLY_NAMES = ("response", "answer", "final_response", "final_answer", "reply", "output", "result")  # best first
_PROSE = (".md", ".txt")
_READ_FILES = ("file", "python", "command")  # the checks that may look for a file without naming it


class AnswerLocation(NamedTuple):
    """Where a run's answer lies. With no folder, the arm never answered that case."""

    case: CaseId
    arm: str
    run: int
    folder: Optional[Path]


def submit_all(iteration: Iteration, sources: Sequence[AnswerLocation]) -> list[Run]:
    """Plans and submits the runs, and returns them. One with no sound answer is a harness error.

    Each is given up until its answer is in, so that an interrupted import never leaves a run for an agent to do.
    """
    planned = schedule.plan_runs(iteration, (source[:3] for source in sources))
    waiting = [_given_up(run, "the import was interrupted") for run in planned]
    with iteration.locked():
        iteration.save_plan(waiting)
        receipts = [
            submit(iteration, run, _result(source.folder, iteration.case(run.case)))
            for run, source in zip(waiting, sources)
        ]
        plan = [
            _given_up(tried, receipt.problem) if receipt.problem else run
            for run, tried, receipt in zip(planned, iteration.plan(), receipts)
        ]
        iteration.save_plan(plan)
    return plan


def lacks_reply(run: Path, case: Case) -> bool:
    """Whether only a run's files were saved."""
    return any(flag.code == NO_REPLY for flag in _result(run, case).flags)


def _given_up(run: Run, problem: str) -> Run:
    return run._replace(faults=(*[f"it was left to {TOOL}"] * (RUN_TRIES - 1), problem))


def _result(run: Optional[Path], case: Case) -> Result:
    if run is None:
        return Result("fault", Trace(TOOL), problem="no such run was found")
    outputs = outputs_of(run)
    left = folders.gather(outputs, case, {}, whole=any(item.type == "command" for item in case.items))
    produced = {name: content for name, content in left.produced.items() if name not in BOOKKEEPING}
    if not any(content.strip() for name, content in produced.items() if name != ARCHIVE):
        return Result("fault", Trace(TOOL), problem="no answer was saved")
    reply, flags = _reply_name(produced), left.flags
    text = _relative(decode(produced[reply]), outputs) if reply else ""
    if reply is None:
        flags = (*flags, Flag(NO_REPLY, "only its files were saved, and not what it said to the user"))
    elif not _is_asked_for(reply, case):
        del produced[reply]
    return Result("answered", trace_of(run), text, files=produced, flags=flags, workdir=str(outputs))


def _relative(text: str, outputs: Path) -> str:
    """The text with paths into the run's folder made relative. They name its arm, and often the skill as well."""
    folder = r"[/\\]".join(map(re.escape, outputs.parts[-3:]))
    path = re.compile(rf"(?<![\w.~:/\\-])[\w.~:/\\-]*?{folder}(?:([/\\](?=[\w.]))|[/\\]|\b)")
    return path.sub(lambda found: "" if found[1] else ".", text)


def _reply_name(produced: Mapping[str, bytes]) -> Optional[str]:
    """The file that holds what the run said: one with a usual name or, if it made nothing else, its only page."""
    pages = [name for name in produced if "/" not in name and name.lower().endswith(_PROSE) and produced[name].strip()]
    usual = [name for name in pages if _stem(name) in _REPLY_NAMES]
    if usual:
        return min(usual, key=lambda name: _REPLY_NAMES.index(_stem(name)))
    return pages[0] if pages and len(produced.keys() - {ARCHIVE}) == 1 else None


def _is_asked_for(name: str, case: Case) -> bool:
    """Whether the case may want the reply's file as a file too."""
    wording = " ".join([case.prompt, *(f"{item.text} {item.spec}" for item in case.items)])
    reads_files = any(item.type in _READ_FILES or "in" in item.spec for item in case.items)
    return name in wording or (reads_files and _stem(name) not in _REPLY_NAMES)


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower().replace("-", "_")
