"""The list of a board's entrants. Reading it fetches nothing and runs nothing."""

import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Optional

from ..errors import BenchError
from ..formats import loose_json
from ..model import OLD_SKILL, WITH_SKILL, WITHOUT_SKILL, Problem
from .fields import Fields, Log, did_you_mean

NONE, FOLDER, GIT, SKILLS_CLI, NPM = "none", "folder", "git", "skills-cli", "npm"
MAX_ENTRANTS = 200

_KINDS = {NONE: NONE, FOLDER: FOLDER, GIT: GIT, "git-skill-md": GIT, SKILLS_CLI: SKILLS_CLI, NPM: NPM}
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_GITHUB_NAME = re.compile(r"[A-Za-z0-9][\w-]*/[\w.-]+", re.A)
_GIT_URL = re.compile(r"(https?|git|file)://[^@\s]+|ssh://(\w+@)?\w[^@\s]+|\w+@\w[\w.-]*:[^@\s]+")
_GIT_REF = re.compile(r"\w[\w./+@-]*")
_NPM_PACKAGE = re.compile(r"(@\w[\w.-]*/)?\w[\w.-]*(@\w[\w.+-]*)?", re.A)


@dataclass(frozen=True)
class Entrant:
    id: str  # safe as a folder's name
    name: str
    install: str
    location: str = ""  # an absolute path, a URL or a package's name
    ref: str = ""  # a commit, tag or branch
    path: str = ""  # the part of a folder or repository that is entered

    @property
    def source(self) -> str:
        """All that was asked for, on one line. A folder is its path, so that the bench can watch it."""
        if self.install == FOLDER:
            return str(Path(self.location, self.path))
        parts = (self.install, self.location, self.ref and f"at {self.ref}", self.path and f"in {self.path}")
        return " ".join(filter(None, parts)) if self.install != NONE else ""


@dataclass(frozen=True)
class Roster:
    """Exactly one entrant installs nothing. Only a roster without errors may be installed."""

    path: Path
    entrants: tuple[Entrant, ...]
    problems: tuple[Problem, ...]


def read_roster(path: Path) -> Roster:
    log = Log().at(path.name)
    folder = Path(os.path.abspath(path)).parent
    entries = _entries(path)
    read = (_entrant(entry, position, folder, log) for position, entry in enumerate(entries, 1))
    entrants = [entrant for entrant in read if entrant]
    baselines = sum(entrant.install == NONE for entrant in entrants)
    if baselines > 1:
        log.error("bad-entrant", f"{baselines} entrants install nothing. Keep one, as the baseline.")
    if baselines == len(entries):
        log.error("bad-entrant", "no entrant installs a skill. Add one.")
    if not baselines:
        entrants.append(Entrant(WITHOUT_SKILL, "No skill", NONE))
    for name, count in Counter(entrant.id for entrant in entrants).items():
        if count > 1:
            log.error("duplicate-id", f"{count} entrants would have the folder {name!r}. Give each its own id.")
    return Roster(path, tuple(entrants), tuple(log.problems))


def _entries(path: Path) -> list[object]:
    if not path.is_file():
        raise BenchError(f"{path}: no such file. Name the JSON file that lists the entrants.")
    with path.open("rb") as file:
        document = loose_json.parse(file.read(loose_json.MAX_BYTES + 1), str(path))
    entries = document.get("skills") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        shape = '{"skills": [{"id": ..., "install": ..., "repo": ...}]}'
        raise BenchError(f"{path}: not a list of entrants. It needs {shape}.")
    if len(entries) > MAX_ENTRANTS:
        raise BenchError(f"{path}: {len(entries):,} entrants, and the limit is {MAX_ENTRANTS}. Split the list.")
    return entries


