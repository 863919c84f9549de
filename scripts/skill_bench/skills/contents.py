"""A skill as the audit sees it, and the remarks that the audit makes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Optional

from ..formats.passages import Passage, passages
from .frontmatter import SKILL_FILE, Skill, read_page, read_skill, split
from .snapshot import TEST_FOLDERS, listing

FRONT_PAGES = (SKILL_FILE, "README.md")

_PAGE_NAME = re.compile(r"(?<![\w.-])[\w.-]+\.md\b")
_SAMPLE_FOLDERS = frozenset({"assets", "examples", "example", "samples", "templates", "template", "benchmarks"})
_HISTORY = ("changelog", "changes", "history", "release")


@dataclass(frozen=True)
class Remark:
    """A finding fails the audit. Any other remark is a note: true, but perhaps intended."""

    code: str
    message: str
    file: str = SKILL_FILE
    line: Optional[int] = None
    is_finding: bool = True


@dataclass(frozen=True)
class Contents:
    skill: Skill
    files: Mapping[str, Path]
    outside_links: Sequence[str]
    pages: Mapping[str, Sequence[Passage]]  # SKILL.md, README.md, and each page that a reader is led to from them
    samples: Mapping[str, Sequence[Passage]]  # the sample pages that SKILL.md names: they hold rules, but no claims


def read_contents(folder: Path) -> Contents:
    skill, (files, outside_links) = read_skill(folder), listing(folder)
    unread = [name for name in files if name not in FRONT_PAGES and _is_manual(name)]
    pending = [name for name in FRONT_PAGES if name == SKILL_FILE or name in files]
    pages = {}
    while pending:
        page = pending.pop(0)
        text = read_page(folder / page)
        pages[page] = _body_passages(text)
        named = set(_PAGE_NAME.findall(text))
        pending += [name for name in unread if name.rpartition("/")[2] in named]
        unread = [name for name in unread if name.rpartition("/")[2] not in named]
    named = set(_PAGE_NAME.findall(skill.body))
    samples = {
        name: _body_passages(read_page(path))
        for name, path in files.items()
        if is_sample(name) and name.rpartition("/")[2] in named
    }
    return Contents(skill, files, outside_links, pages, samples)


def is_for_development(name: str) -> bool:
    """Whether a file is a test, a fixture or in a dot-folder. The skill's user never runs those."""
    *folders, base = name.split("/")
    in_folder = any(folder in TEST_FOLDERS or folder.startswith(".") for folder in folders)
    return in_folder or base.startswith(("test_", "conftest.")) or ".test." in base or "_test." in base


def is_sample(name: str) -> bool:
    """Whether a file is a sample or template. Those speak of the user's files and packages, not the skill's."""
    return not _SAMPLE_FOLDERS.isdisjoint(name.split("/")[:-1])


def _is_manual(name: str) -> bool:
    path = PurePosixPath(name.lower())
    is_other = path.name.startswith(_HISTORY) or path.name == SKILL_FILE.lower() or "template" in path.name
    return path.suffix == ".md" and not (is_other or is_for_development(name) or is_sample(name))


def _body_passages(text: str) -> Sequence[Passage]:
    """The passages below a page's header, with the line numbers that they have in the file."""
    body = split(text).body
    return passages("\n" * (text.count("\n") - body.count("\n")) + body)
