"""Runs a case's `setup` once, and keeps what it built for every run to start from.

What is built differs from one approval to the next, if only in a commit's date. So it is kept apart from the frozen
files, by which two benches are compared.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..formats import tree_archive
from ..formats.secrets import mask
from ..formats.tree_archive import ARCHIVE
from ..model import Case, Input
from ..processes.execute import execute
from ..processes.scratch_home import isolated_environment
from ..processes.temporary import temporary_folder
from ..views.text import short_command
from . import codec, files

TIMEOUT_SECONDS = 600  # for each command
MAX_FILES, MAX_BYTES = 10_000, 500_000_000
_GIT_SETTINGS = "[user]\nname = Developer\nemail = developer@example.com\n[init]\ndefaultBranch = main\n"


def build(iteration: Path, cases: Iterable[Case]) -> None:
    """Builds the starting state of each case that has a `setup`, from its inputs."""
    from ..testset.input_files import write_inputs  # slow to import, and only approval needs it

    for case in (each for each in cases if each.setup):
        kept = _folder(iteration, case)
        with temporary_folder() as folder:
            write_inputs(case.inputs, folder)
            _run_setup(case, folder)
            built = _plain_files(case, folder)
            write_inputs(built, kept)
            files.write(kept / ARCHIVE, packed := tree_archive.pack(folder))
            shutil.rmtree(folder, ignore_errors=True)
            if not tree_archive.unpack(packed, folder):
                raise BenchError(
                    f"Case {case.id}: its setup built too large a history or too many packages. Build less."
                )
        hashes = {name: _hash(kept / name) for name in (*(each.name for each in built), ARCHIVE)}
        codec.save(kept.with_suffix(".json"), hashes, sync=True)


def as_built(iteration: Path, case: Case) -> Case:
    """The case with the files that its setup built for its inputs. They must be as they were built."""
    kept = _folder(iteration, case)
    if not case.setup or not kept.parent.exists():  # a draft of an iteration runs no setup
        return case
    hashes = codec.load(kept.with_suffix(".json"), dict[str, str])
    for name, digest in hashes.items():
        if not (kept / name).is_file() or _hash(kept / name) != digest:
            raise BenchError(f"{kept / name} is not as the case's setup built it. {codec.START_ANEW}.")
    return replace(case, inputs=tuple(Input(name, kept / name) for name in hashes if name != ARCHIVE))


def archive(iteration: Path, case: Case) -> Optional[bytes]:
    """The rest of the starting state, such as its git history, for `tree_archive.unpack`."""
    return (_folder(iteration, case) / ARCHIVE).read_bytes() if case.setup else None


def _run_setup(case: Case, folder: Path) -> None:
    """Runs the commands without the user's home, git settings or secrets, since every run gets what they build."""
    settings = folder.with_name("gitconfig")
    settings.write_text(_GIT_SETTINGS, "utf-8")
    env = {**isolated_environment(folder.with_name("home")), "GIT_CONFIG_GLOBAL": str(settings)}
    for words in case.setup:
        ran = execute(words, folder, TIMEOUT_SECONDS, env=env)
        if ran.exit_status != 0:
            said = " ".join(mask(ran.stderr or ran.stdout).split())[-300:].rstrip(".")
            how = ran.problem or f"it exited with status {ran.exit_status}{f' ({said})' if said else ''}"
            raise BenchError(f"Case {case.id}: `{short_command(words)}` in its setup failed: {how}. Correct the set.")


def _plain_files(case: Case, folder: Path) -> list[Input]:
    found, size = [], 0
    for above, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not files.is_ignored_name(name))
        for path in (Path(above, name) for name in sorted(names) if not files.is_ignored_name(name)):
            if path.is_file() and path.resolve().is_relative_to(folder):
                found.append(Input(path.relative_to(folder).as_posix(), path))
                size += path.stat().st_size
        if len(found) > MAX_FILES or size > MAX_BYTES:
            limit = f"{MAX_FILES:,} files or {MAX_BYTES // 10**6} MB"
            raise BenchError(f"Case {case.id}: its setup built over {limit}. Build less.")
    return found


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _folder(iteration: Path, case: Case) -> Path:
    return iteration / "set-start" / hashlib.sha256(files.encoded(str(case.id))).hexdigest()[:10]
