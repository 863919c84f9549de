"""Holding one answer to one case, with no workspace."""

from pathlib import Path
from typing import NamedTuple, Optional

from .. import checks
from ..checks.protocol import Finding
from ..errors import BenchError
from ..formats.documents import decode
from ..lint.review import prepare
from ..model import Answer, Item, Problem
from ..workspace import folders
from ..workspace.layout import ANSWER


class Trial(NamedTuple):
    findings: list[tuple[Item, Finding]]
    warnings: list[Problem]  # an ignored key, or a guess about a CSV, may be why a verdict is what it is


def try_answer(set_path: Path, case_id: str, answer_file: Path, outputs: Optional[Path]) -> Trial:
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
    files = {}
    if outputs:
        names = (name for name in folders.gather(outputs, case, {}).produced if name != ANSWER)
        files = {name: outputs / name for name in names if not (outputs / name).samefile(answer_file)}
    answer = Answer(decode(answer_file.read_bytes()), files, outputs)
    findings = [(item, checks.judge(item, case, answer)) for item in case.items]
    return Trial(findings, [warning for warning in reviewed.warnings if warning.case == case.id])
