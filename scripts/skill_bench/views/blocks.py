"""A document that is written once and drawn as Markdown or HTML. Every string in it is plain text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Union


@dataclass(frozen=True)
class Link:
    text: str
    target: str


Cell = Union[str, Link]
Target = Callable[[str, str], str]  # from a run's result_dir, and an item's id or "", to the link that opens it


def answer_file(result_dir: str, item: str = "") -> str:
    """The link target of a run's answer, from a page in its iteration. It is the same for every item."""
    return f"{result_dir}/outputs/answer.md"


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Quote:
    source: Cell
    text: str
    remark: str = ""


@dataclass(frozen=True)
class Card:
    """Something found, with its evidence. `tone` is a verdict, and sets the colour."""

    title: str
    detail: str
    quotes: Sequence[Quote] = ()
    tone: str = ""


Block = Union[Heading, Paragraph, Bullets, Table, Card]


def section(title: str, *blocks: Block) -> list[Block]:
    """A heading and its blocks, or nothing if they are all empty."""
    kept = [
        block
        for block in blocks
        if not (isinstance(block, Bullets) and not block.lines) and not (isinstance(block, Table) and not block.rows)
    ]
    return [Heading(title), *kept] if kept else []
