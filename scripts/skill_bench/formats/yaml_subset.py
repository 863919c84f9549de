"""The YAML that people write in headers and case files: maps, lists, all string styles, [] and {}, anchors.

Tags, `?` keys and second documents are refused by name. Keys are always strings.
"""

import re
from typing import Optional

from ..errors import BenchError
from . import yaml_scalars
from .yaml_scalars import Fault

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 64
MAX_ALIASED_CHARACTERS = 4 * MAX_CHARACTERS

_GAP = re.compile(r"(?:[ \t\n]+|(?<![^ \t\n])#[^\n]*)*")
_DASH = re.compile(r"-(?=[ \t\n])")
_COLON = re.compile(r"[ \t]*:(?=[ \t\n])")
_NAME = re.compile(r"[&*]([^ \t\n,\[\]{}]+)")
_LINE_END = re.compile(r"[ \t]*\n|[ \t]+#")
_MARGIN = re.compile(r"\n( *)(?=[^ \n\]}#])")
_DIRECTIVES = re.compile(r"(?:%YAML[^\n]*\n)?")
_MERGE = "<<"


class YamlError(BenchError):
    """Text that is not YAML, or is YAML beyond this subset."""

    def __init__(self, where: str, line: int, cause: str) -> None:
        super().__init__(f"{where}{', ' if where else ''}line {line}: {cause}.")
        self.line = line
        self.cause = cause


def parse(text: str, where: str = "", first_line: int = 1) -> object:
    """The value that `text` holds; None if it is empty. `where` and `first_line` place it, for errors."""
    if len(text) > MAX_CHARACTERS:
        raise YamlError(where, first_line, f"the YAML is longer than {MAX_CHARACTERS:,} characters; shorten it")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") + "\n"
    try:
        return _YamlReader(text).document()
    except Fault as fault:
        line = first_line + text.count("\n", 0, min(fault.position, len(text) - 1))
        raise YamlError(where, line, fault.cause) from None


