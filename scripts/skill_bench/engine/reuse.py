"""Reusing stored answers and grades, so that a re-bench pays only for what changed."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..checks.former_wording import current_text
from ..errors import BenchError
from ..model import Case, CaseId, Trace
from ..workspace.freezing import setup_by_content
from ..workspace.iteration import Iteration
from ..workspace.layout import ABLATE, BENCH, Packet, Run, iterations
from . import schedule
from .recording import adopt
from .recover import withdraw
from .spoilage import SKILL_TRACE, VOIDING


class Stored(NamedTuple):
    """An earlier iteration's answer."""

    source: Iteration
    result_dir: str


def find(iteration: Iteration, runs: Sequence[Run], root: Path) -> dict[Run, Stored]:
    """The stored answers in a workspace that can stand in for runs: those of an unchanged arm to an unchanged task.

    A candidate's come only from the latest bench, and only when the set, another arm or the number of runs changed,
    or --ablate was added. Approving the very same bench again asks for a fresh sample of it.
    """
    new, found = iteration.manifest, dict[Run, Stored]()
    for age, source in enumerate(_sources(iteration, root)):
        old = source.manifest
        with_candidates = age == 0 and (bool(new.sections and not old.sections) or not is_same_bench(iteration, source))
        before = {arm.name: arm.digest for arm in old.arms if arm.role == "baseline" or with_candidates}
        arms = {arm.name for arm in new.arms if before.get(arm.name) == arm.digest}
        stored = {(str(run.case), run.arm, run.run): run.result_dir for run in _answered(source)}
        for run in (run for run in runs if run not in found and run.arm in arms):
            result_dir = stored.get((str(run.case), run.arm, run.run))
            if result_dir and new.tasks[str(run.case)] == old.tasks[str(run.case)] and _is_sound(source, result_dir):
                found[run] = Stored(source, result_dir)
        if all(run in found for run in runs if iteration.arm(run.arm).role == "baseline"):
            break
    return found


def take_over(iteration: Iteration, found: Mapping[Run, Stored]) -> int:
    """Records stored answers, with the grades and overrules that still stand. Returns how many overrules lapsed."""
    for run, stored in found.items():
        adopt(iteration, run, stored.source, stored.result_dir)
    lapsed, planned = 0, {run.result_dir: run for run in found}
    for source in dict.fromkeys(stored.source for stored in found.values()):
        runs = {stored.result_dir: run for run, stored in found.items() if stored.source is source}
        with suppress(BenchError):  # a damaged file of an earlier bench must not stop every later one
            lapsed += _carry_overrules(iteration, source, runs)
        if carried := [
            each for each in standing_grades(iteration, source, runs) if _still_asked(iteration, each, planned)
        ]:
            _carry_grades(iteration, source, carried)
    return lapsed


def standing_grades(iteration: Iteration, source: Iteration, runs: Mapping[str, Run]) -> list[Packet]:
    """The graded packets that would be built again just as they were: all their answers are reused, on the same tests.

    `runs` are those that reuse the source's answers, by the answer's result_dir. A case with one fresh answer is
    graded anew, so that one grader judges both arms.
    """
    counts = iteration.manifest.runs * len(iteration.manifest.bench_arms)
    cases = [run.case for result_dir, run in runs.items() if result_dir == run.result_dir]
    whole = {case for case in set(cases) if cases.count(case) == counts}
    same = {case for case in whole if _tests(iteration, case) == _tests(source, case)}
    try:
        packets = source.packets()
    except BenchError:  # they are damaged, so the answers are graded anew
        return []
    return [
        packet
        for packet in packets
        if (packet.stage, packet.state) == (BENCH, "graded")
        and packet.case in same
        and all(entry.result_dir in runs for entry in packet.entries if entry.result_dir)
    ]


def drop_mismatched(iteration: Iteration) -> int:
    """Queues again, and counts, the reused answers that came from another model or agent than the one that answers now.

    Only a fresh answer shows which that is: a default or an alias may have moved on since the last bench.
    """
    answered = [(run, iteration.record(run.result_dir)) for run in _answered(iteration)]
    ablated = (run for run in iteration.plan() if run.stage == ABLATE and iteration.is_recorded(run))
    records = [*(record for _, record in answered), *(iteration.record(run.result_dir) for run in ablated)]
    fresh = {_answerer(record.trace) for record in records if not record.reused_from}
    reused = ((run, _answerer(record.trace)) for run, record in answered if record.reused_from and fresh)
    mismatched = [run for run, answerer in reused if not any(_could_be(answerer, each) for each in fresh)]
    for run in mismatched:
        withdraw(iteration, run)
        schedule.restart(iteration, run)
    return len(mismatched)


