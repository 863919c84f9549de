"""Runs a re-bench: gathers two iterations' evidence, holds it to the bar, and writes the result in every form."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Optional

from ..brief import briefing
from ..brief.fixes import Brief, key
from ..brief.patch import applied
from ..bugs import inspection_state
from ..engine import loop
from ..engine.state import state
from ..errors import BenchError
from ..formats.python_code import essence
from ..model import OLD_SKILL, WITH_SKILL, Case, Input, Item, RunResult
from ..report import addresses, reporting
from ..testset.user_code import local_imports
from ..views.text import command
from ..workspace import files
from ..workspace.iteration import Iteration, digest_of
from ..workspace.layout import CONFIRM, iterations
from ..workspace.results import collect
from . import caveats, rebench_page, rebench_text
from .bar import compare
from .caveats import RECORD, FinishedBench
from .comparison import BarInput, Comparison, OutcomeIndex, Rebench, SkillVersion
from .confirming import holds_another_version, queue_requests
from .set_changes import SetSnapshot, task_name

PAGE = addresses.REBENCH


def rebench(
    old: Iteration, new: Iteration, *, confirm: bool = False, strict: bool = False, renamed: bool = False
) -> Rebench:
    """Holds NEW against OLD, and queues in NEW any runs that the verdict waits for.

    The views are written even while work is pending, so that an earlier pass is never left standing beside it.
    """
    _check_pair(old, new, renamed)
    asked = addresses.Compared(old.path.name if old.root == new.root else str(old.path), strict, confirm)
    return _rebench(old, new, asked, queues=True)


def refresh(iteration: Iteration) -> list[Path]:
    """Writes again each before-and-after page that rests on this iteration, and returns them. It queues no run."""
    pages = []
    for old, new, asked in addresses.rebenches(iteration):
        if old.is_dir():
            _rebench(Iteration(old), Iteration(new), asked, queues=False)
            pages.append(new / PAGE)
    return pages


def _rebench(old: Iteration, new: Iteration, asked: addresses.Compared, *, queues: bool) -> Rebench:
    with old.locked():
        before = _finished(old)
    with new.locked():
        after = _finished(new)
        if before and after and state(new).bar_is_scored:
            result = _judge(before, after, asked.confirm, asked.strict, queues=queues)
        else:
            waiting = new if before else old
            gap = f"Runs or grades are pending in {waiting.path.name}"
            result = Rebench(new.manifest.name, SkillVersion(old.path.name), SkillVersion(new.path.name), gaps=(gap,))
            result = replace(result, waits_for=state(waiting).next_command)
        _write(old, new, result, asked)
    for bench in filter(None, (before, after)):  # the reports link back, and must agree with the page
        with bench.iteration.locked():
            reporting.write(bench.iteration, bench.report)
    return result


def data(new: Iteration, result: Rebench) -> dict[str, object]:
    """The object that `rebench --json` prints."""
    return {**rebench_text.data(result), "iteration": str(new.path), "html": str(new.view(PAGE))}


def _check_pair(old: Iteration, new: Iteration, renamed: bool) -> None:
    if old.path == new.path:
        raise BenchError(f"OLD and NEW are both {old.path}. Approve the changed skill, and name that iteration as NEW.")
    order = iterations(new.root)
    if old.path in order and new.path in order and order.index(old.path) > order.index(new.path):
        swapped = command("rebench", new.path, old.path)
        raise BenchError(f"{old.path.name} is later than {new.path.name}. Name the older first: {swapped}")
    for iteration in (old, new):
        briefing.require_one_skill(iteration)
    (was, now), names = (old.manifest.name, new.manifest.name), [old.arm(WITH_SKILL).skills, new.arm(WITH_SKILL).skills]
    if was == now:  # two skills may share a test set, and so its name
        was, now = (", ".join(each) for each in names)
    if was != now and not renamed:
        again = command("rebench", old.path, new.path, "--renamed")
        raise BenchError(f"OLD benched the skill {was}, and NEW the skill {now}. If it is one skill, renamed: {again}")


def _finished(iteration: Iteration) -> Optional[FinishedBench]:
    if not loop.advance(iteration).bench_is_scored:
        return None
    return FinishedBench(iteration, reporting.build(iteration, collect(iteration)))


def _judge(before: FinishedBench, after: FinishedBench, confirm: bool, strict: bool, *, queues: bool = True) -> Rebench:
    old, new = before.iteration, after.iteration
    verified, confirming = briefing.verified_brief(old), collect(new, CONFIRM)
    given = _bar_input(before, after, confirming, verified.brief if verified else Brief())
    given = replace(given, confirm=confirm, strict=strict)
    comparison = compare(given)
    gaps = [*caveats.gaps(before, after, confirming, verified), *caveats.inherited_regressions(old, comparison)]
    warnings = [*caveats.of_bugs(comparison), *caveats.of_history(old, new, verified)]
    warnings += caveats.of_runs(before, after, confirming)
    waits_for = ""
    if _brief_is_unverified(old, verified):
        gaps.append(f"The {briefing.SOURCE} in {old.path.name} has not been verified as it now stands")
        waits_for = command("brief", old.path)
    if comparison.requests and not queues:
        gaps.append("Since an overrule, the verdict needs more runs. Repeat `rebench` to queue them")
    if gaps:  # runs are not spent on a bar that cannot be met
        comparison = replace(comparison, requests=())
    elif comparison.requests:
        queue_requests(old, new, comparison.requests, same_setup=given.same_setup)
        if state(new).bar_is_scored:  # code alone judged the stored answers again
            return _judge(before, after, confirm, strict)
        waits_for = state(new).next_command
    elif _awaits_inspection(new, comparison):
        gaps.append(f"The inspection of {new.path.name} is still to be finished")
        waits_for = command("inspect", new.path)
    elif given.old_skill.assessment.inspected and not given.new_skill.assessment.inspected:
        warnings.append(f"{new.path.name} was not inspected, so a bug that its runs work round would be missed")
    return Rebench(
        new.manifest.name,
        given.old_skill,
        given.new_skill,
        comparison,
        given.brief,
        wording={fix.id: applied(fix, given.old_skill.files, given.new_skill.files) for fix in given.brief.defects},
        gaps=tuple(gaps),
        caveats=tuple(warnings),
        waits_for=waits_for,
        confirming_runs=sum(not result.reused_from for result in confirming),
        can_confirm=not (confirm or gaps or waits_for) and _confirm_would_help(given, comparison),
    )


def _awaits_inspection(new: Iteration, comparison: Comparison) -> bool:
    """Whether an inspection has begun and is not finished, or a line of the brief needs one and none has begun."""
    if comparison.decision == "fail" or inspection_state.is_done(new):
        return False
    return inspection_state.load(new) is not None or any(line.needs_inspection for line in comparison.lines)


def _confirm_would_help(given: BarInput, found: Comparison) -> bool:
    """Whether `--confirm`, without `--strict`, would make more runs or come to another verdict."""
    confirmed = compare(replace(given, confirm=True, strict=False))
    return bool(confirmed.requests) or confirmed.decision != found.decision


def _bar_input(before: FinishedBench, after: FinishedBench, confirming: Sequence[RunResult], brief: Brief) -> BarInput:
    old, new = before.iteration, after.iteration

    def outcomes(results: Sequence[RunResult], arm: str = WITH_SKILL) -> OutcomeIndex:
        return OutcomeIndex([outcome for result in results if result.arm == arm for outcome in result.outcomes])

    return BarInput(
        *(_tests(before), _tests(after), outcomes(before.results), outcomes(after.results)),
        runs=max(old.manifest.runs, new.manifest.runs),
        confirming_old=outcomes([] if holds_another_version(new, old) else confirming, OLD_SKILL),
        confirming_new=outcomes(confirming),
        same_setup=not caveats.setup_change(before, after),
        brief=brief,
        old_skill=_version(before),
        new_skill=_version(after),
    )


def _tests(bench: FinishedBench) -> SetSnapshot:
    iteration, benched = bench.iteration, {result.case for result in bench.results}
    suite = replace(iteration.suite, cases=tuple(case for case in iteration.suite.cases if case.id in benched))
    site, cases = _hashes(iteration, suite.site), (*suite.cases, *suite.probes)
    inputs = {task_name(case): digest_of([_hashes(iteration, case.inputs), site]) for case in cases}
    code = {
        (task_name(case), item.id): _code(case, item) for case in cases for item in case.items if item.type == "python"
    }
    votes = (vote for result in bench.results for vote in result.votes)
    graded = {key(vote.case, vote.item) for vote in votes if vote.by_grader}
    return SetSnapshot(suite, inputs, code, graded, iteration.manifest.partial)


def _hashes(iteration: Iteration, inputs: Sequence[Input]) -> dict[str, str]:
    frozen = iteration.manifest.frozen
    return {each.name: frozen[each.path.relative_to(iteration.path).as_posix()] for each in inputs if each.path}


def _code(case: Case, item: Item) -> str:
    module = case.modules[item.spec["module"]]
    helpers = sorted(essence(path.read_bytes()) for path in local_imports(module))
    return digest_of([essence(module.read_bytes(), item.spec["function"]), helpers])


def _version(bench: FinishedBench) -> SkillVersion:
    iteration, report = bench.iteration, bench.report
    skill = briefing.skill_of(iteration)
    return SkillVersion(iteration.path.name, skill, report.assessment, report.summary, report.footprint)


def _brief_is_unverified(old: Iteration, verified: Optional[briefing.VerifiedBrief]) -> bool:
    """Whether brief.json was filled in or changed since `brief` last passed it. Deleting it withdraws nothing."""
    if not old.view(briefing.SOURCE).exists():
        return False
    written = briefing.written_brief(old)
    return written != verified.brief if verified else bool(written.fixes) and not written.untouched


def _write(old: Iteration, new: Iteration, result: Rebench, asked: addresses.Compared) -> None:
    files.write(new.view(RECORD), json.dumps({**data(new, result), **asked._asdict()}))
    files.write(new.view("rebench.md"), rebench_page.as_markdown(result, old, new))
    files.write(new.view("rebench.xml"), rebench_text.as_junit(result))
    files.write(new.view(PAGE), rebench_page.page(result, old, new))
