"""From what the user typed to a set's document, and to the skill that it tests."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..formats import loose_json
from ..skills.frontmatter import SKILL_FILE
from .dialects import plugin_eval, seo_manifest
from .fields import Log
from .input_files import Roots

_STAND_FOR_THEIR_FOLDER = (SKILL_FILE, *plugin_eval.CASE_FILES)


@dataclass(frozen=True)
class Source:
    """A set as read. `own_files` are those that it is written in, which no run may see."""

    path: Path
    skill: Optional[Path]
    roots: Roots
    document: object
    own_files: tuple[Path, ...]


def read_source(given: Path, skill: Optional[Path], log: Log) -> Source:
    """Reads a set from its file, or from a folder: a skill's, its evals/, or one of `claude plugin eval` cases."""
    given = Path(os.path.abspath(given))
    if not given.exists():
        raise BenchError(f"{given}: no such test set. Name an evals.json, or a skill's folder.")
    if given.name in _STAND_FOR_THEIR_FOLDER:
        given = given.parent
    for path in (given, given / "evals" / "evals.json", given / "evals.json", given / "manifest.json"):
        if path.is_file():
            return _from_file(path, _skill(skill, path.parent), log)
    folder = given / "evals" if (given / "evals").is_dir() else given
    return _from_case_folders(folder, _skill(skill, folder), log)


def _from_file(path: Path, skill: Optional[Path], log: Log) -> Source:
    with path.open("rb") as file:
        document = loose_json.parse(file.read(loose_json.MAX_BYTES + 1), str(path))
    if isinstance(document, dict) and seo_manifest.is_manifest(document):
        document = seo_manifest.as_set(document, path.parent, log)
    return Source(path, skill, Roots(path.parent, skill), document, (path.resolve(),))


def _from_case_folders(folder: Path, skill: Optional[Path], log: Log) -> Source:
    is_skill = (folder / SKILL_FILE).is_file()  # whose own prompt.md is no test
    cases = list(plugin_eval.find_cases(folder)) if folder.is_dir() and not is_skill else []
    if not cases:
        raise BenchError(f"{folder}: no test set here. Write evals/evals.json, as references/test-sets.md describes.")
    roots = Roots(folder, skill)
    own_files = tuple(path.resolve() for case in cases for path in plugin_eval.case_files(case))
    return Source(folder, skill, roots, plugin_eval.as_set(cases, folder, roots, log), own_files)


def _skill(named: Optional[Path], set_folder: Path) -> Optional[Path]:
    """The skill that is named, else the one that holds the set, else the only skill of the plugin that does."""
    if named is not None:
        folder = named.parent if named.name == SKILL_FILE else named
        if not folder.is_dir():
            raise BenchError(f"{named}: no such folder. Give --skill the folder that holds {SKILL_FILE}.")
        return Path(os.path.abspath(folder))
    home = next((folder.parent for folder in (set_folder, *set_folder.parents) if folder.name == "evals"), set_folder)
    if (home / SKILL_FILE).is_file():
        return home
    in_plugin = [path for path in home.glob(f"skills/*/{SKILL_FILE}") if path.resolve().is_relative_to(home.resolve())]
    return in_plugin[0].parent if len(in_plugin) == 1 and home != set_folder else None
