"""Says which of the files that a skill depends on differ between two versions."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..formats.documents import decode
from ..skills.plugins import MANIFEST
from ..workspace.installs import Install, hash_of

_LOADED_UNASKED = ("hooks", "agents", "bin", ".mcp.json", ".lsp.json", "settings.json")  # at a plugin's top
_MAX_SEARCHED_BYTES = 500_000


def changed_files(old: Mapping[str, Path], new: Mapping[str, Path]) -> list[str]:
    """The names of the files that were added, removed or edited, or that gained or lost the right to be executed."""
    return [
        name
        for name in sorted({*old, *new})
        if name not in old or name not in new or _fingerprint(old[name]) != _fingerprint(new[name])
    ]


def dependencies(install: Install) -> dict[str, Path]:
    """The skill's own files, and the shared ones that it uses, by their paths from the skill's folder.

    A run is given the whole of a plugin. But an edit to one of its skills must not count as a change to all the others,
    so there a file counts only if Claude Code loads it unasked, or if a file that counts names it or its folder.
    """
    around = install.surroundings
    used = {name.partition("/")[2]: path for name, path in install.files.items()}
    unread = list(used.values())
    waiting = {name: _names_for(name, install) for name in install.shared}
    words: set[str] = set()
    while unread:
        words.update(word for path in unread for word in _words_in(path))
        reached = [name for name, names in waiting.items() if not names or any(each <= words for each in names)]
        unread = [install.shared[name] for name in reached]
        for name in reached:
            used[Path(os.path.relpath(name, around.home)).as_posix()] = install.shared[name]
            del waiting[name]
    return used


def _names_for(file: str, install: Install) -> list[set[str]]:
    """The names by which a shared file may be asked for, each as its words. There are none if it always counts."""
    around, path = install.surroundings, PurePosixPath(file)
    if not around.plugin or not path.is_relative_to(around.plugin_folder):
        return []
    for name, folder in around.neighbours.items():
        if path.is_relative_to(folder):
            return [_words(name), _words(PurePosixPath(folder).name)]
    inside = path.relative_to(around.plugin_folder)
    if inside.parts[0] in _LOADED_UNASKED or str(inside) == MANIFEST:
        return []
    return [_words(name) for name in (path.stem, *inside.parts[:-1]) if name != "skills"]


def _words_in(path: Path) -> set[str]:
    is_searched = path.stat().st_size <= _MAX_SEARCHED_BYTES and not path.as_posix().endswith(MANIFEST)
    return _words(decode(path.read_bytes())) if is_searched else set()


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text))


def _fingerprint(path: Path) -> object:
    if path.as_posix().endswith(MANIFEST):  # a new version number changes no run
        with suppress(ValueError, TypeError):
            return {**json.loads(path.read_bytes()), "version": None}
    return hash_of(path), os.access(path, os.X_OK)
