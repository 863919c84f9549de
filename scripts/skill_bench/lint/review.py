"""Loading a set and testing it, before anything is spent."""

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
from ..testset.probes import probe_log
from ..testset.source import read_source
from .cost import LIKELY_LIFT, smallest_visible_lift
from .duplicates import near_duplicates
from .leaks import Secrets, find_leaks
from .route import check_route
from .specs import check_functions, described
from .trials import try_examples, try_idle_answers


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


def review(set_path: Path, skill: Optional[Path], *, run_code: bool, runs: int = DEFAULT_RUNS) -> Review:
    """`prepare`, and then the tests of the tests."""
    if runs < 1:
        raise BenchError(f"--runs is {runs}, and must be at least 1.")
    prepared = prepare(set_path, skill, run_code=run_code)
    suite, log = prepared.suite, Log(list(prepared.problems))
    secrets = Secrets.of(read_skill(prepared.skill) if prepared.skill else None, suite.skill_name)
    broken = {problem.case for problem in prepared.errors}
    for case in suite.cases:
        find_leaks(case, secrets, log.of_case(case.id))
        if case.id not in broken:  # checks may be tried only once they are sound
            _try_case(case, suite, log.of_case(case.id), run_code)
    if suite.cases:
        _check_spread(suite, runs, log)
    return replace(prepared, problems=tuple(log.problems))


def _try_case(case: Case, suite: Suite, log: Log, run_code: bool) -> None:
    check_route(case, suite, log)
    check_functions(case, log)
    try_idle_answers(case, log, run_code=run_code)
    try_examples(case, log, run_code=run_code)


def _check_spread(suite: Suite, runs: int, log: Log) -> None:
    for case, twin in near_duplicates(suite.cases):
        log.of_case(case.id).warn(
            "near-duplicate", f"nearly the prompt of case {twin.id}, on the same inputs. Vary it."
        )
    if not any(case.kind == "trap" or any(item.type == "trap" for item in case.items) for case in suite.cases):
        log.warn("no-trap", 'no case tempts the skill to break its own rules. Add one, with "kind": "trap".')
    visible = smallest_visible_lift(suite, runs)
    if visible > LIKELY_LIFT:
        size = f"a lift under about {5 * math.ceil(visible * 20)} points" if visible < 0.8 else "any lift"
        enough = next(more for more in itertools.count(runs + 1) if smallest_visible_lift(suite, more) <= LIKELY_LIFT)
        remedy = f"To see {LIKELY_LIFT * 100:.0f} points, add cases or give --runs {enough}."
        log.warn("few-runs", f"{size} will probably be inconclusive, though bugs will show. {remedy}")
