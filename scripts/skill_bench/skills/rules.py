"""The musts and nevers that a skill lays down. Each is a trap waiting to be written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Optional

from ..formats.passages import Passage, sentences
from .contents import Contents

Kind = Literal["must", "never"]

# An order opens a clause. "Users don't always know" describes, and "don't guess" commands.
_CLAUSE = r"(?:^\W*|[,;:—–(] ?|- |\b(?:and|but|so|then|you|please|should) )"
_NEVER = re.compile(
    rf"\b(?:must|shall) (?:not|never)\b|\bmustn't\b|\bunder no circumstances\b"
    r"|\b(?:is|are) (?:forbidden|prohibited)\b|(?-i:\b(?:NEVER|DO NOT)\b)"
    rf"|(?<!must ){_CLAUSE}never\b|(?:^\W*|[,;:—–] ?|- |\b(?:and|but|so|please) )(?:do not|don['’]t)\b",
    re.IGNORECASE,
)
_MUST = re.compile(
    rf"\b(?:must|shall)\b(?!-| and\b| or\b)|{_CLAUSE}(?:always|make sure|be sure to)\b|(?-i:\b(?:ALWAYS|MANDATORY)\b)",
    re.IGNORECASE,
)
_QUESTION_OR_QUOTATION = re.compile(r'\?$|^["“][^"”]*["”]$')
_MAX_LEAD_IN_WORDS = 4


@dataclass(frozen=True)
class Rule:
    kind: Kind
    text: str
    file: str
    line: int


def rules(contents: Contents) -> list[Rule]:
    """Those of SKILL.md first. The README's are for people, not for the agent."""
    found: dict[str, Rule] = {}
    for page, passages in {**contents.pages, **contents.samples}.items():
        if page != "README.md":
            for passage in passages:
                for kind, text in _rules_in(passage):
                    found.setdefault(text, Rule(kind, text, page, passage.line))
    return list(found.values())


def _rules_in(passage: Passage) -> Iterator[tuple[Kind, str]]:
    if passage.kind == "code":
        return
    inherited = _list_title(passage)
    for cell in passage.cells or (passage.text,):
        for position, sentence in enumerate(sentences(cell.replace("**", ""))):
            if _is_title(sentence, passage) or _QUESTION_OR_QUOTATION.search(sentence):
                continue
            if inherited and position == 0 and not _kind(sentence):
                sentence = f"{inherited}: {sentence}"
            if kind := _kind(sentence):
                yield kind, sentence


def _list_title(passage: Passage) -> str:
    """Under "Never:", each bullet is a rule, though none holds the word."""
    above = passage.lead_in or (passage.headings[-1] if passage.headings else "")
    title = above.replace("*", "").strip(" :")
    is_title = passage.kind == "bullet" and len(title.split()) <= _MAX_LEAD_IN_WORDS
    return title if is_title and _kind(title) else ""


def _is_title(sentence: str, passage: Passage) -> bool:
    introduces = passage.kind == "heading" or sentence.endswith(":")
    return len(sentence.split()) <= (_MAX_LEAD_IN_WORDS if introduces else 1)


def _kind(text: str) -> Optional[Kind]:
    if _NEVER.search(text):
        return "never"
    return "must" if _MUST.search(text) else None
