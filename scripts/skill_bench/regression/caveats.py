"""What bears on a re-bench besides its outcomes: gaps that rule out a pass, and warnings that change no verdict."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Optional

from ..brief.briefing import SOURCE, VerifiedBrief
from ..brief.fixes import BriefLine, key
from ..errors import BenchError
from ..model import BY_USER, WITH_SKILL, CaseId, RunResult
from ..report.record import Report
from ..scoring.contrast import mismatch
from ..scoring.flags import run_flags
from ..views.text import one_line, plural
from ..workspace import codec
from ..workspace.iteration import Iteration
from ..workspace.layout import iterations
from ..workspace.manifest import Manifest
from .comparison import Comparison

RECORD = "rebench.json"


@dataclass(frozen=True)
class FinishedBench:
    """An iteration whose bench is finished, and its report."""

    iteration: Iteration
    report: Report

    @property
    def results(self) -> list[RunResult]:
        """The runs with the skill."""
        return [result for result in self.report.results if result.arm == WITH_SKILL]


class _Regression(NamedTuple):
    case: CaseId
    item: str


class _Recorded(NamedTuple):
    """The parts of an earlier rebench.json that are read back."""

    verdict: str
    regressions: tuple[_Regression, ...] = ()


def gaps(
    before: FinishedBench, after: FinishedBench, confirming: Sequence[RunResult], verified: Optional[VerifiedBrief]
) -> Iterator[str]:
    """What rules out a pass, whatever further runs would show."""
    old, new = before.iteration, after.iteration
    for iteration in (old, new):
        if iteration.manifest.smoke:
            yield f"A smoke test shows nothing about a fix, and {iteration.path.name} is one"
    benched = _models(after.results)
    others = _models([result for result in confirming if not result.reused_from]) - benched
    if benched and others:
        yield f"Confirming runs used {', '.join(sorted(others))}, which the bench did not"
    if after.results and all(result.trace.fired is False for result in after.results):
        yield f"No run of {new.path.name} loaded the skill, so its answers show nothing about the edit"
    for line in verified.altered_in(new.suite) if verified else ():
        yield f"The test for {line} has changed since the brief was verified. If the user agrees, run `brief` again"
    if verified and verified.brief.defects and old.arm(WITH_SKILL).digest == new.arm(WITH_SKILL).digest:
        yield "The skill has not changed, so a line of the brief can hold only by luck. Make the brief's changes"


def inherited_regressions(old: Iteration, comparison: Comparison) -> Iterator[str]:
    """A gap, if what failed OLD's own re-bench still fails. Held against OLD, it would count as already failing."""
    broken = {key(*each) for each in _last_rebench(old.path).regressions}
    left = [row.test for row in comparison.rows if row.standing == "still failing" and row.test.key in broken]
    if left:
        yield (
            f"{old.path.name} failed its own re-bench on {BriefLine(*left[0].key)}, which still fails. "
            "Name the last good iteration as OLD"
        )


def setup_change(before: FinishedBench, after: FinishedBench) -> str:
    """Says how the model or runner changed, if it did: as named at approval, or as both sides' runs reported it."""
    for part in ("model", "runner"):
        was, now = (getattr(bench.iteration.manifest, part) or "the default" for bench in (before, after))
        if was != now:
            return f"the {part} changed from {was} to {now}"
    difference = mismatch(before.results, after.results)
    return difference and f"the two benches ran on {difference}"


def of_runs(before: FinishedBench, after: FinishedBench, confirming: Sequence[RunResult]) -> Iterator[str]:
    """Warnings about how the runs were made and judged."""
    if after.iteration.manifest.quick and before.iteration.manifest.runs == 1:
        yield "each case ran once, so a failure that comes and goes may have been missed"
    if change := setup_change(before, after):
        yield f"{change}, so a difference may not be the skill's doing"
    for bench, extra in ((before, ()), (after, confirming)):
        outcomes = (outcome for result in (*bench.results, *extra) for outcome in result.outcomes)
        if overruled := sum(outcome.by == BY_USER for outcome in outcomes):
            yield f"the user overruled {plural(overruled, 'verdict')} in {bench.iteration.path.name}"
    flags = run_flags(after.results)
    for code in dict.fromkeys(flag.code for flag in flags):
        first, *rest = (flag.message for flag in flags if flag.code == code)
        yield f"{first} (and {len(rest)} more like it)" if rest else first


def of_bugs(comparison: Comparison) -> Iterator[str]:
    """A warning for each bug that would block, were it not disputed."""
    for change in comparison.bugs:
        if change.standing == "in edited wording" and change.bug.is_shown:
            yield (
                f"{change.bug.id} shows in edited wording, and blocks nothing only because the inspector disputes it: "
                f"{one_line(change.bug.defence).rstrip('.')}"
            )


def of_history(old: Iteration, new: Iteration, verified: Optional[VerifiedBrief]) -> Iterator[str]:
    """Warnings about ways in which the choice of iterations could flatter the result. Each has honest uses."""
    digest = new.arm(WITH_SKILL).digest
    if old.manifest.name != new.manifest.name:
        yield f"the skill's name changed from {old.manifest.name} to {new.manifest.name}"
    if old.arm(WITH_SKILL).digest == digest:
        yield "the skill is the same in both iterations, so no difference is its doing"
    if verified and verified.when > new.manifest.created:
        yield f"the brief was last changed after {new.path.name} was approved"
    if verified is None and old.view(SOURCE).exists():
        yield "no brief has been verified, so no acceptance or guard line applies"
    if _failed_version(old.path):
        yield f"{old.path.name} failed its own re-bench, and what it broke counts here as already failing"
    for path in iterations(new.root):
        if path not in (old.path, new.path) and _failed_version(path) == digest:
            yield f"this same skill failed its re-bench in {path.name}"


def standard_for(new: Iteration) -> Optional[Path]:
    """The iteration to hold a bench to: the skill's latest of every case that did not fail its own re-bench."""
    paths = iterations(new.root)
    for path in reversed(paths[: paths.index(new.path)] if new.path in paths else []):
        with suppress(BenchError):
            old = Iteration(path)
            is_bench = old.manifest.name == new.manifest.name and not (old.manifest.smoke or old.manifest.partial)
            if is_bench and old.view("report.json").exists() and not _failed_version(path):
                return path
    return None


def _last_rebench(path: Path) -> _Recorded:
    with suppress(BenchError):  # it may never have had one
        return codec.load(path / RECORD, _Recorded)
    return _Recorded("")


def _failed_version(path: Path) -> Optional[str]:
    """The digest of an iteration's skill, if its last re-bench failed."""
    if _last_rebench(path).verdict == "fail":
        with suppress(BenchError):
            arms = codec.load(path / "iteration.json", Manifest).arms
            return next((arm.digest for arm in arms if arm.name == WITH_SKILL), None)
    return None


def _models(results: Sequence[RunResult]) -> set[str]:
    return {result.trace.model for result in results if result.trace.model}
