"""Shows a test set for approval: what runs are asked, what they are held to, and what it costs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Optional

from ..formats.numbers import shown
from ..model import Case, Item, Problem, Suite, Suspect
from ..skills.locate import find_wording
from ..testset.roster import Roster
from ..views.text import one_line, plural
from . import roster_text
from .code_listing import code_lines, helpers
from .cost import Plan, cost
from .programs import commands_of
from .review import Review
from .specs import needs_python, rule_behind

_PROMPT_LETTERS = 1000
_NAMES_LISTED = 6
_WARNINGS_OF_A_KIND = 4
_GRAVE_OF_A_KIND = 20
_CHANGE_THE_RESULT = ("unsupported", "truth-note")


def as_text(review: Review, plan: Plan, worker: str = "sub-agent", roster: Optional[Roster] = None) -> str:
    """Problems come last, where they are read. A set with errors cannot be approved, so only they are shown."""
    suite = review.suite
    sizes = [plural(len(suite.cases), "case"), plural(sum(len(case.items) for case in suite.cases), "item")]
    sizes += [plural(len(each), noun) for noun, each in (("probe", suite.probes), ("suspect", suite.suspects)) if each]
    heading = [f"Test set: {review.path} ({', '.join(sizes)})", *_setting(review)]
    shown_for_approval = [
        *(list(_case(case)) for case in suite.cases),
        ["Probes (their commands are below)", *map(_probe, suite.probes)] if suite.probes else [],
        list(_suspects(review)),
        code_lines(review),
        list(roster_text.consent_lines(roster)) if roster else [],
        [_cost(suite, plan, worker)],
    ]
    problems = [*problem_lines(review.warnings), *problem_lines(review.errors)]
    blocks = [heading, *([] if review.errors else shown_for_approval), problems]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def as_data(review: Review, plan: Plan, roster: Optional[Roster] = None) -> dict[str, object]:
    suite = review.suite
    return {
        "set": str(review.path),
        "skill": str(review.skill) if review.skill else None,
        "cases": [_case_data(case) for case in suite.cases],
        "probes": [_probe_data(probe) for probe in suite.probes],
        "suspects": [_suspect_data(each, review) for each in suite.suspects],
        "modules": [str(module) for module in review.modules],
        "commands": [{"purpose": purpose, "words": list(words)} for purpose, words in _commands(suite)],
        "helpers": [{"name": each.name, "path": str(each.path) if each.path else None} for each in helpers(review)],
        **({"entrants": roster_text.consent_data(roster)} if roster else {}),
        "cost": asdict(cost(suite, plan)),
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
        "a model plays the user": _prompt(case.user),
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
    traits.append("panel" if item.spec.get("panel") else "")
    yield f"  - {one_line(item.id)} ({one_line(', '.join(filter(None, traits)))}) {one_line(item.text, 300)}".rstrip()
    if rule := rule_behind(item):
        yield f"      checked as: {one_line(rule, 300)}"
    if item.truth:
        yield f"      true value {shown(item.truth.value)}: {one_line(item.truth.source, 300)}"
    elif "truth" in item.spec and needs_python(item):
        yield "      true value not computed: it takes the set's Python"


def _probe(probe: Case) -> str:
    """One line: its inputs, and all that it is held to."""
    inputs = f" on {_listed([given.name for given in probe.inputs])}" if probe.inputs else ""
    wanted = [f"exits with {probe.exit_status}" + (f" within {probe.timeout:g} s" if probe.timeout else "")]
    for item in probe.items:
        wanted.append(one_line(rule_behind(item) or item.text, 300) + " (critical)" * item.critical)
        if item.truth:
            source = f": {one_line(item.truth.source, 300)}" * isinstance(item.spec.get("truth"), dict)
            wanted[-1] += f" (true value {shown(item.truth.value)}{source})"
    return f"  - {one_line(f'{probe.id} {probe.name}')}{inputs}: {'; '.join(wanted)}"


def _suspects(review: Review) -> Iterator[str]:
    if review.suite.suspects:
        yield "Suspects"
    for suspect in review.suite.suspects:
        location = ":".join(str(part) for part in (suspect.file, _line(suspect, review)) if part)
        tests = [*(f"probe {probe}" for probe in suspect.probes), *(f"case {case}" for case in suspect.cases)]
        yield f"  - {one_line(suspect.title)} ({suspect.severity}, {one_line(location)})"
        yield f"      {one_line(suspect.wording)!r}; tested by {one_line(', '.join(tests)) or 'nothing'}"


def _line(suspect: Suspect, review: Review) -> Optional[int]:
    return find_wording(review.skill, suspect.file, suspect.wording) if review.skill else None


def _commands(suite: Suite) -> list[tuple[str, Sequence[str]]]:
    return list(dict.fromkeys(each for case in (*suite.cases, *suite.probes) for each in commands_of(case)))


def _cost(suite: Suite, plan: Plan, worker: str) -> str:
    price = cost(suite, plan)
    planned = f"{plural(len(suite.cases), 'case')} x {plural(plan.arms, 'arm')} x {plan.runs}"
    if plan.sections:
        planned += f", and each case once without each of {plural(plan.sections, 'part')}"
    parts = [
        f"{plural(price.runs, 'run')} ({planned}{f', less {price.reused:,} reused' * bool(price.reused)})",
        f"about {plural(price.graders, 'grader')}" if price.graders else "no graders",
        *[plural(price.inspectors, "inspector")] * bool(price.inspectors),
    ]
    agents = plural(price.runs + price.graders + price.inspectors, worker)
    total = "all in this chat, with no sub-agents" if plan.mode == "smoke" else agents
    sentences = [f"Cost: {', '.join(parts[:-1])} and {parts[-1]}: {total}."]
    if price.reused and not plan.resumed:
        sentences.append("If another model now answers, the reused runs are made again too.")
    if price.further_runs:
        sentences.append(
            f"Only where an item moves, more runs follow, with their graders: {price.further_runs:,} at most."
        )
    if talks := sum(bool(case.user) for case in suite.cases):
        sentences.append(
            f"In {plural(talks, 'case')} a model also plays the user, with up to 8 more calls in each run."
        )
    if price.probes:
        sentences.append("Probes need no model.")
    if price.disk_bytes is not None:
        sentences.append(f"Disk: about {math.ceil(price.disk_bytes / 10**6) or 1:,} MB.")
    return " ".join(sentences)


def _case_data(case: Case) -> dict[str, object]:
    return {"id": case.id, "name": case.name, "prompt": case.prompt, **_inputs_and_items(case)}


def _probe_data(probe: Case) -> dict[str, object]:
    limits = {"exit": probe.exit_status, "timeout": probe.timeout, "env": dict(probe.env), "stdin": probe.stdin}
    return {"id": probe.id, "command": list(probe.command), **limits, **_inputs_and_items(probe)}


def _suspect_data(suspect: Suspect, review: Review) -> dict[str, object]:
    data = {key: getattr(suspect, key) for key in ("title", "severity", "file", "wording", "harm", "probes", "cases")}
    return {**data, "probe": suspect.probe or None, "case": suspect.case, "line": _line(suspect, review)}


def _inputs_and_items(case: Case) -> dict[str, object]:
    items = [
        {"id": item.id, "type": item.type, "text": item.text, "truth": asdict(item.truth) if item.truth else None}
        for item in case.items
    ]
    return {"inputs": [given.name for given in case.inputs], "items": items}


def _problem_data(problem: Problem) -> dict[str, object]:
    return {"code": problem.code, "case": problem.case, "message": problem.message}
