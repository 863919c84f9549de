"""Making a workspace, and freezing a set and its skills into a new iteration."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..model import Arm, Case, Input, Suite
from . import codec, files, folders
from .iteration import Iteration, Manifest, digest_of, sha
from .layout import BENCH, FORMAT, STAMP, check_format, iterations, new_id


def default_workspace(name: str) -> Path:
    """A folder whose path does not hold the skill's name, and that clutters no skill or skills folder."""
    here, leaf = Path.cwd(), f"bench-{sha(name)[:6]}"
    in_skill = any((folder / "SKILL.md").is_file() or folder.name == "skills" for folder in (here, *here.parents))
    return Path.home() / "bench-workspaces" / leaf if in_skill or name in here.parts else here / leaf


def open_workspace(root: Path) -> None:
    """Makes the workspace if need be. A folder that holds anything else is refused."""
    stamp = root / STAMP
    root.mkdir(parents=True, exist_ok=True)
    names = [name for name in os.listdir(root) if not name.startswith(".")]
    if stamp.name in names:
        check_format(stamp)
    elif names and not any((path / "packets.json").is_file() for path in iterations(root)):
        raise BenchError(f"{root} is not empty and is not a workspace. Name a new or empty folder.")
    else:
        codec.save(stamp, {"format": FORMAT}, sync=True)
    folders.isolate_from_git(root)


@contextmanager
def staging(root: Path) -> Iterator[tuple[Path, Path]]:
    """A folder to build in, and the iteration that it becomes once the block ends well."""
    with files.locked(root / ".lock"):
        for leftover in root.glob(f"{files.TEMPORARY}iteration-*"):
            shutil.rmtree(leftover)
        earlier = iterations(root)
        target = root / f"iteration-{int(earlier[-1].name.split('-')[1]) + 1 if earlier else 1}"
        draft = root / f"{files.TEMPORARY}iteration-{new_id()}"
        try:
            yield draft, target
            files.replace(draft, target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def freeze(draft: Path, manifest: Manifest, suite: Suite, skills: Mapping[str, Mapping[str, Path]]) -> Iteration:
    """`skills` holds each arm's files as SKILL/FILE."""
    freezer = _Freezer(draft)
    site = freezer.inputs(suite.site, "inputs/site")
    cases = tuple(freezer.case(case, f"inputs/{number:02d}") for number, case in enumerate(suite.cases, 1))
    probes = tuple(freezer.case(probe, f"inputs/probe-{number:02d}") for number, probe in enumerate(suite.probes, 1))
    freezer.put(
        "set.json", json.dumps(codec.plain(replace(suite, cases=cases, probes=probes, site=site)), indent=1).encode()
    )
    arms = tuple(freezer.arm(arm, skills.get(arm.name, {})) for arm in manifest.arms)
    tasks = {str(case.id): freezer.task_digest(case, site) for case in cases}
    codec.save(draft / "iteration.json", replace(manifest, arms=arms, frozen=freezer.hashes, tasks=tasks), sync=True)
    iteration = Iteration(draft)
    iteration.save_plan([])
    iteration.save_packets([])
    return iteration


def add_arm(iteration: Iteration, arm: Arm, skill_files: Mapping[str, Path]) -> None:
    """Freezes one more arm. Its files count only once the manifest names it, so a kill in between is harmless."""
    manifest = iteration.manifest = Iteration(iteration.path).manifest  # another command may have saved one
    if all(each.name != arm.name for each in manifest.arms):
        freezer = _Freezer(iteration.path)
        arms = (*manifest.arms, freezer.arm(arm, skill_files))
        iteration.save_manifest(replace(manifest, arms=arms, frozen={**manifest.frozen, **freezer.hashes}))


def case_dirs(suite: Suite, stage: str) -> dict[str, str]:
    """Each case's folder. Confirming runs are kept out of the folders that skill-creator averages."""
    prefix = "" if stage == BENCH else f"{stage}/"
    return {
        str(case.id): f"{prefix}eval-{number:02d}-{slug(case.name or str(case.id)) or 'case'}"
        for number, case in enumerate(suite.cases, 1)
    }


def slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:64].strip("-")


class _Freezer:
    def __init__(self, draft: Path) -> None:
        self.draft = draft
        self.hashes: dict[str, str] = {}
        self.module_folders: dict[Path, str] = {}

    def put(self, name: str, content: bytes, like: Optional[Path] = None) -> Path:
        files.write(self.draft / name, content)
        if like and os.access(like, os.X_OK):
            (self.draft / name).chmod(0o755)
        self.hashes[name] = sha(content)
        return Path(name)

    def inputs(self, inputs: Sequence[Input], folder: str) -> tuple[Input, ...]:
        return tuple(Input(each.name, self.put(f"{folder}/{each.name}", each.read(), each.path)) for each in inputs)

    def case(self, case: Case, folder: str) -> Case:
        modules = {name: self.module(path) for name, path in case.modules.items()}
        return replace(case, inputs=self.inputs(case.inputs, folder), modules=modules)

    def module(self, path: Path) -> Path:
        """A module keeps the files that it imports beside it."""
        from ..testset.user_code import local_imports  # slow to import, and few commands freeze a module

        folder = self.module_folders.setdefault(path.parent, f"inputs/code-{len(self.module_folders) + 1}")
        if f"{folder}/{path.name}" not in self.hashes:
            for each in (path, *local_imports(path)):
                self.put(f"{folder}/{each.relative_to(path.parent).as_posix()}", each.read_bytes())
        return Path(folder, path.name)

    def arm(self, arm: Arm, skill_files: Mapping[str, Path]) -> Arm:
        hashes = {}
        for name, path in skill_files.items():
            frozen = self.put(f"skill/{arm.name}/{name}", path.read_bytes(), path)
            hashes[name] = self.hashes[frozen.as_posix()] + " executable" * os.access(path, os.X_OK)
        names = tuple(dict.fromkeys(name.split("/")[0] for name in skill_files))
        return replace(arm, skills=names, digest=digest_of(hashes) if hashes else "")

    def task_digest(self, case: Case, site: Sequence[Input]) -> str:
        given = [
            {each.name: self.hashes[each.path.as_posix()] for each in group if each.path}
            for group in (case.inputs, site)
        ]
        return digest_of([case.prompt, given, case.replies, case.tools, case.mcp, case.max_turns])
