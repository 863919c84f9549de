"""Approval: freezing a set and its skills, and planning the runs."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..lint.cost import Mode, Plan
from ..lint.review import Review
from ..model import DEFAULT_RUNS, OLD_SKILL, WITH_SKILL, Arm, Flag
from ..processes.temporary import temporary_folder
from ..scoring.effects import most_further_runs
from ..skills.installed import installed_copies
from ..workspace import files, freezing, starting_state
from ..workspace.installs import Install, disk_bytes
from ..workspace.iteration import Iteration, now
from ..workspace.layout import UNATTENDED, Run, iterations
from ..workspace.manifest import Manifest
from . import ablation, reuse, schedule
from .arm_notes import notes
from .arms import other_version, skill_arms
from .subagent_access import rules_in_reach

UNDELIVERED = ".undelivered"  # marks an iteration whose report `run` has yet to print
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
    quick: bool = False
    cases: Sequence[str] = ()  # the ids of the only cases to bench
    against: Optional[Path] = None  # another version of the skill, as the baseline
    imported: str = ""
    ablate: bool = False  # also bench the skill less each section and page

    @property
    def mode(self) -> Mode:
        return "smoke" if self.smoke else "quick" if self.quick else "full"


@dataclass(frozen=True)
class Approval:
    iteration: Iteration
    reused: Mapping[str, int]  # how many stored answers each arm took over
    reused_from: str
    lapsed: int = 0  # overrules on those answers whose items have changed


def installs_for(reviewed: Review, settings: Settings) -> list[Install]:
    """The arms of one skill's bench."""
    if settings.ablate and settings.smoke:
        raise BenchError("--ablate needs a fresh agent for each run, and --smoke is for a chat with none. Drop one.")
    alone = settings.smoke or settings.quick
    if settings.against is None:
        return skill_arms(reviewed, smoke=alone)
    if alone:
        raise BenchError("A quick bench or a smoke test has one arm, so it cannot compare versions. Drop --against.")
    (new,) = skill_arms(reviewed, smoke=True)
    return [new, other_version(new, Arm(OLD_SKILL, "baseline"), settings.against, reviewed)]


def narrowed(reviewed: Review, names: Sequence[str]) -> Review:
    """The review with only the cases named, or all if none is."""
    known = [str(case.id) for case in reviewed.suite.cases]
    if not names or reviewed.errors:
        return reviewed
    if unknown := [name for name in names if name not in known]:
        raise BenchError(f"{reviewed.path} has no case {unknown[0]}. It has: {', '.join(known[:20])}.")
    cases = tuple(case for case in reviewed.suite.cases if str(case.id) in names)
    problems = tuple(each for each in reviewed.problems if each.case is None or str(each.case) in names)
    return replace(reviewed, suite=replace(reviewed.suite, cases=cases), problems=problems)


def approve(reviewed: Review, installs: Sequence[Install], settings: Settings) -> Approval:
    """Freezes a set and its arms into a new iteration, and plans its runs. It appears whole or not at all."""
    title = _title(reviewed, installs)
    root = claim_workspace(reviewed, settings, title, [install.arm.source for install in installs])
    with freezing.staging(root) as (draft, target):
        iteration = _freeze(draft, reviewed, installs, settings, root)
        starting_state.build(iteration.path, iteration.suite.cases)
        runs = [] if settings.imported else _planned(iteration)  # `import` plans just the runs that it has
        stored = reuse.find(iteration, runs, root) if settings.reuse else {}
        lapsed = reuse.take_over(iteration, stored)
        schedule.queue(iteration, [*runs, *ablation.first_runs(iteration)])
    sources = ", ".join(dict.fromkeys(each.source.path.name for each in stored.values()))
    return Approval(Iteration(target), Counter(run.arm for run in stored), sources, lapsed)


def forecast(reviewed: Review, settings: Settings, *, resume: bool = False, installs: Sequence[Install] = ()) -> Plan:
    """What approving one skill's bench would take, or its refusal. It changes no workspace and runs no code of the set.

    With `resume`, an unfinished iteration of this very bench counts as taken up again.
    """
    installs = installs or installs_for(reviewed, settings)
    root = workspace_for(reviewed, installs, settings)
    plan = Plan(settings.runs, len(installs), mode=settings.mode)
    with _draft(reviewed, installs, settings, root) as draft:
        if sections := len(draft.manifest.sections):
            further = most_further_runs(sections, len(draft.suite.cases), settings.runs)
            plan = replace(plan, sections=sections, further_runs=further)
        if resume and (earlier := _resumable_iteration(draft, root)):
            first = {run.result_dir for run in (*_planned(draft), *ablation.first_runs(draft))}
            done = first.intersection(
                run.result_dir for run in earlier.plan() if run.given_up or earlier.is_recorded(run)
            )
            return replace(plan, reused=len(done), resumed=True)
        runs = _planned(draft)
        stored = reuse.find(draft, runs, root) if settings.reuse else {}
        fresh = [*(run for run in runs if run not in stored), *ablation.first_runs(draft)]
        return replace(plan, reused=len(stored), disk_bytes=_disk_bytes(draft, fresh))


