"""A board's tables and sentences, written once, and its two plain views: terminal text and Markdown."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Optional

from ..lint.roster_text import pinned
from ..model import QUESTION, Case, Item, Trace
from ..report import report_text
from ..report import sentences as wording
from ..report.sentences import MAX_LISTED
from ..report.verdict import different_setups, missing, seldom_fired
from ..scoring.composite import Panel
from ..scoring.counts import count_passes
from ..scoring.scores import credit
from ..skills.footprint import Footprint
from ..views import markdown as md
from ..views.blocks import Block, Bullets, Cell, Heading, Link, Paragraph, Table, Target, answer_file, section
from ..views.text import one_line, plural
from .board_page import BoardPage
from .ranking import Placing

UNMEASURED = "unmeasured"
STANDINGS = {
    "baseline": "is the baseline",
    "beats": "beats the baseline",
    "tie": "tied with the baseline",
    "worse": "below the baseline",
    "unknown": "too little evidence to compare",
}
METHOD = (
    "The composite and each component are medians of the runs, so components need not add up. The spread runs from the "
    "lowest run to the highest. With several cases, each is the mean over the cases.",
    "A gap counts only if the 95% interval for the difference of means excludes zero, allowing for the number of "
    "entrants; the medians agree; and it would hold however the lost runs and undecided items went. Any other gap is "
    "no lead, and a rank shows every place that is left open.",
    "A tie means that these runs cannot tell two entrants apart, not that they are equal. The result holds for these "
    "cases and this model.",
)


def title(page: BoardPage) -> str:
    return f"{page.report.name}: board, {page.report.iteration}"


def scope(page: BoardPage) -> str:
    version = page.report.suite.rubric.version or "unversioned"
    return f"{report_text.scope(page.report)} Rubric {version}, key {page.key}."


def verdict(page: BoardPage) -> str:
    """The board's first line: what stands in the way of a ranking, if anything does, then who is ahead."""
    board, name = page.board, page.report.name
    overruled = f" {plural(page.report.overruled_count, 'verdict')} overruled." * bool(page.report.overruled)
    if board.mismatch:
        return f"{name}: the entrants cannot be ranked: {different_setups(board.mismatch)}"
    if open_rows := [row.title for row in board.rows if row.gaps_matter]:
        obstacle = f"inconclusive for {', '.join(open_rows)}, because evidence is missing: {missing(page.report)}"
        return f"{name}: {obstacle} {_standings(page)}{overruled}"
    return f"{name}: {_standings(page)}{overruled}"


def _standings(page: BoardPage) -> str:
    rows = page.board.rows
    if all(row.lift is None or row.lift.low is None for row in rows):
        return "There are too few scored runs to compare any entrant with the baseline."
    winners, losers = ([row.title for row in rows if row.standing == each] for each in ("beats", "worse"))
    said = [f"Ahead of the baseline: {', '.join(winners)}." if winners else "No entrant is shown to beat the baseline."]
    said += [f"Below it: {', '.join(losers)}."] if losers else []
    leaders = [row.title for row in rows if row.ranks and row.ranks[0] == 1]
    if any(row.gaps_matter for row in rows) and not any(row.ranks == (1, 1) for row in rows):
        return " ".join([*said, "First place is open."])
    if len(leaders) == 1:
        return " ".join([*said, f"First: {leaders[0]}."])
    everyone = all(row.ranks and len(row.tied_with) == len(rows) - 1 for row in rows)
    return " ".join([*said, "Every gap is within the noise." if everyone else f"Tied for first: {', '.join(leaders)}."])


def points(share: Optional[float]) -> str:
    return "no score" if share is None else f"{100 * share:.1f}"


def span(low: Optional[float], high: Optional[float]) -> str:
    return f"{points(low)} to {points(high)}"


def out_of(page: BoardPage) -> str:
    return f"{round(100 * page.board.out_of, 1):g}"


def rank(row: Placing) -> str:
    if row.ranks is None:
        return "unranked"
    return str(row.ranks[0]) if row.ranks[0] == row.ranks[1] else f"tie {row.ranks[0]}-{row.ranks[1]}"


def anchor(row: Placing) -> str:
    """The anchor of an entrant's runs, spelt as Markdown viewers derive it from their heading."""
    return f"runs-of-{row.arm.name}"


