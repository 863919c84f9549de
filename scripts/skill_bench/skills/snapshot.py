"""Which files make up a skill, and where the skills in a folder are."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..errors import BenchError
from ..formats import secrets
from .frontmatter import SKILL_FILE
from .git_ignored import git_ignored, repository_top
from .plugins import plugin_of

MAX_FILES = 5_000
MAX_BYTES = 200_000_000
MAX_PACKAGE_FILES = 20_000
MAX_DEPTH = 32
MAX_FOLDERS_SEARCHED = 50_000

PACKAGES = "node_modules"
TEST_FOLDERS = frozenset({"evals", "fixtures", "tests", "test", "__tests__", "testdata"})
SECRET = "it holds secrets. Pass what the skill needs through the environment"
OUTSIDE_LINK = "it is a link that leads outside the project"
_CLUTTER = frozenset({
    ".git", ".hg", ".svn", ".venv", ".tox", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store",
    "Thumbs.db",
})  # fmt: skip
_ALWAYS_SECRET = re.compile(r"\.env|\.env\..*|.*\.env|\.netrc|\.git-credentials|id_[a-z0-9]+")
_NAMED_AS_SECRET = re.compile(r"credential|secret|token|password|cookie|(?<![a-z])(api_?)?keys?(?![a-z])", re.I)
_SETTINGS_SUFFIXES = ("", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".txt", ".local", ".properties")


class Listing(NamedTuple):
    files: dict[str, Path]
    outside_links: list[str]


class Snapshot(NamedTuple):
    files: dict[str, Path]  # by their POSIX names, sorted
    left_out: dict[str, str]  # what the author might expect a run to have, and why it has not


def snapshot(folder: Path, skip: Callable[[Path], bool] = lambda path: False) -> Snapshot:
    """The files that a run is given: all but clutter, secrets, and the top-level evals/, which holds the answers.

    A link is followed as far as the skill's repository or plugin reaches.
    """
    plugin = plugin_of(folder)
    bound = repository_top(folder) or (plugin.root if plugin else folder.resolve())
    walk = _Walk(folder, bound, skip)
    files = walk.files(folder, MAX_FILES)
    ignored = git_ignored(folder, [*files, *(f"{name}/x" for name in walk.packages)])
    left_out = dict.fromkeys(
        [*walk.secrets, *(name for name in files if name in ignored and _holds_credentials(files[name]))], SECRET
    )
    left_out.update(dict.fromkeys(walk.outside_links, OUTSIDE_LINK))
    for name in walk.packages:
        try:
            if f"{name}/x" in ignored:
                left_out[name] = "git ignores it, so the skill's users would not have it"
            else:
                files.update(_Walk(folder, bound, skip, in_packages=True).files(folder / name, MAX_PACKAGE_FILES))
        except BenchError:
            left_out[name] = f"it holds over {MAX_PACKAGE_FILES:,} files or {MAX_BYTES // 10**6} MB"
    return Snapshot({name: files[name] for name in sorted(files) if name not in left_out}, left_out)


def snapshot_of_file(path: Path) -> Snapshot:
    """The same for one file that a skill links to."""
    is_ignored = path.name in git_ignored(path.parent, [path.name])
    if secrets.is_secret_file(path.resolve().name) or (is_ignored and _holds_credentials(path)):
        return Snapshot({}, {path.name: SECRET})
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        return Snapshot({}, {path.name: f"it is not a file of at most {MAX_BYTES // 10**6} MB"})
    return Snapshot({path.name: path}, {})


def listing(folder: Path) -> Listing:
    """The author's own files, for those who only look: no packages, and a link that leads outside is only named."""
    walk = _Walk(folder, folder.resolve(), lambda path: False)
    return Listing(dict(sorted(walk.files(folder, MAX_FILES).items())), walk.outside_links)


def secret_values(left_out: Mapping[Path, str]) -> frozenset[str]:
    """The values in the secret files that were left out. A run could still read them where they lie."""
    found: set[str] = set()
    for path in (path for path, reason in left_out.items() if reason == SECRET and path.is_file()):
        with open(path, "rb") as file:
            found |= secrets.values_in(file.read(secrets.MAX_FILE_BYTES))
    return frozenset(found)


