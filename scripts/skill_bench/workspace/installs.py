"""An arm's files: as they are found before approval, as an iteration keeps them, and as a run is given them."""

import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..model import Arm
from ..skills.surroundings import Surroundings
from . import codec, files
from .iteration import Iteration
from .layout import SKILLS_FOLDER, new_id

LARGE_BYTES = 2_000_000  # a file this large is shared through hard links, and not copied again and again
_LARGE_FOLDER = ".large"


@dataclass(frozen=True)
class Install:
    """An arm, the files of its skills as SKILL/FILE, and the files around them that every arm shares."""

    arm: Arm
    files: Mapping[str, Path]
    surroundings: Surroundings = field(default_factory=Surroundings)
    shared: Mapping[str, Path] = field(default_factory=dict)
    left_out: Mapping[Path, str] = field(default_factory=dict)  # with the reason

    def tree(self) -> dict[str, Path]:
        """All its files, by where they lie beneath a run's skills folder."""
        tree = dict(self.shared)
        for name, path in self.files.items():
            skill, _, inside = name.partition("/")
            tree[f"{self.surroundings.folder_of(skill)}/{inside}"] = path
        return tree


def surroundings_file(arm: str) -> str:
    return f"skill/{arm}.surroundings.json"


def shared_folder(arm: str) -> str:
    return f"skill/{arm}.shared"


def frozen(iteration: Iteration, arm: str) -> Install:
    """An arm as an iteration keeps it."""
    record, folder = surroundings_file(arm), iteration.path / shared_folder(arm)
    if record not in iteration.manifest.frozen:
        return Install(iteration.arm(arm), iteration.skill_files(arm))
    shared = {name: folder / name for name in iteration.hashes(folder)}
    return Install(
        iteration.arm(arm), iteration.skill_files(arm), codec.load(iteration.path / record, Surroundings), shared
    )


def hashes(iteration: Iteration, arm: str) -> dict[str, str]:
    """The approved hash of each file in an arm's tree."""
    start, approved = len(iteration.path.as_posix()) + 1, iteration.manifest.frozen
    return {name: approved[path.as_posix()[start:]] for name, path in frozen(iteration, arm).tree().items()}


def hash_of(path: files.Location) -> str:
    """A file's SHA-256, read a piece at a time. It is empty for anything that is not a file."""
    if not os.path.isfile(path):
        return ""
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while piece := file.read(1 << 18):
            digest.update(piece)
    return digest.hexdigest()


def copy_into(folder: Path, iteration: Iteration, arm: str, *, share_large: bool = False) -> Path:
    """Gives a folder its own copy of an arm's tree, and returns the folder of the arm's first skill there."""
    install = frozen(iteration, arm)
    digests = hashes(iteration, arm)
    for name, path in install.tree().items():
        target = folder / SKILLS_FOLDER / name
        target.parent.mkdir(parents=True, exist_ok=True)
        is_large = share_large and path.stat().st_size >= LARGE_BYTES
        if not (is_large and _link_to_spare(path, iteration.root / _LARGE_FOLDER / digests[name], target)):
            shutil.copy(path, target)
    return folder / SKILLS_FOLDER / install.surroundings.folder_of(next(iter(install.arm.skills), ""))


def disk_bytes(iteration: Iteration, arms: Sequence[str]) -> int:
    """The disk that sub-agents' copies will take. `arms` names the arm of each run."""
    trees = {
        arm: {name: path.stat().st_size for name, path in frozen(iteration, arm).tree().items()} for arm in set(arms)
    }
    large = {name: size for tree in trees.values() for name, size in tree.items() if size >= LARGE_BYTES}
    small = {arm: sum(size for size in tree.values() if size < LARGE_BYTES) for arm, tree in trees.items()}
    return sum(large.values()) + sum(small[arm] for arm in arms)


def _link_to_spare(source: Path, spare: Path, target: Path) -> bool:
    """Links to one read-only spare copy, never to the frozen file. A spare that a run has written to is replaced."""
    with suppress(OSError):  # a disk with no hard links
        if not spare.exists() or spare.stat().st_mtime_ns != source.stat().st_mtime_ns:
            spare.parent.mkdir(exist_ok=True)
            draft = shutil.copy2(source, spare.with_name(files.TEMPORARY + new_id()))
            os.chmod(draft, source.stat().st_mode & 0o555)
            files.replace(draft, spare)
        os.link(spare, target)
        return True
    return False
