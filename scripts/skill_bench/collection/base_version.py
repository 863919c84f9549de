"""Gets the version that a change started from out of git, without writing to the checkout or its repository."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import BenchError
from ..processes.child import GIT_LOCATORS
from ..processes.temporary import temporary_folder
from ..views.text import one_line

# Each of these would run a program of the repository's, write beside its index, or leave files out.
_SWITCHED_OFF = (f"core.hooksPath={os.devnull}", "core.fsmonitor=", "core.splitIndex=no", "core.sparseCheckout=no")


class BaseVersion(NamedTuple):
    commit: str
    path: Path  # where the benched folder lay in that commit. It may not exist
    top: Path  # of the copy
    checkout: Path

    def has_gone(self, folder: Path) -> bool:
        """Whether a folder of the copy is no longer in the checkout."""
        return not (self.checkout / folder.relative_to(self.top)).exists()


@contextmanager
def base_version(path: Path, ref: str) -> Iterator[BaseVersion]:
    """A temporary copy of the repository as it was where HEAD left `ref`, so later commits on `ref` are no change.

    It is checked out through an index of its own. `git archive` would drop whatever is marked export-ignore.
    """
    top = Path(_git(path, "--base needs a git checkout", "rev-parse", "--show-toplevel")).resolve()
    unknown = f"--base {ref} names no commit here. In a shallow clone, fetch it first (in Actions, fetch-depth: 0)"
    commit = _git(top, unknown, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    apart = f"--base {ref} shares no history with HEAD. In a shallow clone, fetch more (in Actions, fetch-depth: 0)"
    commit = _git(top, apart, "merge-base", commit, "HEAD")
    with temporary_folder() as folder:
        copy = folder / top.name
        (copy / ".git").mkdir(parents=True)  # marks how far a skill's links may reach, as in the checkout
        for words in (["read-tree", commit], ["checkout-index", "--all", f"--prefix={copy.as_posix()}/"]):
            _git(top, f"{ref} could not be checked out", *words, GIT_INDEX_FILE=str(folder.parent / "index"))
        yield BaseVersion(commit, copy / path.resolve().relative_to(top), copy, top)


def _git(folder: Path, failure: str, *words: str, **variables: str) -> str:
    env = {name: value for name, value in os.environ.items() if name not in GIT_LOCATORS} | variables
    command = ["git", *(word for setting in _SWITCHED_OFF for word in ("-c", setting)), *words]
    done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        said = one_line(os.fsdecode(done.stderr), 300)
        raise BenchError(f"{folder}: {failure}.{f' Git says: {said}' * bool(said)}")
    return os.fsdecode(done.stdout).removesuffix("\n")
