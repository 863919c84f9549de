"""Decides how one item fared: as before, fixed, newly failing, or in need of more runs.

A run with no verdict is counted both ways. An item is cleared only if it would be with each such run against the new
version, and the staged rule blocks it only if it would with each in the new version's favour.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from ..model import BY_USER, DECIDED, PASSING, Outcome
from ..scoring.counts import PassCount, count_passes
from ..scoring.scores import credit
from .comparison import BarInput, ItemChange
from .set_changes import ItemPair
from .staged import BREAK_RUNS, RunsNeeded, is_clear_break, is_suspect, newly_fails, weigh

MOST_LOST = 3  # runs of one version without a verdict, past which no more are asked for
VALUE_FALL = 0.2  # a fall in an item's mean value that is weighed as a fall in its verdicts is
VALUE_BREAK = 0.5  # one that can be a clear break
_ROUNDING = 1e-9


def compare_item(pair: ItemPair, given: BarInput) -> ItemChange:
    """One item's standing, with the runs that it still needs."""
    test = pair.new or pair.old
    assert test is not None
    outcomes = (given.old.of(pair.old), given.new.of(pair.new))
    again = (given.confirming_old.of(pair.new), given.confirming_new.of(pair.new))
    row = ItemChange(test, "new", *outcomes, *again, tightened=pair.tightened)
    if given.new_tests.leaves_out(test.case) and not row.after:
        return _unmeasured(row, "the partial bench left its case out")
    if pair.old and (pair.changes or not pair.new):
        row = _test_changed(row, pair, given)
    elif pair.old or given.old_tests.leaves_out(test.case):
        graded = test.key in given.new_tests.graded or bool(pair.old and pair.old.key in given.old_tests.graded)
        regrade = pair.tightened or (graded and (given.confirm or given.graders_may_be_stricter))
        row = _by_verdicts(row, given, regrade)
        row = _by_values(row, given, regrade) if row.effect == "none" else row
    return _measured(row, given) if pair.new and row.effect != "blocks" else row


def old_runs(row: ItemChange, given: BarInput) -> list[Outcome]:
    """The old version's runs that are fair to compare, each as it was last judged."""
    return _latest(row.before if given.same_setup else (), row.confirming_old)


def new_runs(row: ItemChange) -> list[Outcome]:
    """The new version's runs, each as it was last judged."""
    return _latest(row.after, row.confirming_new)


def new_runs_at_worst(row: ItemChange) -> list[Outcome]:
    """The new version's runs, where judging a stored answer again never erases its first failure."""
    failed = {outcome.run: outcome for outcome in row.after if outcome.verdict == "fail"}
    return [each if each.by == BY_USER else failed.get(each.run, each) for each in new_runs(row)]


def lost(outcomes: Sequence[Outcome]) -> int:
    """How many of the runs have no verdict."""
    return sum(outcome.verdict not in DECIDED for outcome in outcomes)


def _latest(bench: Sequence[Outcome], again: Sequence[Outcome]) -> list[Outcome]:
    """One outcome a run. A second judging replaces the first, unless the user overruled the first."""
    by_run = {outcome.run: outcome for outcome in bench}
    for outcome in again:
        if outcome.by == BY_USER or by_run.get(outcome.run, outcome).by != BY_USER:
            by_run[outcome.run] = outcome
    return list(by_run.values())


def _worst(outcomes: Sequence[Outcome]) -> PassCount:
    return PassCount(sum(outcome.verdict in PASSING for outcome in outcomes), len(outcomes))


def _best(outcomes: Sequence[Outcome]) -> PassCount:
    return PassCount(sum(outcome.verdict != "fail" for outcome in outcomes), len(outcomes))


def _test_changed(row: ItemChange, pair: ItemPair, given: BarInput) -> ItemChange:
    assert pair.old is not None
    what = "; ".join(pair.changes) or "it is no longer in the test set"
    row = replace(row, standing="changed" if pair.new else "removed")
    if issue := given.brief.test_set_issue(pair.old.case.id, pair.old.item.id):
        return replace(row, note=f"{what}, and {issue.id} classes it as a test-set issue")
    return replace(row, effect="blocks", note=what)


def _by_verdicts(row: ItemChange, given: BarInput, regrade: bool, *, may_break: bool = True) -> ItemChange:
    before, everything = count_passes(row.before), new_runs_at_worst(row)
    now = count_passes(everything)
    settled = replace(row, standing="still failing" if now.failures else "fixed" if before.failures else "holding")
    if not _worst(everything).failures:
        return settled
    if before.of and not any(is_suspect(_best(row.before), _worst(runs)) for runs in (row.after, everything)):
        return settled
    weighed = _weighed(row, given, regrade, may_break)
    if weighed.effect == "blocks" or not (given.strict or row.test.item.critical):
        return weighed
    benched = (
        row.after if count_passes(row.after).failures else everything
    )  # more runs never dilute the bench's failures
    if not count_passes(row.after).failures and count_passes(row.confirming_old).failures:
        return replace(settled, note="both versions fail it when confirming")
    if newly_fails(before, _best(benched)):
        return _blocked(row, now)
    if lost(everything) and newly_fails(_best(row.before), _worst(everything)):
        return _unmeasured(row, "it blocks if its runs without a verdict failed")
    if not given.strict:  # confirming may convict a critical item that was shaky before, but never clears one
        return weighed if weighed.effect == "open" else settled
    return settled if before.of else _unmeasured(row, "it fails, and the old version has no verdict")


