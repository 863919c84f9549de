"""Where the two versions of an `--against` bench differ, item by item. Each view is empty for any other bench."""

from ..model import OLD_SKILL, WITH_SKILL
from ..scoring.contrast import without_items
from ..scoring.effects import Move, moved_items
from ..views.blocks import Block, Paragraph, Table, section
from ..views.text import listed, one_line
from .record import Report
from .section_effects import counts

_IN_TERMINAL, _IN_TABLE = 5, 100
_NONE = "In the runs that were scored, no item's pass rate differs by more than half between the two versions."


def data(report: Report) -> dict[str, object]:
    """The key that a report gains."""
    rows = [
        {"case": runs.case, "item": runs.item.id, "change": _word(is_better), "beyond_luck": is_shown}
        for runs, is_better, is_shown in _moves(report)
    ]
    return {"changes": rows} if _applies(report) else {}


def terminal(report: Report) -> list[str]:
    moves = _moves(report)
    named = {way: [_name(each) for each in moves if each.is_better == way] for way in (False, True)}
    return [
        f"The new version did {_word(way)} on: {listed(names, _IN_TERMINAL)}." for way, names in named.items() if names
    ]


def blocks(report: Report) -> list[Block]:
    if not _applies(report):
        return []
    moves = _moves(report)
    rows = [
        [str(runs.case), one_line(runs.item.text or runs.item.id), _word(is_better), *counts(runs), _luck(is_shown)]
        for runs, is_better, is_shown in moves[:_IN_TABLE]
    ]
    header = ["Case", "Item", "The new version did", "New", "Old", "Could be luck"]
    remarks = [_NONE] * (not moves) + [f"report.json lists all {len(moves):,}."] * (len(moves) > _IN_TABLE)
    return section("Where the versions differ", Table(header, rows), *map(Paragraph, remarks))


def _applies(report: Report) -> bool:
    main = report.summary.main
    return bool(main and main.second == OLD_SKILL and main.here.lift)


def _moves(report: Report) -> list[Move]:
    """The items on which the two versions differ, losses first.

    An item that only one version could pass is left out, as it is from the lift.
    """
    if not (report.summary.main and _applies(report)):
        return []
    one_sided = report.summary.main.one_sided
    cases = [without_items(case, {item for at, item in one_sided if at == case.id}) for case in report.suite.cases]
    new, old = ([each for each in report.results if each.arm == arm] for arm in (WITH_SKILL, OLD_SKILL))
    return sorted(moved_items(cases, new, old), key=lambda each: each.is_better)


def _name(move: Move) -> str:
    new, old = counts(move.runs)
    return f"case {move.runs.case} {move.runs.item.id} ({new}, was {old}{'' if move.is_shown else '; could be luck'})"


def _word(is_better: bool) -> str:
    return "better" if is_better else "worse"


def _luck(is_shown: bool) -> str:
    return "no" if is_shown else "yes"