def _entrant(entry: object, position: int, folder: Path, log: Log) -> Optional[Entrant]:
    if not isinstance(entry, dict):
        log.error("bad-entrant", f"entrant {position} must be an object with 'id', 'install' and 'repo'.")
        return None
    fields = Fields(entry, log.at(f"entrant {str(entry.get('id') or position)[:60]}"))
    fields.allow("notes")
    given_id, name, install, repo, ref, path = (
        fields.text(key).strip() for key in ("id", "name", "install", "repo", "ref", "path")
    )
    fields.finish()
    try:
        kind = _kind(install)
        entrant = Entrant(_safe_id(given_id or name, kind), " ".join((name or given_id).split()), kind)
        if kind == NONE and repo:
            raise BenchError("it has a 'repo' and installs nothing. Say in 'install' how to get it.")
        if kind != NONE:
            entrant = replace(entrant, location=_location(kind, repo, folder))
        return replace(entrant, ref=_ref(kind, ref), path=_inner_path(kind, path))
    except BenchError as error:
        fields.log.error("bad-entrant", str(error))
        return None


def _kind(install: str) -> str:
    if install.lower() not in _KINDS:
        hint = did_you_mean(install, frozenset(_KINDS))
        raise BenchError(f"'install' must be one of {', '.join(dict.fromkeys(_KINDS.values()))}.{hint}")
    return _KINDS[install.lower()]


def _safe_id(given: str, kind: str) -> str:
    name = "-".join(re.findall("[a-z0-9_]+", given.lower()))[:64].strip("-")
    if not name:
        raise BenchError("it needs an 'id' with a letter from a to z or a digit in it, to name its folders.")
    if name in (WITH_SKILL, OLD_SKILL) or (name == WITHOUT_SKILL and kind != NONE):
        raise BenchError(f"the id {name!r} has a meaning of its own in a bench. Choose another.")
    return f"{name}-skill" if _WINDOWS_DEVICE.fullmatch(name) else name


def _location(kind: str, repo: str, folder: Path) -> str:
    """Where an entrant comes from. A folder beside the list wins over a remote of the same name."""
    if not repo or not repo.isprintable():
        raise BenchError("it needs a 'repo', on one line: a path, a repository or a package.")
    local = os.path.join(folder, os.path.expanduser(repo.replace("\\", "/")))
    if kind == NPM and _NPM_PACKAGE.fullmatch(repo) and not repo.endswith((".tgz", ".tar.gz")):
        if os.path.isfile(os.path.join(local, "package.json")):
            raise BenchError(f"a package lies beside the list. Write ./{repo} for it, or {repo}@VERSION for npm's.")
        return repo
    if os.path.isdir(local) or (kind != FOLDER and os.path.isfile(local)):
        return os.path.realpath(local)
    if kind == FOLDER:
        raise BenchError(f"there is no folder {os.path.normpath(local)}. Paths start from the list's folder.")
    if kind == NPM:
        raise BenchError("'repo' must be NAME, NAME@VERSION, or the path of a package or its .tgz that exists.")
    if _GIT_URL.fullmatch(repo):
        return repo
    if _GITHUB_NAME.fullmatch(repo):
        return f"https://github.com/{repo}"
    raise BenchError("'repo' must be OWNER/NAME on GitHub, a git URL with no password in it, or a path that exists.")


def _ref(kind: str, ref: str) -> str:
    if ref and kind not in (GIT, SKILLS_CLI):
        raise BenchError("only a repository has a 'ref'. A package is pinned in 'repo', as NAME@VERSION.")
    if ref and not _GIT_REF.fullmatch(ref):
        raise BenchError("'ref' must be a commit, a tag or a branch.")
    return ref


def _inner_path(kind: str, path: str) -> str:
    inner = PurePosixPath(path.replace("\\", "/"))
    if path and kind in (NONE, NPM):
        raise BenchError("only a folder or a repository has a 'path'. Remove it.")
    if inner.is_absolute() or ".." in inner.parts or ":" in path or not path.isprintable():
        raise BenchError("'path' must be a folder inside 'repo'.")
    return "/".join(inner.parts)
