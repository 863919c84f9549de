"""Which files make up a skill, and where the skills in a folder are."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import BenchError
from .frontmatter import SKILL_FILE

MAX_FILES = 5_000
MAX_BYTES = 200_000_000
MAX_DEPTH = 32
MAX_FOLDERS_SEARCHED = 50_000

_LEFT_OUT = frozenset({
    ".git", ".hg", ".svn", ".venv", ".tox", "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache",
    ".ruff_cache", ".DS_Store", "Thumbs.db", ".env",
})  # fmt: skip
_ENV_TEMPLATES = (".example", ".sample", ".template")
TEST_FOLDERS = frozenset({"evals", "fixtures", "tests", "test", "__tests__", "testdata"})


class Listing(NamedTuple):
    files: dict[str, Path]
    outside_links: list[str]


def skill_files(folder: Path) -> dict[str, Path]:
    """The files that a run is given, by their POSIX names, sorted.

    The top-level evals/ is left out because it holds the answers, and .env because it holds secrets.
    """
    files, outside_links = listing(folder)
    if outside_links:
        raise BenchError(f"{folder / outside_links[0]}: this link leads outside the skill. Replace it with a copy.")
    return files


def listing(folder: Path) -> Listing:
    """As `skill_files`, for those who only look: a link that leads outside is named, and never followed."""
    if not folder.is_dir():
        raise BenchError(f"{folder}: there is no such folder. Name the folder that holds {SKILL_FILE}.")
    files, outside_links, size = {}, [], 0
    for path, is_inside in _walk(folder, (folder.resolve(),)):
        name = path.relative_to(folder).as_posix()
        if not is_inside:
            outside_links.append(name)
            continue
        files[name] = path
        size += path.stat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise BenchError(
                f"{folder}: a skill may hold {MAX_FILES:,} files and {MAX_BYTES // 10**6} MB, and {name} is past that. "
                "Move what the skill does not need out of its folder."
            )
    return Listing(dict(sorted(files.items())), outside_links)


def _walk(folder: Path, trail: tuple[Path, ...]) -> Iterator[tuple[Path, bool]]:
    """`trail` holds the real paths from the skill's top down to `folder`, so that a loop of links is seen."""
    if len(trail) > MAX_DEPTH:
        raise BenchError(f"{folder}: folders are nested more than {MAX_DEPTH} deep. Flatten them.")
    for path in sorted(folder.iterdir()):
        if _is_left_out(path) or (len(trail) == 1 and path.name == "evals"):
            continue
        real = Path(os.path.realpath(path)) if path.is_symlink() or path.is_dir() else trail[-1] / path.name
        if not real.is_relative_to(trail[0]):
            yield path, False
        elif _is_withheld(real.relative_to(trail[0]).parts):
            continue
        elif path.is_dir() and real not in trail:
            yield from _walk(path, (*trail, real))
        elif path.is_file():
            yield path, True


def _is_withheld(parts: tuple[str, ...]) -> bool:
    """A link does not bring back what was left out."""
    return parts[:1] == ("evals",) or any(map(_is_left_out_name, parts))


def _is_left_out(path: Path) -> bool:
    return _is_left_out_name(path.name) or os.path.isfile(path / "pyvenv.cfg")


def _is_left_out_name(name: str) -> bool:
    is_secret = name.startswith(".env.") and not name.endswith(_ENV_TEMPLATES)
    return name in _LEFT_OUT or name.endswith(".pyc") or is_secret


def find_skills(path: Path) -> list[Path]:
    """The folder of each skill at or below `path`: one skill, a collection, a plugin, or a SKILL.md itself.

    As in Claude Code, a SKILL.md inside another skill is only one of its files, and a plugin's skills/ folder hides
    everything else in the plugin.
    """
    if path.is_file() and path.name == SKILL_FILE:
        return [path.parent]
    if not path.is_dir():
        raise BenchError(f"{path}: this is not a folder. Name a skill, a folder of skills or a plugin.")
    found, seen, pending = [], set(), [path]
    while pending:
        folder = pending.pop()
        real = os.path.realpath(folder)  # skills are often installed as links, some of them twice
        if real in seen:
            continue
        seen.add(real)
        if len(seen) > MAX_FOLDERS_SEARCHED:
            raise BenchError(f"{path}: it holds over {MAX_FOLDERS_SEARCHED:,} folders. Name one nearer the skills.")
        if (folder / ".claude-plugin" / "plugin.json").is_file() and (folder / "skills").is_dir():
            pending.append(folder / "skills")
        elif (folder / SKILL_FILE).is_file():
            found.append(folder)
        else:
            pending += sorted((child for child in folder.iterdir() if _may_hold_skills(child)), reverse=True)
    return sorted(found)


def require_skills(path: Path) -> list[Path]:
    folders = find_skills(path)
    if not folders:
        raise BenchError(f"{path}: there is no {SKILL_FILE} in or below it. Name a skill, a collection or a plugin.")
    return folders


def _may_hold_skills(path: Path) -> bool:
    if not path.is_dir() or _is_left_out(path):
        return False
    return path.name not in TEST_FOLDERS or (path / SKILL_FILE).is_file()
