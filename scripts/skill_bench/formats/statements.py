"""Cuts a text into statements: sentences in `plain` form, each with the words around it that bear on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from .passages import Passage, passages, sentences
from .phrases import plain
from .stance import Sentence

LABEL_WORDS = 7  # a clause this short, at the head of a passage or in a cell, names what the rest is about
LONGEST_PASSAGE = 2500  # characters. Anything longer is data rather than a statement, and would be slow to read

_BEFORE_FILE_NAME = re.compile(r"(?<=\w{4}[.!?]) (?=[a-z]+[./_]\w)")  # such a sentence starts in lower case
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_BRACKETED = re.compile(r" \([^()]*\)")


@dataclass(frozen=True)
class Statement:
    written: str
    sentence: Sentence
    passage: str = ""  # the whole paragraph, bullet or row
    labels: str = ""
    previous: str = ""  # the sentence before it in the passage
    is_own: bool = False  # in the writer's own voice: not code, data or a quotation
    cells: str = ""  # a row without its column names, so that a phrase can span two cells


@lru_cache(maxsize=16)
def statements(text: str) -> tuple[Statement, ...]:
    """Cached, since every item of a key reads the same answer and files."""
    whole = list(_paragraphs(text))
    found: list[Statement] = []
    for (passage, body), (below, more) in zip(whole, (*whole[1:], (None, ""))):
        continued = below and (below.line == passage.line or below.lead_in == passage.text)
        found.extend(_split(passage, body, more[:LONGEST_PASSAGE] if continued else ""))
    return tuple(found)


def _paragraphs(text: str) -> Iterator[tuple[Passage, str]]:
    """Each passage and its text. The sentences of a paragraph are one passage here, and its last stands for it."""
    for _, on_line in groupby(passages(text), lambda passage: (passage.line, passage.kind)):
        group = list(on_line)
        joined = " ".join(passage.text for passage in group)
        yield from [(group[-1], joined)] if len(joined) <= LONGEST_PASSAGE else ((each, each.text) for each in group)


def _split(passage: Passage, body: str, continuation: str) -> Iterator[Statement]:
    above = " / ".join(filter(None, (*passage.headings[-1:], passage.lead_in)))[:LONGEST_PASSAGE]
    title = _BRACKETED.sub("", plain(above))
    if passage.kind == "code" or len(body) > LONGEST_PASSAGE:
        yield from (Statement(line, Sentence(plain(line))) for line in body.splitlines())
    elif passage.kind == "row":
        names = (*passage.header, *[""] * len(passage.cells))
        row = plain(" | ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, passage.cells)))
        labels = " / ".join(plain(cell) for cell in passage.cells if len(cell.split()) <= LABEL_WORDS)
        yield Statement(body, Sentence(row, title), row, labels, "", True, plain(" / ".join(passage.cells)))
    else:
        written = [part for each in sentences(_CHECKBOX.sub("", body)) for part in _BEFORE_FILE_NAME.split(each)]
        texts = [plain(part) for part in written]
        whole = " ".join(texts)
        opener = Sentence(texts[0]).clauses()[0].partition(": ")[0] if texts else ""
        label = opener if len(opener.split()) <= LABEL_WORDS else ""
        for part, previous, text, following in zip(written, ("", *texts), texts, (*texts[1:], plain(continuation))):
            yield Statement(part, Sentence(text, title, following), whole, label, previous, passage.kind != "quote")
