"""Taking in graders' submissions, and the user's overrules."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Optional

from ..errors import BenchError
from ..grading import grades
from ..grading.grades import Grade, Refusal
from ..grading.packets import Shown
from ..model import BY_USER, QUESTION, CaseId, Outcome, Verdict
from ..workspace import codec, files, packet_folders
from ..workspace.iteration import Iteration, Overrule, now, sha
from ..workspace.layout import GRADING_TRIES, Packet, Run
from ..workspace.results import collect


def take_in_grades(iteration: Iteration) -> list[Packet]:
    """Accepts or refuses each waiting submission, and returns those packets as they now stand."""
    with iteration.locked():
        before = iteration.packets()
        runs = {run.result_dir: run for run in iteration.plan()} if before else {}
        after = [_take(iteration, packet, runs) for packet in before]
        if after != before:
            iteration.save_packets(after)
        for old, new in zip(before, after):
            refused = old.state == "pending" and new.state != "graded" and new.refusals
            if refused and _submitted(iteration, new)[1] == new.last_seen:
                packet_folders.set_aside(iteration, new)
        return [new for old, new in zip(before, after) if new != old]


def shown_in(iteration: Iteration, packet: Packet) -> dict[str, Shown]:
    """The answers as the packet's grader sees them, by label."""
    remedy = f"Move any grades out of {iteration.packet_file(packet).parent}, and run `blind --force`"
    return codec.load(iteration.grading_file(packet, "shown"), dict[str, Shown], remedy)


def _take(iteration: Iteration, packet: Packet, runs: Mapping[str, Run]) -> Packet:
    if packet.state == "pending":
        submission, seen = _submitted(iteration, packet)
        if seen not in ("", packet.last_seen):  # the same if a kill came between counting it and setting it aside
            return _judge(iteration, packet._replace(last_seen=seen), submission, runs)
    elif not iteration.grading_file(packet, "outcomes").exists():  # lost, but it follows from the last submission
        earlier = packet.refusals[: GRADING_TRIES - 1]
        submission = iteration.grading_file(packet, f"try-{len(earlier) + 1}").read_bytes()
        return _judge(iteration, packet._replace(state="pending", refusals=earlier), submission, runs)
    return packet


def _submitted(iteration: Iteration, packet: Packet) -> tuple[bytes, str]:
    """What the grader wrote, and a mark that tells it from any other submission. Both are empty if there is none."""
    path = iteration.grades_file(packet)
    if not path.is_file():
        return b"", ""
    submission = path.read_bytes()
    return submission, f"{path.stat().st_mtime_ns}:{sha(submission)[:16]}"


def _judge(iteration: Iteration, packet: Packet, submission: bytes, runs: Mapping[str, Run]) -> Packet:
    case, shown = iteration.case(packet.case), shown_in(iteration, packet)
    files.write(iteration.grading_file(packet, f"try-{len(packet.refusals) + 1}"), submission, sync=True)
    try:
        given = grades.read(submission, case, shown, {seat.label: seat.items for seat in packet.entries})
        controls = {seat.label: case.examples[seat.example] for seat in packet.entries if seat.example is not None}
        grades.check_controls(given, controls)
    except Refusal as refusal:
        packet = packet._replace(refusals=(*packet.refusals, str(refusal)))
        if len(packet.refusals) < GRADING_TRIES:
            return packet
        reason = f"The grades were refused {GRADING_TRIES} times, last because of {refusal}"
        blanks = (Grade(seat.label, item, "ungraded", reason=reason) for seat in packet.entries for item in seat.items)
        _store(iteration, packet, blanks, runs)
        return packet._replace(state="ungraded")
    _store(iteration, packet, given, runs)
    return packet._replace(state="graded")


def _store(iteration: Iteration, packet: Packet, given: Iterable[Grade], runs: Mapping[str, Run]) -> None:
    seated = {seat.label: runs[seat.result_dir] for seat in packet.entries if seat.result_dir}
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for grade in given:
        if grade.answer in seated:
            run = seated[grade.answer]
            outcome = Outcome(run.case, run.arm, run.run, grade.item, grade.verdict, grade.quote, grade.value)
            outcomes[run.result_dir].append(
                replace(outcome, by=packet.grader, reason=grade.reason, absent=grade.absent)
            )
    codec.save(iteration.grading_file(packet, "outcomes"), outcomes, sync=True)


def overrule(
    iteration: Iteration, where: tuple[str, CaseId, str, int], item_id: str, ruling: str, reason: str
) -> Overrule:
    """`where` is the stage, case, arm and run. The verdict that is replaced stays on the record."""
    stage, case_id, arm, number = where
    case = iteration.case(case_id)
    if not reason.strip():
        raise BenchError("An overrule goes on the record with its reason. Give one with --reason.")
    with iteration.locked():
        key = (case.id, iteration.arm(arm).name, number)
        result = next((each for each in collect(iteration, stage) if (each.case, each.arm, each.run) == key), None)
        if result is None or not result.valid:
            raise BenchError(
                f"Case {case_id} has no answer from {arm} run {number}. The report lists those that it has."
            )
        old = next((outcome for outcome in result.outcomes if outcome.item == item_id), None)
        if old is None:
            raise BenchError(
                f"That run has no item {item_id}. It has: {', '.join(each.item for each in result.outcomes)}."
            )
        if old.verdict == "deferred":
            raise BenchError(f"Item {item_id} has no verdict to overrule yet. Have it graded blind first.")
        verdict, value = _ruling(ruling, any(item.id == item_id and item.type == QUESTION for item in case.items))
        new = Outcome(case.id, arm, number, item_id, verdict, old.evidence, value, BY_USER, reason)
        record = Overrule(result.result_dir, new, old.verdict, now())
        if new != old:
            iteration.save_overrules([*iteration.overrules(), record])
        return record


def _ruling(ruling: str, is_question: bool) -> tuple[Verdict, Optional[float]]:
    try:
        return grades.decision({"verdict": ruling, "value": _number(ruling)}, is_question)
    except Refusal as refusal:
        raise BenchError(f"--verdict is {ruling!r}, but {refusal}.") from None


def _number(text: str) -> Optional[float]:
    try:
        return float(text)
    except ValueError:
        return None
