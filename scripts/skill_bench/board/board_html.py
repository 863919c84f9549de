"""A board as one offline page, with a plot of every run, and the form of it that is for buyers."""

from collections.abc import Iterator

from ..formats.secrets import mask
from ..report import addresses, redacting, sharing
from ..views import html, plot
from ..views.blocks import Bullets, Heading, Link, Paragraph, section
from ..views.html import Html, Part, tag
from ..workspace.iteration import Iteration
from . import badges, board_text
from .board_page import BoardPage
from .ranking import Placing

_TONES = {"beats": "pass", "worse": "fail", "baseline": "muted"}
_PLOT_TONES = {**_TONES, "unknown": "pass_with_note"}  # a dot with no tone is blue, which means a tie
_LEGEND = (
    "The dot is the median. Grey is the baseline. Green beats it, red is below it, blue is tied, "
    "and amber has too little evidence to compare."
)


def page(shown: BoardPage, iteration: Iteration) -> str:
    target = addresses.Addresses(iteration).run
    first = shown.board.rows[0]
    links = [
        Link("Ranking", "#ranking"),
        Link("Runs", f"#{board_text.anchor(first)}"),
        Link("Report", addresses.REPORT),
    ]
    parts: list[Part] = [
        tag("p", board_text.scope(shown), class_="soft"),
        html.navigation(links),
        _banner(shown, board_text.verdict(shown)),
        _ranking(shown),
        *map(Paragraph, board_text.caveats(shown)),
        *_plot(shown),
        *board_text.details(shown),
    ]
    for row in shown.board.rows:
        parts += [_heading(row), *board_text.runs(shown, row, target), _badge_link(row)]
    return _page(shown, iteration, [*parts, *board_text.closing(shown)], scripted=True)


def for_buyers(shown: BoardPage, iteration: Iteration) -> str:
    """The ranking and each entrant's receipts, without a word of any skill, prompt, item or answer."""
    said = [*sharing.limits(shown.report, iteration), *board_text.left_out(shown)]
    if unmeasured := sum(len(scale.unmeasured) for scale in shown.board.scales.values()):
        said.append(f"Items unmeasured for every entrant alike: {unmeasured:,}. Nobody is given their points.")
    parts: list[Part] = [
        tag("p", board_text.scope(shown), class_="soft"),
        _banner(shown, board_text.verdict(shown)),
        *([tag("div", html.draw([Bullets(said)]), class_="card pass_with_note")] if said else []),
        _ranking(shown),
        *_plot(shown),
        *board_text.gaps_and_costs(shown),
    ]
    for row in shown.board.rows:
        parts += [_heading(row), *board_text.runs(shown, row, None), _badge_link(row)]
    parts += section("How to read this", Bullets([*board_text.METHOD, *sharing.grading(shown.report)]))
    parts += section("What this does not show", Bullets(sharing.NOT_SHOWN))
    return _page(shown, iteration, parts, scripted=False)


def _page(shown: BoardPage, iteration: Iteration, parts: list[Part], *, scripted: bool) -> str:
    redact = redacting.redactor(iteration)
    body = Html(mask(redact(tag("div", html.draw(parts), class_="board"))))
    return html.page(redact(board_text.title(shown)), [body], scripted=scripted)


def _banner(shown: BoardPage, verdict: str) -> Html:
    rows = shown.board.rows
    has_winner = any(row.standing == "beats" for row in rows) and all(row.ranks and not row.gaps_matter for row in rows)
    return tag("p", verdict, class_=f"lead {'pass' * has_winner}")


def _ranking(shown: BoardPage) -> Html:
    """The ranking's table. Each cell carries its column's name, since a narrow screen draws a row as a card."""
    table = board_text.ranking(shown)
    rows = [tag("tr", *(tag("th", name) for name in table.header))]
    for row, cells in zip(shown.board.rows, table.rows):
        drawn = map(html.cell, cells)
        labelled = (tag("td", cell, data_label=name) for name, cell in zip(table.header, drawn))
        rows.append(tag("tr", *labelled, class_=_TONES.get(row.standing, "")))
    return tag("div", tag("table", *rows), class_="scroll ranking", id="ranking")


def _heading(row: Placing) -> Html:
    return tag("h2", f"Runs of {row.title}", id=board_text.anchor(row))


def _badge_link(row: Placing) -> Html:
    return tag("p", html.link(Link("Its badge", badges.file_name(row))))


def _plot(shown: BoardPage) -> Iterator[Part]:
    rows = [
        _plotted(row, row.composite, len(shown.board.scales) == 1)
        for row in shown.board.rows
        if row.composite is not None
    ]
    if rows:
        yield Heading("Median and spread")
        yield plot.dot_plot("Each entrant's composite", rows, {step / 4: str(25 * step) for step in range(5)})
        yield tag("p", _LEGEND, class_="soft")


def _plotted(row: Placing, composite: float, is_one_case: bool) -> plot.Row:
    """An entrant's row of the plot. Single runs are marked only for one case: with several, the bar is a mean."""
    samples = tuple(run.composite for run in row.runs if run.composite is not None and is_one_case)
    tone = _PLOT_TONES.get(row.standing, "")
    return plot.Row(row.title, composite, board_text.points(composite), row.lowest, row.highest, tone, samples)