def resume_or_approve(reviewed: Review, installs: Sequence[Install], settings: Settings) -> tuple[Iteration, bool]:
    """The iteration for `run` to work on, and whether it is resumed. Two commands at once get the same one."""
    root = claim_workspace(reviewed, settings, _title(reviewed, installs), [each.arm.source for each in installs])
    with files.locked(root / ".lock"):
        if iterations(root):
            with _draft(reviewed, installs, settings, root) as draft:
                if earlier := _resumable_iteration(draft, root):
                    return earlier, True
        return approve(reviewed, installs, settings).iteration, False


def _resumable_iteration(draft: Iteration, root: Path) -> Optional[Iteration]:
    """The workspace's latest iteration, if it is the draft's bench and its report has not reached the user."""
    for path in iterations(root)[-1:]:
        with suppress(BenchError):
            latest = Iteration(path)
            old, new = latest.manifest, draft.manifest
            is_unfinished = latest.view(UNDELIVERED).exists() or not latest.view("report.json").exists()
            if (
                is_unfinished
                and (old.runner, old.model, old.sections) == (new.runner, new.model, new.sections)
                and reuse.is_same_bench(draft, latest)
            ):
                return latest
    return None


@contextmanager
def _draft(reviewed: Review, installs: Sequence[Install], settings: Settings, root: Path) -> Iterator[Iteration]:
    """The iteration that approval would make, in a temporary folder."""
    with temporary_folder() as folder:
        yield _freeze(folder / "draft", reviewed, installs, settings, root)


def _freeze(folder: Path, reviewed: Review, installs: Sequence[Install], settings: Settings, root: Path) -> Iteration:
    warnings = [] if settings.imported else notes(installs, settings.runner)
    if settings.runner not in UNATTENDED and not settings.smoke and not settings.imported:
        warnings += rules_in_reach(root)
        if any(not install.files for install in installs):  # only a baseline can be helped
            warnings += _leaks(_skill_names(installs), root)
    manifest = replace(_manifest(reviewed, installs, settings, _title(reviewed, installs)), warnings=tuple(warnings))
    if not settings.ablate:
        return freezing.freeze(folder, manifest, reviewed.suite, installs)
    with temporary_folder() as scratch:
        less = ablation.arms_for(installs[0], scratch)
        installs = [*installs, *less.values()]
        manifest = replace(manifest, arms=tuple(install.arm for install in installs), sections=tuple(less))
        return freezing.freeze(folder, manifest, reviewed.suite, installs)


def _planned(iteration: Iteration) -> list[Run]:
    """Every run of a bench. Arms take turns, so that a slow or bad hour falls on all alike."""
    runs, cases, arms = iteration.manifest.runs, iteration.suite.cases, iteration.manifest.bench_arms
    wanted = ((case.id, arm.name, n) for n in range(1, runs + 1) for case in cases for arm in arms)
    return schedule.plan_runs(iteration, wanted)


def _disk_bytes(iteration: Iteration, runs: Sequence[Run]) -> int:
    """The frozen files, and a copy of its skill and inputs for each run that needs a folder."""
    inputs = {case.id: _size(each.path for each in case.inputs if each.path) for case in iteration.suite.cases}
    copies = disk_bytes(iteration, [run.arm for run in runs]) + sum(inputs[run.case] for run in runs)
    return _size(iteration.path / name for name in iteration.manifest.frozen) + copies * iteration.uses_folders


def _size(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths)


def _skill_names(installs: Sequence[Install]) -> list[str]:
    return list(dict.fromkeys(name.split("/")[0] for install in installs for name in install.files))


def _title(reviewed: Review, installs: Sequence[Install]) -> str:
    return _skill_names(installs)[0] if installs[0].arm.name == WITH_SKILL else suite_title(reviewed)


def suite_title(reviewed: Review) -> str:
    return reviewed.suite.skill_name or reviewed.path.resolve().parent.name


def workspace_for(reviewed: Review, installs: Sequence[Install], settings: Settings) -> Path:
    """Where approval would put this bench. Nothing is made."""
    return workspace_root(reviewed, settings, _title(reviewed, installs), [install.arm.source for install in installs])


def claim_workspace(reviewed: Review, settings: Settings, title: str, sources: Sequence[str]) -> Path:
    """Opens the workspace, once nothing stands against approval. A board asks this before any installer runs."""
    root = workspace_root(reviewed, settings, title, sources)
    freezing.open_workspace(root)
    return root


def workspace_root(reviewed: Review, settings: Settings, title: str, sources: Sequence[str]) -> Path:
    """The workspace's path, or the reason why approval would refuse. Nothing is made."""
    if reviewed.errors:
        raise BenchError(f"{reviewed.path}: {reviewed.errors[0].message} Run `validate` to see every error.")
    if not 1 <= settings.runs <= MAX_RUNS:
        raise BenchError(f"--runs is {settings.runs}. Give a number from 1 to {MAX_RUNS:,}.")
    root = (settings.workspace or freezing.default_workspace(title)).resolve()
    if any(os.path.isdir(source) and root.is_relative_to(source) for source in sources):
        raise BenchError(f"{root} lies inside the skill, which a bench never changes. Name a folder outside it.")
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
        quick=settings.quick,
        partial=bool(settings.cases),
        imported=settings.imported,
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
