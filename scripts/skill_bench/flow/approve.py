"""Approval: freezing a set and its skills, and planning the runs."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..lint.review import Review
from ..model import DEFAULT_RUNS, WITH_SKILL, WITHOUT_SKILL, Arm, Flag
from ..skills.frontmatter import SKILL_FILE, read_skill
from ..skills.installed import installed_copies
from ..skills.snapshot import skill_files
from ..workspace import freezing
from ..workspace.iteration import Iteration, Manifest, now
from . import reuse, schedule

MAX_RUNS = 1_000  # of one case in one arm
_SITE_PORTS = range(20_000, 32_000)  # below those that systems hand out to clients


@dataclass(frozen=True)
class Settings:
    workspace: Optional[Path] = None
    runs: int = DEFAULT_RUNS
    runner: Optional[str] = None
    model: Optional[str] = None
    smoke: bool = False
    reuse: bool = True
    seed: Optional[int] = None


@dataclass(frozen=True)
class Install:
    """An arm, and the files of its skills as SKILL/FILE."""

    arm: Arm
    files: Mapping[str, Path]


@dataclass(frozen=True)
class Approval:
    iteration: Iteration
    reused: Mapping[str, int]  # how many stored answers each arm took over
    reused_from: str
    lapsed: int = 0  # overrules on those answers whose items have changed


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


def approve(reviewed: Review, installs: Sequence[Install], settings: Settings) -> Approval:
    """The iteration appears whole or not at all."""
    names = list(dict.fromkeys(name.split("/")[0] for install in installs for name in install.files))
    title = names[0] if installs[0].arm.name == WITH_SKILL else suite_title(reviewed)
    root = claim_workspace(reviewed, settings, title, [install.arm.source for install in installs])
    manifest = _manifest(reviewed, installs, settings, title)
    manifest = replace(manifest, warnings=() if settings.smoke else tuple(_leaks(names, root)))
    with freezing.staging(root) as (draft, target):
        iteration = freezing.freeze(draft, manifest, reviewed.suite, {each.arm.name: each.files for each in installs})
        cases, arms = iteration.suite.cases, manifest.arms
        wanted = ((case.id, arm.name, n) for n in range(1, settings.runs + 1) for case in cases for arm in arms)
        runs = schedule.plan_runs(iteration, wanted)
        source = reuse.source_for(iteration) if settings.reuse else None
        reused = reuse.take_over(iteration, runs, source) if source else {}
        lapsed = reuse.carry_overrules(iteration, runs, source) if source else 0
        schedule.queue(iteration, runs)
    return Approval(Iteration(target), reused, source.path.name if source else "", lapsed)


def suite_title(reviewed: Review) -> str:
    return reviewed.suite.skill_name or reviewed.path.resolve().parent.name


def claim_workspace(reviewed: Review, settings: Settings, title: str, sources: Sequence[str]) -> Path:
    """Opens the workspace, once nothing stands against approval. A board asks this before any installer runs."""
    if reviewed.errors:
        raise BenchError(f"{reviewed.path}: {reviewed.errors[0].message} Run `validate` to see every error.")
    if not 1 <= settings.runs <= MAX_RUNS:
        raise BenchError(f"--runs is {settings.runs}. Give a number from 1 to {MAX_RUNS:,}.")
    root = (settings.workspace or freezing.default_workspace(title)).resolve()
    if any(os.path.isdir(source) and root.is_relative_to(source) for source in sources):
        raise BenchError(f"{root} lies inside the skill, which a bench never changes. Name a folder outside it.")
    freezing.open_workspace(root)
    return root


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


def _manifest(reviewed: Review, installs: Sequence[Install], settings: Settings, title: str) -> Manifest:
    seed = int.from_bytes(os.urandom(4), "big") if settings.seed is None else settings.seed
    return Manifest(
        created=now(),
        name=title,
        set_path=str(reviewed.path.resolve()),
        arms=tuple(install.arm for install in installs),
        runs=settings.runs,
        seed=seed,
        runner=settings.runner,
        model=settings.model,
        smoke=settings.smoke,
        site_port=_SITE_PORTS[seed % len(_SITE_PORTS)] if reviewed.suite.site else None,
    )


def _leaks(names: Sequence[str], root: Path) -> list[Flag]:
    """The ways in which a baseline sub-agent could learn of the skill."""
    flags = [
        Flag("installed-copy", f"the skill is installed at {path}, where a general sub-agent would see it")
        for path in installed_copies(names, (Path.cwd(), root))
    ]
    if any(name in part for name in names if len(name) > 4 for part in root.parts):
        flags.append(
            Flag("telling-path", "the workspace's path holds the skill's name, and a baseline sees its own path")
        )
    return flags
