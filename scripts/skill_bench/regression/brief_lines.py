"""Decides whether each acceptance and guard line of a brief holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Optional

from ..brief.fixes import BriefLine, Fix, ItemKey
from ..brief.patch import applied
from ..bugs.records import Bug
from ..scoring.counts import count_passes
from .bug_changes import wording_stands
from .comparison import BarInput, ItemChange, LineResult, ProbeChange
from .item_comparison import MOST_LOST, lost, new_runs_at_worst
from .staged import RunsNeeded, chance_of_luck, runs_to_trust_fix

NOT_REPRODUCED = "the old version has not failed it on this model and runner"


def judge_lines(
    rows: Mapping[ItemKey, ItemChange], probes: Sequence[ProbeChange], given: BarInput
) -> Iterator[LineResult]:
    """One result for each line. A bug's line brings one more for each item that failed because of the bug."""
    by_id = {probe.id: probe for probe in probes}
    for fix in given.brief.defects:
        lines = [LineResult(fix, "acceptance", line, "blocks", "") for line in _acceptance(fix, given)]
        lines += [LineResult(fix, "guard", line, "blocks", "") for line in fix.guard]
        items = {each.line.key: _item_line(each, rows.get(each.line.key), given) for each in lines if each.line.is_item}
        for each in lines:
            if each.line.bug:
                yield _bug_line(each, items, by_id, given)
            elif each.line.probe:
                yield _probe_line(each, by_id.get(each.line.probe))
            else:
                yield _item_line(each, rows.get(each.line.key), given)


def _acceptance(fix: Fix, given: BarInput) -> list[BriefLine]:
    lines = {line.key: line for line in fix.acceptance}
    for line in fix.acceptance:
        for failed in _failed_items(given.old_skill.bug(line.bug), given):
            lines.setdefault(failed.key, failed)
    return list(lines.values())


def _failed_items(bug: Optional[Bug], given: BarInput) -> list[BriefLine]:
    lines = [BriefLine(failure.case, failure.item) for failure in bug.failures] if bug else []
    return [line for line in lines if not given.brief.test_set_issue(line.case, line.item)]


def _item_line(result: LineResult, row: Optional[ItemChange], given: BarInput) -> LineResult:
    if row is None and given.new_tests.partial:
        return replace(result, effect="open", account="the partial bench left its case out")
    if row is None or row.standing in ("removed", "changed"):
        return replace(result, account=row.note if row else "it is not in the new test set")
    result, runs = replace(result, test=row.test), new_runs_at_worst(row)
    now = count_passes(runs)
    weighed = row.standing == "suspect" or (row.confirming and row.effect == "none")
    if result.kind == "guard" and weighed and not row.test.item.critical:
        return replace(result, effect=row.effect, account=f"passed {now}; {row.note}")
    if now.failures:
        return replace(result, account=f"failed {now.failures} of {now.of}")
    if row.effect != "none":
        return replace(result, effect=row.effect, account=row.note)
    if lost(runs):
        return replace(result, effect="open", account=f"it must pass in every run, and {lost(runs)} had no verdict")
    held = replace(result, effect="none", account=f"held {now}")
    return _beyond_luck(held, row, now.of, given) if result.kind == "acceptance" else held


def _beyond_luck(held: LineResult, row: ItemChange, runs: int, given: BarInput) -> LineResult:
    """Asks for more runs of a line that held, if its bug could have stayed away by luck or because of the model."""
    before = count_passes(row.before)
    if not before.failures:
        return held
    if not given.same_setup:
        control = count_passes(row.confirming_old)
        if not control.failures:
            needed = max(given.runs, runs_to_trust_fix(before)) - control.of
            may_ask = (given.confirm or not given.strict) and lost(row.confirming_old) <= MOST_LOST
            account = f"{held.account}, but {NOT_REPRODUCED}"
            wanted = RunsNeeded(needed, 0) if may_ask and needed > 0 else None
            return replace(held, effect="open", account=account, wanted=wanted)
        before = control
    needed = runs_to_trust_fix(before) - runs
    if needed <= 0:
        return held
    if before.passed:
        luck = f"a bug this rare stays away by luck {chance_of_luck(before, runs):.0%} of the time"
    else:
        luck = "so few runs could be luck"
    held = replace(held, account=f"{held.account}; {luck}")
    return replace(held, effect="open", wanted=RunsNeeded(0, needed)) if given.confirm else held


def _probe_line(result: LineResult, probe: Optional[ProbeChange]) -> LineResult:
    if probe is None or probe.after is None or probe.standing == "changed":
        effect = "open" if probe and probe.effect == "open" else result.effect
        return replace(result, effect=effect, account=probe.note if probe else "it is not in the new test set")
    if probe.after.verdict == "pass":
        return replace(result, effect="none", account=f"probe {probe.id} passes")
    if probe.after.verdict == "fail":
        return replace(result, account=f"probe {probe.id} fails: {probe.after.reason}")
    return replace(result, effect="open", account=f"probe {probe.id} has no verdict: {probe.after.reason}")


def _bug_line(
    result: LineResult, items: Mapping[ItemKey, LineResult], probes: Mapping[str, ProbeChange], given: BarInput
) -> LineResult:
    """Decides a line that names a bug.

    A bug is fixed when all that showed it passes. If no probe or item showed it, an inspection must say so.
    """
    bug, now = given.old_skill.bug(result.line.bug), given.new_skill.bug(result.line.bug)
    if bug is None:
        return replace(result, effect="open", account="the old iteration no longer lists this bug")
    names = dict.fromkeys([*bug.probes, *(now.probes if now else ())])
    aimed = [probes[name] for name in names if name in probes and not given.brief.probe_issue(name)]
    by_probe = [_probe_line(result, probe) for probe in aimed]
    by_item = [items[line.key] for line in _failed_items(bug, given)]
    for effect in ("blocks", "open"):
        if unmet := next((each for each in (*by_probe, *by_item) if each.effect == effect), None):
            where = f"{unmet.line}: " if unmet.line.is_item else ""
            return replace(result, effect=unmet.effect, account=where + unmet.account)
    if now and now.proven:
        return replace(result, account=f"it is still {now.status} in the new version")
    if now and now.is_disputed and now.is_shown:  # by putting it in the brief, the user has ruled that it is a bug
        return replace(result, account="it still shows in the new version")
    old_files, new_files = given.old_skill.files, given.new_skill.files
    reworded = not wording_stands(bug, new_files) or applied(result.fix, old_files, new_files) == "applied"
    # A probe that passed with the bug in place shows nothing by passing again.
    shown = [probe.id for probe in aimed if (probe.before.verdict != "pass" if probe.before else reworded)]
    if shown:
        return replace(result, effect="none", account=f"probe {', '.join(shown)} passes")
    if by_item and bug.status == "observed":
        return replace(result, effect="none", account="each item that it failed now passes")
    return _by_inspection(result, given) if reworded else replace(result, account="its wording has not changed")


def _by_inspection(result: LineResult, given: BarInput) -> LineResult:
    assessment = given.new_skill.assessment
    said = [each for each in assessment.earlier if each.bug == result.line.bug]
    if not said:
        why = "the inspection did not answer for it" if assessment.inspected else "it has not been inspected"
        account = f"its wording changed, but {why}"
        return replace(result, effect="open", account=account, needs_inspection=not assessment.inspected)
    if doubt := next((each for each in said if not each.fixed), None):
        return replace(result, account=f"the inspection finds it not fixed: {doubt.reason}")
    return replace(result, effect="none", account=f"reworded, and the inspection finds it fixed: {said[0].reason}")
