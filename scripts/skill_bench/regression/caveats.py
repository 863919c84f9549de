"""Reasons to distrust a comparison of two iterations that lie outside their outcomes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Optional

from ..brief.briefing import SOURCE, VerifiedBrief
from ..errors import BenchError
from ..model import BY_USER, WITH_SKILL, RunResult
from ..scoring.scores import item_means
from ..scoring.summary import run_flags
from ..views.text import plural
from ..workspace import codec
from ..workspace.iteration import Iteration, Manifest
from ..workspace.layout import iterations

RECORD = "rebench.json"
NOTABLE_FALL = 0.2


@dataclass(frozen=True)
class FinishedBench:
    """An iteration whose bench is finished, and the results of its skill."""

    iteration: Iteration
    results: Sequence[RunResult]


class _Recorded(NamedTuple):
    verdict: str


def gaps(before: FinishedBench, after: FinishedBench, confirming: Sequence[RunResult]) -> Iterator[str]:
    """What rules out a pass."""
    for bench in (before, after):
        if bench.iteration.manifest.smoke:
            yield f"A smoke test shows nothing about a fix, and {bench.iteration.path.name} is one"
    benched = _reported(after.results, "model")
    others = _reported([result for result in confirming if not result.reused_from], "model") - benched
    if benched and others:
        yield f"Confirming runs used {', '.join(sorted(others))}, which the bench did not"


def setup_change(before: FinishedBench, after: FinishedBench) -> str:
    """What was named at approval counts, and so does what the runs reported, where both sides did."""
    for part in ("model", "runner"):
        was, now = (getattr(bench.iteration.manifest, part) or "the default" for bench in (before, after))
        if was == now:
            was, now = (", ".join(sorted(_reported(bench.results, part))) for bench in (before, after))
        if was and now and was != now:
            return f"the {part} changed from {was} to {now}"
    return ""


def of_runs(before: FinishedBench, after: FinishedBench, confirming: Sequence[RunResult]) -> Iterator[str]:
    if change := setup_change(before, after):
        yield f"{change}, so a difference may not be the skill's doing"
    for bench, extra in ((before, ()), (after, confirming)):
        outcomes = (outcome for result in (*bench.results, *extra) for outcome in result.outcomes)
        if overruled := sum(outcome.by == BY_USER for outcome in outcomes):
            yield f"the user overruled {plural(overruled, 'verdict')} in {bench.iteration.path.name}"
    yield from _fallen_values(before, after)
    flags = run_flags(after.results)
    for code in dict.fromkeys(flag.code for flag in flags):
        first, *rest = (flag.message for flag in flags if flag.code == code)
        yield f"{first} (and {len(rest)} more like it)" if rest else first


def of_history(old: Iteration, new: Iteration, stamp: Optional[VerifiedBrief]) -> Iterator[str]:
    """Ways in which the choice of iterations could flatter the result. Each has honest uses, so none blocks."""
    digest = new.arm(WITH_SKILL).digest
    if old.manifest.name != new.manifest.name:
        yield f"the skill's name changed from {old.manifest.name} to {new.manifest.name}"
    if old.arm(WITH_SKILL).digest == digest:
        yield "the skill is the same in both iterations, so no difference is its doing"
    if stamp and stamp.when > new.manifest.created:
        yield f"the brief was last changed after {new.path.name} was approved"
    if stamp is None and old.view(SOURCE).exists():
        yield "no brief has been verified, so no acceptance or guard line applies"
    if _failed_version(old.path):
        yield f"{old.path.name} failed its own re-bench, and what it broke counts here as already failing"
    for path in iterations(new.root):
        if path not in (old.path, new.path) and _failed_version(path) == digest:
            yield f"this same skill failed its re-bench in {path.name}"


def standard_for(new: Iteration) -> Optional[Path]:
    """The iteration to hold a bench to: the skill's latest that was no smoke test and did not fail its own re-bench."""
    paths = iterations(new.root)
    for path in reversed(paths[: paths.index(new.path)] if new.path in paths else []):
        with suppress(BenchError):
            old = Iteration(path)
            is_bench = old.manifest.name == new.manifest.name and not old.manifest.smoke
            if is_bench and old.view("report.json").exists() and not _failed_version(path):
                return path
    return None


def _fallen_values(before: FinishedBench, after: FinishedBench) -> Iterator[str]:
    """The bar counts verdicts, and a value can fall a long way without changing one."""
    was, now = (
        item_means(each for result in bench.results for each in result.outcomes if each.value is not None)
        for bench in (before, after)
    )
    for (case, item), value in now.items():
        if was.get((case, item), 0) - value >= NOTABLE_FALL:
            yield f"the mean value of case {case}, {item} fell from {was[case, item]:.2f} to {value:.2f}"


def _failed_version(path: Path) -> Optional[str]:
    """The digest of an iteration's skill, if its last re-bench failed."""
    with suppress(BenchError):  # it may never have had one
        if codec.load(path / RECORD, _Recorded).verdict == "fail":
            arms = codec.load(path / "iteration.json", Manifest).arms
            return next((arm.digest for arm in arms if arm.name == WITH_SKILL), None)
    return None


def _reported(results: Sequence[RunResult], part: str) -> set[str]:
    return {name for result in results if (name := getattr(result.trace, part))}
