"""Carries a task's files into a folder, and a run's files out again."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..formats import tree_archive
from ..model import Case, Input
from ..workspace.folders import Gathered, gather
from ..workspace.iteration import sha
from ..workspace.layout import SKILLS_FOLDER
from .protocol import File, Files, Task


@dataclass(frozen=True)
class _Carried(Input):
    data: bytes = b""

    def read(self) -> bytes:
        return self.data


def load(paths: Mapping[str, Path]) -> Files:
    return {name: File(path.read_bytes(), os.access(path, os.X_OK)) for name, path in paths.items()}


def unpack(files: Files, folder: Path) -> None:
    for parent in sorted({os.path.dirname(name) for name in files}):
        os.makedirs(os.path.join(folder, parent), exist_ok=True)
    for name, file in files.items():
        path = os.path.join(folder, name)  # each run of a plugin gets all of its files, and pathlib is slow
        with open(path, "wb") as written:
            written.write(file.data)
        if file.executable:
            os.chmod(path, 0o755)


def hashes(files: Files) -> dict[str, str]:
    return {name: sha(file.data) for name, file in files.items()}


def set_up(task: Task, folder: Path, skills_folder: str = SKILLS_FOLDER) -> None:
    unpack(task.inputs, folder)
    if task.archive:
        tree_archive.unpack(task.archive, folder)
    unpack(task.tree(), folder / skills_folder)


def collect(task: Task, folder: Path, skills_folder: str = SKILLS_FOLDER) -> Gathered:
    """Reads what a run made or changed. Its skills are first moved to where `gather` knows that they are no product."""
    for skill in task.skills if skills_folder != SKILLS_FOLDER else ():
        with suppress(FileNotFoundError):  # the run removed it, which `gather` flags
            os.renames(folder / skills_folder / skill, folder / SKILLS_FOLDER / skill)
    inputs = tuple(_Carried(name, data=file.data) for name, file in task.inputs.items())
    return gather(folder, Case("", task.prompt, inputs=inputs), hashes(task.tree()), whole=task.whole_tree)
