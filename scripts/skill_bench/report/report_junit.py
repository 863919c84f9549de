"""The report as JUnit XML."""

from collections.abc import Iterator

from ..views.junit import State, Test, document
from ..views.text import one_line
from .record import Report


def of_report(report: Report) -> str:
    """One test for each item of each case and candidate. A baseline's failures break nobody's build."""
    return document(f"{report.name}{' (smoke test: the writer saw the key)' * report.smoke}", _tests(report))


def _tests(report: Report) -> Iterator[Test]:
    unmet: dict[tuple[object, str, str], list[tuple[str, str]]] = {}
    for result in report.results:
        for each in result.outcomes:
            if each.verdict not in ("pass", "pass_with_note"):
                said = f"run {each.run}: {each.verdict}: {one_line(f'{each.evidence} {each.reason}', 400)}"
                unmet.setdefault((each.case, each.arm, each.item), []).append((each.verdict, said))
    states: dict[str, State] = {"fail": "failure", "error": "error", "ungraded": "skipped"}
    for arm in (name for name, arm in report.summary.arms.items() if arm.role == "candidate"):
        for case in report.suite.cases:
            for item in case.items:
                found = unmet.get((case.id, arm, item.id), [])
                state: State = next((state for verdict, state in states.items() if verdict in dict(found)), "passed")
                detail = "\n".join(said for _, said in found)
                yield Test(f"{arm}.case {case.id} {case.name}".strip(), item.id, state, item.text, detail)
