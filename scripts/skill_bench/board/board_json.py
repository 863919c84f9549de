"""A board as JSON. Composites are in points, out of `out_of`; components run from 0 to 1."""

from typing import Optional

from ..report import report_json
from ..scoring.composite import ScoredRun
from . import board_text
from .board_page import BoardPage
from .ranking import Placing


def data(page: BoardPage) -> dict[str, object]:
    report, scales = page.report, page.board.scales
    return {
        "suite": report.name,
        "created": report.created,
        "summary": board_text.verdict(page),
        "rubric": {"version": report.suite.rubric.version, "groups": dict(page.board.groups)},
        "key": page.key,
        "models": report.models,
        "out_of": _points(page.board.out_of),
        "unmeasured": [{"case": case, "item": item.id} for case, scale in scales.items() for item in scale.unmeasured],
        "entrants": [_entrant(page, row) for row in page.board.rows],
        "flags": [{"code": flag.code, "message": flag.message} for flag in report.flags],
    }


def _entrant(page: BoardPage, row: Placing) -> dict[str, object]:
    usage, lift = report_json.arm_data(page.report.summary.arms[row.arm.name]), row.lift
    return {
        "id": row.arm.name,
        "name": row.title,
        "source": row.origin,
        "pin": row.arm.pin,
        "digest": row.arm.digest,
        "rank": row.ranks and {"best": row.ranks[0], "worst": row.ranks[1]},
        "tied_with": row.tied_with,
        "verdict": row.standing,
        "composite": _points(row.composite),
        "spread": {"low": _points(row.lowest), "high": _points(row.highest)},
        "range": row.bounds and {"low": _points(row.bounds[0]), "high": _points(row.bounds[1])},
        "components": dict(row.components),
        "lift": lift and {"estimate": _points(lift.estimate), "low": _points(lift.low), "high": _points(lift.high)},
        **{key: usage[key] for key in ("seconds", "tokens", "tokens_last_request_only", "cost")},
        "footprint": report_json.footprint_data(page.footprints[row.arm.name]),
        "badge": f"badges/{row.arm.name}.svg",
        "runs": [_run(run) for run in row.runs],
    }


def _run(run: ScoredRun) -> dict[str, object]:
    result = run.result
    return {
        "case": result.case,
        "run": result.run,
        "folder": result.result_dir if result.valid else None,
        "composite": _points(run.composite),
        "components": dict(run.components),
        "undecided": run.undecided,
        "panel": {each.item: {lens: round(10 * mark, 9) for lens, mark in each.marks.items()} for each in run.panels},
    }


def _points(share: Optional[float]) -> Optional[float]:
    return None if share is None else round(100 * share, 9)
