"""Taking over stored answers, so that a re-bench pays only for what changed."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Optional

from ..errors import BenchError
from ..model import OLD_SKILL, CaseId
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, Run, iterations
from .recording import SKILL_TRACE, adopt


def source_for(iteration: Iteration) -> Optional[Iteration]:
    """The latest real bench with answers from the same runner and model. A damaged one is passed over."""
    new = iteration.manifest
    if new.smoke:
        return None
    for path in reversed(iterations(iteration.root)):
        with suppress(BenchError):
            earlier = Iteration(path)
            old = earlier.manifest
            if not old.smoke and (old.runner, old.model) == (new.runner, new.model) and _answered(earlier):
                return earlier
    return None


def take_over(iteration: Iteration, runs: Sequence[Run], source: Iteration) -> dict[str, int]:
    """Adopts the answers of unchanged arms to unchanged tasks, and counts them by arm.

    A candidate's are taken only when the set, another arm or the number of runs changed. Approving the very same
    bench again asks for a fresh sample of it.
    """
    new, old = iteration.manifest, source.manifest
    changed = new.runs != old.runs or _approved(iteration) != _approved(source)
    before = {arm.name: arm.digest for arm in old.arms if arm.role == "baseline" or changed}
    arms = {arm.name for arm in new.arms if before.get(arm.name) == arm.digest}
    stored = {(str(run.case), run.arm, run.run): run.result_dir for run in _answered(source)}
    taken: Counter[str] = Counter()
    for run in runs:
        case = str(run.case)
        result_dir = stored.get((case, run.arm, run.run))
        if result_dir and run.arm in arms and new.tasks[case] == old.tasks[case]:
            with suppress(BenchError, FileNotFoundError):  # an answer that was lost or altered is run again
                if all(flag.code != SKILL_TRACE for flag in source.record(result_dir).flags):
                    adopt(iteration, run, source, result_dir)
                    taken[run.arm] += 1
    return dict(taken)


def carry_overrules(iteration: Iteration, runs: Sequence[Run], source: Iteration) -> int:
    """The user's verdict on an adopted answer stands while its test is the same. Returns how many have lapsed."""
    benched = {run.result_dir for run in source.plan() if run.stage == BENCH}
    adopted = {(str(run.case), run.arm, run.run): run for run in runs if iteration.is_recorded(run)}
    kept, lapsed = [], 0
    for overrule in (each for each in source.overrules() if each.result_dir in benched):
        outcome = overrule.outcome
        if run := adopted.get((str(outcome.case), outcome.arm, outcome.run)):
            if _test(iteration, run.case, outcome.item) == _test(source, outcome.case, outcome.item):
                kept.append(replace(overrule, result_dir=run.result_dir, outcome=replace(outcome, case=run.case)))
            else:
                lapsed += 1
    if kept:
        iteration.save_overrules(kept)
    return lapsed


def _test(iteration: Iteration, case_id: CaseId, item_id: str) -> object:
    """What a verdict depends on, which an item's weight and group are not."""
    case = iteration.case(case_id)
    items = [(item.type, item.text, item.spec, item.truth) for item in case.items if item.id == item_id]
    return case.ground_truth, items, [path.read_bytes() for path in case.modules.values()]


def _approved(iteration: Iteration) -> dict[str, str]:
    """The frozen files' hashes, less the old version that `--confirm` adds after approval."""
    added = iteration.skills_dir(OLD_SKILL)
    frozen = iteration.manifest.frozen
    return {name: digest for name, digest in frozen.items() if not (iteration.path / name).is_relative_to(added)}


def _answered(iteration: Iteration) -> list[Run]:
    return [run for run in iteration.plan() if run.stage == BENCH and iteration.is_recorded(run)]
