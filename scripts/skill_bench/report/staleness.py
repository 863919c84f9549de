"""What has gone stale since approval: an iteration's frozen copies, held against the originals as they are today."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Optional

from ..checks.former_wording import current_text
from ..engine.arms import install_skill
from ..errors import BenchError
from ..lint.review import Review, prepare
from ..model import WITH_SKILL, Case, CaseId, Input, Item
from ..workspace.codec import plain
from ..workspace.installs import shared_folder
from ..workspace.iteration import Iteration, sha
from . import links

Subject = Literal["set", "input", "truth", "code", "skill", "model", "link"]

_CASE_FIELDS = (
    "prompt",
    "ground_truth",
    "replies",
    "tools",
    "mcp",
    "max_turns",
    "env",
    "stdin",
    "examples",
    "user",
    "setup",
    "render",
    "command",
    "exit_status",
    "timeout",
)


@dataclass(frozen=True)
class Change:
    """Something that is no longer as approved or, unless `is_stale`, that could not be compared."""

    subject: Subject
    message: str
    case: Optional[CaseId] = None
    is_stale: bool = True


def changes(iteration: Iteration, *, model: Optional[str] = None, load_links: bool = False) -> list[Change]:
    source = next((Path(arm.source) for arm in iteration.manifest.arms if arm.name == WITH_SKILL), None)
    set_path, skill = Path(iteration.manifest.set_path), source if source and source.is_dir() else None
    try:
        today = prepare(set_path, skill, run_code=False)
    except BenchError as error:
        today = Review(iteration.suite, (), set_path, skill, ())
        found = [Change("set", f"it no longer loads: {error}")]
    else:
        found = list(_set_changes(iteration, today))
    found += _skill_changes(iteration, source, today)
    if model:
        found += _model_changes(iteration, model)
    if load_links:
        found += _link_changes(iteration.suite.cases)
    return found


def _set_changes(iteration: Iteration, today: Review) -> Iterator[Change]:
    """What changed in the set and its true values. Its Python is run only if it is still the approved code."""
    frozen = iteration.manifest.frozen
    approved = {(name.rpartition("/")[2], digest) for name, digest in frozen.items() if name.startswith("inputs/")}
    edited = [path for path in today.modules if (path.name, sha(path.read_bytes())) not in approved]
    for path in edited:
        yield Change("code", f"{path} changed, so none of the set's Python was run")
    if today.modules and not edited:
        today = prepare(today.path, today.skill, run_code=True)
    for problem in today.errors:
        yield Change("set", problem.message, problem.case)
    if plain(today.suite.rubric) != plain(iteration.suite.rubric):
        yield Change("set", "the rubric changed")
    for message in _differences(_hashes(iteration.suite.site), _hashes(today.suite.site)):
        yield Change("input", f"the site's {message}")
    unmatched = {str(case.id): case for case in today.suite.cases}
    for case in iteration.suite.cases:
        now = unmatched.pop(str(case.id), None)
        yield from _case_changes(case, now) if now else [Change("set", "it was removed", case.id)]
    if not iteration.manifest.partial:
        yield from (Change("set", "it is new", case.id) for case in unmatched.values())
    yield from _probe_changes(iteration.suite.probes, today.suite.probes)


def _probe_changes(then: Sequence[Case], now: Sequence[Case]) -> Iterator[Change]:
    before, after = ({str(probe.id): probe for probe in probes} for probes in (then, now))
    for name in sorted({*before, *after}):
        if name in before and name in after:
            for change in _case_changes(before[name], after[name]):
                yield replace(change, message=f"probe {name}: {change.message}", case=None)
        else:
            yield Change("set", f"probe {name} {'is new' if name in after else 'is gone'}")


def _case_changes(then: Case, now: Case) -> Iterator[Change]:
    for field in _CASE_FIELDS:
        if plain(getattr(then, field)) != plain(getattr(now, field)):
            yield Change("set", f"its {field} changed", then.id)
    for message in _differences(_hashes(then.inputs), _hashes(now.inputs)):
        yield Change("input", message, then.id)
    for message in _differences(_definitions(then.items), _definitions(now.items)):
        yield Change("set", f"item {message}", then.id)
    truths = {item.id: item.truth for item in now.items}
    for item in then.items:
        if not item.truth or item.id not in truths:
            continue
        truth = truths[item.id]
        if truth is None:
            yield Change("truth", f"{item.id} could not be computed again", then.id, is_stale=False)
        elif not math.isclose(item.truth.value, truth.value, rel_tol=1e-12):
            was = f"{item.id} was {item.truth.value:,.12g}"
            yield Change("truth", f"{was} and is now {truth.value:,.12g} ({truth.source})", then.id)


def _hashes(inputs: Sequence[Input]) -> dict[str, str]:
    return {each.name: sha(each.read()) for each in inputs}


def _definitions(items: Sequence[Item]) -> dict[str, object]:
    """Items without their true values, which are compared apart, and which a check's wording may repeat."""
    worded = (replace(item, truth=None, text="" if "truth" in item.spec else current_text(item)) for item in items)
    return {item.id: plain(item) for item in worded}


def _differences(then: Mapping[str, object], now: Mapping[str, object]) -> Iterator[str]:
    for name in sorted({*then, *now}):
        if then.get(name) != now.get(name):
            yield f"{name} {'is new' if name not in then else 'is gone' if name not in now else 'changed'}"


def _skill_changes(iteration: Iteration, source: Optional[Path], today: Review) -> list[Change]:
    if source is None:
        return [Change("skill", "the entrants of a board are not compared with their sources", is_stale=False)]
    try:
        install = install_skill(iteration.arm(WITH_SKILL), source, today)
        now, around = (
            {name: sha(path.read_bytes()) for name, path in each.items()} for each in (install.files, install.shared)
        )
    except BenchError as error:
        return [Change("skill", str(error))]
    then = iteration.hashes(iteration.skills_dir(WITH_SKILL))
    beside = _differences(iteration.hashes(iteration.path / shared_folder(WITH_SKILL)), around)
    messages = [*_differences(_within_skill(then), _within_skill(now)), *(f"beside it, {each}" for each in beside)]
    return [Change("skill", message) for message in messages]


def _within_skill(hashes: Mapping[str, str]) -> dict[str, str]:
    """Drops the skill's name from each path, so that a renamed skill does not change every file."""
    return {name.partition("/")[2]: digest for name, digest in hashes.items()}


def _model_changes(iteration: Iteration, model: str) -> Iterator[Change]:
    """Whether the bench used another model. The approved alias and the recorded id both count as a match."""
    recorded = {iteration.record(run.result_dir).trace.model for run in iteration.plan() if iteration.is_recorded(run)}
    used = sorted(name for name in {iteration.manifest.model, *recorded} if name)
    if not used:
        yield Change("model", "neither the approval nor a run recorded one", is_stale=False)
    elif model not in used:
        yield Change("model", f"the bench used {', '.join(used)}, not {model}")


def _link_changes(cases: Sequence[Case]) -> Iterator[Change]:
    first_case = {url: case.id for case in reversed(cases) for url in links.links_in(case)}
    for failure in links.failures(sorted(first_case)):
        outcome = "does not load" if failure.is_certain else "turned this request away"
        yield Change("link", f"{failure.url} {outcome}: {failure.cause}", first_case[failure.url], failure.is_certain)
