"""`--ablate`: an arm for the skill less each part, one run of each case in it, and more only where an item moved.

These runs are a stage of their own, so they never enter the skill's score, lift or bugs. The whole skill's answers are
copied into that stage, so that one grader judges both sides in the same blind packets.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..checks import needs_skill
from ..model import BY_USER, WITH_SKILL, Arm, Case, RunResult, Section
from ..scoring.contrast import without_items
from ..scoring.effects import MOST_RUNS, PartEffect, effect_of
from ..skills.sections import cuts
from ..workspace import files
from ..workspace.installs import Install
from ..workspace.iteration import Iteration
from ..workspace.layout import ABLATE, BENCH, Run
from ..workspace.results import collect
from . import schedule
from .recording import adopt


def arms_for(whole: Install, scratch: Path) -> dict[Section, Install]:
    """The skill less each part, in the same surroundings. Each shortened SKILL.md is written into `scratch`."""
    skill, arms = next(iter(whole.files)).partition("/")[0], {}
    for section, rest in cuts({name.partition("/")[2]: path for name, path in whole.files.items()}):
        kept = dict(whole.files)
        if rest is None:
            del kept[f"{skill}/{section.file}"]
        else:
            kept[f"{skill}/{section.file}"] = scratch / section.arm
            files.write(scratch / section.arm, rest)
        arms[section] = replace(whole, arm=Arm(section.arm, "baseline"), files=kept)
    return arms


def first_runs(iteration: Iteration) -> list[Run]:
    wanted = ((case.id, each.arm, 1) for case in iteration.suite.cases for each in iteration.manifest.sections)
    return schedule.plan_runs(iteration, wanted, ABLATE)


def effects(iteration: Iteration) -> dict[Section, PartEffect]:
    """What the runs so far show of each part. Empty for a bench without `--ablate`."""
    if not iteration.manifest.sections:
        return {}
    results = collect(iteration, ABLATE)
    whole = _whole_skill(iteration, [each for each in results if each.arm == WITH_SKILL])
    return {
        section: effect_of(_cases(iteration, section), whole, [each for each in results if each.arm == section.arm])
        for section in iteration.manifest.sections
    }


def is_due(iteration: Iteration, *, is_graded: bool) -> bool:
    """Whether `extend` has anything to add. Ask only when no run is open; `is_graded` is of this stage's answers."""
    return bool(_uncopied(iteration) or (is_graded and _further_runs(iteration)))


def extend(iteration: Iteration) -> None:
    """Adds the next runs to the plan: copies of the whole skill's answers or, once those are there, further runs."""
    originals = _uncopied(iteration)
    copies = schedule.plan_runs(iteration, ((run.case, run.arm, run.run) for run in originals), ABLATE)
    for copy, original in zip(copies, originals):
        adopt(iteration, copy, iteration, original.result_dir)
    schedule.queue(iteration, copies or _further_runs(iteration))


def _uncopied(iteration: Iteration) -> list[Run]:
    plan = [run for run in iteration.plan() if run.arm == WITH_SKILL and run.run <= MOST_RUNS]
    copied = {(run.case, run.run) for run in plan if run.stage == ABLATE}
    return [
        run
        for run in plan
        if run.stage == BENCH and (run.case, run.run) not in copied and not run.given_up and iteration.is_recorded(run)
    ]


def _further_runs(iteration: Iteration) -> list[Run]:
    made = Counter((run.case, run.arm) for run in iteration.plan() if run.stage == ABLATE)
    benched = iteration.manifest.runs
    further = Counter(
        run.case for run in iteration.plan() if (run.stage, run.arm) == (ABLATE, WITH_SKILL) and run.run > benched
    )
    wanted = []
    for section, found in effects(iteration).items():
        for case, without, whole in found.wanted:
            wanted += [(case, section.arm, n + 1) for n in range(made[case, section.arm], without)]
            wanted += [(case, WITH_SKILL, n + 1) for n in range(benched + further[case], whole)]
    return schedule.plan_runs(iteration, dict.fromkeys(wanted), ABLATE)


def _whole_skill(iteration: Iteration, results: Sequence[RunResult]) -> list[RunResult]:
    """This stage's runs of the whole skill, with what the user ruled on their originals, and the bench's lost runs."""
    bench = {(each.case, each.run): each for each in collect(iteration) if each.arm == WITH_SKILL}
    whole = []
    for result in results:
        original = bench.pop((result.case, result.run), result)
        is_copy = original.digest == result.digest
        ruled = {each.item: each for each in original.outcomes if each.by == BY_USER and is_copy}
        whole.append(replace(result, outcomes=tuple(ruled.get(each.item, each) for each in result.outcomes)))
    return [*whole, *(replace(each, outcomes=()) for each in bench.values() if each.run <= MOST_RUNS)]


def _cases(iteration: Iteration, section: Section) -> list[Case]:
    """The cases, less any check that a run opened this very page. It would fail whatever the page says."""
    whole, less = (
        [name.partition("/")[2] for name in iteration.skill_hashes(arm)] for arm in (WITH_SKILL, section.arm)
    )
    return [
        without_items(case, {item.id for item in case.items if needs_skill(item, whole) != needs_skill(item, less)})
        for case in iteration.suite.cases
    ]
