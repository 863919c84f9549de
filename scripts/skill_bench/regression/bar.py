"""The regression bar: holds a new version's outcomes against an old one's, and against its brief."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Optional

from ..brief.fixes import Fix
from ..model import BY_USER, DECIDED, CaseId, Outcome
from ..scoring.summary import Tally, tally
from .comparison import Comparison, Evidence, Promise, Request, Row
from .set_changes import Pair, pair_tests
from .staged import Wanted, chance_of_luck, is_suspect, newly_fails, runs_to_trust_fix, weigh

LOST_RUNS_REPLACED = 3  # confirming runs of one version that may end in an error before it gives up


def compare(evidence: Evidence, *, confirm: bool = False) -> Comparison:
    """Strict by default. With `confirm`, suspects go through the staged rule, which may ask for runs.

    No runs are asked for while something blocks that no run could clear: they would be spent on a version
    that has to change anyway.
    """
    pairs = pair_tests(evidence.old_tests, evidence.new_tests)
    rows = [_row(pair, evidence, confirm) for pair in pairs]
    promises = list(_promises(pairs, rows, evidence, confirm))
    if not confirm:
        return Comparison(rows, promises)
    requests = _requests(rows, promises, evidence)
    confirmed = [row.test for row in rows if row.effect == "blocks" and row.confirming]
    blocking = [row.test for row in rows if row.effect == "blocks"] + [p.test for p in promises if p.effect == "blocks"]
    if requests and any(test not in confirmed for test in blocking):
        rows = [_row(pair, evidence, confirm=False) if row.wanted else row for pair, row in zip(pairs, rows)]
        return Comparison(rows, list(_promises(pairs, rows, evidence, confirm=False)))
    return Comparison(rows, promises, requests)


def _row(pair: Pair, evidence: Evidence, confirm: bool) -> Row:
    test = pair.new or pair.old
    assert test is not None
    row = Row(test, "new", evidence.old.of(pair.old), evidence.new.of(pair.new), evidence.confirming_new.of(pair.new))
    if pair.old and (pair.changes or not pair.new):
        row = _moved(row, pair, evidence.brief.excuse(pair.old.case.id, pair.old.item.id))
    elif pair.old:
        row = _compared(row, pair, evidence, confirm)
    return _measured(row, evidence, confirm) if pair.new and row.effect == "none" else row


def _moved(row: Row, pair: Pair, excuse: Optional[Fix]) -> Row:
    what = "; ".join(pair.changes) or "it is no longer in the test set"
    row = replace(row, standing="changed" if pair.new else "removed")
    if excuse:
        return replace(row, note=f"{what}, and {excuse.id} classes it as a test-set issue")
    return replace(row, effect="blocks", note=what)


def _compared(row: Row, pair: Pair, evidence: Evidence, confirm: bool) -> Row:
    before = tally(row.before)
    after = _fullest(row, evidence)
    if not after.failures:
        return replace(row, standing="fixed" if before.failures and after.of else "holding")
    if not before.of:
        return replace(row, standing="unmeasured", effect="open", note="it fails, and the old version has no verdict")
    if not is_suspect(before, after):
        return replace(row, standing="still failing")
    weighed = _weighed(row, pair, evidence)
    if weighed.standing == "newly failing" or (confirm and not row.test.item.critical):
        return weighed
    benched = tally(row.after)
    is_stricter = not benched.failures and tally(_again(row, evidence)[0]).failures  # it fails the old version too
    # More runs never dilute the bench's failures.
    if newly_fails(before, benched if benched.failures else after) and not is_stricter:
        return _blocked(row, pair, after)
    # Confirming may still convict a critical item that was shaky before, but it never clears one.
    if confirm and weighed.effect == "open":
        return weighed
    return replace(row, standing="still failing", note="both versions fail it when confirming" if is_stricter else "")


def _blocked(row: Row, pair: Pair, after: Tally) -> Row:
    row = replace(row, standing="newly failing", effect="blocks")
    if row.test.item.critical:
        return replace(row, note="critical, so it is never cleared")
    note = "its test is stricter now, so the skill may not be at fault" if pair.tightened else ""
    return replace(row, note=note, may_be_noise=after.passed > 0)


def _again(row: Row, evidence: Evidence) -> tuple[list[Outcome], list[Outcome]]:
    """Each version's confirming outcomes. The user's word on a stored answer outlasts its second judging."""

    def kept(again: Sequence[Outcome], bench: Sequence[Outcome]) -> list[Outcome]:
        overruled = {outcome.run: outcome for outcome in bench if outcome.by == BY_USER}
        return [outcome if outcome.by == BY_USER else overruled.get(outcome.run, outcome) for outcome in again]

    return kept(evidence.confirming_old.of(row.test), row.before), kept(row.later, row.after)


def _fullest(row: Row, evidence: Evidence) -> Tally:
    """All of the new version's runs. Judging a stored answer anew never erases its first failure."""
    first, later = tally(row.after), tally(_again(row, evidence)[1])
    runs = max(first.of, later.of)
    return Tally(runs - max(first.failures, later.failures), runs)


def _weighed(row: Row, pair: Pair, evidence: Evidence) -> Row:
    """Puts a suspect through the staged rule, on verdicts that are fair to compare."""
    old_again, new_again = _again(row, evidence)
    if new_again:
        old, new = tally(old_again), tally(new_again)
    else:
        old, new = tally(row.before if evidence.same_setup else ()), tally(row.after)
    step = weigh(old, new)
    graded = row.test.key in evidence.new_tests.graded or (pair.old and pair.old.key in evidence.old_tests.graded)
    if not new_again and (graded or pair.tightened) and not isinstance(step, Wanted):
        step = Wanted(old.of, new.of)  # no new run is needed, only one judge for both versions' answers
    if isinstance(step, Wanted):
        if _given_up(old_again, new_again):
            return replace(row, standing="unmeasured", effect="open", note="too many confirming runs have no verdict")
        return replace(row, standing="suspect", effect="open", note="more runs are needed", wanted=step)
    row = replace(row, confirming=(old, new))
    if step == "confirmed":
        return replace(row, standing="newly failing", effect="blocks", note="confirmed")
    if step == "watch":
        return replace(row, standing="watch", note="worse, but not beyond what luck allows")
    return replace(row, standing="flaky", note="cleared")


