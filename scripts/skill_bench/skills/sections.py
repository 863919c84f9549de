"""Cuts a skill into the parts that `--ablate` leaves out in turn: the sections of SKILL.md, and its other pages."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Optional

from ..errors import BenchError
from ..formats.passages import passages
from ..model import Section
from .footprint import tokens
from .frontmatter import SKILL_FILE, read_page, split

MAX_SECTIONS = 40
_FOR_PEOPLE = re.compile(r"(?i)readme|changelog|contributing|licen[cs]e|notice|security|code_of_conduct")


class Cut(NamedTuple):
    section: Section
    rest: Optional[str]  # its file without it. None if the whole file goes


class _Span(NamedTuple):
    """A heading and the lines that it rules, as a range of the body's lines."""

    title: str
    start: int
    end: int
    depth: int


def cuts(files: Mapping[str, Path]) -> list[Cut]:
    """One for each section, then one for each page. `files` are a skill's, by their names inside it."""
    page = read_page(files[SKILL_FILE])
    body = split(page.lstrip()).body
    header, lines = page[: len(page) - len(body)], body.split("\n")
    found: list[tuple[str, str, int, str, Optional[str]]] = []
    for title, start, end, _ in _sections(lines):
        rest = header + "\n".join([*lines[:start], *(lines[end:] or [""])])
        found.append((title, SKILL_FILE, header.count("\n") + start + 1, "\n".join(lines[start:end]), rest))
    found += [(name, name, 1, read_page(files[name]), None) for name in sorted(files) if _is_page(name, body)]
    if not found:
        raise BenchError(f"{files[SKILL_FILE]} has nothing below its header, so --ablate has nothing to leave out.")
    if len(found) > MAX_SECTIONS:
        raise BenchError(
            f"{files[SKILL_FILE].parent} has {len(found)} sections and pages, and --ablate takes {MAX_SECTIONS} "
            "at most. Make some headings subsections in a copy, or cut a copy yourself and compare it with --against."
        )
    seen = Counter(title for title, *_ in found)
    return [
        Cut(
            Section(f"without_part_{n:02d}", title + f" (line {line})" * (seen[title] > 1), file, line, tokens(text)),
            rest,
        )
        for n, (title, file, line, text, rest) in enumerate(found, 1)
    ]


def _sections(lines: list[str]) -> list[_Span]:
    """The `##` sections, each with its subsections. A lone one gives way to those; a bare body is one section."""
    spans = list(_spans(lines))

    def children(parent: _Span) -> list[_Span]:
        return [each for each in spans if each.depth == parent.depth + 1 and parent.start < each.start < parent.end]

    def is_title(span: _Span) -> bool:
        first, second, *_ = *lines[span.start : span.start + 2], ""
        return first.split()[0] == "#" or set(second.strip()) == {"="}

    chosen = [each for top in spans if not top.depth for each in (is_title(top) and children(top)) or [top]]
    while len(chosen) == 1 and len(children(chosen[0])) > 1:
        chosen = children(chosen[0])
    return chosen or [_Span(SKILL_FILE, 0, len(lines), 0)] * any(map(str.strip, lines))


def _spans(lines: list[str]) -> Iterator[_Span]:
    headings = [each for each in passages("\n".join(lines)) if each.kind == "heading"]
    for index, heading in enumerate(headings):
        depth = len(heading.headings)
        ends = (headings[at].line - 1 for at in range(index + 1, len(headings)) if len(headings[at].headings) <= depth)
        yield _Span(heading.text, heading.line - 1, next(ends, len(lines)), depth)


def _is_page(name: str, body: str) -> bool:
    """Whether a file is text for the model to read. A README or a licence is, only if SKILL.md names it."""
    path = PurePosixPath(name)
    suffixes = (".md", ".markdown", *(".txt", ".rst") * (path.parts[0] in ("references", "reference")))
    if name == SKILL_FILE or path.suffix.lower() not in suffixes or "node_modules" in path.parts:
        return False
    return name in body or len(path.parts) > 1 or not _FOR_PEOPLE.fullmatch(path.stem)
