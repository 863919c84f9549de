"""A Markdown file's header, and the skill that a SKILL.md describes.

A header is read twice: leniently, for what its author meant, and as Claude Code reads it, to say what would be lost.
"""

import codecs
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Optional

from ..errors import BenchError
from ..formats import yaml_subset
from ..formats.documents import decode
from ..formats.yaml_subset import YamlError
from ..model import Problem

SKILL_FILE = "SKILL.md"
MAX_PAGE_BYTES = 20_000_000

_HEADER = re.compile(r"---[ \t]*\n(.*?)^---+[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_HEADER_IN_CLAUDE_CODE = re.compile(r"---[ \t]*\r?\n(.*?)---", re.DOTALL)  # the first --- ends it, even in mid-line
_ENTRY_START = re.compile(r"^(?=[\w-]+:)", re.MULTILINE)
_ONE_LINE_ENTRY = re.compile(r"^([A-Za-z_-]+):[ \t]+(\S.*)$", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)
_COMMENTED_DESCRIPTION = re.compile(r"^description:[ \t]+[^\s'\"|>].*? (#\S.*)", re.MULTILINE)


class Parts(NamedTuple):
    header: Optional[str]  # the YAML between the --- lines, which starts on line 2; None without them
    body: str


@dataclass(frozen=True)
class Skill:
    """What the author wrote. A problem that `is_error` means that Claude Code would load something else."""

    folder: Path
    name: str
    description: str
    body: str
    header: Mapping[str, object]
    problems: tuple[Problem, ...]


def split(text: str) -> Parts:
    text = _with_unix_breaks(text.removeprefix("\ufeff"))
    match = _HEADER.match(text)
    return Parts(match[1], text[match.end() :]) if match else Parts(None, text)


def read_page(path: Path) -> str:
    """A text file of a skill, the same whichever system saved it."""
    if path.stat().st_size > MAX_PAGE_BYTES:
        raise BenchError(f"{path}: it is over {MAX_PAGE_BYTES // 10**6} MB, more than a model can read. Split it.")
    return _with_unix_breaks(decode(path.read_bytes()))


def header_of(page: str) -> dict[str, object]:
    """The header in a Markdown file's text, as its author meant it."""
    return _as_meant(split(page.lstrip()).header or "")


def read_skill(folder: Path) -> Skill:
    """Reads a folder's SKILL.md. A broken header is listed in `problems`, since the skill can still be benched."""
    path = folder / SKILL_FILE
    if not path.is_file():
        raise BenchError(f"{folder}: there is no {SKILL_FILE} here. Name the folder that holds one.")
    source, body = split(read_page(path).lstrip())
    header = _as_meant(source or "")
    name = _as_text(header.get("name")) or folder.resolve().name
    problems = tuple(_problems(path.read_bytes()))
    return Skill(folder, name, _as_text(header.get("description")), body, header, problems)


def _with_unix_breaks(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _as_text(value: object) -> str:
    return "" if value is None or isinstance(value, (list, dict)) else str(value).strip()


def _as_meant(source: str) -> dict[str, object]:
    try:
        header = _as_claude_code_parses(source)
    except YamlError:
        entries = _ENTRY_START.split(source[: yaml_subset.MAX_CHARACTERS])[1:]
        header = dict(_salvaged(entry) for entry in entries)
    return header if isinstance(header, dict) else {}


def _salvaged(entry: str) -> tuple[str, object]:
    """One top-level entry of a broken header: as YAML if it can be, else as the text after its colon."""
    key, _, rest = entry.partition(":")
    try:
        parsed = yaml_subset.parse(f"{key}: " + rest.replace("\n", "\n "))
    except YamlError:
        parsed = None
    return key, parsed[key] if isinstance(parsed, dict) else " ".join(rest.split())


@lru_cache(maxsize=1024)  # each skill of a plugin reads the headers of all the others, several times
def _as_claude_code_parses(source: str) -> object:
    """Parses a header as Claude Code does: on failure it quotes risky one-line values and tries again."""
    try:
        return yaml_subset.parse(source, first_line=2)
    except YamlError as fault:
        repaired = _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), _ONE_LINE_ENTRY.sub(_quoted_if_risky, source))
        try:
            return yaml_subset.parse(repaired)
        except YamlError:
            raise fault from None  # the author's own line, not one that the repair broke