def _measured(row: Row, evidence: Evidence, confirm: bool) -> Row:
    """An item that blocks nothing must still have a verdict on enough runs, or a failure could hide in the gap."""
    _, again = _again(row, evidence)
    runs = _fullest(row, evidence).of
    if any(outcome.verdict in ("ungraded", "deferred") for outcome in row.after):
        return replace(row, standing="unmeasured", effect="open", note="a run is ungraded")
    if any(outcome.verdict == "ungraded" for outcome in again):
        return replace(row, standing="unmeasured", effect="open", note="a confirming run is ungraded")
    if runs >= evidence.runs:
        return row
    wanted = Wanted(0, evidence.runs) if confirm and runs and not _given_up(again) else None
    note = f"only {runs} of the {evidence.runs} runs that it needs have a verdict"
    return replace(row, standing="unmeasured", effect="open", note=note, wanted=wanted)


def _promises(pairs: Sequence[Pair], rows: Sequence[Row], evidence: Evidence, confirm: bool) -> Iterator[Promise]:
    """A line goes by the old set's ids, or by the new set's if it names an item that was added for it."""
    added = {pair.new.key: row for pair, row in zip(pairs, rows) if pair.new and not pair.old}
    named = added | {pair.old.key: row for pair, row in zip(pairs, rows) if pair.old}
    for fix in evidence.brief.defects:
        promises = [Promise(fix, "acceptance", line, "blocks", "") for line in fix.acceptance]
        for promise in promises + [Promise(fix, "guard", line, "blocks", "") for line in fix.guard]:
            row = named.get(promise.line.key)
            if row is None or row.standing in ("removed", "changed"):
                yield replace(promise, account=row.note if row else "it is not in the new test set")
            else:
                yield _kept(replace(promise, test=row.test), row, evidence, confirm)


def _kept(promise: Promise, row: Row, evidence: Evidence, confirm: bool) -> Promise:
    after = _fullest(row, evidence)
    if promise.kind == "guard" and row.standing in ("suspect", "watch", "flaky") and not row.test.item.critical:
        return replace(promise, effect=row.effect, account=f"passed {after}; {row.note}")
    if after.failures:
        return replace(promise, account=f"failed {after.failures} of {after.of}")
    if row.effect == "open":
        return replace(promise, effect="open", account=row.note)
    held = replace(promise, effect="none", account=f"held {after}")
    return _beyond_luck(held, row, after, evidence, confirm) if promise.kind == "acceptance" else held


def _beyond_luck(held: Promise, row: Row, after: Tally, evidence: Evidence, confirm: bool) -> Promise:
    """A line that held shows a fix only if the bug would otherwise have shown in as many runs."""
    before = tally(row.before)
    if not before.failures:
        return held
    old_again, new_again = _again(row, evidence)
    may_ask = confirm and not _given_up(old_again, new_again)
    if not evidence.same_setup:
        control = tally(old_again)
        if not control.failures:
            needed = max(evidence.runs, runs_to_trust_fix(before))
            wanted = Wanted(needed, after.of) if may_ask and control.of < needed else None
            account = f"{held.account}, but the old version has not failed it on this model and runner"
            return replace(held, effect="open", account=account, wanted=wanted)
        before = control
    needed = runs_to_trust_fix(before)
    if after.of >= needed:
        return held
    account = f"{held.account}; a bug this rare stays away by luck {chance_of_luck(before, after.of):.0%} of the time"
    wanted = Wanted(0, needed) if may_ask else None
    return replace(held, effect="open" if confirm else "none", account=account, wanted=wanted)


def _requests(rows: Sequence[Row], promises: Sequence[Promise], evidence: Evidence) -> list[Request]:
    """One request a case, since a run serves all of its items. Runs without a verdict are made up for.

    The case's lines and critical items are judged too: an answer that breaks one cannot count towards a pass. Where
    that takes a grader, the old version's stored answers join them, so that a stricter one shows as such.
    """
    lines = [promise.test for promise in promises]
    watched = [row for row in rows if row.test in lines or (row.test.item.critical and row.standing != "removed")]
    asked = [(row.test, row.wanted) for row in rows] + [(promise.test, promise.wanted) for promise in promises]
    requests: dict[CaseId, Request] = {}
    for test, wanted in asked:
        if test and wanted:
            along = [row for row in watched if row.test.case.id == test.case.id]
            stored = max((len(row.before) for row in along if row.test.key in evidence.new_tests.graded), default=0)
            first = Request(test.case.id, tuple(row.test.item.id for row in along), stored, 0)
            known = requests.get(test.case.id, first)
            requests[test.case.id] = Request(
                test.case.id,
                tuple(dict.fromkeys((*known.items, test.item.id))),
                max(known.old_runs, wanted.old + _lost(evidence.confirming_old.of(test))),
                max(known.new_runs, wanted.new + _lost(evidence.confirming_new.of(test))),
            )
    return list(requests.values())


def _lost(outcomes: Iterable[Outcome]) -> int:
    return sum(outcome.verdict not in DECIDED for outcome in outcomes)


def _given_up(*versions: Sequence[Outcome]) -> bool:
    return any(_lost(outcomes) > LOST_RUNS_REPLACED for outcomes in versions)
