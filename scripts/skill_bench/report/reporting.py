"""Putting an iteration's report together, and writing it in every form."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Optional

from ..bugs.assessment import assess
from ..checks import needs_skill
from ..engine.ablation import effects
from ..engine.loop import advance
from ..engine.packing import blinding
from ..engine.state import state
from ..errors import BenchError
from ..model import BY_USER, WITH_SKILL, Arm, Item, RunResult
from ..processes.parallel import cores_for, side_by_side
from ..scoring.contrast import OneSided
from ..scoring.scores import settle
from ..scoring.summary import summarise
from ..skills.footprint import Footprint, measure
from ..workspace import codec, files
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, iterations
from ..workspace.results import collect, flags
from . import report_html, report_json, report_junit, report_text, skill_creator
from .record import Overruled, Packets, Report


class _Reported(NamedTuple):
    overrules: list[Any]


def finish(iteration: Iteration) -> Optional[Report]:
    """Takes in grades and writes the reports. None while a run or a grade is missing."""
    with iteration.holding_records():
        if not advance(iteration).is_scored:
            return None
        report = build(iteration, collect(iteration))
        write(iteration, report)
        return report


def refresh(iteration: Iteration) -> Optional[Report]:
    """Writes the reports again, if they were written before. Confirming runs may be pending, since they hold none."""
    with iteration.locked():
        if not iteration.view("report.json").exists() or not state(iteration).bench_is_scored:
            return None
        report = build(iteration, collect(iteration))
        write(iteration, report)
        return report


def build(iteration: Iteration, results: Sequence[RunResult]) -> Report:
    """Puts the report together from an iteration's bench results. It writes nothing."""
    manifest, planned = iteration.manifest, [run for run in iteration.plan() if run.stage == BENCH]
    arms, cases = {run.arm for run in planned}, {run.case for run in planned}
    suite = replace(iteration.suite, cases=tuple(case for case in iteration.suite.cases if case.id in cases))
    benched = [arm for arm in manifest.arms if arm.name in arms]
    earlier = _earlier(iteration)
    return Report(
        name=manifest.name,
        iteration=iteration.path.name,
        created=manifest.created,
        runs=manifest.runs,
        seed=manifest.seed,
        smoke=manifest.smoke,
        quick=manifest.quick,
        partial=manifest.partial,
        imported=manifest.imported,
        suite=suite,
        results=results,
        summary=summarise(suite.cases, benched, results, suite.rubric, one_sided(iteration)),
        assessment=assess(iteration, results),
        packets=_packets(iteration),
        overruled=_overruled(iteration, results),
        flags=(*manifest.warnings, *flags(iteration, results)),
        footprint=footprint(iteration),
        earlier=earlier.path.name if earlier else "",
        earlier_footprint=footprint(earlier) if earlier else None,
        sections=effects(iteration),
    )


def one_sided(iteration: Iteration) -> OneSided:
    """A test of whether an item needs the Skill tool or a skill's file that only one of two arms has."""
    names = {
        arm.name: [name.partition("/")[2] for name in iteration.skill_hashes(arm.name)]
        for arm in iteration.manifest.arms
    }

    def is_one_sided(item: Item, first: Arm, second: Arm) -> bool:
        ours, theirs = (bool(names[arm.name]) and needs_skill(item, names[arm.name]) for arm in (first, second))
        return ours != theirs

    return is_one_sided


def footprint(iteration: Iteration, arm: str = WITH_SKILL) -> Optional[Footprint]:
    folder = iteration.skills_dir(arm)
    return measure(folder) if folder.is_dir() else None


def data(iteration: Iteration, report: Report) -> dict[str, object]:
    """The object that `report --json` prints."""
    return {**report_json.data(report), "iteration": str(iteration.path), "html": str(iteration.view("report.html"))}


def _overruled(iteration: Iteration, results: Sequence[RunResult]) -> tuple[Overruled, ...]:
    """The overrules of these results, each with the grade that stood before the user's."""
    votes, found = {result.result_dir: result.votes for result in results}, []
    for each in iteration.overrules():
        if each.result_dir in votes:
            earlier = [vote for vote in votes[each.result_dir] if vote.item == each.outcome.item and vote.by != BY_USER]
            found.append(Overruled(each.outcome, each.was, each.when, next(iter(settle(earlier)), None)))
    return tuple(found)


def _refuse_if_overrules_vanished(iteration: Iteration) -> None:
    """Stops if the last report listed overrules and their file is gone. Nothing else would show that loss."""
    path, last, listed = iteration.view("overrules.json"), iteration.view("report.json"), None
    if not path.exists():
        with suppress(BenchError):
            listed = codec.load(last, _Reported).overrules
    if listed:
        raise BenchError(
            f"{path} is missing. Restore it, or repeat each `overrule`, which report.md lists. "
            f"To do without them, remove {last.name}."
        )


def _earlier(iteration: Iteration) -> Optional[Iteration]:
    paths = iterations(iteration.root)
    with suppress(BenchError, ValueError):  # an earlier iteration's faults do not stop this one's report
        for path in reversed(paths[: paths.index(iteration.path)]):
            earlier = Iteration(path)
            if earlier.manifest.name == iteration.manifest.name and earlier.view("report.json").exists():
                return earlier
    return None


def _packets(iteration: Iteration) -> Packets:
    packets = [packet for packet in iteration.packets() if packet.stage == BENCH]
    measured = blinding(iteration)
    return Packets(
        total=len(packets),
        ungraded=sum(packet.state == "ungraded" for packet in packets),
        refusals=sum(len(packet.refusals) for packet in packets),
        controls=sum(entry.example is not None for each in packets if each.state == "graded" for entry in each.entries),
        blinding_measured=bool(measured and measured.measured),
        blinding_leaks=tuple(map(str, measured.leaks)) if measured else (),
        median_words=measured.median_words if measured else {},
    )


def write(iteration: Iteration, report: Report) -> None:
    """Writes every view. report.json comes last, since it marks an iteration as reported."""
    _refuse_if_overrules_vanished(iteration)
    parts = [partial(write_pages, iteration, report), partial(_write_plain_views, iteration, report)]
    side_by_side(parts, min(cores_for(len(report.results)), len(parts)))
    files.write(iteration.view("report.json"), json.dumps(data(iteration, report)))


def _write_plain_views(iteration: Iteration, report: Report) -> None:
    """Writes skill-creator's files, the Markdown and the JUnit."""
    skill_creator.write_metadata(iteration)
    is_repeat = iteration.view("report.json").exists()
    for name, content in skill_creator.documents(report):
        path, encoded = f"{iteration.path}/{name}", json.dumps(content).encode()
        if not (is_repeat and _holds(path, encoded)):  # there are thousands, and an overrule changes one
            files.write(path, encoded)
    files.write(iteration.view("report.md"), report_text.markdown(report))
    files.write(iteration.view("report.xml"), report_junit.of_report(report))


def _holds(path: str, content: bytes) -> bool:
    with suppress(OSError):
        return files.read(path) == content
    return False


def write_pages(iteration: Iteration, report: Report) -> None:
    for name, page in report_html.pages(report, iteration):
        files.write(iteration.view(name), page)
