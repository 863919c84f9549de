"""Gathers suspects, findings, earlier bugs, failed items and probes into one bug for each cause."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Optional, TypeVar, cast

from .. import checks
from ..model import WITH_SKILL, CaseId, Item, Outcome, RunResult, Severity
from ..views.text import one_line
from ..workspace.iteration import Iteration
from . import history
from .identity import new_id, recognise
from .inspection_state import FailedItem, Inspection, ReportedBug
from .ratings import gravest, rated
from .records import Bug, Earlier, Evidence, Failure, ProbeResult
from .subject import Subject

T = TypeVar("T")
_DOUBT = "The inspection doubts that the skill is at fault: "


def failed_items(results: Sequence[RunResult]) -> dict[FailedItem, list[Outcome]]:
    """Each item that failed with the skill, and its outcomes in the runs that failed it."""
    failed = defaultdict(list)
    for outcome in (outcome for result in results if result.arm == WITH_SKILL for outcome in result.outcomes):
        if outcome.verdict == "fail":
            failed[FailedItem(outcome.case, outcome.item)].append(outcome)
    return dict(failed)


def as_bug(finding: ReportedBug) -> Bug:
    evidence = tuple(
        Evidence("masked" if quote.is_proof else "followed", quote.words, quote.case, quote.run)
        for quote in finding.quotes
    )
    failures = tuple(Failure(*failure) for failure in finding.failures)
    bug = Bug(finding.id, finding.title, cast(Severity, finding.severity), file=finding.file, wording=finding.wording)
    return replace(bug, harm=finding.harm, evidence=evidence, failures=failures, probes=finding.probes)


class Causes:
    """An iteration's bugs: `located` has each one found in the skill, and `unexplained` the failures left over."""

    def __init__(
        self, iteration: Iteration, results: Sequence[RunResult], probes: Sequence[ProbeResult], found: Inspection
    ) -> None:
        self.iteration, self.subject, self.inspection = iteration, Subject(iteration), found
        self.failed = failed_items(results)
        self.seen = history.sightings(iteration)
        self.probes = {probe.id: self._as_inspected(probe) for probe in probes}
        self.earlier = self._earlier()
        self.suspect_ids = self._suspect_ids()
        self.located = [self._rated(self._settled(bug)) for bug in self._with_aimed_cases(self._described())]
        self.unexplained = [*self._unexplained_failures(), *self._unexplained_probes()]

    def is_listed(self, bug: Bug) -> bool:
        """Whether the report lists a bug.

        An earlier bug drops out once its wording is gone, unless something says that it remains.
        """
        if bug.id in self.suspect_ids or any(bug.id == finding.id for finding in self.inspection.findings):
            return True
        return bug.is_open and (bug.proven or bug.line is not None or self._is_fixed(bug) is False)

    def _as_inspected(self, probe: ProbeResult) -> ProbeResult:
        """A probe's result, given whose fault the inspector says it is.

        A crash or a hang that is the skill's becomes a failure. A failure that is the probe's becomes undecided.
        """
        objections = [each.reason for each in self.inspection.unrelated if each.probe == probe.id]
        if probe.verdict != "fail" and not probe.crashed:
            return probe
        if any(probe.id in finding.probes for finding in self.inspection.findings):
            return replace(probe, verdict="fail", reason=probe.reason.partition(" The fault may be")[0], crashed=False)
        if objections:
            return replace(
                probe, verdict="undecided", reason=f"The inspection finds the probe at fault: {objections[0]}"
            )
        return probe

    def _earlier(self) -> dict[str, Earlier]:
        """Whether each earlier bug is fixed, by its id.

        A bug is not fixed if any inspector says so or reports it again, or if the skill has not changed. An entry
        that doubts the bug, and blames nothing on it, is no report.
        """
        reported = {
            each.id
            for each in self.inspection.findings
            if not each.doubt or each.failures or each.probes or any(quote.is_proof for quote in each.quotes)
        }
        answers = {}
        for fix in sorted(self.inspection.fixes, key=lambda fix: not fix.fixed):
            seen = self.seen.get(fix.bug)
            answers[fix.bug] = Earlier(*fix)
            if fix.fixed and fix.bug in reported:
                answers[fix.bug] = Earlier(fix.bug, False, "The inspection reports it again.")
            elif fix.fixed and seen and seen.bug.is_open and seen.bug.line and seen.digest == self.subject.digest:
                answers[fix.bug] = Earlier(fix.bug, False, "The skill has not changed.")
        return answers

    def _is_fixed(self, bug: Bug) -> Optional[bool]:
        return self.earlier[bug.id].fixed if bug.id in self.earlier else None

    def _suspects(self) -> list[Bug]:
        return [
            Bug(new_id(each.file, each.wording, each.title), each.title, each.severity, "suspected", each.file, None,
                each.wording, each.harm, probes=each.probes)
            for each in self.iteration.suite.suspects
        ]  # fmt: skip

    def _suspect_ids(self) -> tuple[str, ...]:
        if stored := history.snapshot(self.iteration.path):
            return stored.suspect_ids
        suspects = self._suspects()
        new = {bug.id: bug for bug in suspects if bug.id not in self.seen}
        known = [seen.bug for seen in self.seen.values() if all(seen.bug.id != bug.id for bug in suspects)]
        ids = dict(zip(new, recognise(self.subject, list(new.values()), known)))
        return tuple(ids.get(bug.id) or bug.id for bug in suspects)

    def _described(self) -> list[Bug]:
        """One bug for each id: the set's description comes first, then an earlier iteration's, then the inspector's."""
        suspects = [replace(bug, id=bug_id) for bug, bug_id in zip(self._suspects(), self.suspect_ids)]
        findings = list(map(as_bug, self.inspection.findings))
        aimed = {probe for bug in (*suspects, *findings) for probe in bug.probes}
        carried = [
            replace(
                seen.bug,
                severity=self._carried_severity(seen.bug),
                lowered_from=None,
                confidence=None,
                defence="",
                is_shown=False,
                evidence=tuple(
                    replace(each, iteration=each.iteration or seen.iteration)
                    for each in seen.bug.evidence
                    if each.kind == "masked"
                ),
                failures=(),
                probes=tuple(probe for probe in seen.bug.probes if probe in self.probes and probe not in aimed),
            )
            for seen in self.seen.values()
            if self._is_carried(seen.bug)
        ]
        bugs: dict[str, Bug] = {}
        for bug in (*suspects, *carried, *findings):
            bug = replace(bug, line=self.subject.line(bug.file, bug.wording), note="")
            bugs[bug.id] = _merged(bugs[bug.id], bug) if bug.id in bugs else bug
        return list(bugs.values())

    def _carried_severity(self, bug: Bug) -> Severity:
        """An earlier bug's severity before any lowering. The set's word replaces it, unless an inspector raised it."""
        return "minor" if bug.id in self.suspect_ids and not bug.is_raised else bug.lowered_from or bug.severity

    def _is_carried(self, bug: Bug) -> bool:
        """Whether an earlier bug is carried into this iteration.

        An open one is. A fixed one comes back with its wording, or when its probe fails again.
        """
        is_back = bug.line is None and self.subject.line(bug.file, bug.wording) is not None
        fails = any(self.probes[probe].verdict == "fail" for probe in bug.probes if probe in self.probes)
        return bug.is_open or is_back or fails

    def _with_aimed_cases(self, bugs: Sequence[Bug]) -> list[Bug]:
        """A case's failures go to the one suspect that is aimed at it, unless the inspector accounts for them."""
        aimed: dict[CaseId, set[str]] = defaultdict(set)
        for suspect, bug_id in zip(self.iteration.suite.suspects, self.suspect_ids):
            for case in suspect.cases:
                aimed[case].add(bug_id)
        taken = {each.failure for each in self.inspection.unrelated}
        taken.update(failure for finding in self.inspection.findings for failure in finding.failures)
        free = [failure for failure in self.failed if failure not in taken]
        return [
            bug
            if bug.failures or self._probes_pass(bug) or self._is_fixed(bug)
            else replace(bug, failures=tuple(Failure(*each) for each in free if aimed[each.case] == {bug.id}))
            for bug in bugs
        ]

    def _probes_pass(self, bug: Bug) -> bool:
        return bool(bug.probes) and all(self.probes[probe].verdict == "pass" for probe in bug.probes)

    def _settled(self, bug: Bug) -> Bug:
        """The bug with its status, and with the evidence of the items and probes that fail as things stand."""
        failures, evidence = self._shown(FailedItem(each.case, each.item) for each in bug.failures)
        failing = [_probe_evidence(self.probes[each]) for each in bug.probes if self.probes[each].verdict == "fail"]
        remarks = [each for each in bug.evidence if not each.iteration]
        if self._stands(bug) and not any(each.kind == "masked" for each in remarks):
            remarks = list(bug.evidence)
        settled = replace(bug, failures=failures, evidence=(*failing, *evidence, *remarks))
        if failures or failing:
            return replace(settled, status="observed" if failures else "reproduced")
        if any(each.kind == "masked" for each in remarks):
            return replace(settled, status="masked")
        if self._probes_pass(bug):
            return replace(
                settled, status="cleared", note="Its probes pass." if bug.probes[1:] else "Its probe passes."
            )
        if self._is_fixed(bug):
            return replace(
                settled, status="cleared", note=f"The inspection finds it fixed: {self.earlier[bug.id].reason}"
            )
        return replace(settled, status="suspected", evidence=bug.evidence, note=self._why_unproven(bug))

    def _rated(self, bug: Bug) -> Bug:
        """The bug with the inspectors' ratings applied.

        A failure that no suspect aims at sets a floor, so that filing it under a minor bug counts as a lowering.
        """
        suite = self.iteration.suite
        own = [each for each, bug_id in zip(suite.suspects, self.suspect_ids) if bug_id == bug.id]
        aimed_cases = {case for each in own for case in each.cases}
        aimed_probes = {probe for each in suite.suspects for probe in each.probes}
        failing = {each.probe for each in bug.evidence if each.kind == "probe"} - aimed_probes
        floors = [
            *(_severity([self.item(each.case, each.item)]) for each in bug.failures if each.case not in aimed_cases),
            *(_severity(probe.items) for probe in suite.probes if str(probe.id) in failing),
        ]
        findings = [finding for finding in self.inspection.findings if finding.id == bug.id]
        bug = rated(bug, findings, gravest(("minor", *floors)))
        is_raised = bool(own) and (bug.lowered_from or bug.severity) != gravest(each.severity for each in own)
        return replace(bug, is_raised=is_raised)

    def item(self, case: CaseId, item_id: str) -> Item:
        return next(item for item in self.iteration.case(case).items if item.id == item_id)

    def _stands(self, bug: Bug) -> bool:
        """Whether an earlier run's remark still proves it: the skill is the same, or the bug is found to be unfixed."""
        seen = self.seen.get(bug.id)
        if seen is None or bug.line is None or self._probes_pass(bug):
            return False
        return self._is_fixed(bug) is False or (seen.bug.proven and seen.digest == self.subject.digest)

    def _why_unproven(self, bug: Bug) -> str:
        if unsure := [self.probes[each] for each in bug.probes if self.probes[each].verdict != "pass"]:
            return f"Probe {unsure[0].id} shows nothing. {unsure[0].reason}"
        if bug.line is None:
            return "Its wording is gone, but nothing shows that it is fixed."
        if bug.id in self.seen and self.seen[bug.id].bug.proven:
            return f"It was {self.seen[bug.id].bug.status} in {self.seen[bug.id].iteration}, and its wording remains."
        if any(each.kind == "followed" for each in bug.evidence):
            return "A run followed it, and no item caught that. Add one that would."
        return ""

    def _shown(self, items: Iterable[FailedItem]) -> tuple[tuple[Failure, ...], tuple[Evidence, ...]]:
        """Those of the items that fail, and the evidence of each one's first failing run."""
        failed = {item: self.failed[item] for item in items if item in self.failed}
        firsts = [outcomes[0] for outcomes in failed.values()]
        return (
            tuple(Failure(*item, tuple(each.run for each in outcomes)) for item, outcomes in failed.items()),
            tuple(Evidence("failure", _account(each), each.case, each.run, each.item) for each in firsts),
        )

    def _unexplained_failures(self) -> Iterable[Bug]:
        """An item that fails in many cases makes one bug."""
        explained = {FailedItem(each.case, each.item) for bug in self.located for each in bug.failures}
        set_aside = {each.failure: each.reason for each in self.inspection.unrelated}
        groups = defaultdict(list)
        for failure in (each for each in self.failed if each not in explained):
            item = self.item(*failure)
            groups[new_id("item", item.id, item.type, item.text)].append((failure, item))
        for bug_id, members in groups.items():
            failures, evidence = self._shown(failure for failure, _ in members)
            severity = _severity(item for _, item in members)
            wanted = {checks.describe(item) for _, item in members}
            title = f"Item {members[0][1].id} fails" + (f": {one_line(wanted.pop(), 120)}" if len(wanted) == 1 else "")
            doubt = next(filter(None, (set_aside.get(failure) for failure, _ in members)), "")
            note = doubt and f"{_DOUBT}{doubt}"
            yield Bug(bug_id, title, severity, "observed", evidence=evidence, failures=failures, note=note)

    def _unexplained_probes(self) -> Iterable[Bug]:
        explained = {probe for bug in self.located for probe in bug.probes}
        for case in self.iteration.suite.probes:
            probe = self.probes[str(case.id)]
            if probe.verdict == "fail" and probe.id not in explained:
                title = f"Probe {probe.id} fails" + (f": {case.name}" if case.name else "")
                bug = Bug(new_id("probe", probe.id), title, _severity(case.items), "reproduced")
                yield replace(bug, evidence=(_probe_evidence(probe),), probes=(probe.id,))


def _severity(items: Iterable[Item]) -> Severity:
    """How grave a failure of these items is, while nothing is known of its cause."""
    return "critical" if any(item.critical for item in items) else "major"


def _merged(first: Bug, second: Bug) -> Bug:
    """Two accounts of one bug. The first's words stand while its wording does, and the graver severity."""
    return replace(
        first if first.line or not second.line else second,
        severity=gravest((first.severity, second.severity)),
        harm=first.harm or second.harm,
        evidence=_union(first.evidence, second.evidence),
        failures=_union(first.failures, second.failures),
        probes=_union(first.probes, second.probes),
    )


def _union(first: Sequence[T], second: Sequence[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys((*first, *second)))


def _account(outcome: Outcome) -> str:
    """Code's evidence, or a grader's quote and reason."""
    if outcome.evidence and outcome.reason:
        return f"{outcome.evidence} ({outcome.reason})"
    return outcome.evidence or outcome.reason


def _probe_evidence(probe: ProbeResult) -> Evidence:
    return Evidence("probe", probe.reason, probe=probe.id)
