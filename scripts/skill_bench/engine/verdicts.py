"""Takes in graders' grades, and the user's overrules."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Optional

from ..errors import BenchError
from ..grading import grades
from ..grading.grade_rows import MAX_GRADES_BYTES, Refusal
from ..grading.grades import Grade
from ..model import BY_USER, QUESTION, CaseId, Item, Outcome, Verdict
from ..workspace import codec, files, packet_folders
from ..workspace.iteration import Iteration, now, sha
from ..workspace.layout import ABLATE, GRADING_TRIES, Overrule, Packet, Run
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
            if refused and _read_grades(iteration, new)[1] == new.last_seen:
                packet_folders.set_aside(iteration, new)
        return [new for old, new in zip(before, after) if new != old]


def _take(iteration: Iteration, packet: Packet, runs: Mapping[str, Run]) -> Packet:
    if packet.state == "pending":
        submission, mark = _read_grades(iteration, packet)
        if mark not in ("", packet.last_seen):  # the same if a kill came between counting it and setting it aside
            packet = packet._replace(last_seen=mark)
            if submission is None:
                return _refuse(iteration, packet, f"the file is over the limit of {MAX_GRADES_BYTES:,} bytes", runs)
            if missing := packet_folders.missing_attachments(iteration, packet):
                return _refuse(iteration, packet, f"{missing[0]} was not there to be seen; `blind` restores it", runs)
            files.write(iteration.grading_file(packet, f"try-{len(packet.refusals) + 1}"), submission, sync=True)
            return _verify(iteration, packet, submission, runs)
    elif not iteration.grading_file(packet, "outcomes").exists():  # lost, but it follows from what is kept
        if packet.state == "ungraded":
            return _give_up(iteration, packet, runs)
        submission = iteration.grading_file(packet, f"try-{len(packet.refusals) + 1}").read_bytes()
        return _verify(iteration, packet._replace(state="pending"), submission, runs)
    return packet


def _read_grades(iteration: Iteration, packet: Packet) -> tuple[Optional[bytes], str]:
    """What the grader wrote (None if it is too large to read), and a mark that tells it from any other submission.

    The mark is empty if there is no file.
    """
    path = iteration.grades_file(packet)
    if not path.is_file():
        return b"", ""
    stat = path.stat()
    if stat.st_size > MAX_GRADES_BYTES:
        return None, f"{stat.st_mtime_ns}:{stat.st_size}"
    submission = path.read_bytes()
    return submission, f"{stat.st_mtime_ns}:{sha(submission)[:16]}"


def _verify(iteration: Iteration, packet: Packet, submission: bytes, runs: Mapping[str, Run]) -> Packet:
    case, asked = iteration.case(packet.case), {entry.label: entry.items for entry in packet.entries}
    controls = {entry.label: case.examples[entry.example] for entry in packet.entries if entry.example is not None}
    try:
        given = grades.read(submission, case, packet_folders.shown_in(iteration, packet), asked, _compare_figure)
        grades.check_controls(given, controls)
    except Refusal as refusal:
        return _refuse(iteration, packet, str(refusal), runs)
    _store(iteration, packet, given, runs)
    return packet._replace(state="graded")


def _compare_figure(item: Item, quote: str, figure: object, scale: object, text: str) -> tuple[Verdict, str]:
    from ..checks import number  # slow to import, and many sets have no figure

    finding = number.compare(item, quote, figure, scale, text)
    return finding.verdict, finding.evidence


def _refuse(iteration: Iteration, packet: Packet, reason: str, runs: Mapping[str, Run]) -> Packet:
    packet = packet._replace(refusals=(*packet.refusals, reason))
    return packet if len(packet.refusals) < GRADING_TRIES else _give_up(iteration, packet, runs)


def _give_up(iteration: Iteration, packet: Packet, runs: Mapping[str, Run]) -> Packet:
    reason = f"The grades were refused {GRADING_TRIES} times, last because of {packet.refusals[-1]}"
    blanks = (Grade(entry.label, item, "ungraded", reason=reason) for entry in packet.entries for item in entry.items)
    _store(iteration, packet, blanks, runs)
    return packet._replace(state="ungraded")


def _store(iteration: Iteration, packet: Packet, given: Iterable[Grade], runs: Mapping[str, Run]) -> None:
    by_label = {entry.label: runs[entry.result_dir] for entry in packet.entries if entry.result_dir}
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for grade in given:
        if grade.answer in by_label:
            run = by_label[grade.answer]
            outcome = Outcome(run.case, run.arm, run.run, grade.item, grade.verdict, grade.evidence, grade.value)
            outcomes[run.result_dir].append(
                replace(outcome, by=packet.grader, reason=grade.reason, absent=grade.absent)
            )
    codec.save(iteration.grading_file(packet, "outcomes"), outcomes, sync=True)


def overrule(
    iteration: Iteration, where: tuple[str, CaseId, str, int], item_id: str, ruling: str, reason: str
) -> Overrule:
    """Records the user's verdict beside the one that it replaces. `where` is the stage, case, arm and run."""
    stage, case_id, arm, run = where
    case = iteration.case(case_id)
    if any(section.arm == arm for section in iteration.manifest.sections):
        stage = ABLATE
    if not reason.strip():
        raise BenchError("An overrule goes on the record with its reason. Give one with --reason.")
    with iteration.locked():
        key = (case.id, iteration.arm(arm).name, run)
        result = next((each for each in collect(iteration, stage) if (each.case, each.arm, each.run) == key), None)
        if result is None or not result.valid:
            raise BenchError(f"Case {case_id} has no answer from {arm} run {run}. The report lists those that it has.")
        old = next((outcome for outcome in result.outcomes if outcome.item == item_id), None)
        if old is None:
            raise BenchError(
                f"That run has no item {item_id}. It has: {', '.join(each.item for each in result.outcomes)}."
            )
        if old.verdict == "deferred":
            raise BenchError(f"Item {item_id} has no verdict to overrule yet. Have it graded blind first.")
        verdict, value = _ruling(ruling, any(item.id == item_id and item.type == QUESTION for item in case.items))
        new = Outcome(case.id, arm, run, item_id, verdict, old.evidence, value, BY_USER, reason)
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
