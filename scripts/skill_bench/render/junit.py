"""JUnit XML, for CI."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from typing import Literal

from ..results.report import Report
from .text import one_line, printable

State = Literal["passed", "failure", "error", "skipped"]


@dataclass(frozen=True)
class Test:
    group: str
    name: str
    state: State = "passed"
    message: str = ""
    detail: str = ""


def document(title: str, tests: Iterable[Test]) -> str:
    listed = list(tests)
    counts = " ".join(
        f'{attribute}="{sum(test.state == state for test in listed)}"'
        for attribute, state in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped"))
    )
    head = f'<testsuites><testsuite name="{_xml(title)}" tests="{len(listed)}" {counts}>'
    return "\n".join(
        ['<?xml version="1.0" encoding="UTF-8"?>', head, *map(_test, listed), "</testsuite></testsuites>\n"]
    )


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


def _test(test: Test) -> str:
    start = f'<testcase classname="{_xml(test.group)}" name="{_xml(test.name)}"'
    if test.state == "passed":
        return f"{start}/>"
    return f'{start}><{test.state} message="{_xml(test.message)}">{_xml(test.detail)}</{test.state}></testcase>'


def _xml(text: str) -> str:
    return escape(printable(text))
