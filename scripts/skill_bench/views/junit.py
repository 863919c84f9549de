"""JUnit XML, for CI."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Literal, Optional

from .text import printable

State = Literal["passed", "failure", "error", "skipped"]


@dataclass(frozen=True)
class Test:
    group: str
    name: str
    state: State = "passed"
    message: str = ""
    detail: str = ""


def document(title: str, tests: Iterable[Test], properties: Optional[Mapping[str, str]] = None) -> str:
    """One suite of these tests, with its properties first."""
    listed = list(tests)
    counts = " ".join(
        f'{attribute}="{sum(test.state == state for test in listed)}"'
        for attribute, state in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped"))
    )
    head = f'<testsuites><testsuite name="{_xml(title)}" tests="{len(listed)}" {counts}>'
    if properties:
        named = "".join(f'<property name="{_xml(name)}" value="{_xml(value)}"/>' for name, value in properties.items())
        head += f"<properties>{named}</properties>"
    return "\n".join(
        ['<?xml version="1.0" encoding="UTF-8"?>', head, *map(_test, listed), "</testsuite></testsuites>\n"]
    )


def _test(test: Test) -> str:
    start = f'<testcase classname="{_xml(test.group)}" name="{_xml(test.name)}"'
    if test.state == "passed":
        return f"{start}/>"
    return f'{start}><{test.state} message="{_xml(test.message)}">{_xml(test.detail)}</{test.state}></testcase>'


def _xml(text: str) -> str:
    return escape(printable(text))
