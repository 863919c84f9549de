"""Approving a board: each entrant becomes an arm."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Optional

from ..engine import approval as approve
from ..engine.arms import files_of
from ..errors import BenchError
from ..lint.cost import Plan
from ..lint.review import Review
from ..model import Arm
from ..runners import installers
from ..skills.frontmatter import SKILL_FILE
from ..skills.snapshot import find_skills
from ..testset.roster import FOLDER, NONE, Entrant, Roster
from ..workspace.installs import Install
from ..workspace.iteration import Iteration
from ..workspace.layout import iterations


@dataclass(frozen=True)
class Entry:
    """An approved entrant, and how it stands to its namesake in an earlier iteration."""

    arm: Arm
    kept_from: str = ""  # the iteration whose copy was taken, in place of a fetch
    changed_since: str = ""


def approve_board(
    reviewed: Review, roster: Roster, settings: approve.Settings
) -> tuple[approve.Approval, Sequence[Entry]]:
    """Fetches the entrants and freezes them into a new iteration."""
    root = _claim(reviewed, roster, settings)
    earlier = _latest_with(root, {entrant.id for entrant in roster.entrants})
    with _fetched(reviewed, roster, earlier if settings.reuse else {}) as (installs, kept):
        approval = approve.approve(reviewed, installs, replace(settings, workspace=root))
    arms = approval.iteration.manifest.arms
    return approval, [Entry(arm, kept.get(arm.name, ""), _changed_since(arm, earlier.get(arm.name))) for arm in arms]


def resume_or_approve_board(reviewed: Review, roster: Roster, settings: approve.Settings) -> tuple[Iteration, bool]:
    """The board for `run` to work on, and whether it is an unfinished one that is taken up again."""
    root = _claim(reviewed, roster, settings)
    with _fetched(reviewed, roster, _latest_with(root, {entrant.id for entrant in roster.entrants})) as (installs, _):
        return approve.resume_or_approve(reviewed, installs, replace(settings, workspace=root))


def forecast_board(reviewed: Review, roster: Roster, settings: approve.Settings, *, resume: bool = False) -> Plan:
    """What a board would take, less the work already done. No installer runs: an unfetched entrant counts as new."""
    root = approve.workspace_root(reviewed, settings, approve.suite_title(reviewed), ())
    earlier = _latest_with(root, {entrant.id for entrant in roster.entrants}) if resume or settings.reuse else {}
    with _fetched(reviewed, roster, earlier, pretend=True) as (installs, kept):
        plan = approve.forecast(reviewed, replace(settings, workspace=root), resume=resume, installs=installs)
    is_known = all(each.install in (NONE, FOLDER) or each.id in kept for each in roster.entrants)
    return replace(plan, inspectors=0, disk_bytes=plan.disk_bytes if is_known else None)


def _claim(reviewed: Review, roster: Roster, settings: approve.Settings) -> Path:
    if errors := [problem for problem in roster.problems if problem.is_error]:
        raise BenchError(f"{errors[0].message} Run `validate` with --entrants to see every error.")
    folders = [entrant.source for entrant in roster.entrants if entrant.install == FOLDER]
    return approve.claim_workspace(reviewed, settings, approve.suite_title(reviewed), folders)


@contextmanager
def _fetched(
    reviewed: Review, roster: Roster, earlier: Mapping[str, Iteration], *, pretend: bool = False
) -> Iterator[tuple[list[Install], dict[str, str]]]:
    """Each entrant's arm and, for those that were not fetched again, the iteration that they were kept from.

    An entrant that an `earlier` iteration fetched stays as it was pinned, unless its entry changes. Correcting a key
    would otherwise rescore some entrants and quietly replace those whose sources had moved on.
    """
    installs, kept = [], {}
    with tempfile.TemporaryDirectory(prefix="skill-bench-") as scratch:
        for entrant in roster.entrants:
            last = earlier.get(entrant.id)
            if last and _is_pinned(entrant, last.arm(entrant.id)):
                kept[entrant.id] = last.path.name
                arm = replace(last.arm(entrant.id), title=entrant.name)
                installs.append(Install(arm, last.skill_files(entrant.id)))
            elif pretend and entrant.install not in (NONE, FOLDER):  # with files that no stored answer was given
                installs.append(Install(Arm(entrant.id, "candidate"), {f"{entrant.id}/{SKILL_FILE}": roster.path}))
            else:
                installs.append(_install(entrant, reviewed, roster, Path(scratch, entrant.id)))
        yield installs, kept


def _latest_with(root: Path, names: set[str]) -> dict[str, Iteration]:
    """For each name, the latest iteration with an arm of that name. A damaged one is passed over."""
    found: dict[str, Iteration] = {}
    for path in reversed(iterations(root)):
        if names <= found.keys():
            break
        with suppress(BenchError):
            iteration = Iteration(path)
            found = {**{arm.name: iteration for arm in iteration.manifest.arms}, **found}
    return found


def _is_pinned(entrant: Entrant, arm: Arm) -> bool:
    """A folder is always read again: its author edits it between boards."""
    return entrant.install not in (NONE, FOLDER) and arm.source == entrant.source


def _changed_since(arm: Arm, earlier: Optional[Iteration]) -> str:
    return earlier.path.name if earlier and earlier.arm(arm.name).digest != arm.digest else ""


def _install(entrant: Entrant, reviewed: Review, roster: Roster, scratch: Path) -> Install:
    if entrant.install == NONE:
        return Install(Arm(entrant.id, "baseline", title=entrant.name), {})
    try:
        if entrant.install == FOLDER:
            fetched = installers.Fetched(tuple(find_skills(Path(entrant.source))), pin="")
        else:
            fetched = installers.fetch(entrant, scratch)
        if not fetched.skills:
            raise BenchError(f"{entrant.source} yields no {SKILL_FILE}, so it would be a second baseline.")
        files = _files(fetched.skills, reviewed)
    except BenchError as error:
        raise BenchError(f"{roster.path}: entrant {entrant.id}: {error} Correct its entry, or remove it.") from None
    arm = Arm(entrant.id, "candidate", source=entrant.source, title=entrant.name, pin=fetched.pin)
    return Install(arm, files)


def _files(skills: Sequence[Path], reviewed: Review) -> dict[str, Path]:
    """Repositories often hold one copy of a skill for each agent, which counts once. Other namesakes are numbered."""
    files: dict[str, Path] = {}
    taken: dict[str, bytes] = {}
    for skill in skills:
        own, page = files_of(skill, reviewed), (skill / SKILL_FILE).read_bytes()
        name = next(name for name in _names_for(next(iter(own))) if taken.get(name.lower(), page) == page)
        if name.lower() not in taken:
            taken[name.lower()] = page
            files.update({f"{name}/{file.partition('/')[2]}": path for file, path in own.items()})
    return files


def _names_for(file: str) -> Iterator[str]:
    name = file.partition("/")[0]
    yield name
    yield from (f"{name}-{number}" for number in count(2))
