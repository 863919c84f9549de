"""The report as JUnit XML."""

from collections.abc import Iterator

from ..views.junit import State, Test, document
from ..views.text import one_line
from . import bug_text, verdict
from .record import Report

_PROBE_STATES: dict[str, State] = {"pass": "passed", "fail": "failure", "error": "error", "undecided": "skipped"}


def of_report(report: Report) -> str:
    """The verdict as properties, then one test for each located bug, each probe, and each item of the skill's."""
    name = f"{report.name}{' (smoke test: the writer saw the key)' * report.smoke}"
    readiness = {} if report.is_board else {"readiness": report.assessment.readiness}
    tests = [*_bugs_and_probes(report), *_items(report)]
    return document(name, tests, {**readiness, "summary": verdict.in_words(report)})


def _bugs_and_probes(report: Report) -> Iterator[Test]:
    """The test cases for bugs and probes.

    Only a bug that blocks readiness fails. One with no location is left to the item or probe that shows it.
    """
    for bug in report.assessment.bugs:
        if bug.file:
            state: State = "failure" if bug.blocks else "passed" if bug.status == "cleared" else "skipped"
            message = f"{bug.severity}, {bug.status}, {bug_text.location(bug)}"
            yield Test("bugs", f"{bug.id} {one_line(bug.title)}", state, message, bug_text.detail(bug))
    for probe in report.assessment.probes:
        yield Test("probes", probe.id, _PROBE_STATES[probe.verdict], one_line(probe.reason), probe.reason)


def _items(report: Report) -> Iterator[Test]:
    """The test cases for items.

    An item fails if any run failed it. The arms that the skill is compared with break nobody's build.
    """
    unmet: dict[tuple[object, str, str], list[tuple[str, str]]] = {}
    for result in report.results:
        for each in result.outcomes:
            if each.verdict not in ("pass", "pass_with_note"):
                said = f"run {each.run}: {each.verdict}: {one_line(f'{each.evidence} {each.reason}', 400)}"
                unmet.setdefault((each.case, each.arm, each.item), []).append((each.verdict, said))
    states: dict[str, State] = {"fail": "failure", "error": "error", "ungraded": "skipped"}
    for arm in report.subjects:
        for case in report.suite.cases:
            for item in case.items:
                found = unmet.get((case.id, arm, item.id), [])
                state: State = next((state for word, state in states.items() if word in dict(found)), "passed")
                detail = "\n".join(said for _, said in found)
                yield Test(f"{arm}.case {case.id} {case.name}".strip(), item.id, state, item.text, detail)
