"""Finds a brief's wording in a skill's files, makes its patch, and tells whether it was applied."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Optional

from .fixes import Fix

SkillFiles = Mapping[str, bytes]  # a skill, by the posix names of its files
Applied = Literal["applied", "reworded", "not applied"]
Span = tuple[int, int]


def text_of(data: bytes) -> Optional[str]:
    """A file's UTF-8 text, or None if a patch cannot carry it. A byte-order mark is kept: a patch matches bytes."""
    try:
        return None if b"\0" in data else data.decode("utf-8")
    except UnicodeDecodeError:
        return None


def find_wording(wording: str, text: str) -> list[Span]:
    """Every place where the wording stands, overlapping ones too, whatever the file's line ends."""
    pattern = r"\r?\n".join(re.escape(line) for line in wording.split("\n"))
    return [match.span(1) for match in re.finditer(rf"(?!(?<=\r)\n)(?=({pattern}))", text)]


def line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def make_patch(fixes: Sequence[Fix], files: SkillFiles) -> str:
    """A unified diff of verified fixes, to apply from the skill's folder.

    It has no `diff --git` line. With one, git reads paths from the top of the repository, and silently skips
    the patch when the skill lies in a subfolder.
    """
    chunks: list[str] = []
    for name in sorted({fix.file for fix in fixes}):
        before = files.get(name, b"").decode("utf-8")
        after = edited(before, [fix for fix in fixes if fix.file == name])
        chunks += [f"--- {_label('a', name) if name in files else '/dev/null'}\n", f"+++ {_label('b', name)}\n"]
        chunks += _hunks(before, after)
    return "".join(chunks)


def applied(fix: Fix, before: SkillFiles, after: SkillFiles) -> Applied:
    """Whether a fix was made. `reworded` means that the old wording is gone, but other words replaced it."""
    was, now = (text_of(files.get(fix.file, b"")) or "" for files in (before, after))
    old_remains = bool(find_wording(fix.old, now)) if fix.old else fix.file not in after
    copies = len(find_wording(fix.new, now))
    if copies > len(find_wording(fix.new, was)) or (copies and not old_remains):
        return "applied"
    return "not applied" if old_remains else "reworded"


def edited(text: str, fixes: Sequence[Fix]) -> str:
    """A file's text with verified fixes made, in the file's own line ends."""
    newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    for (start, end), new in sorted(((find_wording(fix.old, text)[0], fix.new) for fix in fixes), reverse=True):
        text = text[:start] + new.replace("\n", newline) + text[end:]
    return text


def _hunks(before: str, after: str) -> Iterator[str]:
    # Only a line feed ends a line for git; str.splitlines would also cut at form feeds and U+2028.
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before, after))
    for line in list(difflib.unified_diff(old, new))[2:]:
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _label(side: str, name: str) -> str:
    """A file's name in the patch's header. git and patch need a tab after a name that holds spaces."""
    return f"{side}/{name}\t" if " " in name else f"{side}/{name}"
