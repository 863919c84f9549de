"""A board as one offline page, with a plot of every run."""

from collections.abc import Iterator
from typing import Union

from ..report import report_html
from ..views import html, plot
from ..views.blocks import Block, Heading, Link, Paragraph, answer_file
from ..views.html import Html, tag
from . import tables
from .board_page import BoardPage
from .ranking import Row

_TONES = {"beats": "pass", "worse": "fail", "baseline": "muted"}


def page(shown: BoardPage) -> str:
    anchors = report_html.anchors(shown.report)

    def target(result_dir: str) -> str:
        return f"report.html#{anchors[result_dir]}" if result_dir in anchors else answer_file(result_dir)

    rows = shown.board.rows
    has_winner = any(row.standing == "beats" for row in rows) and all(row.ranks and not row.gaps_matter for row in rows)
    blocks: list[Union[Block, Html]] = [
        tag("p", tables.scope(shown), class_="soft"),
        tag("p", tables.verdict(shown), class_=f"lead {'pass' * has_winner}"),
        tables.ranking(shown),
        *map(Paragraph, tables.caveats(shown)),
        *_plot(shown),
        *tables.details(shown),
    ]
    for row in shown.board.rows:
        badge = html.link(Link("Its badge", f"badges/{row.arm.name}.svg"))
        blocks += [tag("h2", f"Runs of {row.title}", id=tables.anchor(row)), *tables.runs(shown, row, target)]
        blocks.append(tag("p", badge))
    return html.page(tables.title(shown), [tag("div", html.draw([*blocks, *tables.closing(shown)]), class_="board")])


def _plot(shown: BoardPage) -> Iterator[Union[Block, Html]]:
    rows = [
        _plotted(row, row.composite, len(shown.board.scales) == 1)
        for row in shown.board.rows
        if row.composite is not None
    ]
    if rows:
        yield Heading("Median and spread")
        yield plot.dot_plot("Each entrant's composite", rows, {step / 4: str(25 * step) for step in range(5)})
        yield tag("p", "The dot is the median. Green beats the baseline, red is below it, blue is tied.", class_="soft")


def _plotted(row: Row, composite: float, is_one_case: bool) -> plot.Row:
    """An entrant's row of the plot. Single runs are marked only for one case: with several, the bar is a mean."""
    samples = tuple(run.composite for run in row.runs if run.composite is not None and is_one_case)
    tone = _TONES.get(row.standing, "")
    return plot.Row(row.title, composite, tables.points(composite), row.lowest, row.highest, tone, samples)
