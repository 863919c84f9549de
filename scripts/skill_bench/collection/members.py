"""Finds the skills of a collection, the test set of each, and the workspace that each is benched in."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..skills.frontmatter import SKILL_FILE, read_skill
from ..skills.git_ignored import repository_top
from ..skills.plugins import plugin_of
from ..skills.snapshot import find_skills
from ..testset.dialects.plugin_eval import find_cases
from ..workspace import freezing
from ..workspace.iteration import sha
from ..workspace.layout import STAMP


@dataclass(frozen=True)
class Member:
    """One skill. It goes by its name or, where two share a name, by its path within the collection."""

    name: str
    folder: Path
    test_set: Optional[Path]

    @property
    def workspace_name(self) -> str:
        slug = freezing.slug(self.name)
        return slug if slug == self.name else f"{slug or 'skill'}-{sha(self.name)[:6]}"


def is_collection(path: Path) -> bool:
    """Whether `path` stands for the skills beneath it, as against one skill or one test set.

    A folder that is itself a set stays one, unless it holds several skills and some have sets of their own.
    """
    if not path.is_dir() or (path / SKILL_FILE).is_file() or path.resolve().name == "evals":
        return False
    skills = _skill_folders(path)
    if len(skills) > 1 and any(map(_set_in, skills)):
        return True
    loose_cases = (case for case in find_cases(path) if not any(map(case.is_relative_to, skills)))
    is_set = any((path / name).is_file() for name in ("evals/evals.json", "evals.json", "manifest.json"))
    return bool(skills) and not is_set and not any(loose_cases)


def members_of(path: Path) -> list[Member]:
    folders = _skill_folders(path)
    names = [read_skill(folder).name for folder in folders]
    uses = Counter(names)
    return [
        Member(name if uses[name] == 1 else folder.relative_to(path).as_posix(), folder, _set_for(folder))
        for name, folder in zip(names, folders)
    ]


def workspace_for(path: Path, named: Optional[Path], members: list[Member]) -> Path:
    """The folder that holds a workspace for each skill. By default it lies outside the collection and its checkout."""
    default = freezing.default_workspace(str(path))
    if default.is_relative_to(repository_top(path) or path):
        default = Path.home() / "bench-workspaces" / default.name
    root = (named or default).resolve()
    for member in members:
        plugin = plugin_of(member.folder)
        if root.is_relative_to(installed := plugin.root if plugin else member.folder.resolve()):
            raise BenchError(f"{root} lies inside {installed}, which runs are given. Name a --workspace outside it.")
    return root


def _skill_folders(path: Path) -> list[Path]:
    """The skills at or below `path`, less the copies that a workspace there has frozen."""
    return [
        folder
        for folder in find_skills(path)
        if not any((above / STAMP).is_file() and any(above.glob("iteration-*")) for above in folder.parents)
    ]


def _set_for(skill: Path) -> Optional[Path]:
    """The skill's own set, or else its plugin's if the plugin has no other skill."""
    if own := _set_in(skill):
        return own
    plugin = plugin_of(skill)
    found = _set_in(plugin.root) if plugin else None
    return found if plugin and found and len(find_skills(plugin.root)) == 1 else None


def _set_in(folder: Path) -> Optional[Path]:
    for path in (folder / "evals" / "evals.json", folder / "evals.json"):
        if path.is_file():
            return path
    return folder / "evals" if (folder / "evals").is_dir() and any(find_cases(folder / "evals")) else None