class _YamlReader:
    """Recursive descent. `indent` is always the column of the collection that owns the value being read."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.anchors: dict[str, tuple[object, int]] = {}  # each value, with its length once its aliases are written out
        self.aliased = 0

    def document(self) -> object:
        self._take(_DIRECTIVES)
        self._take(_GAP)
        self._take(yaml_scalars.DOCUMENT_MARK)
        value = self._value(-1, 0, after_key=False)
        self._take(_GAP)
        ended = self._take(yaml_scalars.DOCUMENT_MARK)
        self._take(_GAP)
        if self.at < len(self.text):
            cause = "a second document starts here; keep one" if ended else "this line fits nothing above it; indent it"
            raise Fault(self.at, cause)
        return value

    def _take(self, pattern: re.Pattern[str]) -> Optional[re.Match[str]]:
        match = pattern.match(self.text, self.at)
        if match:
            self.at = match.end()
        return match

    def _sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def _next_column(self) -> int:
        """Move to the next content and give its column, or -1 at the document's end."""
        self._take(_GAP)
        if self.at == len(self.text) or yaml_scalars.DOCUMENT_MARK.match(self.text, self.at):
            return -1
        before = self.text[self.text.rfind("\n", 0, self.at) + 1 : self.at]
        if "\t" in before and before.isspace():
            raise Fault(self.at, "the line is indented with a tab; use spaces")
        return len(before)

    def _value(self, indent: int, depth: int, *, after_key: bool) -> object:
        self._check_depth(depth)
        on_key_line = after_key and not _LINE_END.match(self.text, self.at)
        column = self._next_column()
        is_list = bool(_DASH.match(self.text, self.at))
        if column < indent or column < 0 or (column == indent and not (is_list and after_key)):
            return None
        if self._sees("&"):
            start, name = self._mark()
            return self._anchored(name, start, self._value(indent, depth + 1, after_key=True))
        if is_list and not on_key_line:
            return self._list(column, depth + 1)
        if not on_key_line and self._key_ahead():
            return self._map(column, depth + 1)
        if self._sees("|", ">"):
            text, self.at = yaml_scalars.block(self.text, self.at, indent)
            return text
        start = self.at
        value = self._inline(indent, depth, in_flow=False)
        self._check_extent(start, indent)
        return value

    def _check_extent(self, start: int, indent: int) -> None:
        """Checks that a value ends its line and is indented below it, so that a stray quote swallows no keys."""
        for margin in _MARGIN.finditer(self.text, start, self.at):
            if len(margin[1]) <= indent:
                raise Fault(start, "the value runs on into a line that is not indented; close it, or indent that line")
        if not _LINE_END.match(self.text, self.at):
            culprit = "a colon" if _COLON.match(self.text, self.at) else "text after a closing quote or bracket"
            raise Fault(self.at, f"the value holds {culprit}; put all of it in quotes")

    def _list(self, column: int, depth: int) -> list[object]:
        items = []
        while self._continues(column) and self._take(_DASH):
            items.append(self._value(column, depth, after_key=False))
        return items

    def _map(self, column: int, depth: int) -> dict[str, object]:
        """Reads a map. A repeated key keeps its last value, as it does in Claude Code."""
        entries = {}
        while self._continues(column):
            found = self._key_ahead()
            if not found:
                raise Fault(self.at, "expected `key: value`; indent the line, or add its key")
            key, self.at = found
            entries[key] = self._value(column, depth, after_key=True)
        return _merged(entries)

    def _continues(self, column: int) -> bool:
        found = self._next_column()
        if found > column:
            raise Fault(self.at, "the line does not line up with those above it; correct its indentation")
        return found == column

    def _key_ahead(self) -> Optional[tuple[str, int]]:
        """The key that starts here, if one does, and the position after its colon."""
        if self._sees("'", '"'):
            key, end = yaml_scalars.quoted(self.text, self.at)
        else:
            match = yaml_scalars.BLOCK_LINE.match(self.text, self.at)
            if not match or yaml_scalars.RESERVED_START.match(self.text, self.at):
                return None
            key, end = match[0], match.end()
        colon = _COLON.match(self.text, end)
        return (key, colon.end()) if colon and "\n" not in self.text[self.at : end] else None

    def _inline(self, indent: int, depth: int, *, in_flow: bool, as_key: bool = False) -> object:
        self._check_depth(depth)
        if self._sees("[", "{"):
            return self._flow(depth + 1)
        if self._sees("*"):
            return self._alias()
        if self._sees("&"):
            start, name = self._mark()
            self._take(_GAP)
            return self._anchored(name, start, self._inline(indent, depth + 1, in_flow=in_flow))
        if self._sees("!", "? "):
            raise Fault(self.at, "tags and `?` keys are not supported; put the text in quotes")
        if self._sees("'", '"'):
            text, self.at = yaml_scalars.quoted(self.text, self.at)
            return text
        text, self.at = yaml_scalars.plain(self.text, self.at, indent, in_flow=in_flow)
        return text if as_key else yaml_scalars.typed(text)

    def _flow(self, depth: int) -> object:
        start, is_map = self.at, self._sees("{")
        closer = "}" if is_map else "]"
        items: list[object] = []
        entries: dict[str, object] = {}
        self.at += 1
        while not self._flow_sees(closer, start):
            entry_start = self.at
            first = self._inline(-1, depth, in_flow=True, as_key=is_map)
            if self._flow_sees(":", start) or is_map:
                if isinstance(first, (list, dict)):
                    raise Fault(entry_start, "a key must be text; put the value in quotes")
                pair = {str(first): self._flow_value(closer, start, depth)}
                entries.update(pair)
                items.append(pair)
            else:
                items.append(first)
            if self._flow_sees(",", start):
                self.at += 1
            elif not self._sees(closer):
                raise Fault(self.at, f"expected a comma or {closer}; add it, or put the value in quotes")
        self.at += 1
        return _merged(entries) if is_map else items

    def _flow_value(self, closer: str, start: int, depth: int) -> object:
        if not self._sees(":"):
            return None
        self.at += 1
        return None if self._flow_sees(",", start) or self._sees(closer) else self._inline(-1, depth, in_flow=True)

    def _flow_sees(self, mark: str, start: int) -> bool:
        self._take(_GAP)
        if self.at == len(self.text):
            raise Fault(start, f"the bracket {self.text[start]} is never closed; close it")
        return self._sees(mark)

    def _mark(self) -> tuple[int, str]:
        """Read `&name` or `*name`. Gives the length of the text so far, with aliases written out, and the name."""
        match = self._take(_NAME)
        if not match:
            raise Fault(self.at, f"a value cannot start with {self.text[self.at]!r}; put it in quotes")
        return self.at + self.aliased, match[1]

    def _anchored(self, name: str, start: int, value: object) -> object:
        self.anchors[name] = value, self.at + self.aliased - start
        return value

    def _alias(self) -> object:
        _, name = self._mark()
        if name not in self.anchors:
            raise Fault(self.at, "a value that starts with * must name an anchor; put it in quotes")
        value, length = self.anchors[name]
        self.aliased += length
        if self.aliased > MAX_ALIASED_CHARACTERS:
            raise Fault(self.at, f"aliases expand past {MAX_ALIASED_CHARACTERS:,} characters; use fewer")
        return value

    def _check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Fault(self.at, f"the nesting is deeper than {MAX_DEPTH} levels; flatten it")


def _merged(entries: dict[str, object]) -> dict[str, object]:
    """Apply `<<: *defaults`. The map's own keys win, then the earlier of several sources."""
    given = entries.get(_MERGE)
    sources = [source for source in (given if isinstance(given, list) else [given]) if isinstance(source, dict)]
    if not sources:
        return entries
    del entries[_MERGE]
    return {key: value for source in (*reversed(sources), entries) for key, value in source.items()}
