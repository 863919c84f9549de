"""What a workspace remembers of its bugs: each iteration's list, and the user's dismissals."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Optional

from ..workspace import codec
from ..workspace.iteration import Iteration
from ..workspace.layout import iterations
from .records import Bug


class AssessedBugs(NamedTuple):
    """The bugs located in the skill, as last assessed. A fixed one is `cleared`; dismissals are not applied."""

    skill: str
    digest: str
    suspect_ids: tuple[str, ...]  # in the order of the set's suspects
    bugs: tuple[Bug, ...]


class Sighting(NamedTuple):
    """A bug as the latest iteration that listed it left it."""

    bug: Bug
    iteration: str
    digest: str  # of the skill at that time


class Dismissal(NamedTuple):
    reason: str
    when: str
    title: str


def snapshot(folder: Path) -> Optional[AssessedBugs]:
    path = folder / "bugs.json"
    return codec.load(path, AssessedBugs, f"Remove it, and run `report` on {folder.name}") if path.exists() else None


def remember(iteration: Iteration, current: AssessedBugs) -> None:
    stored = snapshot(iteration.path)
    if current != stored and (current.bugs or stored):
        codec.save(iteration.view("bugs.json"), current)


def before(iteration: Iteration) -> list[Path]:
    """The workspace's iterations before this one, oldest first."""
    folders = iterations(iteration.root)
    return folders[: folders.index(iteration.path)] if iteration.path in folders else []


def sightings(iteration: Iteration) -> dict[str, Sighting]:
    """Each bug that an earlier iteration listed for this skill, by id."""
    found: dict[str, Sighting] = {}
    for folder in before(iteration):
        stored = snapshot(folder)
        if stored and stored.skill == iteration.manifest.name:
            found.update({bug.id: Sighting(bug, folder.name, stored.digest) for bug in stored.bugs})
    return found


def dismissals(iteration: Iteration) -> dict[str, Dismissal]:
    path = iteration.root / "dismissed.json"
    remedy = "Restore it from a copy, or remove it and repeat each `overrule --bug`"
    return codec.load(path, dict[str, Dismissal], remedy) if path.exists() else {}


def save_dismissals(iteration: Iteration, dismissed: Mapping[str, Dismissal]) -> None:
    codec.save(iteration.root / "dismissed.json", dismissed, sync=True)