def _by_values(row: ItemChange, given: BarInput, regrade: bool) -> ItemChange:
    """Weighs a fall in value that changed no verdict. A run passes if it lies above the middle of the fall."""
    if not count_passes(row.before).of or all(outcome.value is None for outcome in (*row.before, *row.after)):
        return row
    was, now = (
        fmean(missing if (value := credit(outcome)) is None else value for outcome in outcomes) if outcomes else missing
        for outcomes, missing in ((row.before, 1.0), (row.after, 0.0))
    )
    fall = was - now + _ROUNDING
    if fall < (VALUE_FALL if now else VALUE_FALL / 2):
        return row
    level = (was + now) / 2

    def cut(outcomes: Sequence[Outcome]) -> list[Outcome]:
        return [
            each if (value := credit(each)) is None else replace(each, verdict="pass" if value > level else "fail")
            for each in outcomes
        ]

    runs = (row.before, row.after, row.confirming_old, row.confirming_new)
    before, after, confirming_old, confirming_new = map(cut, runs)
    as_verdicts = ItemChange(row.test, "new", before, after, confirming_old, confirming_new, row.tightened)
    found = _by_verdicts(as_verdicts, given, regrade, may_break=fall >= VALUE_BREAK)
    if found.effect == "none" and not found.confirming:
        return row
    fell = "may have fallen" if lost(row.before) or lost(row.after) else "fell"
    note = f"its mean value {fell} from {was:.2f} to {now:.2f}, so runs above {level:.2f} are counted; {found.note}"
    found = replace(found, before=row.before, after=row.after, note=note.rstrip("; "))
    return replace(found, confirming_old=row.confirming_old, confirming_new=row.confirming_new)


def _weighed(row: ItemChange, given: BarInput, regrade: bool, may_break: bool) -> ItemChange:
    """Puts a suspect through the staged rule. With `regrade`, one judge must see both versions before it blocks."""
    old, new = old_runs(row, given), new_runs(row)
    if not count_passes(row.before).of:
        old = list(row.confirming_old)
    against, in_favour = weigh(_best(old), _worst(new)), weigh(_worst(old), _best(new))
    counts = (count_passes(old), count_passes(new))
    if not row.confirming_new and regrade and in_favour == "confirmed":
        against = in_favour = RunsNeeded(0, 0)
    elif may_break and not regrade and given.same_setup and len(new) == len(row.after):
        short = max(BREAK_RUNS - len(old), 0)  # as after a quick bench: a few runs of the old version may settle it
        if is_clear_break(_worst(old), _best(new)):
            return _blocked(replace(row, confirming=counts if row.confirming_old else None), counts[1], clear=True)
        if short and not _worst(old).failures and is_clear_break(PassCount(BREAK_RUNS, BREAK_RUNS), _best(new)):
            against = in_favour = RunsNeeded(short, 0)
    if in_favour == "confirmed":
        return replace(row, standing="newly failing", effect="blocks", note="confirmed", confirming=counts)
    if against == "cleared":
        slipped = count_passes(new_runs_at_worst(row)).failures
        return replace(row, standing="flaky" if slipped else "holding", note="cleared", confirming=counts)
    if against == "watch":
        return replace(row, standing="watch", note="worse, but not beyond what luck allows", confirming=counts)
    wanted = next((step for step in (against, in_favour) if isinstance(step, RunsNeeded)), None)
    if wanted is None or max(lost(old), lost(new)) > MOST_LOST:
        return _unmeasured(row, "too many of its runs have no verdict")
    note = "a run has no verdict, so more are needed" if lost(new) else "more runs are needed"
    return replace(row, standing="suspect", effect="open", note=note, wanted=wanted, may_be_noise=True)


def _blocked(row: ItemChange, now: PassCount, *, clear: bool = False) -> ItemChange:
    row = replace(row, standing="newly failing", effect="blocks")
    if row.test.item.critical:
        return replace(row, note="critical, so it is never cleared")
    if clear:
        return replace(row, note="a clear break")
    note = "its test is stricter now, so the skill may not be at fault" if row.tightened else ""
    return replace(row, note=note, may_be_noise=now.passed > 0)


def _measured(row: ItemChange, given: BarInput) -> ItemChange:
    """Holds back an item that has too few verdicts, since a failure could hide in the gap."""
    runs = new_runs(row)
    if any(outcome.verdict in ("ungraded", "deferred") for outcome in runs):
        return _unmeasured(row, "a run is ungraded")
    if not count_passes(runs).of:
        return _unmeasured(row, "no run has a verdict")
    if row.effect == "open" or len(runs) >= given.runs:
        return row
    row = _unmeasured(row, f"it has only {len(runs)} of the {given.runs} runs that it needs")
    return row if given.strict else replace(row, wanted=RunsNeeded(0, given.runs - len(runs)))


def _unmeasured(row: ItemChange, why: str) -> ItemChange:
    return replace(row, standing="unmeasured", effect="open", note=why, wanted=None, confirming=None)
