"""Which files a run changed, and in which of its tool calls, whichever tool it used."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Optional

from ...model import Answer, Case, ToolCall
from . import produced
from .final_tree import made_or_changed

_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_WRITES = r"(?:>>?\s*|\btee\s+(?:-a\s+)?|\b(?:sed|perl)\s+-\w*i[^;&|\n]*\s|\b(?:touch|rm)\s+(?:[^;&|\n]*\s)?)"
_ONLY_LOOKS = re.compile(
    r"(?:cd|ls|pwd|cat|head|tail|wc|grep|rg|echo|git (?:status|log|diff|show)"
    r"|(?:\S*python[\d.]* -m )?(?:pytest|unittest))(?: [^<>`$]*)?"
)


class Span(NamedTuple):
    """The earliest and the latest position that a call can have among a run's calls."""

    earliest: int
    latest: int


def changed_files(case: Case, answer: Answer) -> list[str]:
    """The files that the run made, changed or deleted."""
    return sorted({*made_or_changed(case, answer), *answer.trace.deleted})


def matching(names: Sequence[str], *globs: str) -> set[str]:
    as_produced = Answer("", dict.fromkeys(names, Path()))
    return {name for glob in globs for name in produced.matching(as_produced, glob)}


def first_change(glob: str, case: Case, answer: Answer) -> Optional[Span]:
    """Where the first change of a matching file lies, or None if none changed. A script can change a file unnamed."""
    names, calls = matching(changed_files(case, answer), glob), answer.trace.tool_calls or ()
    spans = [_first_change_of(name, calls) for name in names]
    return Span(min(span.earliest for span in spans), min(span.latest for span in spans)) if spans else None


def _first_change_of(name: str, calls: Sequence[ToolCall]) -> Span:
    sure = next((index for index, call in enumerate(calls) if _surely_writes(call, name)), None)
    possible = [index for index, call in enumerate(calls[:sure]) if _may_write(call)]
    if sure is None:
        return Span(possible[0], possible[-1]) if possible else Span(0, len(calls))
    leaf = PurePosixPath(name).name
    return Span(next((index for index in possible if leaf in str(calls[index].input)), sure), sure)


def _surely_writes(call: ToolCall, name: str) -> bool:
    if call.name in _EDITORS:
        path = str(call.input.get("file_path") or call.input.get("notebook_path")).replace("\\", "/")
        return not call.failed and f"/{path}".endswith(f"/{name}")
    has_run = not call.failed or call.result.startswith("Exit code ")
    written = rf"""{_WRITES}["']?(?:[^\s;&|>]*/)?{re.escape(name)}(?![\w.-])"""
    command = str(call.input.get("command"))
    return call.name == "Bash" and has_run and name in command and bool(re.search(written, command))


def _may_write(call: ToolCall) -> bool:
    if call.name != "Bash":
        return call.name.startswith("mcp__") or call.name in ("Agent", "Task")
    steps = (step.strip() for step in re.split(r"[;&|\n]", str(call.input.get("command")).replace("2>&1", "")))
    return not all(_ONLY_LOOKS.fullmatch(step) for step in steps if step)
