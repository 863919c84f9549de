"""A run's folder: laying it out, and reading what the run left there."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from ..formats import tree_archive
from ..model import Case, Flag
from . import files, installs
from .iteration import Iteration
from .layout import ANSWER, SKILLS_FOLDER

MAX_FILES, MAX_BYTES = 2_000, 200_000_000  # of what one run may hand in
MAX_ANSWER_BYTES = 20_000_000
REPLIES_FOLDER = ".replies"  # where a sub-agent puts each of its replies in a conversation but the last
_OURS = (SKILLS_FOLDER, REPLIES_FOLDER, ANSWER)


@dataclass(frozen=True)
class Gathered:
    produced: Mapping[str, bytes]
    flags: tuple[Flag, ...]
    deleted: tuple[str, ...]


def lay_out(folder: Path, case: Case, archive: Optional[bytes] = None) -> None:
    """Makes a folder that holds a case's inputs and, from `archive`, the rest of what its setup built."""
    folder.mkdir(parents=True)
    for each in case.inputs:
        if each.path:
            (folder / each.name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(each.path, folder / each.name)
    if archive:
        tree_archive.unpack(archive, folder)
    hide_from_git(folder, _OURS)


def install(iteration: Iteration, arm: str, folder: Path) -> Path:
    """Copies an arm's skill and its surroundings into a folder, and returns the skill's path there."""
    return installs.copy_into(folder, iteration, arm)


def hide_from_git(folder: Path, names: Iterable[str]) -> None:
    """Keeps our own files out of a case's repository, so that `git status` reads the same in every arm."""
    if (folder / ".git").is_dir():
        (folder / ".git/info").mkdir(exist_ok=True)
        with open(folder / ".git/info/exclude", "a", encoding="utf-8") as exclude:
            exclude.writelines(f"\n/{name}\n" for name in names)


def gather(folder: Path, case: Case, skill_hashes: Mapping[str, str], *, whole: bool = False) -> Gathered:
    """Reads the files that a run made or changed, its answer among them. An untouched input is not one.

    With `whole`, one more file is the archive from which the rest of the folder can be rebuilt.
    """
    inputs = {each.name: each for each in case.inputs}
    produced: dict[str, bytes] = {}
    flags, room = skill_changes(folder / SKILLS_FOLDER, skill_hashes), MAX_BYTES
    found = walk(str(folder), pass_over=SKILLS_FOLDER)
    for name, entry in sorted(found, key=lambda pair: (pair[0] != ANSWER, pair[0].count("/"), pair[0])):
        if not entry.is_file() or (entry.is_symlink() and not Path(entry).resolve().is_relative_to(folder.resolve())):
            flags.append(Flag("unsafe-output", f"{name} is not a file inside the run's folder, and was not read"))
        elif len(produced) >= MAX_FILES or entry.stat().st_size > (MAX_ANSWER_BYTES if name == ANSWER else room):
            flags.append(Flag("too-much-output", f"{name} is past the limit on a run's output, and was not read"))
        else:
            content = files.read(entry.path)
            if name not in inputs or inputs[name].read() != content:
                produced[name] = content
                room -= len(content)
    produced.pop(tree_archive.ARCHIVE, None)
    if whole:
        is_whole = all(flag.code != "too-much-output" for flag in flags)
        produced[tree_archive.ARCHIVE] = tree_archive.pack(folder, leave_out=_OURS, is_whole=is_whole)
    deleted = tuple(name for name in inputs if not os.path.lexists(folder / name))
    return Gathered(produced, tuple(flags[:10]), deleted)


def needs_whole_tree(case: Case) -> bool:
    """Whether a case's runs must hand in their git history and packages too."""
    return bool(case.setup or case.render) or any(item.type == "command" for item in case.items)


def skill_changes(folder: Path, hashes: Mapping[str, str]) -> list[Flag]:
    """Flags what a run did to the installed files. Adding a note or a cache is told apart from rewriting the skill."""
    changed = sorted(name for name, digest in hashes.items() if installs.hash_of(f"{folder}/{name}") != digest)
    added = sorted(name for name, _ in walk(str(folder)) if name not in hashes) if folder.is_dir() else []
    return [
        Flag(code, f"{what}: {', '.join(names[:5])}")
        for code, what, names in (
            ("changed-skill", "its copy of the skill changed", changed),
            ("added-to-skill", "it added files to its copy of the skill", added),
        )
        if names
    ]


def walk(folder: str, prefix: str = "", *, pass_over: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Lists everything but folders and ignored paths, by relative name. Links are listed and never followed.

    `pass_over` names a folder at the top that is not entered.
    """
    with os.scandir(folder) as entries:
        listed = [entry for entry in entries if not files.is_ignored_name(entry.name)]
    for entry in listed:
        if entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
            if entry.name != pass_over:
                yield from walk(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Whether it is Windows' second kind of link, which Python lists as a plain folder."""
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False
