"""Reads a skill-creator workspace: its iterations, cases, arms and runs.

A model lays these folders out by hand, so only ITERATION/CASE/ARM[/run-N][/outputs] can be relied on.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from ..errors import BenchError
from ..formats import loose_json
from ..formats.documents import decode
from ..model import OLD_SKILL, WITH_SKILL, WITHOUT_SKILL, Trace
from ..testset.dialects.synonyms import PROMPT_KEYS
from ..views.text import listed
from ..workspace import files, folders
from ..workspace.layout import is_approved

TOOL = "skill-creator"
METADATA = "eval_metadata.json"
BOOKKEEPING = frozenset({METADATA, "grading.json", "timing.json", "transcript.md", "user_notes.md", "metrics.json"})
_ARM_NAMES = {
    **dict.fromkeys(("withskill", "newskill", "with", "new", "skill"), WITH_SKILL),
    **dict.fromkeys(("withoutskill", "noskill", "without", "baseline"), WITHOUT_SKILL),
    **dict.fromkeys(("oldskill", "old", "previous"), OLD_SKILL),
}
_RUN = re.compile(r"run[-_ ]?\d+", re.I)
_ITERATION = re.compile(r"iter(ation)?[-_ ]?\d+.*", re.I)
_PROMPT_IN_TRANSCRIPT = re.compile(r"^## Eval Prompt\s*\n(.*?)(?=^## |\Z)", re.M | re.S)


@dataclass(frozen=True)
class CaseFolder:
    path: Path
    metadata: Mapping[str, Any]
    prompts: tuple[str, ...]  # each different one that it records: none, one or, if its runs disagree, more
    runs: Mapping[str, Sequence[Path]]  # by the name of the arm's folder
    problem: str = ""  # why its metadata cannot be read


def arm_for(folder_name: str) -> Optional[str]:
    """Our name for an arm's folder, if it has one of the usual names."""
    return _ARM_NAMES.get(re.sub(r"[-_ ]", "", folder_name.lower()))


def find_iteration(path: Path) -> tuple[Path, list[CaseFolder], list[str]]:
    """The iteration at `path`, or else the workspace's latest with answers; its cases; and what is passed over."""
    if is_approved(path):
        raise BenchError(f"{path} is Skill Bench's own, so there is nothing to import. Use `status` or `report` on it.")
    inside = [each for each in _subfolders(path) if _ITERATION.fullmatch(each.name)]
    for folder in reversed(inside or [path]):
        cases = [case for case in map(_case, _subfolders(folder)) if case.runs]
        if any(has_answer(run) for case in cases for runs in case.runs.values() for run in runs):
            names, position = [each.name for each in inside], inside.index(folder) if inside else 0
            others = {
                "name an earlier iteration's folder to import it": names[:position],
                f"no answers lie there as {TOOL} lays them out": names[position + 1 :],
            }
            return folder, cases, [f"{listed(group, 5)}: {reason}" for reason, group in others.items() if group]
    raise BenchError(
        f"{path} holds no answers of {TOOL}'s. Name its workspace or one iteration-N, in which they lie "
        "as CASE/with_skill/outputs/FILE or CASE/with_skill/run-1/outputs/FILE."
    )


def outputs_of(run: Path) -> Path:
    return next((each for each in _subfolders(run) if each.name in ("outputs", "output")), run)


def has_answer(run: Path) -> bool:
    return any(name not in BOOKKEEPING for name, _ in folders.walk(str(outputs_of(run))))


def trace_of(run: Path) -> Trace:
    """A run's time and tokens. skill-creator copies them from the host's notice, which counts the last request only."""
    timing = _optional_object(run / "timing.json") or _optional_object(outputs_of(run) / "timing.json")
    milliseconds, tokens = _amount(timing.get("duration_ms")), _amount(timing.get("total_tokens"))
    seconds = _amount(timing.get("total_duration_seconds")) or (milliseconds and milliseconds / 1000)
    return Trace(TOOL, seconds=seconds, tokens=round(tokens) if tokens else None, last_request_only=bool(tokens))


def assertions_of(case: CaseFolder) -> list[object]:
    """What the case was held to: by its metadata or, failing that, by the wording of its first grades."""
    for key in ("assertions", "expectations"):
        if isinstance(given := case.metadata.get(key), list) and given:
            return given
    for run in (run for runs in case.runs.values() for run in runs):
        rows = _optional_object(run / "grading.json").get("expectations")
        if isinstance(rows, list) and (
            texts := [row["text"] for row in rows if isinstance(row, dict) and "text" in row]
        ):
            return texts
    return []


def _case(folder: Path) -> CaseFolder:
    runs = {arm.name: found for arm in _subfolders(folder) if (found := _runs(arm))}
    every_run = [run for each in runs.values() for run in each]
    candidates = dict.fromkeys([folder, *(folder / arm for arm in runs), *every_run])
    try:
        records = [_object(candidate / METADATA) for candidate in candidates if (candidate / METADATA).is_file()]
    except BenchError as error:
        return CaseFolder(folder, {}, (), runs, str(error))
    said = [next((each[key] for key in PROMPT_KEYS if key in each), None) for each in records]
    prompts = [each for each in said if isinstance(each, str) and each.strip()] or [*_transcript_prompts(every_run)]
    distinct = {" ".join(prompt.split()): prompt for prompt in prompts}
    return CaseFolder(folder, records[0] if records else {}, tuple(distinct.values()), runs)


def _runs(arm: Path) -> list[Path]:
    numbered = [each for each in _subfolders(arm) if _RUN.fullmatch(each.name)]
    has_outputs = outputs_of(arm) != arm
    if has_outputs and not any(map(has_answer, numbered)):
        return [arm]  # run-1 was added for the aggregator, and holds only grades
    return numbered or ([arm] if arm_for(arm.name) else [])


def _transcript_prompts(runs: Sequence[Path]) -> Iterator[str]:
    for path in (folder / "transcript.md" for run in runs for folder in (run, outputs_of(run))):
        if path.is_file() and (found := _PROMPT_IN_TRANSCRIPT.search(decode(path.read_bytes()))) and found[1].strip():
            yield found[1].strip()


def _subfolders(folder: Path) -> list[Path]:
    """Its folders, with run-10 after run-9. Links are not followed, since they could lead to anyone's files."""
    found = (each for each in folder.iterdir() if each.is_dir() and not each.is_symlink())
    shown = (each for each in found if not each.name.startswith(".") and not files.is_ignored_name(each.name))
    return sorted(shown, key=lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(9), each.name))


def _object(path: Path) -> Mapping[str, Any]:
    with path.open("rb") as file:
        document = loose_json.parse(file.read(loose_json.MAX_BYTES + 1), str(path))
    return document if isinstance(document, dict) else {}


def _optional_object(path: Path) -> Mapping[str, Any]:
    try:
        return _object(path) if path.is_file() else {}
    except BenchError:
        return {}


def _amount(value: object) -> Optional[float]:
    """A measurement. Zero is what gets written when nothing was measured."""
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 < value < math.inf else None
