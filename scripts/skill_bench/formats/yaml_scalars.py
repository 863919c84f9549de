"""YAML's five ways to write a string. Each reader takes a position and returns the value with the position after it."""

import re
from typing import Optional


class Fault(Exception):
    """Text that is not YAML, at an offset. `yaml_subset.parse` turns the offset into a line."""

    def __init__(self, position: int, cause: str) -> None:
        super().__init__(cause)
        self.position = position
        self.cause = cause


# A plain word ends at white space or at a colon before white space; inside [] and {} also at their punctuation.
_BLOCK_WORD = r"(?:[^ \t\n:]|:(?=[^ \t\n]))+"
_FLOW_WORD = r"(?:[^ \t\n:,\[\]{}]|:(?=[^ \t\n,\[\]{}]))+"
BLOCK_LINE = re.compile(rf"{_BLOCK_WORD}(?:[ \t]+(?!#){_BLOCK_WORD})*")
_FLOW_LINE = re.compile(rf"{_FLOW_WORD}(?:[ \t]+(?!#){_FLOW_WORD})*")
_BREAKS = re.compile(r"(?:[ \t]*\n)+( *)[ \t]*")
DOCUMENT_MARK = re.compile(r"^(?:---|\.\.\.)(?![^ \t\n])", re.MULTILINE)
RESERVED_START = re.compile(r"[,\[\]{}#&*!|>'\"%@`]|[-?:](?![^ \t\n])")

_QUOTED = {"'": re.compile(r"'((?:[^']|'')*)'(?!')"), '"': re.compile(r'"((?:[^"\\]|\\[\s\S])*)"')}
_SINGLE_PIECE = re.compile(r"''|[ \t\n]+")
_DOUBLE_PIECE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|\n[ \t\n]*|.)|[ \t\n]+")
_ESCAPES = dict(zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029'))
_BLOCK_HEAD = re.compile(r"[|>](?:[1-9][+-]?|[+-][1-9]?)?(?=[ \t]*\n|[ \t]+#)")

_CONSTANTS: dict[str, Optional[bool]] = {
    **dict.fromkeys(("~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]{1,100}|[0-9]{1,100}(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]{1,2})?")


def typed(word: str) -> object:
    """What unquoted text means under YAML 1.2, where `no` and dates are strings."""
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    if _INTEGER.fullmatch(word):
        return int(word)
    return float(word) if _DECIMAL.fullmatch(word) else word


def plain(text: str, start: int, indent: int, *, in_flow: bool) -> tuple[str, int]:
    """Unquoted text, which goes on over the lines that are indented past `indent`."""
    line = _FLOW_LINE if in_flow else BLOCK_LINE
    match = None if RESERVED_START.match(text, start) else line.match(text, start)
    if not match:
        raise Fault(start, f"a value cannot start with {text[start : start + 1]!r}; put it in quotes")
    parts, end = [match.group()], match.end()
    while gap := _BREAKS.match(text, end):
        if len(gap.group(1)) <= indent or text.startswith("#", gap.end()) or DOCUMENT_MARK.match(text, gap.end()):
            break
        match = line.match(text, gap.end())
        if not match:
            break
        parts += [_folded(gap.group()), match.group()]
        end = match.end()
    return "".join(parts), end


def quoted(text: str, start: int) -> tuple[str, int]:
    quote = text[start]
    match = _QUOTED[quote].match(text, start)
    if not match:
        raise Fault(start, f"the quote {quote} is never closed; close it")
    if quote == "'":
        value = _SINGLE_PIECE.sub(lambda piece: "'" if piece[0] == "''" else _folded(piece[0]), match[1])
    else:
        value = _DOUBLE_PIECE.sub(lambda piece: _unescaped(piece[0], start + 1 + piece.start()), match[1])
        value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON writes an emoji as a pair
    return value, match.end()


def _folded(space: str) -> str:
    """Folds line breaks: one reads as a space, and each further one as a break."""
    breaks = space.count("\n")
    return ("\n" * (breaks - 1) or " ") if breaks else space


def _unescaped(piece: str, position: int) -> str:
    if piece[0] != "\\":
        return _folded(piece)
    if piece[1] == "\n":
        return "\n" * (piece.count("\n") - 1)
    if piece[1] in _ESCAPES:
        return _ESCAPES[piece[1]]
    if piece[2:] and int(piece[2:], 16) <= 0x10FFFF:
        return chr(int(piece[2:], 16))
    raise Fault(position, f"{piece} is not an escape; double the backslash, or use single quotes")


def block(text: str, start: int, indent: int) -> tuple[str, int]:
    """The lines under `|` or `>`. The position returned is the break that ends the last of them."""
    head = _BLOCK_HEAD.match(text, start)
    if not head:
        raise Fault(start, f"text cannot follow {text[start]} on its line; move it to the next line, or quote it all")
    stated = head[0].strip("|>+-")
    margin = max(indent, 0) + int(stated) if stated else None
    lines, end = _block_lines(text, text.index("\n", start), indent, margin)
    blanks = 0
    while lines and not lines[-1]:
        lines.pop()
        blanks += 1
    value = "\n".join(lines) if head[0][0] == "|" else _folded_lines(lines)
    if lines and "-" not in head[0]:
        value += "\n"
    return value + ("\n" * blanks if "+" in head[0] else ""), end


def _block_lines(text: str, end: int, indent: int, margin: Optional[int]) -> tuple[list[str], int]:
    lines = []
    while end + 1 < len(text) and not DOCUMENT_MARK.match(text, end + 1):
        line = text[end + 1 : text.index("\n", end + 1)]
        depth = len(line) - len(line.lstrip(" "))
        if depth < len(line):
            margin = max(depth, indent + 1) if margin is None else margin
            if depth < margin:
                break
        lines.append("" if margin is None else line[margin:])
        end += len(line) + 1
    return lines, end


def _folded_lines(lines: list[str]) -> str:
    """Joins neighbouring lines with a space, unless one of them is indented further."""
    parts: list[str] = []
    previous, blanks = "", 0
    for line in lines:
        if not line:
            blanks += 1
            continue
        if not previous:
            parts.append("\n" * blanks)
        elif previous[0] in " \t" or line[0] in " \t":
            parts.append("\n" * (blanks + 1))
        else:
            parts.append("\n" * blanks or " ")
        parts.append(line)
        previous, blanks = line, 0
    return "".join(parts)
