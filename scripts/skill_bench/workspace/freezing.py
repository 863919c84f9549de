"""Making a workspace, and freezing a set and its skills into a new iteration."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..errors import BenchError
from ..model import Arm, Case, Input, Suite
from ..skills.surroundings import Surroundings
from . import codec, files
from .installs import LARGE_BYTES, Install, hash_of, shared_folder, surroundings_file
from .iteration import Iteration, digest_of, sha
from .layout import BENCH, FORMAT, STAMP, check_format, isolate_from_git, iterations, new_id
from .manifest import Manifest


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
    isolate_from_git(root)


@contextmanager
def staging(root: Path) -> Iterator[tuple[Path, Path]]:
    """Yields a folder to build in, and the iteration that it becomes once the block ends well."""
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


def freeze(draft: Path, manifest: Manifest, suite: Suite, installs: Sequence[Install]) -> Iteration:
    """Copies a set and its arms' files into `draft`, and records their hashes."""
    codec.save(draft / "iteration.json", _Freezer(draft).bench(manifest, suite, installs), sync=True)
    iteration = Iteration(draft)
    iteration.save_plan([])
    iteration.save_packets([])
    return iteration


def add_arm(iteration: Iteration, arm: Arm, install: Install) -> None:
    """Freezes one more arm. Its files count only once the manifest names it, so a kill in between is harmless."""
    manifest = iteration.manifest = Iteration(iteration.path).manifest  # another command may have saved one
    if all(each.name != arm.name for each in manifest.arms):
        freezer = _Freezer(iteration.path)
        arms = (*manifest.arms, freezer.arm(arm, install))
        iteration.save_manifest(replace(manifest, arms=arms, frozen={**manifest.frozen, **freezer.hashes}))


def case_dirs(suite: Suite, stage: str) -> dict[str, str]:
    """Each case's folder. Confirming runs are kept out of the folders that skill-creator averages."""
    prefix = "" if stage == BENCH else f"{stage}/"
    return {
        str(case.id): f"{prefix}eval-{number:02d}-{slug(case.name or str(case.id)) or 'case'}"
        for number, case in enumerate(suite.cases, 1)
    }


def setup_by_content(case: Case) -> tuple[tuple[str, ...], ...]:
    """A case's setup, with a script's hash in place of its absolute path, which differs between copies of a set."""
    return tuple(
        (*words[:1], *((os.path.isabs(word) and hash_of(word)) or word for word in words[1:])) for words in case.setup
    )


def slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:64].strip("-")


class _Freezer:
    """Copies files into a draft of an iteration, and notes their hashes."""

    def __init__(self, draft: Path) -> None:
        self.draft = draft
        self.hashes: dict[str, str] = {}
        self.module_folders: dict[Path, str] = {}
        self.large: dict[str, Path] = {}  # the first frozen copy of each large file, by its hash

    def bench(self, manifest: Manifest, suite: Suite, installs: Sequence[Install]) -> Manifest:
        site = self.inputs(suite.site, "inputs/site")
        cases = tuple(self.case(case, f"inputs/{number:02d}") for number, case in enumerate(suite.cases, 1))
        probes = tuple(self.case(probe, f"inputs/probe-{number:02d}") for number, probe in enumerate(suite.probes, 1))
        self.put(
            "set.json",
            json.dumps(codec.plain(replace(suite, cases=cases, probes=probes, site=site)), indent=1).encode(),
        )
        by_name = {install.arm.name: install for install in installs}
        arms = tuple(self.arm(arm, by_name.get(arm.name, Install(arm, {}))) for arm in manifest.arms)
        tasks = {str(case.id): self.task_digest(case, site) for case in cases}
        return replace(manifest, arms=arms, frozen=self.hashes, tasks=tasks)

    def put(self, name: str, content: bytes) -> Path:
        files.write(self.draft / name, content)
        self.hashes[name] = sha(content)
        return Path(name)

    def copy(self, name: str, source: Path) -> Path:
        """Freezes a file. A large one that this iteration or the last already holds is linked, not copied."""
        if source.stat().st_size < LARGE_BYTES:
            self.put(name, source.read_bytes())
        else:
            digest = self.hashes[name] = hash_of(source)
            last = [path / name for path in iterations(self.draft.parent)[-1:]]
            _link_or_copy(source, self.draft / name, digest, [self.large[digest]] if digest in self.large else last)
            self.large[digest] = self.draft / name
        if os.access(source, os.X_OK):
            (self.draft / name).chmod(0o755)
        return Path(name)

    def inputs(self, inputs: Sequence[Input], folder: str) -> tuple[Input, ...]:
        named = ((each, f"{folder}/{each.name}") for each in inputs)
        return tuple(
            Input(each.name, self.copy(name, each.path) if each.path else self.put(name, each.read()))
            for each, name in named
        )

    def case(self, case: Case, folder: str) -> Case:
        modules = {name: self.module(path) for name, path in case.modules.items()}
        return replace(case, inputs=self.inputs(case.inputs, folder), modules=modules)

    def module(self, path: Path) -> Path:
        """Freezes a module, with the files that it imports beside it."""
        from ..testset.user_code import local_imports  # slow to import, and few commands freeze a module

        folder = self.module_folders.setdefault(path.parent, f"inputs/code-{len(self.module_folders) + 1}")
        if f"{folder}/{path.name}" not in self.hashes:
            for each in (path, *local_imports(path)):
                self.put(f"{folder}/{each.relative_to(path.parent).as_posix()}", each.read_bytes())
        return Path(folder, path.name)

    def arm(self, arm: Arm, install: Install) -> Arm:
        """Freezes an arm. Its digest covers all that a run is given, so a baseline in other surroundings runs anew."""
        given = self.tree(f"skill/{arm.name}", install.files)
        if install.surroundings != Surroundings():
            self.put(surroundings_file(arm.name), json.dumps(codec.plain(install.surroundings)).encode())
            shared = self.tree(shared_folder(arm.name), install.shared)
            given[""] = digest_of([shared, replace(install.surroundings, home="")])
        names = tuple(dict.fromkeys(name.split("/")[0] for name in install.files))
        return replace(arm, skills=names, digest=digest_of(given) if given else "")

    def tree(self, folder: str, sources: Mapping[str, Path]) -> dict[str, str]:
        return {
            name: self.hashes[self.copy(f"{folder}/{name}", path).as_posix()] + " executable" * os.access(path, os.X_OK)
            for name, path in sources.items()
        }

    def task_digest(self, case: Case, site: Sequence[Input]) -> str:
        given = [
            {each.name: self.hashes[each.path.as_posix()] for each in group if each.path}
            for group in (case.inputs, site)
        ]
        later = [case.user, setup_by_content(case)] if case.user or case.setup else []  # format 1 had neither
        return digest_of([case.prompt, given, case.replies, case.tools, case.mcp, case.max_turns, *later])


def _link_or_copy(source: Path, target: Path, digest: str, twins: Sequence[Path]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    for twin in twins:
        with suppress(OSError):  # a disk with no hard links
            if os.access(twin, os.X_OK) == os.access(source, os.X_OK) and hash_of(twin) == digest:
                return os.link(twin, target)
    shutil.copyfile(source, target)
    return None
