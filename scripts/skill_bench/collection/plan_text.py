"""Shows what a command will bench and what all of it costs, for `validate` and for the one approval."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from ..lint import validation
from ..lint.code_listing import code_lines
from ..lint.cost import Plan
from ..report.report_json import footprint_data
from ..views.text import listed, plural
from .overview import aligned, change_line, size
from .planning import Planned

_TOTALLED = ("runs", "graders", "inspectors", "reused", "probes")


def as_text(plans: Sequence[Planned]) -> str:
    table = [["Skill", "Cases", "Runs", "Tokens", "Test set"], *map(_row, plans)]
    blocks = [aligned(table), *(list(_details(each)) for each in plans), list(_total(plans))]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def as_data(plans: Sequence[Planned]) -> dict[str, object]:
    return {"skills": [_data(each) for each in plans], "cost": _cost(plans), "no_set": _without_a_set(plans)}


def _row(planned: Planned) -> list[str]:
    reviewed, change = planned.reviewed, planned.change
    codes = Counter(problem.code for problem in reviewed.warnings) if reviewed else {}
    state = f"warnings: {listed(list(codes), 4)}" if codes else "sound"
    if planned.problem or reviewed is None:
        state = "cannot be benched" if planned.problem else "-" if change and change.kind == "removed" else "none"
    name = planned.member.name + (f" ({change.kind})" if change else "")
    cases, runs = len(reviewed.suite.cases) if reviewed else 0, sum(each.runs for each in planned.costs)
    return [name, f"{cases:,}", f"{runs:,}", size(planned.footprint), state]


def _details(planned: Planned) -> Iterator[str]:
    """What one skill's row has no room for: its errors, its changed files, and all code that approval would let run."""
    reviewed = planned.reviewed
    lines = validation.problem_lines(reviewed.errors) if reviewed and reviewed.errors else [planned.problem]
    lines += [change_line(planned.change), *(code_lines(reviewed) if reviewed and planned.costs else ())]
    if former := planned.former_tests:
        lines += ["Both versions are also held to its reworded tests as the base has them.", *code_lines(former)]
    if any(lines):
        yield f"{planned.member.name}:"
        yield from (f"  {line}" for line in lines if line)


def _total(plans: Sequence[Planned]) -> Iterator[str]:
    if names := _without_a_set(plans):
        yield f"No test set, so not benched: {listed(names, len(names))}."
    total = _cost(plans)
    yield (
        f"Cost for {plural(sum(bool(each.costs) for each in plans), 'skill')}: {plural(total['runs'], 'run')}"
        + f" (and {total['reused']:,} reused)" * bool(total["reused"])
        + f", about {plural(total['graders'], 'grader')} and {plural(total['inspectors'], 'inspector')}: "
        + f"{plural(total['runs'] + total['graders'] + total['inspectors'], 'agent session')}."
    )
    if any(len(each.costs) > 1 for each in plans):
        yield "That includes the base's version. A failure that may be noise takes more runs of its case."


def _cost(plans: Sequence[Planned]) -> dict[str, int]:
    return {name: sum(asdict(cost)[name] for each in plans for cost in each.costs) for name in _TOTALLED}


def _without_a_set(plans: Sequence[Planned]) -> list[str]:
    return [each.member.name for each in plans if each.lacks_a_set]


def _data(planned: Planned) -> dict[str, object]:
    return {
        **(validation.as_data(planned.reviewed, Plan()) if planned.reviewed else {"errors": [], "warnings": []}),
        "skill": planned.member.name,
        "path": str(planned.member.folder),
        "set": planned.member.test_set and str(planned.member.test_set),
        "problem": planned.problem or None,
        "cost": _cost([planned]),
        "footprint": footprint_data(planned.footprint),
    }
