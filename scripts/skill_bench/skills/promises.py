"""A skill's promises of "standard library only" and "no network", held against what its scripts need."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Optional

from ..formats.passages import sentences
from .contents import FRONT_PAGES, Contents, Remark
from .script_needs import Kind, Need, Script, scripts

_STANDARD = r"(?:std ?lib|standard[ -]library|built-in modules)"
_OUTSIDE = r"(?:external|third[ -]party|extra|additional|pip|npm|python|runtime)"
_USE = r"(?:access|calls?|connect\w+|requests?|required|needed|use|used|usage|is|or|and|at|I/O)\b"
_NETWORK = rf"(?:network|internet)(?=[^\w -]|$| \W| {_USE})"  # not "no network path", nor "no network-level test"
_PROMISES: dict[Kind, re.Pattern[str]] = {
    "package": re.compile(
        rf"{_STANDARD}[ -](?:only|alone)"
        rf"|\b(?:only|just|pure|purely|nothing but|nothing beyond) (?:[\w'.+]+ ){{0,4}}{_STANDARD}"
        rf"|\b(?:no|zero|without(?: any)?)[ -](?:(?:{_OUTSIDE} ){{0,2}}(?:dependenc(?:y|ies)|deps)\b(?! on| between)"
        rf"|(?:{_OUTSIDE} ){{1,2}}(?:packages|libraries|modules)|pip install)|dependency-free|dependencies\W+none",
        re.IGNORECASE,
    ),
    "network": re.compile(
        rf"\b(?:no|zero|without(?: any| an?)?) (?:\w+,? or |external |outbound )?{_NETWORK}"
        rf"|\b(?:never|not|doesn't|don't) (?:use|need|touch|access|require|make|open|call)e?s? (?:\w+ )?{_NETWORK}"
        r"|\b(?:fully|entirely|completely|100%|works|runs) offline|\boffline[ -]only|\bnetwork-free"
        r"|\b(?:opens|makes) no (?:connections?|(?:http|api|web) (?:calls|requests))",
        re.IGNORECASE,
    ),
}
# Earlier in the same clause, these show that the words suppose something, or are about one flag or a page it writes.
_NO_PROMISE = re.compile(r"\b(?:if|when|whether|prefer|should|not|isn't)\b[^,:]*$|\b(?:error|fail)|--\w", re.IGNORECASE)
_PRODUCT = re.compile(r"\b(?:html|css|artifacts?|generated|embed(?:ded)?)\b", re.IGNORECASE)
_CODE = re.compile(rf"\b(?:scripts?|python|skill|{_STANDARD})\b", re.IGNORECASE)
_EXCEPTS = re.compile(
    r"\b(?:except|unless|apart from|other than|besides|(?<!nothing )beyond|optional(?:ly)?|by default|opt-in"
    r"|only (?:when|if|for|with|under)|falls? back)\b",
    re.IGNORECASE,
)
_CONNECTS = re.compile(r"\b(?:network|internet|online|offline|connects?|connections?|fetch\w*|download\w*)\b")
_CONNECTS_BY_CHOICE = re.compile(
    r"^(?=.*\b(?:optional(?:ly)?|opt-in|except)\b).*\b(?:network|internet|online|connections?|urllib)\b"
    r"|\b(?:network|internet|online|connects)\b[\w ]{0,30} only (?:when|if|for|with|under)\b"
)
_WORD = re.compile(r"[\w-]+(?:\.\w+)?")
_CLAUSE_LENGTH = 150


@dataclass(frozen=True)
class _Statement:
    text: str
    location: str
    paragraph: str
    lead_in: str = ""
    headings: tuple[str, ...] = ()
    compares: bool = False  # a row of a wide table is about its own subject, never the whole skill


@dataclass(frozen=True)
class _Promise:
    kind: Kind
    words: str
    said: _Statement
    covers: frozenset[str]


def broken_promises(contents: Contents) -> Iterator[Remark]:
    found = scripts(contents)
    statements = [*_statements(contents), *_docstrings(found)]
    promises = [
        _Promise(kind, words, said, _scope(said, found))
        for said in statements
        for kind in _PROMISES
        if (words := _wording(said, kind))
    ]
    exceptions = [said for said in statements if _EXCEPTS.search(said.text)]
    for name, script in found.items():
        for need in script.needs:
            if broken := [each for each in promises if each.kind == need.kind and name in each.covers]:
                yield _remark(need, broken[0], _disclosure(need, broken, exceptions))


def _statements(contents: Contents) -> Iterator[_Statement]:
    """The sentences of SKILL.md and README.md. Other pages speak only of their subject, not of the whole skill."""
    for key in ("description", "compatibility"):
        for sentence in sentences(str(contents.skill.header.get(key) or "")):
            yield _Statement(sentence, f"`{key}`", key)
    for page in FRONT_PAGES:
        for passage in contents.pages.get(page, ()):
            if passage.kind != "code":
                text, location = re.sub(r"[*`]", "", passage.text), f"{page}:{passage.line}"
                paragraph, compares = f"{page}:{passage.block}", len(passage.cells) > 2
                yield _Statement(text, location, paragraph, passage.lead_in, passage.headings, compares)


def _docstrings(found: Mapping[str, Script]) -> Iterator[_Statement]:
    """The sentences of each script's docstring, which promise nothing for the other scripts."""
    for name, script in found.items():
        for sentence in sentences(" ".join(script.docstring.split())):
            yield _Statement(sentence, name, name, headings=(posixpath.basename(name),))