def _holds_credentials(path: Path) -> bool:
    """Whether a file that git ignores is kept private for the secrets in it, going by its name or its content."""
    is_settings = path.suffix.lower() in _SETTINGS_SUFFIXES and path.stat().st_size <= secrets.MAX_FILE_BYTES
    is_named = _NAMED_AS_SECRET.search(f"{path.parent.name}/{path.name}" if path.parent.name[:1] == "." else path.name)
    return secrets.is_secret_file(path.name) or (is_settings and bool(is_named or secrets.values_in(path.read_bytes())))


class _Walk:
    """Lists the files beneath `top`, and notes the packages, secrets and outside links that it passes over."""

    def __init__(self, top: Path, bound: Path, skip: Callable[[Path], bool], *, in_packages: bool = False) -> None:
        if not top.is_dir():
            raise BenchError(f"{top}: there is no such folder. Name the folder that holds {SKILL_FILE}.")
        self._top, self._real_top, self._bound, self._skip = top, top.resolve(), bound, skip
        self._in_packages = in_packages
        self.packages: list[str] = []
        self.secrets: list[str] = []
        self.outside_links: list[str] = []

    def files(self, folder: Path, limit: int) -> dict[str, Path]:
        found, size = {}, 0
        prefix = "".join(f"{part}/" for part in folder.relative_to(self._top).parts)
        for name, path in self._beneath(folder, prefix, (folder.resolve(),)):
            found[name] = path
            size += path.stat().st_size
            if len(found) > limit or size > MAX_BYTES:
                raise BenchError(
                    f"{folder}: a skill may hold {limit:,} files and {MAX_BYTES // 10**6} MB, and {name} is past that. "
                    "Move what the skill does not need out of its folder."
                )
        return found

    def _beneath(self, folder: Path, prefix: str, trail: tuple[Path, ...]) -> Iterator[tuple[str, Path]]:
        """`trail` holds the real paths from the top down to `folder`, so that a loop of links is seen."""
        if len(trail) > MAX_DEPTH:
            raise BenchError(f"{folder}: folders are nested more than {MAX_DEPTH} deep. Flatten them.")
        for path in sorted(folder.iterdir()):
            name = prefix + path.name
            if _is_clutter(path) or name == "evals" or self._skip(path):
                continue
            real = Path(os.path.realpath(path)) if path.is_symlink() or path.is_dir() else trail[-1] / path.name
            if any(_ALWAYS_SECRET.fullmatch(each) and secrets.is_secret_file(each) for each in (path.name, real.name)):
                self.secrets.append(name)
            elif path.name == PACKAGES and not self._in_packages:
                self.packages += [name] * (path.is_dir() and real.is_relative_to(self._bound))
            elif not is_within(real, self._bound):
                self.outside_links.append(name)
            elif path.is_symlink() and self._is_withheld(real):
                continue
            elif path.is_dir() and not any(is_within(above, real) for above in trail):
                yield from self._beneath(path, f"{name}/", (*trail, real))
            elif path.is_file():
                yield name, path

    def _is_withheld(self, real: Path) -> bool:
        """Whether a link leads to what is left out: it does not bring that back."""
        is_own = real.is_relative_to(self._real_top)
        parts = real.relative_to(self._real_top if is_own else self._bound).parts
        return "evals" in (parts[:1] if is_own else parts) or not _CLUTTER.isdisjoint(parts)


def is_within(path: Path, folder: Path) -> bool:
    """Whether one resolved path is at or beneath another. `Path.is_relative_to` is too slow to ask of every file."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def _is_clutter(path: Path) -> bool:
    return path.name in _CLUTTER or path.name.endswith(".pyc") or os.path.isfile(path / "pyvenv.cfg")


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
    if not path.is_dir() or _is_clutter(path) or path.name == PACKAGES:
        return False
    return path.name not in TEST_FOLDERS or (path / SKILL_FILE).is_file()
