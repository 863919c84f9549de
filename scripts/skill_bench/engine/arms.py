"""What each arm installs: the skill's files, less its test set."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import BenchError
from ..lint.review import Review
from ..model import WITH_SKILL, WITHOUT_SKILL, Arm
from ..skills.frontmatter import SKILL_FILE, read_skill
from ..skills.snapshot import skill_files


@dataclass(frozen=True)
class Install:
    """An arm, and the files of its skills as SKILL/FILE."""

    arm: Arm
    files: Mapping[str, Path]


def skill_arms(reviewed: Review, *, smoke: bool = False) -> list[Install]:
    """The usual arms: the reviewed set's skill, and no skill."""
    if reviewed.skill is None:
        raise BenchError(f"{reviewed.path}: no skill lies beside this set. Name its folder with --skill.")
    candidate = Install(
        Arm(WITH_SKILL, "candidate", source=str(reviewed.skill.resolve())), files_of(reviewed.skill, reviewed)
    )
    return [candidate] if smoke else [candidate, Install(Arm(WITHOUT_SKILL, "baseline"), {})]


def files_of(skill: Path, reviewed: Review) -> dict[str, Path]:
    """A skill's files as SKILL/FILE. The set and its modules are left out, even if they lie outside evals/."""
    if not (skill / SKILL_FILE).is_file():
        raise BenchError(f"{skill}: there is no {SKILL_FILE} here. Name the folder that holds it.")
    name = re.sub(r"[^\w.-]+", "-", read_skill(skill).name).strip("-.") or "skill"
    key = [path.resolve() for path in (reviewed.path, *reviewed.modules) if _is_key(path, reviewed, skill)]
    found, home = skill_files(skill), reviewed.path.resolve().parent
    copies = [path.resolve().parent for path in found.values() if _is_copy(path, reviewed.path.resolve())]
    key += [copy / part.relative_to(home) for copy in copies for part in key]
    return {
        f"{name}/{file}": path
        for file, path in found.items()
        if not any(path.resolve().is_relative_to(part) for part in key)
    }


def _is_key(path: Path, reviewed: Review, skill: Path) -> bool:
    """A check may call one of the skill's own scripts, which the runs still need."""
    if path == reviewed.path:
        return path.resolve() != skill.resolve()
    folder = reviewed.path.resolve().parent
    return folder != skill.resolve() and path.resolve().is_relative_to(folder)


def _is_copy(path: Path, set_file: Path) -> bool:
    """A clone holds the set at another path, and perhaps as it stood at another commit."""
    if path.name != set_file.name or not set_file.is_file():
        return False
    return path.parent.name == set_file.parent.name or path.read_bytes() == set_file.read_bytes()