def _wording(said: _Statement, kind: Kind) -> Optional[str]:
    """The words in which a statement makes the promise, if it does."""
    for match in _PROMISES[kind].finditer(said.text):
        before = said.text[max(0, match.start() - _CLAUSE_LENGTH) : match.start()].rpartition("; ")[2]
        subject = f"{said.lead_in} {before}"
        is_about_product = _PRODUCT.search(subject) and not _CODE.search(subject + match[0])
        if not is_about_product and not _NO_PROMISE.search(before):
            return match[0]
    return None


def _scope(said: _Statement, found: Mapping[str, Script]) -> frozenset[str]:
    """The scripts that a promise covers. If it or the line above names some, those and what they import."""
    for text in (said.text, said.lead_in, *reversed(said.headings)):
        words = set(_WORD.findall(text))
        pending = {name for name in found if posixpath.basename(name) in words}
        covered: set[str] = set()
        while pending:
            covered |= pending
            pending = {helper for name in pending for helper in found[name].helpers if helper in found} - covered
        if covered:
            return frozenset(covered)
    return frozenset() if said.compares else frozenset(found)


def _disclosure(need: Need, promises: Sequence[_Promise], exceptions: Sequence[_Statement]) -> Optional[_Statement]:
    """A sentence that excuses this need. Away from the promise it must be plain, since "unless" has many uses."""
    paragraphs = {promise.said.paragraph for promise in promises}
    for said in exceptions:
        text, is_near = said.text.lower(), said.paragraph in paragraphs
        if need.name.lower() in text or (is_near and posixpath.basename(need.file).lower() in text):
            return said
        if need.kind == "network" and (_CONNECTS if is_near else _CONNECTS_BY_CHOICE).search(text):
            return said
    return None


def _remark(need: Need, promise: _Promise, disclosure: Optional[_Statement]) -> Remark:
    code = "dependency" if need.kind == "package" else "network"
    fact = f"It imports {need.name}" if need.kind == "package" else f"It reaches the network through {need.name}"
    if disclosure:
        return Remark(
            code, f"{fact}; {disclosure.location} states an exception.", need.file, need.line, is_finding=False
        )
    if need.is_optional:
        return Remark(code, f"{fact}, and carries on without it.", need.file, need.line, is_finding=False)
    message = f'{fact}, but {promise.said.location} says "{promise.words}". Drop one, or state the exception.'
    return Remark(code, message, need.file, need.line)
