"""The files that a set names: finding them, keeping them inside their folders, and naming them for a run."""

import os
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Optional

from ..errors import BenchError
from ..model import Input
from .fields import Fields, Log

MAX_FILES = 10_000  # in one case, or one site
MAX_BYTES = 500 * 2**20
MAX_DEPTH = 40
ANSWER = "answer.md"
_CLUTTER = frozenset({".git", "__pycache__", ".DS_Store"})


class PathProblem(BenchError):
    """A path that cannot be used, with the lint code that says why."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Roots:
    """The skill's root and the set's folder: all that a set may reach, links included."""

    def __init__(self, set_folder: Path, skill: Optional[Path]) -> None:
        self._folders = tuple(dict.fromkeys(folder.resolve() for folder in (skill, set_folder) if folder))
        self._starts = list(self._folders)
        if set_folder.name == "evals":  # "evals/files/a.csv" keeps its meaning with no skill beside it
            self._starts.append(set_folder.resolve().parent)
        self._listings: dict[Path, tuple[Input, ...]] = {}

    def find(self, written: str) -> Path:
        """The real file or folder that a set means by `written`."""
        relative = written.replace("\\", "/")
        spellings = dict.fromkeys((relative, *(unicodedata.normalize(form, relative) for form in ("NFC", "NFD"))))
        for start in self._starts:
            for spelling in spellings:
                if os.path.exists(start / spelling):
                    return self.confined(start / spelling, written)
        places = " or ".join(str(folder) for folder in self._folders)
        raise PathProblem("missing-file", f"{written!r} is not in {places}. Add it, or correct the path.")

    def find_file(self, written: str) -> Path:
        path = self.find(written)
        if not path.is_file():
            raise PathProblem("missing-file", f"{written!r} is not a file. Name one.")
        return path

    def confined(self, path: Path, written: str) -> Path:
        real = Path(os.path.realpath(path))
        if not any(real.is_relative_to(folder) for folder in self._folders):
            message = f"{written!r} leads outside the skill's root and the set's folder. Copy it inside."
            raise PathProblem("outside-path", message)
        return real

    def listing(self, folder: Path) -> tuple[Input, ...]:
        """Every file below a folder, named from it. Kept, since many cases may share one folder."""
        if folder not in self._listings:
            found = []
            for entry in self._walk((folder,), ""):
                found.append(entry)
                if len(found) > MAX_FILES:
                    raise PathProblem("too-large", f"{folder} holds over {MAX_FILES:,} files. Name a smaller folder.")
            self._listings[folder] = tuple(found)
        return self._listings[folder]

    def _walk(self, trail: tuple[Path, ...], prefix: str) -> Iterator[Input]:
        if len(trail) > MAX_DEPTH:
            raise PathProblem("too-large", f"{trail[0]} is over {MAX_DEPTH} folders deep. Flatten it.")
        for entry in sorted(trail[-1].iterdir()):
            if entry.name in _CLUTTER:
                continue
            real = self.confined(entry, str(entry)) if entry.is_symlink() else entry
            if real in trail:
                raise PathProblem("bad-path", f"the link {entry} leads back to its own folder. Remove it.")
            if real.is_dir():
                yield from self._walk((*trail, real), f"{prefix}{entry.name}/")
            else:
                yield _real_input(prefix + entry.name, real)


def read_inputs(entries: Sequence[object], roots: Roots, log: Log) -> tuple[Input, ...]:
    """What a `files` list gives a run. An entry that cannot be used is logged and left out."""
    inputs: list[Input] = []
    for entry in entries:
        try:
            inputs.extend(_entry(entry, roots, log))
        except PathProblem as problem:
            log.error(problem.code, str(problem))
        except OSError as error:
            log.error("missing-file", f"{error.filename} cannot be read ({error.strerror}). Put that right.")
    size = sum(map(size_of, inputs))
    if len(inputs) > MAX_FILES or size > MAX_BYTES:
        log.error("too-large", f"the limit is {MAX_FILES:,} files and {MAX_BYTES // 2**20} MB. Give fewer.")
    unique = tuple(dict.fromkeys(inputs))
    check_names([given.name for given in unique], log)
    return unique


def size_of(given: Input) -> int:
    return given.path.stat().st_size if given.path else len(given.content.encode("utf-8"))


def write_inputs(inputs: Sequence[Input], folder: Path) -> None:
    """Writes the inputs into a folder, as copies, so that a set's code cannot spoil the originals."""
    for given in inputs:
        (folder / given.name).parent.mkdir(parents=True, exist_ok=True)
        if given.path:
            shutil.copy(given.path, folder / given.name)  # with its mode, so that a script still runs
        else:
            (folder / given.name).write_bytes(given.read())


def relative_name(written: str) -> str:
    """A name inside a run's folder, in its plain form; "." is the folder itself."""
    name = PurePosixPath(written.replace("\\", "/"))
    if name.is_absolute() or ".." in name.parts or name.as_posix()[1:2] == ":":
        raise PathProblem("outside-path", f"{written!r} leads outside a run's folder. Give a relative name.")
    if "\0" in written or len(name.parts) > MAX_DEPTH or any(len(part.encode()) > 255 for part in name.parts):
        raise PathProblem("bad-path", f"{written[:60]!r} cannot be a file's name. Give a shorter, plain one.")
    return name.as_posix()


def check_names(names: Sequence[str], log: Log) -> None:
    """Logs names that collide or are reserved. Case is ignored, as on macOS and Windows, so a set works everywhere."""
    folded = [unicodedata.normalize("NFC", name).casefold() for name in names]
    taken = {name[:end] for name in folded for end, letter in enumerate(name) if letter == "/"}
    for name, key in zip(names, folded):
        if key.split("/")[0] == ANSWER:
            log.error("reserved-name", f"{name!r} is where a run's answer goes. Rename it with 'as'.")
        elif key in taken or key == ".":
            log.error("name-collision", f"{name!r} is the name of another file or folder too. Rename one with 'as'.")
        taken.add(key)


def _entry(entry: object, roots: Roots, log: Log) -> Sequence[Input]:
    if isinstance(entry, str):
        entry = {"path": entry}
    if not isinstance(entry, dict):
        raise PathProblem("bad-value", f"{repr(entry)[:60]} must be a path, {{path, content}} or {{path, as}}.")
    fields = Fields(entry, log)
    written, renamed, content = fields.text("path", "name"), fields.text("as"), fields.text("content")
    fields.finish()
    if not written.strip():
        raise PathProblem("bad-value", "an entry has no path. Give it one.")
    if entry.get("content") is not None:
        return [Input(relative_name(renamed or written), content=content)]
    path = roots.find(written)
    base_name = PurePosixPath(written.replace("\\", "/")).name  # as written: a link keeps its own name
    name = relative_name(renamed or (base_name if base_name not in ("", "..") else path.name))
    if not path.is_dir():
        return [_real_input(base_name if name == "." else name, path)]
    below = roots.listing(path)
    if not below:
        log.warn("empty-folder", f"{written!r} holds no files, so a run gets nothing from it.")
    return below if name == "." else [Input(f"{name}/{given.name}", given.path) for given in below]


def _real_input(name: str, path: Path) -> Input:
    """An input for a readable, regular file. Anything else is refused, since reading a pipe would hang."""
    if not path.is_file() or not os.access(path, os.R_OK):
        raise PathProblem("missing-file", f"{path} is not a file that can be read. Remove or replace it.")
    return Input(name, path)
