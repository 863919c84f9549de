"""Gathering two iterations' evidence, holding it to the bar, and writing the result in every form."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Optional

from ..brief import briefing
from ..brief.fixes import Brief, key
from ..brief.patch import applied
from ..errors import BenchError
from ..formats.python_code import essence
from ..model import OLD_SKILL, WITH_SKILL, Case, Input, Item, RunResult
from ..report.reporting import footprint
from ..scoring.summary import summarise
from ..testset.user_code import local_imports
from ..views.text import command
from ..workspace import files
from ..workspace.iteration import Iteration, digest_of
from ..workspace.layout import ANSWER, CONFIRM, iterations
from ..workspace.results import awaits_grader, collect
from . import caveats, rebench_page, rebench_text
from .bar import compare
from .caveats import RECORD, FinishedBench
from .comparison import Comparison, BarInput, Rebench, OutcomeIndex, SkillVersion
from .confirming import holds_another_version, queue_requests
from .set_changes import SetSnapshot

PAGE = "rebench.html"


def rebench(old: Iteration, new: Iteration, *, confirm: bool) -> Rebench:
    """Always writes the views, so that an earlier pass is never left standing beside pending work."""
    _check_pair(old, new)
    with old.locked():
        before = _finished(old)
    with new.locked():
        after = _finished(new)
        if before and after and not _is_waiting(new):
            result = _judge(before, after, confirm)
        else:
            waiting = new if before else old
            gap = f"Runs or grades are pending in {waiting.path.name}"
            result = Rebench(new.manifest.name, SkillVersion(old.path.name), SkillVersion(new.path.name), gaps=(gap,))
            result = replace(result, waits_for=briefing.next_step(waiting))
        _write(new, result)
        return result


def data(new: Iteration, result: Rebench) -> dict[str, object]:
    """The object that `rebench --json` prints."""
    return {**rebench_text.data(result), "iteration": str(new.path), "html": str(new.view(PAGE))}


def _check_pair(old: Iteration, new: Iteration) -> None:
    if old.path == new.path:
        raise BenchError(f"OLD and NEW are both {old.path}. Approve the changed skill, and name that iteration as NEW.")
    order = iterations(new.root)
    if old.path in order and new.path in order and order.index(old.path) > order.index(new.path):
        swapped = command("rebench", new.path, old.path)
        raise BenchError(f"{old.path.name} is later than {new.path.name}. Name the older first: {swapped}")
    for iteration in (old, new):
        briefing.require_one_skill(iteration)


def _finished(iteration: Iteration) -> Optional[FinishedBench]:
    results = briefing.finished_bench(iteration)
    return None if results is None else FinishedBench(iteration, [each for each in results if each.arm == WITH_SKILL])


def _is_waiting(iteration: Iteration) -> bool:
    return bool(iteration.open_runs()) or awaits_grader(iteration)


def _judge(before: FinishedBench, after: FinishedBench, confirm: bool) -> Rebench:
    old, new = before.iteration, after.iteration
    stamp = briefing.verified_brief(old)
    confirming = collect(new, CONFIRM)
    evidence = _evidence(before, after, confirming, stamp.brief if stamp else Brief())
    unverified = _brief_is_unverified(old, stamp)
    gaps = list(caveats.gaps(before, after, confirming))
    if unverified:
        gaps.append(f"The {briefing.SOURCE} in {old.path.name} has not been verified as it now stands")
    for line in stamp.altered_in(new.suite) if stamp else ():
        gaps.append(
            f"The test for {line} has changed since the brief was verified. If the user agrees, run `brief` again"
        )
    settling = confirm and not gaps  # runs are not spent on a bar that cannot be met
    comparison = compare(evidence, confirm=settling)
    if comparison.requests:
        if not queue_requests(old, new, comparison.requests, same_setup=evidence.same_setup):
            raise BenchError(f"{new.path}: its confirming runs do not match its plan. Approve a new iteration.")
        if not _is_waiting(new):  # code alone judged the stored answers anew
            return _judge(before, after, confirm)
    old_skill, new_skill = briefing.skill_of(old), briefing.skill_of(new)
    return Rebench(
        new.manifest.name,
        _version(before, new),
        _version(after, new, confirming),
        comparison,
        wording={fix.id: applied(fix, old_skill, new_skill) for fix in evidence.brief.defects},
        gaps=tuple(gaps),
        caveats=(*caveats.of_history(old, new, stamp), *caveats.of_runs(before, after, confirming)),
        waits_for=briefing.next_step(new) if comparison.requests else command("brief", old.path) if unverified else "",
        confirming_runs=sum(not result.reused_from for result in confirming),
        can_confirm=not confirm and not gaps and _would_confirm(evidence, comparison),
    )


def _would_confirm(evidence: BarInput, strict: Comparison) -> bool:
    """Whether `--confirm` has anything to add."""
    settled = compare(evidence, confirm=True)
    return bool(settled.requests) or settled.decision != strict.decision


def _evidence(before: FinishedBench, after: FinishedBench, confirming: Sequence[RunResult], brief: Brief) -> BarInput:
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
    )


def _tests(bench: FinishedBench) -> SetSnapshot:
    suite = bench.iteration.suite
    site = _hashes(bench.iteration, suite.site)
    inputs = {str(case.id): digest_of([_hashes(bench.iteration, case.inputs), site]) for case in suite.cases}
    code = {
        key(case.id, item.id): _code(case, item) for case in suite.cases for item in case.items if item.type == "python"
    }
    votes = (vote for result in bench.results for vote in result.votes)
    return SetSnapshot(suite, inputs, code, {key(vote.case, vote.item) for vote in votes if vote.by_grader})


def _hashes(iteration: Iteration, inputs: Sequence[Input]) -> dict[str, str]:
    frozen = iteration.manifest.frozen
    return {each.name: frozen[each.path.relative_to(iteration.path).as_posix()] for each in inputs if each.path}


def _code(case: Case, item: Item) -> str:
    module = case.modules[item.spec["module"]]
    helpers = sorted(essence(path.read_bytes()) for path in local_imports(module))
    return digest_of([essence(module.read_bytes(), item.spec["function"]), helpers])


def _version(bench: FinishedBench, seen_from: Iteration, confirming: Sequence[RunResult] = ()) -> SkillVersion:
    iteration = bench.iteration
    summary = summarise(iteration.suite.cases, [iteration.arm(WITH_SKILL)], bench.results).arms[WITH_SKILL]
    answers = {}
    with suppress(ValueError):  # no relative path leads to another drive
        top = Path(os.path.relpath(iteration.path, seen_from.path)).as_posix()
        runs = (run for run in (*confirming, *bench.results) if run.valid and run.arm == WITH_SKILL)
        answers = {(run.case, run.run): f"{top}/{run.result_dir}/outputs/{ANSWER}" for run in runs}
    return SkillVersion(iteration.path.name, summary, footprint(iteration), answers)


def _brief_is_unverified(old: Iteration, stamp: Optional[briefing.VerifiedBrief]) -> bool:
    """A draft that nobody filled in is no brief. One that was verified stands, even if its file is deleted."""
    if not old.view(briefing.SOURCE).exists():
        return False
    written = briefing.written_brief(old)
    return written != stamp.brief if stamp else not written.untouched


def _write(new: Iteration, result: Rebench) -> None:
    files.write(new.view(RECORD), json.dumps(data(new, result)))
    files.write(new.view("rebench.md"), rebench_page.as_markdown(result))
    files.write(new.view("rebench.xml"), rebench_text.as_junit(result))
    files.write(new.view(PAGE), rebench_page.page(result))