def is_same_bench(new: Iteration, old: Iteration) -> bool:
    """Whether two iterations approve the same files, tests and number of runs."""
    known = _truths(old)  # a draft lacks those that the set's Python computes
    return _approved(new) == _approved(old) and all(known.get(key) == value for key, value in _truths(new).items())


def _answerer(trace: Trace) -> tuple[object, ...]:
    return trace.runner, trace.model, trace.command


def _could_be(one: tuple[object, ...], other: tuple[object, ...]) -> bool:
    return all(first == second for first, second in zip(one, other) if first and second)


def _sources(iteration: Iteration, root: Path) -> Iterator[Iteration]:
    """Earlier benches with answers from the same runner and model, latest first. A damaged one is passed over."""
    new = iteration.manifest
    for path in reversed([] if new.smoke else iterations(root)):
        try:
            earlier = Iteration(path)
            old = earlier.manifest
            fits = (
                not (old.smoke or old.imported)
                and (old.runner, old.model) == (new.runner, new.model)
                and _answered(earlier)
            )
        except BenchError:
            continue
        if fits:
            yield earlier


def _is_sound(source: Iteration, result_dir: str) -> bool:
    """Whether a stored answer is whole, and under no suspicion."""
    with suppress(BenchError):
        record = source.record(result_dir)
        source.answer(result_dir)
        return record.trace.ending != "timeout" and all(
            flag.code not in (SKILL_TRACE, *VOIDING) for flag in record.flags
        )
    return False


def _carry_overrules(iteration: Iteration, source: Iteration, runs: Mapping[str, Run]) -> int:
    """Keeps the user's verdict on a reused answer while its test is the same. Returns how many have lapsed."""
    kept, lapsed = [], 0
    for overrule in source.overrules():
        outcome = overrule.outcome
        if run := runs.get(overrule.result_dir):
            if _test(iteration.case(run.case), outcome.item) == _test(source.case(outcome.case), outcome.item):
                kept.append(replace(overrule, result_dir=run.result_dir, outcome=replace(outcome, case=run.case)))
            else:
                lapsed += 1
    if kept:
        iteration.save_overrules([*iteration.overrules(), *kept])
    return lapsed


def _still_asked(iteration: Iteration, packet: Packet, runs: Mapping[str, Run]) -> bool:
    """Whether code still leaves each of a packet's items to a grader."""
    return all(
        outcome.verdict == "deferred"
        for entry in packet.entries
        if entry.result_dir in runs
        for outcome in iteration.record(entry.result_dir).outcomes
        if outcome.item in entry.items
    )


def _carry_grades(iteration: Iteration, source: Iteration, packets: Sequence[Packet]) -> None:
    packets = [packet for packet in packets if source.grading_file(packet, "outcomes").is_file()]
    for packet in packets:
        target = iteration.grading_file(packet, "outcomes").parent
        target.mkdir(exist_ok=True)
        for path in source.grading_file(packet, "outcomes").parent.glob(f"{packet.id}.*"):
            shutil.copyfile(path, target / path.name)
    iteration.save_packets([*iteration.packets(), *packets])


def _test(case: Case, item_id: str) -> object:
    """All that a verdict on an item depends on. Its weight and group are no part of that."""
    items = [(item.type, current_text(item), item.spec, item.truth) for item in case.items if item.id == item_id]
    return case.ground_truth, items, [path.read_bytes() for path in case.modules.values()]


def _tests(iteration: Iteration, case_id: CaseId) -> object:
    case = iteration.case(case_id)
    return [(item.id, item.text, _test(case, item.id)) for item in case.items], case.examples


def _approved(iteration: Iteration) -> object:
    """What was approved, less what running the set's code adds, and less the old version that confirming adds."""
    manifest, suite = iteration.manifest, iteration.suite
    benched = {run.arm for run in iteration.plan() if run.stage == BENCH}
    arms = {arm.name: arm.digest for arm in manifest.bench_arms if arm.name in benched or not benched}
    cases = [
        (
            [replace(item, truth=None) for item in case.items],
            (case.id, case.name, case.ground_truth, case.examples, case.render),
            (
                case.command,
                case.exit_status,
                case.timeout,
                (setup_by_content(case), case.env, case.stdin),
                [(each.name, each.read()) for each in case.inputs if case.command],
            ),
        )
        for case in (*suite.cases, *suite.probes)
    ]
    code = {name: digest for name, digest in manifest.frozen.items() if name.startswith("inputs/code-")}
    return manifest.tasks, arms, cases, code, suite.rubric, suite.suspects, manifest.runs, manifest.quick


def _truths(iteration: Iteration) -> dict[tuple[CaseId, str], float]:
    cases = (*iteration.suite.cases, *iteration.suite.probes)
    return {(case.id, item.id): item.truth.value for case in cases for item in case.items if item.truth}


def _answered(iteration: Iteration) -> list[Run]:
    return [run for run in iteration.plan() if run.stage == BENCH and iteration.is_recorded(run)]
