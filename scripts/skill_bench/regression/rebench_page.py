"""A re-bench for people: the before-and-after page, and the same in Markdown."""

from collections.abc import Sequence
from typing import Optional, Union

from ..model import Outcome
from ..report import sentences
from ..scoring.summary import tally
from ..views import html, markdown
from ..views.blocks import Block, Bullets, Card, Cell, Heading, Link, Paragraph, Quote, Table, section
from ..views.html import Html, tag
from ..views.text import one_line
from . import rebench_wording
from .comparison import Rebench, ItemChange, SkillVersion

_GRID_ROWS = 400  # past this the grid leaves out what passed both times
_VERDICT_TONES = {"pass": "pass", "fail": "fail", "undecided": "pass_with_note"}
_MARKS = {"pass": "pass", "pass_with_note": "note", "fail": "fail"}


def page(result: Rebench) -> str:
    blocks: list[Union[Block, Html]] = [
        tag("p", rebench_wording.scope(result), class_="soft"),
        tag("p", rebench_wording.headline(result), class_=f"lead {_VERDICT_TONES[result.verdict]}"),
        *_body(result),
        *_grid(result),
    ]
    return html.page(_title(result), blocks)


def as_markdown(result: Rebench) -> str:
    opening = [Paragraph(rebench_wording.headline(result)), Paragraph(rebench_wording.scope(result))]
    return markdown.document(_title(result), [*opening, *_body(result)])


def _title(result: Rebench) -> str:
    return f"{result.name}: before and after"


def _body(result: Rebench) -> list[Block]:
    """What stands in the way of a pass comes first."""
    grave: list[Block] = []
    rest: list[Block] = []
    for standing, title in rebench_wording.TITLES.items():
        rows = rebench_wording.rows_of(result, standing)
        blocks = grave if any(row.effect != "none" for row in rows) else rest
        blocks += section(title, *(_card(row, result) for row in rows))
    lines = [[rebench_wording.line_name(each), each.account, each.line.risk] for each in result.comparison.lines]
    applied = Bullets([f"Wording of {fix}: {state}." for fix, state in result.wording.items()])
    return [
        *grave,
        *section("The brief", applied, Table(["Line", "Result", "Risk"], lines)),
        *section("Warnings", Bullets(result.caveats)),
        *rest,
        *section("Score and cost", rebench_wording.costs(result)),
    ]


def _card(row: ItemChange, result: Rebench) -> Card:
    before, after = rebench_wording.examples(row)
    quotes = [*_quote("Before", before, result.old), *_quote("After", after, result.new)]
    if row.effect == "blocks":
        tone = "fail"
    else:
        tone = "pass" if row.standing in ("fixed", "new") and not tally(row.after).failures else "pass_with_note"
    account = rebench_wording.account(row)
    title = f"{rebench_wording.name(row)}: {one_line(row.test.item.text, 300)}"
    return Card(title, f"{account[:1].upper()}{account[1:]}.", quotes, tone)


def _quote(when: str, outcome: Optional[Outcome], version: SkillVersion) -> list[Quote]:
    if outcome is None:
        return []
    label, target = f"{when}, run {outcome.run}", version.answers.get((outcome.case, outcome.run))
    source: Cell = Link(label, target) if target else label
    return [Quote(source, one_line(sentences.evidence(outcome), 400), one_line(outcome.reason, 400))]


def _grid(result: Rebench) -> list[Union[Block, Html]]:
    rows = result.comparison.rows
    if len(rows) > _GRID_ROWS:
        rows = [row for row in rows if row.standing != "holding"]
    cells = [[rebench_wording.name(row), _chips(row.before, result.old), _chips(row.after, result.new)] for row in rows]
    return [Heading("Run by run"), html.table(["Item", "Before", "After"], cells)] if cells else []


def _chips(outcomes: Sequence[Outcome], version: SkillVersion) -> Html:
    def chip(outcome: Outcome) -> Html:
        mark, style = _MARKS.get(outcome.verdict, outcome.verdict), f"chip {outcome.verdict}"
        target = version.answers.get((outcome.case, outcome.run))
        return html.link(Link(mark, target), class_=style) if target else tag("span", mark, class_=style)

    return html.join(map(chip, outcomes))
