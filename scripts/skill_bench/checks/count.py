"""`count`: the answer has so many bullets, headings, table rows, links, code blocks or matches of a pattern."""

import re
from collections.abc import Mapping
from typing import Any

from ..model import Answer, Case, Item
from ..reading import patterns
from ..reading.passages import passages
from . import fields
from .fields import Limits, Tally
from .protocol import Finding

FIELDS = frozenset({"of", "pattern", "min", "max"})

_INLINE_CODE = re.compile(r"`[^`\n]*`")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]+\1:?")
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]^\n]{1,200})\]: +\S+.*", re.MULTILINE)
_LINK = re.compile(
    r"(?P<image>!\[[^\[\]]{0,500}\]\([^()\n]{0,2000}\))"
    r"|\[(?:[^\[\]]|!\[[^\[\]]{0,500}\]){1,500}\]\([^()\n]{1,2000}[()]"
    r"|<a\s[^<>]{0,500}href=[^<>]{1,2000}>[^<]*"
    r"|(?:https?://|\bwww\.)[^\s<>|\]]+"
    r"|(?:\[[^\[\]]{0,499}[^\[\]\d]\])?\[(?P<reference>[^\[\]]{1,200})\]"
)


def problems(spec: Mapping[str, Any]) -> list[str]:
    if ("of" in spec) == ("pattern" in spec):
        what = [f'give either "of" ({", ".join(_THINGS)}) or "pattern"']
    else:
        what = fields.choice_problems(spec, "of", list(_THINGS)) if "of" in spec else fields.pattern_problems(spec)
    return what + fields.limit_problems(spec)


def describe(item: Item) -> str:
    spec = item.spec
    noun = spec["of"].replace("_", " ") if "of" in spec else f"matches of the pattern {spec['pattern']}"
    return f"Has {Limits.of(spec)} {noun}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    limits = Limits.of(item.spec)
    if "of" in item.spec:
        return limits.judge(_THINGS[item.spec["of"]](answer.text), item.spec["of"].replace("_", " "))
    found = [(start, end) for start, end in patterns.spans(item.spec["pattern"], answer.text) if end > start]
    finding = limits.judge(Tally(len(found)), "matches")
    first = f" The first is in {fields.quote(answer.text, *found[0])}." if found else ""
    return Finding(finding.verdict, finding.evidence + first)


def _bullets(text: str) -> Tally:
    """Numbered items are bullets too. Three points with sub-points may fairly be called three bullets."""
    bullets = [passage for passage in passages(text) if passage.kind == "bullet"]
    texts = {bullet.text for bullet in bullets}
    return Tally(len(bullets), sum(bullet.lead_in not in texts for bullet in bullets), "without nested bullets")


def _headings(text: str) -> Tally:
    count = sum(passage.kind == "heading" for passage in passages(text))
    bold = sum(passage.kind == "sentence" and bool(_BOLD_LINE.fullmatch(passage.text)) for passage in passages(text))
    return Tally(count, count + bold, "if a line in bold is a heading")


def _table_rows(text: str) -> Tally:
    return Tally(sum(passage.kind == "row" for passage in passages(text)))


def _code_blocks(text: str) -> Tally:
    return Tally(sum(passage.kind == "code" for passage in passages(text)))


def _links(text: str) -> Tally:
    """Inline, reference, HTML and bare links. An image is no link, and neither is an address inside code."""
    defined = {label.casefold() for label in _DEFINITION.findall(text)}
    prose = (passage.text for passage in passages(_DEFINITION.sub("", text)) if passage.kind != "code")
    found = _LINK.finditer(_INLINE_CODE.sub("", "\n".join(prose)))
    links = (link for link in found if not link["image"])
    return Tally(sum(not link["reference"] or link["reference"].casefold() in defined for link in links))


_THINGS = {
    "bullets": _bullets,
    "headings": _headings,
    "table_rows": _table_rows,
    "links": _links,
    "code_blocks": _code_blocks,
}
