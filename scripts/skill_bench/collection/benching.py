"""Takes each approved skill round the loop, on one pool, and gives it a row with its results and its verdict."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Optional

from ..bugs.records import Assessment
from ..engine import unattended
from ..errors import BenchError
from ..model import WITH_SKILL, WITHOUT_SKILL
from ..regression import gate, rebench_text
from ..report import gates, reporting, verdict
from ..report.record import Report
from ..runners.pool import Pool
from ..scoring.statistics import Lift
from ..workspace import codec
from ..workspace.iteration import Iteration
from ..workspace.layout import iterations
from ..workspace.manifest import Manifest
from .planning import Approved, Planned


class Gates(NamedTuple):
    min_score: Optional[float] = None
    require_ready: bool = False

    @property
    def are_set(self) -> bool:
        return self.min_score is not None or self.require_ready


class EarlierBench(NamedTuple):
    """A skill's last result on another model."""

    iteration: str
    models: tuple[str, ...]
    lift: Lift
    same_skill: bool


@dataclass(frozen=True)
class SkillResult:
    """What is known of one skill. The report itself is not kept, so memory does not grow with the answers."""

    planned: Planned
    is_pending: bool = False
    iteration: Optional[Path] = None
    assessment: Optional[Assessment] = None
    score: Optional[float] = None
    lift: Optional[Lift] = None
    models: Sequence[str] = ()
    alerts: Sequence[str] = ()
    earlier: Optional[EarlierBench] = None
    unmet: Sequence[str] = ()  # each makes the command exit 1
    bar: Mapping[str, object] = field(default_factory=dict)  # as `rebench --json` gives it
    bar_text: str = ""
    former_bar: Mapping[str, object] = field(default_factory=dict)  # the same, on reworded tests as the base has them
    former_bar_text: str = ""

    @property
    def name(self) -> str:
        return self.planned.member.name

    @property
    def verdict(self) -> Optional[str]:
        """In a pull request: pass, fail or undecided. None for a skill that was held to nothing."""
        if self.planned.change is None:
            return None
        bars = (self.bar.get("verdict"), self.former_bar.get("verdict"))
        if self.unmet or "fail" in bars:
            return "fail"
        if self.is_pending or "undecided" in bars:
            return "undecided"
        return "pass" if self.assessment else None

    @property
    def fails(self) -> bool:
        return bool(self.unmet) or self.verdict == "fail" or (self.verdict == "undecided" and not self.is_pending)

    @property
    def lost_its_lift(self) -> bool:
        """Whether it beat the baseline on the earlier model, and is not shown to on this one."""
        return bool(self.earlier and self.lift and self.earlier.lift.verdict == "helps" != self.lift.verdict)


def unbenched(approved: Approved, asked: Gates) -> SkillResult:
    """A skill's row before any agent has worked on it."""
    planned, change = approved.planned, approved.planned.change
    unmet = [f"It cannot be benched: {planned.problem}"] if planned.problem else []
    if change and (blocking := sum(each.blocks for each in change.tests)):
        unmet.append(f'Tests were removed or weakened ({blocking}), and the set\'s "test_changes" does not say why.')
    if planned.member.test_set is None and asked.are_set and (change is None or change.kind == "new"):
        unmet.append("It has no test set, so it cannot meet --min-score or --require-ready.")
    return SkillResult(planned, approved.new is not None, approved.new.path if approved.new else None, unmet=unmet)


def bench(
    approved: Approved, asked: Gates, options: unattended.Options, watcher: unattended.Watcher, pool: Pool
) -> SkillResult:
    """Does all of one skill's work. The row is still pending if the pool stopped, or a grader kept failing."""
    row = unbenched(approved, asked)
    if approved.new is None:
        return row
    # Opened afresh, so that what an iteration caches goes when its skill is done.
    new, *others = (Iteration(each.path) for each in approved.iterations)

    def work(iteration: Iteration) -> bool:
        left = unattended.work(iteration, options, watcher, pool, inspect=iteration is new)
        return left.is_scored and not pool.stopped

    if not all(map(work, [*others[:1], new])):
        return row
    if others:
        old, *on_former_tests = others
        bar, text = _held_to_the_bar(old, new, work)
        row = replace(row, bar=bar, bar_text=text)
        if on_former_tests and bar["verdict"] == "pass":  # nothing is spent on a skill that has failed already
            if not all(map(work, on_former_tests)):
                return row
            bar, text = _held_to_the_bar(on_former_tests[1], on_former_tests[0], work)
            row = replace(row, former_bar=bar, former_bar_text=text)
    report = reporting.finish(new)
    return _with_report(row, new, report, asked) if report and not pool.stopped else row


def _held_to_the_bar(
    old: Iteration, new: Iteration, work: Callable[[Iteration], bool]
) -> tuple[dict[str, object], str]:
    """Makes the runs that tell a regression from noise or from a stricter grader, until the bar asks for no more."""
    while (result := gate.rebench(old, new, confirm=True, renamed=True)).comparison.requests and work(new):
        pass
    return gate.data(new, result), rebench_text.text(result)


def _with_report(row: SkillResult, iteration: Iteration, report: Report, asked: Gates) -> SkillResult:
    change, unmet = row.planned.change, list(row.unmet)
    if report.arms_without_runs:
        unmet.append(verdict.headline(report))
    elif change is None or change.kind == "new":  # a changed skill answers only for what the change did
        unmet += gates.unmet(report, min_score=asked.min_score, require_ready=asked.require_ready)
        if change and not asked.are_set and report.assessment.readiness == "not_ready":
            unmet.append(f"A new skill may have no proven bug, unless --min-score is given. {verdict.headline(report)}")
    models = tuple(report.models or filter(None, [iteration.manifest.model]))
    return replace(
        row,
        is_pending=False,
        assessment=report.assessment,
        score=report.summary.arms[WITH_SKILL].score,
        lift=report.summary.lift,
        models=models,
        alerts=list(verdict.seldom_fired(report)),
        earlier=_on_another_model(iteration, models),
        unmet=unmet,
    )


class _EarlierReport(NamedTuple):
    """The parts of an earlier report.json that are read back."""

    models: tuple[str, ...] = ()
    lift: Optional[Lift] = None
    arms: Mapping[str, Any] = {}


def _on_another_model(iteration: Iteration, models: tuple[str, ...]) -> Optional[EarlierBench]:
    paths = iterations(iteration.root)
    for path in reversed(paths[: paths.index(iteration.path)]):
        with suppress(BenchError):  # it may have no report
            reported, manifest = (
                codec.load(path / "report.json", _EarlierReport),
                codec.load(path / "iteration.json", Manifest),
            )
            theirs = reported.models or tuple(filter(None, [manifest.model]))
            if reported.lift and WITHOUT_SKILL in reported.arms and not manifest.partial and theirs != models:
                same_skill = manifest.arms[0].digest == iteration.arm(WITH_SKILL).digest
                return EarlierBench(path.name, theirs, reported.lift, same_skill)
    return None
