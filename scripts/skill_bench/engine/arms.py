"""What each arm installs: the skill's files, less its test set, and the surroundings that all arms share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from ..errors import BenchError
from ..lint.review import Review
from ..model import WITH_SKILL, WITHOUT_SKILL, Arm
from ..skills.frontmatter import SKILL_FILE, read_skill
from ..skills.snapshot import OUTSIDE_LINK, is_within, snapshot
from ..skills.surroundings import Surroundings, survey
from ..workspace.installs import Install


def skill_arms(reviewed: Review, *, smoke: bool = False) -> list[Install]:
    """The usual arms: the reviewed set's skill, and the same surroundings without it."""
    if reviewed.skill is None:
        raise BenchError(f"{reviewed.path}: no skill lies beside this set. Name its folder with --skill.")
    candidate = install_skill(Arm(WITH_SKILL, "candidate"), reviewed.skill, reviewed)
    return [candidate] if smoke else [candidate, baseline_for(candidate)]


def install_skill(arm: Arm, skill: Path, reviewed: Review) -> Install:
    """An arm with this skill as its users have it: in its plugin, with its neighbours and linked files."""
    name, files, left_out = _own_files(skill, reviewed)
    around = survey(skill, name, files.values(), _key_test(reviewed, skill, ()))
    is_key = _key_test(reviewed, skill, around.shared.values())
    return Install(
        replace(arm, source=str(skill.resolve())),
        {f"{name}/{file}": path for file, path in files.items()},
        around.surroundings,
        {file: path for file, path in around.shared.items() if not is_key(path)},
        {**left_out, **around.left_out},
    )


def baseline_for(candidate: Install) -> Install:
    """The arm that has all that `candidate` has but its skill."""
    around = candidate.surroundings if candidate.shared else Surroundings(tools=candidate.surroundings.tools)
    return Install(Arm(WITHOUT_SKILL, "baseline"), {}, around, candidate.shared)


def other_version(candidate: Install, arm: Arm, skill: Path, reviewed: Review) -> Install:
    """An arm with another version of the candidate's skill. A bare copy is put in the candidate's surroundings."""
    other = install_skill(arm, skill, reviewed)
    if other.shared or not candidate.shared:
        return other
    return replace(other, surroundings=candidate.surroundings, shared=candidate.shared)


def files_of(skill: Path, reviewed: Review) -> dict[str, Path]:
    """A skill's own files as SKILL/FILE."""
    name, files, _ = _own_files(skill, reviewed)
    return {f"{name}/{file}": path for file, path in files.items()}


def _own_files(skill: Path, reviewed: Review) -> tuple[str, dict[str, Path], dict[Path, str]]:
    """A skill's name, its files less the set and its modules, and what else was left out."""
    if not (skill / SKILL_FILE).is_file():
        raise BenchError(f"{skill}: there is no {SKILL_FILE} here. Name the folder that holds it.")
    name = re.sub(r"[^\w.-]+", "-", read_skill(skill).name).strip("-.") or "skill"
    files, left_out = snapshot(skill)
    if link := next((file for file, reason in left_out.items() if reason == OUTSIDE_LINK), None):
        raise BenchError(f"{skill / link}: this link leads outside the skill. Replace it with a copy.")
    is_key = _key_test(reviewed, skill, files.values())
    kept = {file: path for file, path in files.items() if not is_key(path)}
    return name, kept, {skill.resolve() / file: reason for file, reason in left_out.items()}


def _key_test(reviewed: Review, skill: Path, among: Iterable[Path]) -> Callable[[Path], bool]:
    """A test of whether a file is the set or one of its modules, or is part of a copy of the set `among` some files."""
    key = [path.resolve() for path in (reviewed.path, *reviewed.modules) if _belongs_to_set(path, reviewed, skill)]
    home = reviewed.path.resolve().parent
    copies = [path.resolve().parent for path in among if _is_copy(path, reviewed.path.resolve())]
    parts = {*key, *(copy / part.relative_to(home) for copy in copies for part in key)}

    def is_key(path: Path) -> bool:
        real = path.resolve()
        return any(is_within(real, part) for part in parts)

    return is_key


def _belongs_to_set(path: Path, reviewed: Review, skill: Path) -> bool:
    """Whether it is the set, or a module beside it. A check may also call a script of the skill's, which runs need."""
    if path == reviewed.path:
        return path.resolve() != skill.resolve()
    folder = reviewed.path.resolve().parent
    return folder != skill.resolve() and path.resolve().is_relative_to(folder)


def _is_copy(path: Path, set_file: Path) -> bool:
    """Whether it is the set as a clone holds it: at another path, and perhaps as it stood at another commit."""
    if path.name != set_file.name or not set_file.is_file():
        return False
    return path.parent.name == set_file.parent.name or path.read_bytes() == set_file.read_bytes()
