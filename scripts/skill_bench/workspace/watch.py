"""Noticing writes outside the runs' folders: in the workspace, the skill or the host's folder."""

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..model import Flag
from . import codec, files, packet_folders
from .iteration import Iteration

MAX_ENTRIES = 10_000  # watched beneath each folder, nearest first: the host's may be a whole home
_OURS = {  # what Skill Bench itself keeps in the workspace, in runs/ and in an iteration
    "root": re.compile(r"workspace\.json|runs|packets|inspections|dismissed\.json|boards|fixtures|iteration-\d+|\..*"),
    "runs": re.compile(r"[0-9a-f]{10}((-\d+)?\.md)?"),
    "iteration": re.compile(
        r"(iteration|set|plan|packets|watch|overrules|blinding|benchmark|report|brief|rebench|board|batch|workflow|probes|bugs|inspection)([.-].*)?"
        r"|inputs|skill|grading|faults|confirm|ablate|badges|eval-\d+-.*|\..*"
    ),
}


@dataclass(frozen=True)
class _Watch:
    folders: tuple[str, ...] = ()
    seen: Mapping[str, str] = field(default_factory=dict)
    strays: tuple[str, ...] = ()


def start(iteration: Iteration) -> None:
    """Notes how the watched folders stand as runs are queued. What changed before that is the user's own work."""
    sources = [arm.source for arm in iteration.manifest.arms if os.path.isdir(arm.source)]
    folders = tuple(dict.fromkeys([*sources, os.getcwd()]))
    _save(iteration, _Watch(folders, _look(iteration, folders), _load(iteration).strays))


def update(iteration: Iteration) -> None:
    """Records each path that has changed since the last look. Call it when runs are taken in."""
    before = _load(iteration)
    now = _look(iteration, before.folders)
    changed = [path for path, stamp in now.items() if before.seen.get(path) != stamp and not _is_expected(path)]
    removed = [path for path in before.seen if path not in now and not os.path.lexists(path)]
    if changed or removed:
        _save(iteration, _Watch(before.folders, now, tuple(dict.fromkeys([*before.strays, *changed, *removed]))))


def flags(iteration: Iteration) -> list[Flag]:
    return [
        Flag("stray-write", f"{path} changed while runs were under way, outside their folders")
        for path in _load(iteration).strays
    ]


def _is_expected(path: str) -> bool:
    """Whether a changed path is no stray write: Claude Code's own state, or our own redirected output."""
    for stream in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.fstat(stream), os.stat(path)):
                return True
    return os.path.basename(path).startswith(".claude.json")


def _look(iteration: Iteration, folders: tuple[str, ...]) -> dict[str, str]:
    watched = {"root": iteration.root, "runs": iteration.root / "runs", "iteration": iteration.path}
    entries = [
        entry for key, path in watched.items() for entry in _entries(str(path)) if not _OURS[key].fullmatch(entry.name)
    ]
    for folder in folders:
        entries.extend(_files_near(folder, iteration.root))
    return {entry.path: _stamp(entry) for entry in entries}


def _files_near(top: str, workspace: Path) -> Iterator[os.DirEntry[str]]:
    queue, count = deque([] if Path(top).is_relative_to(workspace) else [top]), 0
    while queue and count < MAX_ENTRIES:
        entries = _entries(queue.popleft())
        count += len(entries)
        if any(entry.name in ("workspace.json", packet_folders.MARK) for entry in entries):
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif not entry.name.startswith("."):  # where the host and other tools keep their own state
                queue.append(entry.path)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(
                (entry for entry in entries if not files.is_ignored_name(entry.name)), key=lambda each: each.name
            )
    except OSError:
        return []


def _stamp(entry: os.DirEntry[str]) -> str:
    try:
        status = entry.stat(follow_symlinks=False)
    except OSError:
        return "gone"
    return f"{status.st_size}:{status.st_mtime_ns}"


def _load(iteration: Iteration) -> _Watch:
    path = iteration.view("watch.json")
    return codec.load(path, _Watch, "Remove it: only stray writes are kept there") if path.exists() else _Watch()


def _save(iteration: Iteration, watch: _Watch) -> None:
    codec.save(iteration.view("watch.json"), watch)
