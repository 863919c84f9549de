"""An audit's JSON contract: finding the object in an answer, and reading it field by field.

A field of the wrong shape is reported and left out, so one slip does not void the rest.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Optional

from . import schema
from .decoding import as_list, as_number, dig, json_at, parse_json
from .markup import collapse
from .model import Finding
from .page import Heading, Image
from .providers import VITALS
from .scorecard import WEIGHTS
from .topics import MAX_HEADING_WORDS

AUDIT_KEYS = ("summary", "scorecard", "rewrites", "fixlist", "evidence")
REWRITE_KEYS = ("title", "meta_description", "h1", "outline", "jsonld", "internal_links", "image_alt_fixes")
META_KEYS = ("title", "meta_description", "canonical")
MAX_ATTEMPTS = 200  # at reading an object: each failure costs a pass over the answer
MAX_ENTRIES = 200
_KINDS: dict[type, str] = {str: "a string", dict: "an object", list: "a list"}
_FRESH_START = re.compile(r"(?:\n|```\w*\s*)\Z")
_LEVEL = re.compile(r"(?:[-*] )?(?:[<\[(]?[hH]([1-6])(?:\s?[:.\-–—>\])]| )|(#{1,6}) )\s*")
_NOTES = re.compile(r": | [-–—(]")
_URL = re.compile(r"https?://[^\s<>]*[^\s<>).,]")


@dataclass(frozen=True)
class Rewrites:
    """Proposed changes. None, or nothing, keeps what the page has."""

    title: Optional[str] = None
    meta_description: Optional[str] = None
    h1: Optional[str] = None
    outline: Sequence[Heading] = ()
    jsonld: Sequence[schema.Node] = ()
    internal_links: Sequence[tuple[str, str]] = ()  # anchor, URL
    image_alt_fixes: Sequence[Image] = ()

    def without(self, parts: Iterable[str]) -> "Rewrites":
        return replace(self, **{part: getattr(Rewrites(), part) for part in parts})


@dataclass(frozen=True)
class Evidence:
    """What the audit says that it saw."""

    serp_sample: Sequence[tuple[str, str]] = ()  # title, URL; either may be empty
    psi: Mapping[str, float] = field(default_factory=dict)
    meta: Mapping[str, Optional[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Audit:
    scorecard: Mapping[str, Optional[float]]
    rewrites: Rewrites
    fixlist: Mapping[str, Sequence[str]]
    evidence: Evidence


def find_object(answer: str, keys: Sequence[str]) -> dict[str, Any]:
    """The object, bare, fenced, amid prose or under one key, with the most of `keys`; of equals, the last.

    Raises ValueError.
    """
    best: dict[str, Any] = {}
    fault, most, position = "", 1, 0
    for opening in islice(re.finditer(r'\{(?=\s*["}])', answer), MAX_ATTEMPTS):
        # After a broken object, only one that starts a line or a fence can be told from that object's own parts.
        if opening.start() < position or (fault and not _FRESH_START.search(answer[: opening.start()][-40:])):
            continue
        try:
            value, position = json_at(answer, opening.start())
        except ValueError as error:
            fault = fault or str(error)
            continue
        inner = [part for part in value.values() if isinstance(part, dict)] if value.keys().isdisjoint(keys) else []
        for candidate in inner or [value]:
            if len(candidate.keys() & keys) >= most:
                best, most = candidate, len(candidate.keys() & keys)
    if not best:
        raise ValueError(f"its JSON is broken: {fault}" if fault else f"it has no JSON object with {', '.join(keys)}")
    return best


def _as_line(heading: Mapping[str, Any]) -> Optional[str]:
    """{level: 3, text: T}, {heading: T} or {h3: T}, as a line of an outline."""
    for key, text in heading.items():
        level = re.fullmatch(r"[hH]?([1-6])(?:\.0)?", str(heading.get("level", key)))
        if isinstance(text, str) and re.fullmatch(r"text|heading|title|[hH][1-6]", key):
            return f"H{level[1]}: {text}" if level else text
    return None


def _blocks(jsonld: Any) -> list[Any]:
    """JSON-LD may come as text, and that in one or more script elements. Raises ValueError."""
    if not isinstance(jsonld, str):
        return [jsonld]
    return [parse_json(text) for text in re.split(r"</?script[^<>]*>", jsonld) if text.strip()]


class Reader:
    """Reads the parts of an audit, and collects in `errors` each place that breaks the contract."""

    def __init__(self) -> None:
        self.errors: list[Finding] = []

    def audit(self, value: Mapping[str, Any]) -> Audit:
        summary = self._get(value, "summary", str)
        if summary is not None and not summary.strip():
            self._wrong("summary", "a string that is not empty")
        return Audit(
            self._scorecard(self._get(value, "scorecard", dict)),
            self.rewrites(self._get(value, "rewrites", dict)),
            self.fixlist(self._get(value, "fixlist", dict)),
            self._evidence(self._get(value, "evidence", dict)),
        )

    def rewrites(self, value: Optional[Mapping[str, Any]]) -> Rewrites:
        title, description, h1 = (
            collapse(self._get(value, f"rewrites.{key}", str, nullable=True) or "") or None for key in REWRITE_KEYS[:3]
        )
        outline = [self._heading(entry, path) for path, entry in self._entries(value, "rewrites.outline")]
        return Rewrites(
            title,
            description,
            h1,
            [heading for heading in outline if heading],
            self._jsonld(self._get(value, "rewrites.jsonld", object, nullable=True)),
            self._pairs(value, "rewrites.internal_links", "anchor", "url"),
            [Image(*pair) for pair in self._pairs(value, "rewrites.image_alt_fixes", "src", "alt")],
        )

    def fixlist(self, value: Optional[Mapping[str, Any]]) -> dict[str, list[str]]:
        """A fix is a sentence, or an object whose strings are read as one."""
        fixes: dict[str, list[str]] = {"now": [], "next": []}
        for when, found in fixes.items():
            for path, entry in self._entries(value, f"fixlist.{when}"):
                parts = entry.values() if isinstance(entry, dict) else [entry]
                text = ". ".join(part for part in parts if isinstance(part, str))
                if text.strip():
                    found.append(text)
                else:
                    self._wrong(path, "a sentence")
        return fixes

    def _scorecard(self, value: Optional[Mapping[str, Any]]) -> dict[str, Optional[float]]:
        scores = {}
        for name in ("overall", *WEIGHTS):
            stated = self._get(value, f"scorecard.{name}", object, nullable=name != "overall")
            scores[name] = as_number(stated)
            if stated is not None and (type(stated) not in (int, float) or not 0 <= stated <= 100):
                self._wrong(f"scorecard.{name}", "a number from 0 to 100")
        return scores

    def _evidence(self, value: Optional[Mapping[str, Any]]) -> Evidence:
        sample = [self._result(entry, path) for path, entry in self._entries(value, "evidence.serp_sample")]
        psi = self._get(value, "evidence.psi", dict, nullable=True) or {}
        meta = self._get(value, "evidence.meta", dict, nullable=True) or {}
        for vital in VITALS:
            if psi.get(vital.name) is not None and as_number(psi[vital.name]) is None:
                self._wrong(f"evidence.psi.{vital.name}", "a number or null")
        return Evidence(
            [result for result in sample if result],
            {name: figure for name, stated in psi.items() if (figure := as_number(stated)) is not None},
            {key: self._get(meta, f"evidence.meta.{key}", str, nullable=True) for key in META_KEYS if key in meta},
        )

    def _result(self, entry: Any, path: str) -> Optional[tuple[str, str]]:
        if isinstance(entry, str):
            address = _URL.search(entry)
            return (entry.replace(address[0], ""), address[0]) if address else (entry, "")
        title, url = dig(entry, "title") or "", dig(entry, "url") or dig(entry, "link") or ""
        if isinstance(title, str) and isinstance(url, str) and (title or url):
            return title, url
        self._wrong(path, "an object with title and url")
        return None

    def _heading(self, entry: Any, path: str) -> Optional[Heading]:
        """An H2, unless it starts with a level such as `H3:` or `###`, or is an object that gives one."""
        text = _as_line(entry) if isinstance(entry, dict) else entry
        if not isinstance(text, str) or not text.strip():
            self._wrong(path, "a heading, as a string")
            return None
        text = re.sub(r"</[hH]\d>$", "", collapse(text))
        mark = _LEVEL.match(text)
        level, text = (int(mark[1] or len(mark[2])), text[mark.end() :]) if mark else (2, text)
        # What is too long for a heading is mostly a heading and then notes on its section.
        return Heading(level, _NOTES.split(text)[0] if len(text.split()) > MAX_HEADING_WORDS else text)

    def _jsonld(self, value: Any) -> list[schema.Node]:
        try:
            blocks = [block for entry in as_list(value) for block in _blocks(entry) if block]
            return schema.top_level(blocks)
        except ValueError as error:
            self._wrong("rewrites.jsonld", f"JSON-LD ({error})")
            return []

    def _pairs(self, value: Optional[Mapping[str, Any]], path: str, first: str, second: str) -> list[tuple[str, str]]:
        pairs = []
        for place, entry in self._entries(value, path):
            if isinstance(entry, dict) and isinstance(entry.get(first), str) and isinstance(entry.get(second), str):
                pairs.append((collapse(entry[first]), collapse(entry[second])))
            else:
                self._wrong(place, f"an object with the strings {first} and {second}")
        return pairs

    def _entries(self, value: Optional[Mapping[str, Any]], path: str) -> list[tuple[str, Any]]:
        entries = self._get(value, path, list, nullable=True) or []
        if len(entries) > MAX_ENTRIES:
            self._wrong(path, f"a list of at most {MAX_ENTRIES} entries")
        return [(f"{path}[{index}]", entry) for index, entry in enumerate(entries[:MAX_ENTRIES])]

    def _get(self, parent: Optional[Mapping[str, Any]], path: str, kind: type, nullable: bool = False) -> Any:
        """The field at the end of `path`, or None. A parent that is None has been reported already."""
        if parent is None:
            return None
        key = path.rpartition(".")[2]
        if key not in parent:
            self.errors.append(Finding(path, "missing", "It is missing."))
        elif parent[key] is not None and isinstance(parent[key], kind):
            return parent[key]
        elif parent[key] is not None or not nullable:
            self._wrong(path, _KINDS.get(kind, "given"))
        return None

    def _wrong(self, path: str, wanted: str) -> None:
        self.errors.append(Finding(path, "wrong_type", f"It must be {wanted}."))
