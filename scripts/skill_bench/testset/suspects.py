"""Reads a set's suspects: the bugs that its designer saw while reading the skill."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Optional, cast, get_args

from ..model import Case, CaseId, Severity, Suspect
from ..skills.frontmatter import SKILL_FILE
from ..skills.locate import find_wording
from .fields import REMARK_KEYS, Fields, Log, did_you_mean
from .input_files import PathProblem, relative_name

MAX_SUSPECTS = 500
MAX_CHARACTERS = 5_000  # of a title, a wording or a harm


def read_suspects(top: Fields, skill: Optional[Path], cases: Sequence[Case], probes: Sequence[Case]) -> list[Suspect]:
    """The suspects whose wording is in the skill. One that has been edited away is dropped, with a warning."""
    entries = top.entries("suspects")
    if len(entries) > MAX_SUSPECTS:
        top.log.error("too-large", f"the limit is {MAX_SUSPECTS} suspects. Keep the gravest.")
        return []
    kept = []
    for position, entry in enumerate(entries, 1):
        log = top.log.at(f"suspect {position}")
        for suspect in _suspect(entry, cases, probes, log):
            if skill is None or find_wording(skill, suspect.file, suspect.wording):
                kept.append(suspect)
            else:
                remedy = "If that is fixed, delete the suspect. If not, copy the file's exact words."
                log.warn(
                    "suspect-gone", f"{suspect.title!r} is dropped: its wording is not in {suspect.file}. {remedy}"
                )
    return kept


def _suspect(entry: object, cases: Sequence[Case], probes: Sequence[Case], log: Log) -> Iterator[Suspect]:
    """Yields the suspect, or nothing where the entry cannot be looked for in the skill."""
    if not isinstance(entry, dict):
        log.error("bad-value", "it must be an object with a 'title', a 'severity', a 'file' and a 'wording'.")
        return
    fields = Fields(entry, log)
    fields.allow("id", *REMARK_KEYS)
    title, wording, harm = " ".join(fields.text("title").split()), fields.text("wording"), fields.text("harm").strip()
    severity, file = fields.text("severity").strip().lower(), fields.text("file").strip() or SKILL_FILE
    its_probes, its_cases = tuple(map(str, _targets(fields, "probe", probes))), _targets(fields, "case", cases)
    fields.finish()
    if not title or not wording.strip():
        log.error("bad-value", "it needs a 'title', and in 'wording' the skill's exact words at fault.")
    elif max(len(title), len(wording), len(harm)) > MAX_CHARACTERS:
        log.error("too-large", f"'title', 'wording' and 'harm' may each have {MAX_CHARACTERS:,} characters.")
    elif severity not in get_args(Severity):
        log.error("bad-value", "'severity' must be critical, major or minor.")
    else:
        try:
            aims = next(iter(its_probes), ""), next(iter(its_cases), None), its_probes[1:], its_cases[1:]
            yield Suspect(title, cast(Severity, severity), relative_name(file), wording, harm, *aims)
        except PathProblem as problem:
            log.error(problem.code, f"'file' must be named from the skill's root, as in scripts/a.py: {file[:60]!r}.")


def _targets(fields: Fields, key: str, candidates: Sequence[Case]) -> tuple[CaseId, ...]:
    """The ids of the probes or cases that `key` or its plural names, as they spell them: 1 and "1" are the same."""
    names = dict.fromkeys(filter(None, map(str.strip, (*fields.texts(key), *fields.texts(f"{key}s")))))
    ids = {str(candidate.id): candidate.id for candidate in candidates} if names else {}
    for name in names:
        if name not in ids:
            fields.log.error("bad-value", f"no {key} has the id {name[:60]!r}.{did_you_mean(name, frozenset(ids))}")
    return tuple(ids[name] for name in names if name in ids)