def terminal(page: BoardPage) -> str:
    table = ranking(page)
    cells = [table.header, *([one_line(_text(cell), 40) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in cells]
    return "\n".join([verdict(page), *lines, *caveats(page), *report_text.flag_lines(page.report.flags)])


def markdown(page: BoardPage) -> str:
    blocks: list[Block] = [Paragraph(verdict(page)), Paragraph(scope(page)), ranking(page)]
    blocks += [*map(Paragraph, caveats(page)), *details(page)]
    for row in page.board.rows:
        blocks += [Heading(f"Runs of {row.arm.name}"), *runs(page, row, answer_file)]
    return md.document(title(page), [*blocks, *closing(page)])


def ranking(page: BoardPage) -> Table:
    def figures(row: Placing) -> list[str]:
        spread = "" if row.composite is None else span(row.lowest, row.highest)
        return [row.title, points(row.composite), spread, STANDINGS[row.standing], *_components(page, row.components)]

    header = ["Rank", "Entrant", f"Composite, of {out_of(page)}", "Spread", "Verdict", *_component_names(page)]
    return Table(header, [[rank(row), *_linked(row, figures(row))] for row in page.board.rows])


def caveats(page: BoardPage) -> Iterator[str]:
    """What the figures leave out, and which skills seldom fired."""
    yield from seldom_fired(page.report)
    unmeasured = dict.fromkeys(_item_name(item) for scale in page.board.scales.values() for item in scale.unmeasured)
    if unmeasured:
        yield (
            f"Unmeasured, for every entrant alike: {one_line(', '.join(unmeasured), 400)}. "
            f"Nobody is given those points, so the composite is out of {out_of(page)}."
        )
    yield from left_out(page)


def left_out(page: BoardPage) -> Iterator[str]:
    """What is missing from each entrant's composite."""
    for row in page.board.rows:
        lost = sum(not run.result.valid for run in row.runs)
        counts = (
            (lost, "run", "lost"),
            (sum(run.composite is None for run in row.runs) - lost, "run", "without a whole component"),
            (sum(run.undecided for run in row.runs if run.composite is not None), "item", "undecided"),
        )
        if said := [f"{plural(count, noun)} {fate}" for count, noun, fate in counts if count]:
            could_be = f" Its composite could be {span(*row.bounds)}." if row.bounds else ""
            yield f"Left out for {row.title}: {', '.join(said)}.{could_be}"


def gaps_and_costs(page: BoardPage) -> list[Block]:
    rows = page.board.rows
    gaps = [_linked(row, [row.title, wording.lift(row.lift), _ties(row, rows)]) for row in rows if row.lift]
    return [
        *section("Gaps", Table(["Entrant", "Mean, less the baseline's", "Tied with"], gaps)),
        *section(
            "Time, cost and footprint",
            Paragraph("Shown, and never scored. Time, tokens and cost are the mean of a run."),
            Table(
                ["Entrant", "Seconds", "Tokens", "Cost", "Skills", "Resident tokens", "On activation"],
                [_linked(row, [row.title, *_usage(page, row)]) for row in rows],
            ),
        ),
    ]


def details(page: BoardPage) -> list[Block]:
    rows = page.board.rows
    items: list[list[Cell]] = [
        [_item_label(page, case, item), *(Link(_item_figure(row, case, item), f"#{anchor(row)}") for row in rows)]
        for case in page.report.suite.cases
        for item in page.board.scales[case.id].items
    ]
    return [
        *gaps_and_costs(page),
        *section(
            "Items",
            Paragraph("Runs that passed each item. A question shows its mean mark out of 10."),
            Table(["Item", *(row.title for row in rows)], items[:MAX_LISTED]),
            *map(Paragraph, wording.more(items)),
        ),
    ]


def runs(page: BoardPage, row: Placing, target: Optional[Target]) -> list[Block]:
    """An entrant's receipts: where it came from, and each run. With no `target`, nothing of the set is named."""
    has_panel = target is not None and any(run.panels for run in row.runs)
    numbers = {case: number for number, case in enumerate(page.board.scales, 1)}
    header = ["Run", "Composite", *_component_names(page), "Seconds", "Tokens", "Cost"]
    lines: list[list[Cell]] = []
    for run in row.runs:
        result = run.result
        name = f"case {result.case if target else numbers[result.case]}, " * (len(numbers) > 1) + f"run {result.run}"
        figures = [points(run.composite), *_components(page, run.components), *_spent(result.trace)]
        figures += ["; ".join(map(panel_marks, run.panels))] * has_panel
        name += " (harness error)" * (not result.valid)
        lines.append([Link(name, target(result.result_dir, "")) if target and result.valid else name, *figures])
    table = Table([*header, *["Panel: median (lowest to highest)"] * has_panel], lines)
    return [Paragraph(_origin(row)), table]


def panel_marks(panel: Panel) -> str:
    lowest, highest = (f"{10 * pick(panel.marks.values()):g}" for pick in (min, max))
    spread = "one lens" if len(panel.marks) == 1 else f"{lowest} to {highest}" if panel.spread else "all agree"
    return f"{panel.item} {10 * panel.settled:g} ({spread})"


def closing(page: BoardPage) -> list[Block]:
    earlier: list[list[Cell]] = [
        [Link(each.name, each.page), each.created[:10], each.rubric or "unversioned", _likeness(each.key, page.key)]
        for each in page.earlier
    ]
    flags = [*(flag.message for flag in page.report.flags[:MAX_LISTED]), *wording.more(page.report.flags)]
    return [
        *section("Flags", Bullets(flags)),
        *section("How to read this", Bullets(METHOD)),
        *section("How far to trust this", Bullets([*wording.trust(page.report), *_panel_spread(page)])),
        *section("Earlier boards", Table(["Board", "Approved", "Rubric", "Key"], earlier)),
    ]


def _linked(row: Placing, figures: Sequence[str]) -> list[Cell]:
    return [figure and Link(figure, f"#{anchor(row)}") for figure in figures]


def _text(cell: Cell) -> str:
    return cell.text if isinstance(cell, Link) else cell


def _component_names(page: BoardPage) -> list[str]:
    partial = {item.group for scale in page.board.scales.values() for item in scale.unmeasured}
    measured = {item.group for scale in page.board.scales.values() for item in scale.items}
    return [
        group.replace("_", " ").capitalize() + " (in part)" * (group in partial & measured)
        for group in page.board.groups
    ]


def _components(page: BoardPage, shares: Mapping[str, Optional[float]]) -> list[str]:
    return [UNMEASURED if shares.get(group) is None else wording.percent(shares[group]) for group in page.board.groups]


def _ties(row: Placing, rows: Sequence[Placing]) -> str:
    others = [other for other in rows if other.ranks and other is not row]
    tied = [other.title for other in others if other.arm.name in row.tied_with]
    return "everyone" if len(tied) == len(others) > 1 else ", ".join(tied) or "nobody"


def _item_name(item: Item) -> str:
    return f"{item.id} (in {item.group})" if item.group else item.id


def _item_label(page: BoardPage, case: Case, item: Item) -> str:
    """An item's id and the start of its text. The rest is for graders."""
    opening = item.text.partition(". ")[0]
    return f"case {case.id}, " * (len(page.board.scales) > 1) + f"{item.id}: {one_line(opening, 80)}"


def _item_figure(row: Placing, case: Case, item: Item) -> str:
    results = (run.result for run in row.runs if run.result.case == case.id)
    outcomes = [each for result in results for each in result.outcomes if each.item == item.id]
    marks = [mark for mark in map(credit, outcomes) if mark is not None]
    if not marks:
        return "undecided"
    return f"{10 * fmean(marks):.1f}" if item.type == QUESTION else str(count_passes(outcomes))


def _usage(page: BoardPage, row: Placing) -> list[str]:
    arm = page.report.summary.arms[row.arm.name]
    seconds, cost = wording.figure(arm.seconds, arm.runs, "{:,.0f}"), wording.figure(arm.cost, arm.runs, "${:.3f}")
    return [seconds, wording.tokens(arm), cost, *_sizes(page.footprints[row.arm.name])]


def _sizes(footprint: Optional[Footprint]) -> list[str]:
    if footprint is None:
        return ["0", "0", "0"]
    resident = f"{footprint.resident_tokens:,} ({footprint.footprint_band})"
    return [f"{footprint.skill_count:,}", resident, f"{footprint.activation_tokens_max:,}"]


def _spent(trace: Trace) -> list[str]:
    figures = ((trace.seconds, "{:,.0f}"), (trace.tokens, "{:,}"), (trace.cost, "${:.3f}"))
    return ["unknown" if figure is None else form.format(figure) for figure, form in figures]


def _origin(row: Placing) -> str:
    if not row.arm.skills:
        return f"{row.title}: nothing is installed."
    return f"{row.title}: {row.origin}; {pinned(row.arm)}."


def _likeness(key: str, current: str) -> str:
    return f"{key}: the same" if key == current else f"{key}: different, so its scores cannot be compared"


def _panel_spread(page: BoardPage) -> list[str]:
    panels = [panel for row in page.board.rows for run in row.runs for panel in run.panels if len(panel.marks) > 1]
    if not panels:
        return []
    spreads = [10 * panel.spread for panel in panels]
    return [
        f"The panel's marks for one answer lie {fmean(spreads):.1f} apart on average, and {max(spreads):g} at most."
    ]