def _quoted_if_risky(entry: re.Match[str]) -> str:
    key, value = entry.groups()
    is_quoted = value[0] in "'\"" and value[-1] == value[0]
    return entry[0] if is_quoted or not _NEEDS_QUOTES.search(value) else f"{key}: {json.dumps(value)}"


def _problems(data: bytes) -> Iterator[Problem]:
    found = _HEADER_IN_CLAUDE_CODE.match(data.decode("utf-8-sig", "replace"))
    if not found:
        yield _rejected(_why_no_header(data))
        return
    source = _with_unix_breaks(found[1])
    is_cut = bool(source.rpartition("\n")[2].strip())
    cut = f"line {source.count(chr(10)) + 2}: --- ends the header even in mid-line; remove it"
    try:
        loaded = _as_claude_code_parses(source)
    except YamlError as fault:
        yield _rejected(cut if is_cut else f"line {fault.line}: {fault.cause}")
        return
    if not isinstance(loaded, dict) and loaded is not None:
        yield _rejected("it must be lines of `key: value`")
    elif is_cut:
        yield Problem("header-cut", f"Claude Code would lose the rest of the header: {cut}.", is_error=True)
    else:
        yield from _field_problems(loaded or {}, source)
        yield from _portability_problems(data, source)


def _rejected(cause: str) -> Problem:
    return Problem("header-rejected", f"Claude Code would load this skill without its header: {cause}.", is_error=True)


def _why_no_header(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:8]:
        return "the file is not UTF-8; save it as UTF-8"
    text = decode(data)
    if text.startswith("---\r") and not text.startswith("---\r\n"):
        return "its lines end in a bare carriage return; save it with LF or CRLF"
    if split(text.lstrip()).header is not None:
        return "--- must be the very first thing in the file; remove the space above it"
    if text.startswith("---"):
        return "it is never closed; end it with a line of ---"
    return "there is none; start the file with `name` and `description` between two lines of ---"


def _field_problems(header: Mapping[str, object], source: str) -> Iterator[Problem]:
    name, description, tools = header.get("name"), header.get("description"), header.get("allowed-tools")
    if name is not None and not isinstance(name, str):
        yield Problem("header-type", "`name` must be text. Put it in quotes.", is_error=True)
    if tools is not None and not all(isinstance(tool, str) for tool in (tools if isinstance(tools, list) else [tools])):
        yield Problem("header-type", "`allowed-tools` must be text, or a list of text.", is_error=True)
    if isinstance(description, (list, dict)):
        message = "`description` reads as a list or a map, which Claude Code drops. Put it in quotes."
        yield Problem("header-type", message, is_error=True)
    elif not _as_text(description):
        yield Problem("no-description", "There is no `description`, so nothing says when to use it.", is_error=True)
    elif (comment := _COMMENTED_DESCRIPTION.search(source)) and comment[1].strip() not in str(description):
        message = f"`description` stops at {comment[1][:30]!r}, which YAML reads as a comment. Put it in quotes."
        yield Problem("header-cut", message, is_error=True)


def _portability_problems(data: bytes, source: str) -> Iterator[Problem]:
    try:
        data.decode("utf-8")
        yaml_subset.parse(source, first_line=2)
    except UnicodeDecodeError:
        message = "The file is not UTF-8, so Claude Code would garble its accented letters. Save it as UTF-8."
        yield Problem("encoding", message, is_error=True)
    except YamlError as fault:
        message = f"Claude Code repairs this header, but stricter readers refuse it: line {fault.line}: {fault.cause}."
        yield Problem("header-invalid", message)
