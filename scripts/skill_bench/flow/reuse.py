"""Taking over stored answers, so that a re-bench pays only for what changed."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Optional

from ..errors import BenchError
from ..model import OLD_SKILL
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, Run, iterations
from .filing import SKILL_TRACE, adopt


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

    A candidate's are taken only when the set or another arm changed. Approving the very same bench again asks
    for a fresh sample of it.
    """
    new, old = iteration.manifest, source.manifest
    changed = _approved(iteration) != _approved(source)
    before = {arm.name: arm.digest for arm in old.arms if arm.role == "baseline" or changed}
    arms = {arm.name for arm in new.arms if before.get(arm.name) == arm.digest}
    stored = {(str(run.case), run.arm, run.run): run.place for run in _answered(source)}
    taken: Counter[str] = Counter()
    for run in runs:
        case = str(run.case)
        place = stored.get((case, run.arm, run.run))
        if place and run.arm in arms and new.tasks[case] == old.tasks[case]:
            with suppress(BenchError, FileNotFoundError):  # an answer that was lost or altered is run again
                if all(flag.code != SKILL_TRACE for flag in source.filed(place).flags):
                    adopt(iteration, run, source, place)
                    taken[run.arm] += 1
    return dict(taken)


def _approved(iteration: Iteration) -> dict[str, str]:
    """The frozen files' hashes, less the old version that `--confirm` adds after approval."""
    added = iteration.skills_dir(OLD_SKILL)
    frozen = iteration.manifest.frozen
    return {name: digest for name, digest in frozen.items() if not (iteration.path / name).is_relative_to(added)}


def _answered(iteration: Iteration) -> list[Run]:
    return [run for run in iteration.plan() if run.stage == BENCH and iteration.is_filed(run)]
