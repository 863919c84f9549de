"""Fetching one entrant into a scratch folder. No shell is used, and no installer gets the user's home or secrets."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import BenchError
from ..processes.execute import execute
from ..skills.snapshot import find_skills
from ..testset.roster import GIT, NPM, SKILLS_CLI, Entrant

TIMEOUT_SECONDS = 600
_CLONE = "../source"  # as seen from the empty project folder, in which every command runs
_INHERITED = re.compile(
    r"PATH|PATHEXT|SYSTEMROOT|COMSPEC|LANG|LC_\w+|(HTTPS?|ALL|NO)_PROXY"
    r"|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_SSL_CA(INFO|PATH)",
    re.I,
)
_SETTINGS = {
    "CI": "1",
    "NO_COLOR": "1",
    "DO_NOT_TRACK": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "npm_config_audit": "false",
    "npm_config_update_notifier": "false",
}


@dataclass(frozen=True)
class Fetched:
    skills: tuple[Path, ...]
    pin: str  # the commit and the package's version that were really got


def commands(entrant: Entrant) -> list[list[str]]:
    """All that installing an entrant runs. What the user is shown comes from here too."""
    if entrant.install == NPM:
        package = f"file:{entrant.location}" if os.path.isabs(entrant.location) else entrant.location
        return [["npx", "--yes", package, "init", "--yes"]]
    if entrant.install not in (GIT, SKILLS_CLI):
        return []
    extent = "--no-checkout" if entrant.ref else "--depth=1"
    steps = [["git", "clone", "--quiet", extent, "--", entrant.location, _CLONE]]
    if entrant.ref:
        steps.append(["git", "-C", _CLONE, "checkout", "--quiet", entrant.ref, "--"])
    if entrant.install == SKILLS_CLI:
        entered = f"{_CLONE}/{entrant.path}".rstrip("/")
        steps.append(["npx", "--yes", "skills", "add", entered, "--agent", "claude-code", "--yes"])
    return steps


def fetch(entrant: Entrant, scratch: Path) -> Fetched:
    """Runs an entrant's installer in `scratch`, a folder to be made, and finds the skills that it left there."""
    project, home = scratch / "project", scratch / "home"
    for folder in (project, home, scratch / "tmp"):
        folder.mkdir(parents=True)
    (project / "package.json").write_text("{}\n", "utf-8")  # or npm looks for a project in the folders above
    env = _environment(scratch)
    if entrant.install != GIT:
        env["npm_config_registry"] = _registry(project)
    for argv in commands(entrant):
        _run(argv, project, env)
    pins = []
    if entrant.install != NPM:
        pins.append(f"commit {_run(['git', '-C', _CLONE, 'rev-parse', 'HEAD'], project, env)}")
    if entrant.install == GIT:
        folders = [scratch / "source" / entrant.path]
    else:
        pins += _packages_run(Path(env["npm_config_cache"]))
        folders = [project / ".claude" / "skills", project, home / ".claude" / "skills"]
    return Fetched(_skills_in(folders, scratch), ", ".join(pins))


def _environment(scratch: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    homes = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(scratch / "home"))
    temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / "tmp"))
    return {**inherited, **homes, **temporary, **_SETTINGS, "npm_config_cache": str(scratch / "npm")}


def _registry(folder: Path) -> str:
    """The user's npm registry, less any password. No other setting of theirs is carried over."""
    address = _run(["npm", "config", "get", "registry"], folder, os.environ).rpartition("\n")[2]
    return re.sub(r"//[^/@]*@", "//", address)


def _run(argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> str:
    ran = execute(argv, folder, TIMEOUT_SECONDS, env=env)
    if ran.exit_status != 0:
        said = " ".join(f"{ran.stdout}\n{ran.stderr}".split())[-400:]
        if ran.problem:
            raise BenchError(f"`{' '.join(argv)}` did not finish: {ran.problem}. {said}".strip())
        raise BenchError(
            f"`{' '.join(argv)}` exited with {ran.exit_status}: {said.rstrip('.') or 'it gave no reason'}."
        )
    return ran.stdout.strip()


def _packages_run(cache: Path) -> list[str]:
    """NAME@VERSION of what npx resolved, from the project that it keeps in its cache."""
    found = []
    for project in sorted(cache.glob("_npx/*/package.json")):
        try:
            for name in json.loads(project.read_bytes())["dependencies"]:
                package = json.loads((project.parent / "node_modules" / name / "package.json").read_bytes())
                found.append(f"{name}@{package['version']}")
        except (OSError, ValueError, KeyError, TypeError):
            continue  # the hash of the files is recorded in any case
    return found


def _skills_in(folders: Sequence[Path], scratch: Path) -> tuple[Path, ...]:
    """The skills of the first folder that has any. A link must not pass off the user's own files as an entrant."""
    for folder in folders:
        skills = find_skills(folder) if folder.is_dir() else []
        for skill in skills:
            if not skill.resolve().is_relative_to(scratch.resolve()):
                raise BenchError(f"its skill {skill.name} is a link that leads outside what was fetched.")
        if skills:
            return tuple(skills)
    return ()
