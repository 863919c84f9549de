"""Cuts Markdown into the passages that a person reads one at a time, each with what stands above it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from .tables import TableRow, cells, has_bar, is_rule

Kind = Literal["sentence", "bullet", "heading", "row", "code", "quote"]

WRAPPED_WIDTH = 50  # a shorter line was ended on purpose, not by wrapping

_LINE_END = re.compile(r"\r\n?|\n")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,}(?!.*~))\s*([\w+#-]*)")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(?=\S)")
_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])\s+(?=\S)")
_DIVIDER = re.compile(r"\s*([*_])(?:\s*\1){2,}\s*")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]+\1:?")
_SENTENCE_END = re.compile(r"[.!?][*_\"'”’)\]]{0,4}\s+(?=[^\sa-z])|[。！？]")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|approx|ca|cf|incl|inkl|bzw|excl|est|avg|fig|pos|mrs?|ms|dr|prof|st|rs|u\.s|u\.k"
    r"|jan|feb|apr|aug|sept?|oct|nov|dec)|^\W*\d{1,3}|\b(?:im|am|de[rsnm]) \d\d?)$",
    re.IGNORECASE,
)
_ABBREVIATED_BEFORE_DIGIT = re.compile(r"\b(?:no|nr|pp?|vol|min|max)\.\s+\d$", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    """A sentence of prose, or a whole bullet, heading, table row, code block or quoted line.

    `text` keeps inline Markdown, and loses the marker that gave it its kind.
    """

    text: str
    kind: Kind
    line: int  # where it starts, from 1; for a sentence, where its line starts
    headings: tuple[str, ...] = ()  # those above it, outermost first
    lead_in: str = ""  # a bullet's parent, or the line just above that is bold or ends in a colon
    block: int = 0  # the first line of its paragraph, list or table
    cells: TableRow = ()
    header: TableRow = ()  # a row's column names. The header is not itself a passage
    language: str = ""


def sentences(text: str) -> list[str]:
    """The sentences of a piece of prose. A full stop after an abbreviation, or before lower case, ends none."""
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        near = max(start, end.start() - 8)
        before = text[near : end.start()] if near == start else "x" + text[near : end.start()]
        after_unit = before.endswith("ms")  # "40 ms." is not "Ms."
        if _ABBREVIATION.search(before) and not after_unit:
            continue
        if _ABBREVIATED_BEFORE_DIGIT.search(text, near, end.end() + 1):
            continue
        found.append(text[start : end.end()].strip())
        start = end.end()
    return [sentence for sentence in (*found, text[start:].strip()) if sentence]


@lru_cache(maxsize=4)
def passages(text: str) -> Sequence[Passage]:
    """Every passage, in order. Cached, since several checks read the same answer."""
    return _Reader(text).read()


def bullets(text: str) -> list[Passage]:
    """The bullets alone. A text with no line like one is spared the full reading."""
    if not any(map(_BULLET.match, _LINE_END.split(text.lstrip("\ufeff")))):
        return []
    return [passage for passage in passages(text) if passage.kind == "bullet"]


def code_blocks(text: str) -> list[Passage]:
    """The fenced blocks alone, which is far quicker than `passages` on a long text."""
    if "```" not in text and "~~~" not in text:
        return []
    reader = _Reader(text)
    for at, line in enumerate(reader.lines):
        if at >= reader.at and ("```" in line or "~~~" in line) and (fence := _FENCE.match(line)):
            reader.at = at
            reader.code(fence[1], fence[2].lower())
    return reader.found


class _Reader:
    """One pass over the lines. Each method reads the construct that starts at `at`, and moves past it."""

    def __init__(self, text: str) -> None:
        self.lines = _LINE_END.split(text.lstrip("\ufeff"))
        self.at = 0
        self.found: list[Passage] = []
        self.levels: list[int] = []
        self.headings: tuple[str, ...] = ()
        self.parents: list[tuple[int, str]] = []  # the open bullets, with their indents
        self.lead_in = ""
        self.block = 0

    def read(self) -> tuple[Passage, ...]:
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if not line.strip() or is_rule(line) or _DIVIDER.fullmatch(line):
                self.at += 1
                self.block = self.block if self.parents else 0
            elif fence := _FENCE.match(line):
                self.code(fence[1], fence[2].lower())
            elif heading := _HEADING.match(line):
                self.heading(len(heading[1]), line[heading.end() :].strip(), lines=1)
            elif bullet := _BULLET.match(line):
                self.bullet(len(bullet[1].expandtabs(4)), line[bullet.end() :])
            elif self.starts_table():
                self.table()
            elif self.underlined():
                self.heading(1 if "=" in self.peek(1) else 2, line.strip(), lines=2)
            else:
                self.prose()
        return tuple(self.found)

    def peek(self, ahead: int = 0) -> str:
        return self.lines[self.at + ahead] if self.at + ahead < len(self.lines) else ""

    def underlined(self) -> bool:
        """Whether the line is an underlined heading. Below a sentence, `---` is far more often a divider."""
        under, line = self.peek(1).strip(), self.peek().strip()
        starts_block = not self.block or not self.peek(-1).strip()
        return len(under) > 2 and set(under) in ({"="}, {"-"}) and starts_block and line[-1] not in ".!?"

    def starts_table(self) -> bool:
        line, below = self.peek(), self.peek(1)
        if not has_bar(line) or not has_bar(below.replace("+", "|").replace("┼", "|")):
            return False
        return is_rule(below) or (line.lstrip().startswith("|") and below.lstrip().startswith("|"))

    def code(self, fence: str, language: str) -> None:
        """Reads a fenced block. One that is never closed runs to the end, as in a truncated answer."""
        start = self.at = self.at + 1
        while self.at < len(self.lines):
            line = self.peek().strip()
            if line.startswith(fence) and not line.strip(fence[0]):
                break
            self.at += 1
        body = "\n".join(self.lines[start : self.at])
        self.found.append(Passage(body, "code", start, self.headings, self.lead_in, start, language=language))
        self.at += 1
        self.lead_in, self.block = "", 0

    def heading(self, level: int, text: str, lines: int) -> None:
        text = text.rstrip("#").rstrip() if text.rstrip("#").endswith(" ") else text
        self.levels = [above for above in self.levels if above < level]
        outer = self.headings[: len(self.levels)]
        self.found.append(Passage(text, "heading", self.at + 1, outer, block=self.at + 1))
        self.levels.append(level)
        self.headings = (*outer, text)
        self.parents, self.lead_in, self.block = [], "", 0
        self.at += lines

    def bullet(self, indent: int, text: str) -> None:
        line = self.at + 1
        if not self.parents:
            self.block = line
        while self.parents and self.parents[-1][0] >= indent:
            self.parents.pop()
        text = self.unwrapped(text)
        lead_in = self.parents[-1][1] if self.parents else self.lead_in
        self.found.append(Passage(text, "bullet", line, self.headings, lead_in, self.block))
        self.parents.append((indent, text))

    def table(self) -> None:
        header, block = cells(self.peek()), self.at + 1
        self.at += 1
        while has_bar(line := self.peek()) or is_rule(line):
            self.at += 1
            if not is_rule(line):
                row = Passage(line.strip(), "row", self.at, self.headings, self.lead_in, block, cells(line), header)
                self.found.append(row)
        self.parents, self.lead_in, self.block = [], "", 0

    def prose(self) -> None:
        line, raw = self.at + 1, self.peek()
        if self.parents and not raw[0].isspace():
            self.parents, self.lead_in, self.block = [], "", 0
        self.block = self.block or line
        lead_in = self.parents[-1][1] if self.parents else self.lead_in
        quoted = raw.lstrip().startswith(">")
        text = self.unwrapped(raw.lstrip("> \t"))
        parts = [text] if quoted else sentences(text)
        for part in filter(None, parts):
            self.found.append(
                Passage(part, "quote" if quoted else "sentence", line, self.headings, lead_in, self.block)
            )
        if text and not self.parents:
            leads = text.rstrip("*_").endswith(":") or _BOLD_LINE.fullmatch(text)
            self.lead_in = parts[-1] if leads else ""

    def unwrapped(self, first: str) -> str:
        """A line with those that only continue it. Models end most lines on purpose, so few are joined."""
        parts = [first.strip()]
        self.at += 1
        while _continues(parts[-1], self.peek()):
            parts.append(self.peek().strip())
            self.at += 1
        return " ".join(parts)


def _continues(above: str, line: str) -> bool:
    text = line.strip()
    if above and text.startswith(("= ", "≈ ")):  # the next step of a calculation
        return True
    if (
        not text
        or len(above) < WRAPPED_WIDTH
        or " " not in text
        or above[-1] in ".!?:"
        or text[0] in "#>|["
        or ": " in text[:30]
    ):
        return False
    if _BULLET.match(line) or _FENCE.match(line) or is_rule(line) or has_bar(line):
        return False
    return line[0].isspace() or text[0].islower() or above[-1].islower() or above[-1] == ","
