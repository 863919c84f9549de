"""Loads a set and lints it, before anything is spent."""

import itertools
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..model import DEFAULT_RUNS, Case, Problem, Suite
from ..skills.frontmatter import read_skill
from ..testset.fields import Log
from ..testset.load import load
from ..testset.probe_cases import probe_log
from ..testset.source import read_source
from .cost import LIKELY_LIFT, Mode, smallest_visible_lift
from .duplicates import near_duplicates
from .leaks import SkillWords, find_leaks
from .programs import check_programs
from .route import check_route
from .specs import check_functions, described, is_code
from .stated_truths import StatedTruths
from .trials import try_examples, try_idle_answers
from .visibility import check_visibility

# The warnings that `approve` repeats: it may be the first to run the set's Python, and nothing is paid for yet.
SHOWN_AT_APPROVAL = frozenset(
    {"check-crashes", "nothing-checked", "truth-leak", "suspect-gone", "missing-program", "unseen-file"}
)
_UNCHECKED_IN_SMOKE = ("tool", "turns", "claims", "grounded")


@dataclass(frozen=True)
class Review:
    """A set and all that is wrong with it. Only a suite without errors may be run."""

    suite: Suite
    problems: tuple[Problem, ...]
    path: Path  # the set's file, or its folder of cases
    skill: Optional[Path]  # as named, or as found beside the set
    modules: tuple[Path, ...]  # every Python file that approval would let run

    @property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.is_error)

    @property
    def warnings(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if not problem.is_error)


def prepare(set_path: Path, skill: Optional[Path], *, run_code: bool) -> Review:
    """Loads a set, computes its true values and words its items. Without `run_code`, none of its Python runs."""
    log = Log()
    source = read_source(set_path, skill, log)
    suite, modules = load(source, log, run_code=run_code)
    cases = tuple(described(case, log.of_case(case.id)) for case in suite.cases)
    probes = tuple(described(probe, probe_log(probe, log)) for probe in suite.probes)
    suite = replace(suite, cases=cases, probes=probes)
    return Review(suite, tuple(log.problems), source.path, source.skill, modules)


def review(
    set_path: Path, skill: Optional[Path], *, run_code: bool, runs: int = DEFAULT_RUNS, mode: Mode = "full"
) -> Review:
    """Loads a set as `prepare` does, and then lints it. No probe, setup or render command is ever run here."""
    if runs < 1:
        raise BenchError(f"--runs is {runs}, and must be at least 1.")
    prepared = prepare(set_path, skill, run_code=run_code)
    suite, log = prepared.suite, Log(list(prepared.problems))
    skill_words = SkillWords.of(read_skill(prepared.skill) if prepared.skill else None, suite.skill_name)
    stated = StatedTruths(prepared.skill, {prepared.path.resolve(), *prepared.modules})
    broken = {problem.case for problem in prepared.errors}
    for case in suite.cases:
        find_leaks(case, skill_words, log.of_case(case.id))
        check_programs(case, prepared.skill, log.of_case(case.id))
        if case.id not in broken:  # checks may be tried only once they are sound
            stated.check(case, log.of_case(case.id))
            _try_case(case, suite, log.of_case(case.id), run_code)
    for probe in suite.probes:
        check_programs(probe, prepared.skill, probe_log(probe, log))
        if None not in broken:  # a probe's errors name no case
            check_functions(probe, probe_log(probe, log))
    _check_suspects(suite, log)
    if suite.cases:
        _check_smoke(suite, mode, log)
        _check_spread(suite, log)
    if suite.cases and mode == "full":  # the other modes claim no lift
        _check_runs(suite, runs, log)
    return replace(prepared, problems=tuple(log.problems))


def _try_case(case: Case, suite: Suite, log: Log, run_code: bool) -> None:
    check_route(case, suite, log)
    check_visibility(case, log)
    check_functions(case, log)
    try_idle_answers(case, log, run_code=run_code)
    try_examples(case, log, run_code=run_code)


def _check_suspects(suite: Suite, log: Log) -> None:
    for suspect in suite.suspects:
        if suspect.severity != "minor" and not (suspect.probes or suspect.cases):
            remedy = "Aim one at it, and name that in the suspect's 'probe' or 'case'."
            log.warn("untested-suspect", f"no probe or case could prove {suspect.title!r}. {remedy}")


def _check_smoke(suite: Suite, mode: Mode, log: Log) -> None:
    """Warns if a smoke test, which has no graders and no transcripts, could score nothing."""
    if not any(is_code(item) and item.type not in _UNCHECKED_IN_SMOKE for case in suite.cases for item in case.items):
        test = "this smoke test will" if mode == "smoke" else "a smoke test would"
        log.warn("nothing-checked", f"every item needs a grader or a transcript, so {test} score none. Add 'checks'.")


def _check_spread(suite: Suite, log: Log) -> None:
    """Warns of cases that are nearly the same, and of a set with no trap."""
    for case, twin in near_duplicates(suite.cases):
        log.of_case(case.id).warn(
            "near-duplicate", f"nearly the prompt of case {twin.id}, on the same inputs. Vary it."
        )
    if not any(case.kind == "trap" or any(item.type == "trap" for item in case.items) for case in suite.cases):
        log.warn("no-trap", 'no case tempts the skill to break its own rules. Add one, with "kind": "trap".')


def _check_runs(suite: Suite, runs: int, log: Log) -> None:
    visible = smallest_visible_lift(suite, runs)
    if visible > LIKELY_LIFT:
        size = f"a lift under about {5 * math.ceil(visible * 20)} points" if visible < 0.8 else "any lift"
        enough = next(more for more in itertools.count(runs + 1) if smallest_visible_lift(suite, more) <= LIKELY_LIFT)
        remedy = f"To see {LIKELY_LIFT * 100:.0f} points, add cases or give --runs {enough}."
        log.warn("few-runs", f"{size} will probably be inconclusive, though bugs will show. {remedy}")
