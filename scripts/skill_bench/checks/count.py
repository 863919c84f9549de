"""`count`: the answer has so many bullets, headings, table rows, links, code blocks or matches of a pattern."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..formats import digits, patterns
from ..formats.fences import drafts, unquoted
from ..formats.passages import bullets, code_blocks, passages
from ..formats.tables import grid
from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import spec_fields
from .shared.spec_fields import Limits, Tally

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
# A line that opens as a list's item does, though Markdown makes no list of it: "**1. One**", "a) One", "✅ One".
_LIKE_A_BULLET = re.compile(
    r"^[ \t]*(?:(?:#+ +[*_]*|[*_]+)\d{1,3}[.)]|\(?[a-z]\)|\(\d{1,3}\)|\d{1,3}/|\d\ufe0f?\u20e3"
    r"|[*_]*[·–—‣⁃\u2190-\u21ff\u2300-\u24ff\u25a0-\u2bff\U0001f000-\U0001faff])\S{0,8}[ \t]+\S",
    re.MULTILINE,
)
_TAGS = {"bullets": r"(?i)<li[\s>]", "headings": r"(?i)<h[1-6][\s>]", "table_rows": r"(?i)<tr\b[^<>]*>\s*<td"}


def problems(spec: Mapping[str, Any]) -> list[str]:
    if ("of" in spec) == ("pattern" in spec):
        what = [f'give either "of" ({", ".join(_THINGS)}) or "pattern"']
    else:
        what = (
            spec_fields.choice_problems(spec, "of", list(_THINGS))
            if "of" in spec
            else spec_fields.pattern_problems(spec)
        )
    return what + spec_fields.limit_problems(spec)


def describe(item: Item) -> str:
    spec = item.spec
    noun = spec["of"].replace("_", " ") if "of" in spec else f"matches of the pattern {spec['pattern']}"
    return f"Has {Limits.of(spec)} {noun}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    limits = Limits.of(item.spec)
    if "of" in item.spec:
        return limits.measure(answer.text, partial(_tally, item.spec["of"]), item.spec["of"].replace("_", " "))
    text = patterns.trimmed(item.spec["pattern"], answer.text)
    found = [(start, end) for start, end in digits.matches(item.spec["pattern"], text) if end > start]
    finding = limits.judge(Tally(len(found)), "matches")
    first = f" The first is in {spec_fields.quote(text, *found[0])}." if found else ""
    return Finding(finding.verdict, finding.evidence + first)


def _tally(kind: str, text: str) -> Tally:
    """Counts one kind of thing. A reader may leave out those in a quote, or add those in a fence or in HTML."""
    count, shown = _THINGS[kind], unquoted(text)
    tally = count(shown)
    if shown != text and (own := count(text).count) < min(tally.count, tally.otherwise or tally.count):
        tally = replace(tally, otherwise=own, how="without those in quotes")
    fenced = count("\n\n".join(drafts(shown)))
    perhaps = tally.perhaps + fenced.count + fenced.perhaps
    if kind in _TAGS:
        perhaps += len(re.findall(_TAGS[kind], _INLINE_CODE.sub("", shown)))
    return replace(tally, perhaps=perhaps, when="with those that are fenced or not written as Markdown")


def _bullets(text: str) -> Tally:
    """Counts bulleted and numbered items. Three points with sub-points may fairly be called three bullets."""
    found = bullets(text)
    texts = {bullet.text for bullet in found}
    outer = sum(bullet.lead_in not in texts for bullet in found)
    code = (block.text for block in code_blocks(text))
    alike = len(_LIKE_A_BULLET.findall(text)) - sum(len(_LIKE_A_BULLET.findall(block)) for block in code)
    return Tally(len(found), outer, "without nested bullets", alike if alike > 1 else 0)


def _headings(text: str) -> Tally:
    count = sum(passage.kind == "heading" for passage in passages(text))
    bold = sum(passage.kind == "sentence" and bool(_BOLD_LINE.fullmatch(passage.text)) for passage in passages(text))
    return Tally(count, count + bold, "if a line in bold is a heading")


def _table_rows(text: str) -> Tally:
    """Counts the rows of Markdown tables. Lines with the same separators, as in a CSV, may be rows too."""
    found = passages(text)
    blocks = [passage.text for passage in found if passage.kind == "code" and passage.language in ("csv", "tsv")]
    rows = sum(passage.kind == "row" for passage in found)
    if not rows and not any(passage.kind == "code" for passage in found):
        blocks = [block for block in text.split("\n\n") if ", " not in block.lstrip().partition("\n")[0]]
    return Tally(rows, perhaps=sum(len(grid(block.split("\n"))[1:]) for block in blocks))


def _code_blocks(text: str) -> Tally:
    return Tally(len(code_blocks(text)))


def _links(text: str) -> Tally:
    """Counts inline, reference, HTML and bare links. An image is no link, and neither is an address inside code."""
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
