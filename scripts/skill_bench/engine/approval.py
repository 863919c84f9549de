"""Approval: freezing a set and its skills, and planning the runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..lint.review import Review
from ..model import DEFAULT_RUNS, WITH_SKILL, Flag
from ..skills.installed import installed_copies
from ..workspace import freezing
from ..workspace.iteration import Iteration, Manifest, now
from . import reuse, schedule
from .arms import Install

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
class Approval:
    iteration: Iteration
    reused: Mapping[str, int]  # how many stored answers each arm took over
    reused_from: str
    lapsed: int = 0  # overrules on those answers whose items have changed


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
