"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from .blocks import Block, Bullets, Cell, Heading, Link, Paragraph, Table
from .text import printable

_ACTIVE = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=^\d)[.)](?= )|&(?=#?\w+;)")


def escape(text: str) -> str:
    """One line, with nothing in it that Markdown would act on."""
    return _ACTIVE.sub(r"\\\g<0>", " ".join(printable(text).split())).replace("<", "&lt;")


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{printable(text)}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    lines = [map(escape, header), ["---"] * len(header), *(map(_cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def document(title: str, blocks: Iterable[Block]) -> str:
    return "\n\n".join([f"# {escape(title)}", *map(_block, blocks)]) + "\n"


def _cell(cell: Cell) -> str:
    return f"[{escape(cell.text)}]({quote(cell.target, '/#')})" if isinstance(cell, Link) else escape(cell)


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"## {escape(block.text)}"
    if isinstance(block, Paragraph):
        return escape(block.text)
    if isinstance(block, Bullets):
        return "\n".join(f"- {escape(line)}" for line in block.lines)
    if isinstance(block, Table):
        return table(block.header, block.rows)
    quotes = (
        f"  - {_cell(each.source)}: " + " \u2014 ".join(filter(None, (escape(each.text), escape(each.remark))))
        for each in block.quotes
    )
    return "\n".join([f"- **{escape(block.title)}** {escape(block.detail)}", *quotes])
