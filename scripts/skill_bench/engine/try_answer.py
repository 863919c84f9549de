"""Holding one answer to one case, with no workspace."""

from pathlib import Path
from typing import NamedTuple, Optional

from .. import checks
from ..checks.protocol import Finding
from ..errors import BenchError
from ..formats.documents import decode
from ..formats.tree_archive import ARCHIVE
from ..lint.review import prepare
from ..model import Answer, Case, Item, Problem, Trace
from ..processes.child import MAX_OUTPUT_BYTES
from ..processes.temporary import temporary_folder
from ..runners import transcript
from ..workspace import files, folders, starting_state
from ..workspace.layout import ANSWER


class Trial(NamedTuple):
    findings: list[tuple[Item, Finding]]
    warnings: list[Problem]  # an ignored key, or a guess about a CSV, may be why a verdict is what it is


def try_answer(
    set_path: Path, case_id: str, answer_file: Path, outputs: Optional[Path], log: Optional[Path] = None
) -> Trial:
    reviewed = prepare(set_path, None, run_code=True)
    case = next((case for case in reviewed.suite.cases if str(case.id) == case_id), None)
    errors = [error for error in reviewed.errors if case is None or error.case in (None, case.id)]
    if errors:
        raise BenchError(f"{reviewed.path}: {errors[0].message} Run `validate` to see every error.")
    if case is None:
        known = ", ".join(str(case.id) for case in reviewed.suite.cases[:20])
        raise BenchError(f"{reviewed.path} has no case {case_id}. It has: {known}.")
    if answer_file.stat().st_size > folders.MAX_ANSWER_BYTES:
        raise BenchError(f"{answer_file} is past the limit of {folders.MAX_ANSWER_BYTES // 10**6} MB for an answer.")
    with temporary_folder() as stored:
        starting_state.build(stored.parent, [case])
        built = starting_state.as_built(stored.parent, case)
        produced = _produced(built, outputs, answer_file) if outputs else {}
        if not (outputs and (outputs / ".git").exists()):  # then the history is the one that the setup built
            produced[ARCHIVE] = starting_state.archive(stored.parent, case) or produced.get(ARCHIVE, b"")
        for name, content in produced.items():
            if content or name != ARCHIVE:
                files.write(stored / name, content)
        paths = {name: stored / name for name in produced if name != ARCHIVE}
        answer = Answer(decode(answer_file.read_bytes()), paths, stored, _trace(log) if log else Trace())
        findings = [(item, checks.judge(item, built, answer)) for item in case.items]
    return Trial(findings, [warning for warning in reviewed.warnings if warning.case == case.id])


def _produced(case: Case, outputs: Path, answer_file: Path) -> dict[str, bytes]:
    found = folders.gather(outputs, case, {}, whole=folders.needs_whole_tree(case)).produced
    return {
        name: data
        for name, data in found.items()
        if name != ANSWER and (outputs / name).resolve() != answer_file.resolve()
    }


def _trace(log: Path) -> Trace:
    if log.stat().st_size > MAX_OUTPUT_BYTES:
        raise BenchError(f"{log} is past the limit of {MAX_OUTPUT_BYTES // 10**6} MB for a transcript.")
    trace = transcript.read(decode(log.read_bytes()), ()).trace
    if trace.tool_calls is None:
        raise BenchError(f"{log} holds no message of a model's. Give Claude Code's .jsonl file of the session.")
    return trace
