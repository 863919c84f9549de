"""Lists the sentences in which a skill seems to lay down a rule, as material for traps.

It goes by a few words and by emphasis, and makes no attempt to understand. The host reads the skill for the rest.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Optional

from ..formats.passages import Passage, sentences
from .contents import Contents

# other: it is stressed, or opens with No or Only. That may be an order, or a symptom or a line of a checklist.
Kind = Literal["must", "never", "other"]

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
_OPENING = re.compile(r"\W*(?:no|only) \w+", re.IGNORECASE)
_BOLD_SENTENCE = re.compile(r"\*\*[^*]+[.!。！]\*\*")
_PROSE_FENCES = ("", "text", "txt", "plaintext")
_MAX_LEAD_IN_WORDS = 4
_LEAST_STRESSED_WORDS = 4  # fewer, in capitals or bold, are usually a label


@dataclass(frozen=True)
class Rule:
    kind: Kind
    text: str
    file: str
    line: int


def rules(contents: Contents) -> list[Rule]:
    """Every rule once, those of SKILL.md first. The README is left out, since the agent does not read it."""
    found: dict[str, Rule] = {}
    for page, passages in {**contents.pages, **contents.samples}.items():
        if page != "README.md":
            for passage in passages:
                for kind, text in _rules_in(passage):
                    found.setdefault(text, Rule(kind, text, page, passage.line))
    return list(found.values())


def _rules_in(passage: Passage) -> Iterator[tuple[Kind, str]]:
    if passage.kind == "code":
        lines = passage.text.splitlines() if passage.language in _PROSE_FENCES else []
        if len(lines) <= 3:  # set apart for emphasis. Longer blocks are code, templates or output
            yield from ((_kind(line) or "other", line.strip()) for line in lines if _is_in_capitals(line))
        return
    is_bold = bool(_BOLD_SENTENCE.fullmatch(passage.text))
    inherited = _list_title(passage)
    for cell in passage.cells or (passage.text,):
        for position, sentence in enumerate(sentences(cell.replace("**", ""))):
            if _is_title(sentence, passage) or _QUESTION_OR_QUOTATION.search(sentence):
                continue
            if inherited and position == 0 and not _kind(sentence):
                sentence = f"{inherited}: {sentence}"
            if passage.cells and position == 0 and _is_label(sentence):
                continue
            if kind := _kind(sentence):
                yield kind, sentence
            elif (is_bold and len(sentence.split()) >= _LEAST_STRESSED_WORDS) or (
                passage.kind != "heading" and _is_in_capitals(sentence)
            ):
                yield "other", sentence


def _is_in_capitals(text: str) -> bool:
    return text.isupper() and sum(word.strip(".,:!").isalpha() for word in text.split()) >= _LEAST_STRESSED_WORDS


def _list_title(passage: Passage) -> str:
    """The title over a bullet if it makes the bullet a rule, as "Never:" does. Otherwise nothing."""
    above = passage.lead_in or (passage.headings[-1] if passage.headings else "")
    title = above.replace("*", "").strip(" :")
    is_title = passage.kind == "bullet" and len(title.split()) <= _MAX_LEAD_IN_WORDS
    return title if is_title and (_NEVER.search(title) or _MUST.search(title)) else ""


def _is_label(cell: str) -> bool:
    """Whether a table's cell, such as "No package.json", names a situation instead of giving an order."""
    return bool(_OPENING.match(cell)) and len(cell.split()) <= _MAX_LEAD_IN_WORDS and not cell.endswith(".")


def _is_title(sentence: str, passage: Passage) -> bool:
    introduces = passage.kind == "heading" or sentence.endswith(":")
    return len(sentence.split()) <= (_MAX_LEAD_IN_WORDS if introduces else 1)


def _kind(text: str) -> Optional[Kind]:
    if _NEVER.search(text):
        return "never"
    if _MUST.search(text):
        return "must"
    return "other" if _OPENING.match(text) else None
