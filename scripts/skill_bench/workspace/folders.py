"""A run's folder: laying it out, and reading what the run left there."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..model import Case, Flag
from . import files
from .iteration import sha
from .layout import ANSWER, SKILLS_FOLDER

MAX_FILES, MAX_BYTES = 2_000, 200_000_000  # of what one run may hand in
MAX_ANSWER_BYTES = 20_000_000


@dataclass(frozen=True)
class Gathered:
    produced: Mapping[str, bytes]
    flags: tuple[Flag, ...]
    deleted: tuple[str, ...]


def lay_out(folder: Path, case: Case, skill_files: Mapping[str, Path]) -> None:
    """Each run gets its own copy of the skill, so that none can change what another reads."""
    folder.mkdir(parents=True)
    sources = {each.name: each.path for each in case.inputs if each.path}
    sources.update({f"{SKILLS_FOLDER}/{name}": path for name, path in skill_files.items()})
    for name, path in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / name)


def isolate_from_git(root: Path) -> None:
    """Keeps a workspace out of `git status`, and stops git in a run's folder from finding a repository above it.

    Git stops at the first .git that it meets, and this one leads nowhere. `git init` in a run's folder still works.
    """
    for path, content in ((root / ".gitignore", "*\n"), (root / "runs" / ".git", "gitdir: none\n")):
        if not os.path.lexists(path):
            files.write(path, content)


def gather(folder: Path, case: Case, skill_hashes: Mapping[str, str]) -> Gathered:
    """The files that a run made or changed, its answer among them. An untouched input is not one."""
    inputs = {each.name: each for each in case.inputs}
    produced: dict[str, bytes] = {}
    skills: dict[str, str] = {}
    flags, room = [], MAX_BYTES
    found = sorted(walk(str(folder)), key=lambda pair: (pair[0] != ANSWER, pair[0].count("/"), pair[0]))
    for name, entry in found:
        if not entry.is_file() or (entry.is_symlink() and not Path(entry).resolve().is_relative_to(folder.resolve())):
            flags.append(Flag("unsafe-output", f"{name} is not a file inside the run's folder, and was not read"))
        elif len(produced) >= MAX_FILES or entry.stat().st_size > (MAX_ANSWER_BYTES if name == ANSWER else room):
            flags.append(Flag("too-much-output", f"{name} is past the limit on a run's output, and was not read"))
        else:
            content = files.read(entry.path)
            if name.startswith(f"{SKILLS_FOLDER}/"):
                skills[name.partition("/")[2]] = sha(content)
            elif name not in inputs or inputs[name].read() != content:
                produced[name] = content
                room -= len(content)
    changed = sorted(name for name in {*skills, *skill_hashes} if skills.get(name) != skill_hashes.get(name))
    if changed:
        flags.insert(0, Flag("changed-skill", f"its copy of the skill changed: {', '.join(changed[:5])}"))
    deleted = tuple(name for name in inputs if not os.path.lexists(folder / name))
    return Gathered(produced, tuple(flags[:10]), deleted)


def walk(folder: str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything but folders and litter, by relative name. Links are listed and never followed."""
    with os.scandir(folder) as entries:
        listed = [entry for entry in entries if not files.is_ignored_name(entry.name)]
    for entry in listed:
        if entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
            yield from walk(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Windows has a second kind of link, which Python lists as a plain folder."""
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False
