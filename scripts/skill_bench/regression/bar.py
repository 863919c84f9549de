"""The regression bar: holds a new version's results against an old one's, and against its brief."""

from collections.abc import Sequence
from dataclasses import replace

from ..model import CaseId
from .brief_lines import judge_lines
from .bug_changes import compare_bugs, compare_probes
from .comparison import BarInput, Comparison, ItemChange, RunRequest
from .item_comparison import compare_item
from .set_changes import pair_tests
from .staged import RunsNeeded


def compare(given: BarInput) -> Comparison:
    """Compares every item, probe, bug and line of the brief, and asks for the runs that would settle what is open.

    No runs are asked for once something blocks: they would be spent on a version that has to change anyway.
    """
    pairs = pair_tests(given.old_tests, given.new_tests)
    rows = [compare_item(pair, given) for pair in pairs]
    probes = list(compare_probes(given))
    # A line goes by the old set's ids, or by the new set's if it names an item that was added for it.
    named = {pair.new.key: row for pair, row in zip(pairs, rows) if pair.new and not pair.old}
    named |= {pair.old.key: row for pair, row in zip(pairs, rows) if pair.old}
    found = Comparison(rows, list(judge_lines(named, probes, given)), probes, list(compare_bugs(given)))
    return found if found.decision == "fail" else replace(found, requests=_requests(found, given))


def _requests(found: Comparison, given: BarInput) -> list[RunRequest]:
    """One request a case, since a run serves all of its items."""
    asked: dict[CaseId, dict[str, list[RunsNeeded]]] = {}
    wishes = [(row.test, row.wanted) for row in found.rows] + [(line.test, line.wanted) for line in found.lines]
    for test, wanted in wishes:
        if test and wanted:
            asked.setdefault(test.case.id, {}).setdefault(test.item.id, []).append(wanted)
    lines = {line.test.key for line in found.lines if line.test}
    requests = []
    for case, items in asked.items():
        # The case's lines and critical items are judged too: an answer that breaks one cannot count towards a pass.
        rows = [
            row
            for row in found.rows
            if row.test.case.id == case
            and row.after
            and (row.test.item.id in items or row.test.key in lines or row.test.item.critical)
        ]
        requests.append(_request(case, rows, [each for wanted in items.values() for each in wanted], given))
    return requests


def _request(case: CaseId, rows: Sequence[ItemChange], wanted: Sequence[RunsNeeded], given: BarInput) -> RunRequest:
    """Where a grader or a stricter test judges, the old answers join the new, so that strictness shows as such."""
    graded = {*given.old_tests.graded, *given.new_tests.graded}
    return RunRequest(
        case,
        tuple(row.test.item.id for row in rows),
        max(each.old for each in wanted),
        max(each.new for each in wanted),
        rejudge_old=any(row.tightened or row.test.key in graded for row in rows),
    )
