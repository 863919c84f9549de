"""Asks git which of a folder's files it ignores: an author has those, and the skill's users do not."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Optional

from ..formats.secrets import is_secret_file
from ..processes.execute import execute
from ..processes.temporary import temporary_folder

_TIMEOUT_SECONDS = 60


def repository_top(folder: Path) -> Optional[Path]:
    """The top of the repository that holds `folder`. One that covers the whole home folder does not count."""
    real, home = folder.resolve(), Path.home().resolve()
    top = next((above for above in (real, *real.parents) if os.path.lexists(above / ".git")), None)
    return None if top is None or home.is_relative_to(top) else top


def git_ignored(folder: Path, names: Collection[str]) -> set[str]:
    """Those of `names` that a .gitignore covers. If the folder is itself ignored, only its own rules count."""
    real = folder.resolve()
    for top in dict.fromkeys((repository_top(real) or real, real)):
        rules = (above / ".gitignore" for above in (real, *real.parents) if above.is_relative_to(top))
        if any(name.endswith("/.gitignore") for name in names) or any(map(os.path.exists, rules)):
            paths = {name: (real / name).resolve() for name in ("", *names)}
            inside = {
                name: f"./{path.relative_to(top).as_posix()}" for name, path in paths.items() if top in path.parents
            }
            covered = _ask_git(top, inside.values())
            if inside.get("") not in covered:
                return {name for name, path in inside.items() if path in covered}
    return set()


def _ask_git(top: Path, paths: Collection[str]) -> set[str]:
    """The ignored paths or, if git cannot say, those that are named like credentials.

    It uses an empty repository of our own, so the folder need not be in one, and none of that one's settings apply.
    """
    with temporary_folder() as empty:
        execute(["git", "init", "--quiet", "--bare", "--template="], empty, _TIMEOUT_SECONDS)
        words = ["git", f"--git-dir={empty}", f"--work-tree={top}", "-C", str(top), "check-ignore", "-z", "--stdin"]
        asked = execute(words, empty, _TIMEOUT_SECONDS, stdin="\0".join(paths))
    return set(asked.stdout.split("\0") if asked.exit_status in (0, 1) else filter(is_secret_file, paths))
