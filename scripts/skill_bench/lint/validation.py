"""A test set as the user approves it: what runs are asked, what they are held to, and what it costs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Optional

from ..formats.numbers import shown
from ..grading.packets import LENSES, PER_PACKET
from ..model import Case, Item, Problem
from ..testset.roster import Roster
from ..views.text import one_line, plural
from . import roster_text
from .cost import ARMS, Cost, cost
from .review import Review
from .specs import needs_python, rule_behind

_PROMPT_LETTERS = 1000
_NAMES_LISTED = 6
_WARNINGS_OF_A_KIND = 4
_GRAVE_OF_A_KIND = 20
_CHANGE_THE_RESULT = ("unsupported", "truth-note")


def as_text(review: Review, runs: int, worker: str = "sub-agent", roster: Optional[Roster] = None) -> str:
    suite = review.suite
    size = f"{plural(len(suite.cases), 'case')}, {plural(sum(len(case.items) for case in suite.cases), 'item')}"
    blocks = [
        [f"Test set: {review.path} ({size})", *_setting(review)],
        *(list(_case(case)) for case in suite.cases),
        list(_code(review)),
        list(roster_text.consent_lines(roster)) if roster else [],
        problem_lines(review.problems),
        [_cost(review, runs, worker, roster)],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def as_data(review: Review, runs: int, roster: Optional[Roster] = None) -> dict[str, object]:
    return {
        "set": str(review.path),
        "skill": str(review.skill) if review.skill else None,
        "cases": [_case_data(case) for case in review.suite.cases],
        "modules": [str(module) for module in review.modules],
        **({"entrants": roster_text.consent_data(roster)} if roster else {}),
        "cost": asdict(_price(review, runs, roster)),
        "errors": [_problem_data(problem) for problem in review.errors],
        "warnings": [_problem_data(problem) for problem in review.warnings],
    }


def problem_lines(problems: Sequence[Problem]) -> list[str]:
    """Errors, then warnings. One message is shown once for all its cases, and only the first few of each kind."""
    kinds: defaultdict[tuple[bool, str], defaultdict[str, list[Problem]]] = defaultdict(lambda: defaultdict(list))
    for problem in sorted(problems, key=lambda problem: not problem.is_error):
        kinds[problem.is_error, problem.code][problem.message].append(problem)
    lines = []
    for (is_error, code), messages in kinds.items():
        label = "error" if is_error else "warning"
        most = _GRAVE_OF_A_KIND if is_error or code in _CHANGE_THE_RESULT else _WARNINGS_OF_A_KIND
        groups = list(messages.values())
        lines += [f"{label} [{code}] {_where(group)}{one_line(group[0].message, 500)}" for group in groups[:most]]
        if rest := [problem for group in groups[most:] for problem in group]:
            lines.append(f"{label} [{code}] {_where(rest)}{len(rest):,} more, which validate --json lists.")
    return lines


def _where(problems: Sequence[Problem]) -> str:
    cases = list(dict.fromkeys(str(problem.case) for problem in problems if problem.case is not None))
    return f"case{'s' * (len(cases) > 1)} {_listed(cases)}: " if cases else ""


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    return ", ".join(one_line(name) for name in names[:_NAMES_LISTED]) + more


def _setting(review: Review) -> Iterator[str]:
    if review.skill:
        yield f"Skill: {review.skill}"
    if review.suite.site:
        yield f"Site: {plural(len(review.suite.site), 'file')}, served on loopback"
    if groups := review.suite.rubric.groups:
        label = f"Rubric {one_line(review.suite.rubric.version)}".rstrip()
        yield f"{label}: " + ", ".join(f"{group} {weight:g}" for group, weight in groups.items())


def _case(case: Case) -> Iterator[str]:
    name = f" {case.name}" if case.name and case.name != case.id else ""
    yield one_line(f"Case {case.id}{name}{f' [{case.kind}]' if case.kind else ''}")
    details = {
        "prompt": _prompt(case.prompt),
        "replies": " | ".join(map(_prompt, case.replies)),
        "inputs": _listed([given.name for given in case.inputs]),
        "tools": "" if case.tools is None else ", ".join(case.tools) or "none",
        "max turns": str(case.max_turns or ""),
        "graders are told": one_line(case.ground_truth, 300),
    }
    yield from (f"  {label}: {value}" for label, value in details.items() if value)
    for item in case.items:
        yield from _item(item)
    if case.examples:
        good = sum(not example.fails for example in case.examples)
        yield f"  examples: {good} known good, {len(case.examples) - good} known bad"


def _prompt(text: str) -> str:
    line = one_line(text, _PROMPT_LETTERS)
    return f"{line} ({len(text):,} characters in all)" if len(text) > _PROMPT_LETTERS else line


def _item(item: Item) -> Iterator[str]:
    traits = [item.type, item.group, f"weight {item.weight:g}" * (item.weight != 1), "critical" * item.critical]
    yield f"  - {one_line(item.id)} ({one_line(', '.join(filter(None, traits)))}) {one_line(item.text, 300)}".rstrip()
    if rule := rule_behind(item):
        yield f"      checked as: {one_line(rule, 300)}"
    if item.truth:
        yield f"      true value {shown(item.truth.value)}: {one_line(item.truth.source, 300)}"
    elif "truth" in item.spec and needs_python(item):
        yield "      true value not computed: it takes the set's Python"


def _code(review: Review) -> Iterator[str]:
    """In full, however long: this is what the user consents to."""
    servers = {f"{name}: {json.dumps(server)}" for case in review.suite.cases for name, server in case.mcp.items()}
    if review.modules or servers:
        yield "Approval lets this code run, with your rights:"
        yield from (f"  {module}" for module in review.modules)
        yield from (f"  MCP server {server}" for server in sorted(servers))


def _arms(roster: Optional[Roster]) -> int:
    return len(roster.entrants) if roster else ARMS


def _price(review: Review, runs: int, roster: Optional[Roster]) -> Cost:
    return cost(review.suite, runs, _arms(roster), per_packet=PER_PACKET, panel=len(LENSES))


def _cost(review: Review, runs: int, worker: str, roster: Optional[Roster]) -> str:
    price, cases = _price(review, runs, roster), plural(len(review.suite.cases), "case")
    graders = f"about {plural(price.graders, 'grader')}" if price.graders else "no graders"
    total = plural(price.runs + price.graders, worker)
    return f"Cost: {plural(price.runs, 'run')} ({cases} x {_arms(roster)} arms x {runs}) and {graders}: {total}."


def _case_data(case: Case) -> dict[str, object]:
    items = [
        {"id": item.id, "type": item.type, "text": item.text, "truth": asdict(item.truth) if item.truth else None}
        for item in case.items
    ]
    inputs = [given.name for given in case.inputs]
    return {"id": case.id, "name": case.name, "prompt": case.prompt, "inputs": inputs, "items": items}


def _problem_data(problem: Problem) -> dict[str, object]:
    return {"code": problem.code, "case": problem.case, "message": problem.message}
