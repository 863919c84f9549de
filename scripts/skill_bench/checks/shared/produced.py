"""Finds and reads the files that a run produced. Globs are matched against names, never against the disk."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, Optional

from ...formats.documents import MAX_BYTES, Document, is_binary_name, is_plain, read_document
from ...formats.ignored_paths import IGNORED_NAMES
from ...formats.secrets import is_secret_file
from ...model import Answer, Case, Input
from ..protocol import Finding

CONVERSATION = "conversation.md"
MISNAMED = "is empty or plain text, and not the kind of file that its name says."

_VISIBLE = (".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp")
_MAX_ALTERNATIVES = 256
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def glob_problems(spec: Mapping[str, Any], key: str) -> list[str]:
    glob = spec.get(key)
    if not isinstance(glob, str) or not glob.strip():
        return [f'"{key}" must be a file name or a glob, such as "report.md" or "*.csv"']
    if re.match(r"[/\\]|~/|[A-Za-z]:[/\\]", glob) or ".." in re.split(r"[/\\]", glob):
        return [f'"{key}" leads outside the run\'s folder; give a path inside it, such as "out/report.md"']
    if glob.removeprefix("./").lower() == "answer.md":
        return [
            f'"{key}" is answer.md, which is the answer itself and never a produced file; '
            'check the answer with no "in", or ask for another name.'
        ]
    if len(_alternatives(glob)) > _MAX_ALTERNATIVES:
        return [f'"{key}" has more than {_MAX_ALTERNATIVES} alternatives in braces; use * instead']
    if unseen := IGNORED_NAMES.intersection(re.split(r"[/\\]", glob)):
        return [f'"{key}" names {min(unseen)}, which is never collected from a run; use a "tool" check instead.']
    return []


def matching(answer: Answer, glob: str) -> list[str]:
    """The produced files that a glob matches. As in .gitignore, one without a slash matches in any folder."""
    globs = [_segments(alternative) for alternative in _alternatives(glob.replace("\\", "/"))]
    return sorted(name for name in answer.files if any(_matches(parts, name.split("/")) for parts in globs))


def for_glob(case: Case, answer: Answer, glob: str) -> Answer:
    """The answer less our record of its conversation, unless the glob names that: "*.md" asks what the run made."""
    if not (case.replies or case.user) or CONVERSATION in glob:
        return answer
    return replace(answer, files={name: path for name, path in answer.files.items() if name != CONVERSATION})


def read(answer: Answer, names: Sequence[str]) -> tuple[dict[str, Document], list[str]]:
    """Each file that has a text, and the names of the rest."""
    documents = {}
    for name in names:
        if document := read_document(name, _start(answer, name, MAX_BYTES + 1)):
            documents[name] = document
    return documents, [name for name in names if name not in documents]


def untouched(case: Case, answer: Answer, glob: str) -> Optional[Input]:
    """The input that a glob such as "./notes.txt" names by its very place, unless the run deleted it."""
    kept = (given for given in case.inputs if given.name not in answer.trace.deleted)
    return next((given for given in kept if glob == f"./{given.name}"), None)


def genuine(answer: Answer, names: Sequence[str]) -> list[str]:
    """The files that are what their names say: Markdown that is saved as a.docx is no Word file."""
    return [name for name in names if not (is_binary_name(name) and is_plain(_start(answer, name, 1024)))]


def unread(names: Sequence[str]) -> Finding:
    """The verdict that rests on files without text. A grader can look at a PDF or a picture, but at nothing else."""
    if all(name.lower().endswith(_VISIBLE) for name in names):
        return Finding("deferred", "Code cannot read a PDF or a picture, so look at the file.")
    return Finding("ungraded", f"The text of {listed(names)} cannot be read.")


def without_secrets(finding: Finding, names: Iterable[str]) -> Finding:
    """A finding about files, with its evidence withheld if one is a secret file, which no grader is shown either."""
    secret = [name for name in names if is_secret_file(name)]
    if not secret:
        return finding
    verdict = "ungraded" if finding.verdict == "deferred" else finding.verdict
    return Finding(verdict, f"The evidence is withheld, since {listed(secret)} may hold secrets.", finding.value)


def none_genuine(names: Sequence[str]) -> str:
    return f"{listed(names)} {MISNAMED}"


def _start(answer: Answer, name: str, size: int) -> bytes:
    with answer.files[name].open("rb") as file:
        return file.read(size)


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def none_matches(answer: Answer, glob: str) -> str:
    return f"No produced file matches {glob}. The run produced {listed(sorted(answer.files)) or 'no files'}."


def _alternatives(glob: str) -> list[str]:
    """Spells out "*.{md,txt}", and gives up past the limit."""
    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) <= _MAX_ALTERNATIVES:
        current = waiting.pop()
        if braces := _BRACES.search(current):
            waiting += [current[: braces.start()] + word + current[braces.end() :] for word in braces[1].split(",")]
        else:
            done.append(current)
    return done


def _segments(glob: str) -> list[str]:
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    anywhere = [] if "/" in glob.rstrip("/") else ["**"]
    is_folder = glob.endswith("/")
    may_be_folder = bool(parts) and "*" not in parts[-1]  # "src/*" stops at one level
    return anywhere + parts + (["*", "**"] if is_folder else ["**"] if may_be_folder else [])


def _matches(globs: Sequence[str], parts: Sequence[str]) -> bool:
    """Whether a path's parts match a glob's. Equality is tried first, for names such as [id].tsx."""
    depths = {0}
    for glob in globs:
        if glob == "**":
            depths = set(range(min(depths), len(parts) + 1))
        else:
            depths = {n + 1 for n in depths if n < len(parts) and (parts[n] == glob or fnmatchcase(parts[n], glob))}
        if not depths:
            return False
    return len(parts) in depths
