"""Repairs open runs whose files were lost to a kill, a crash of the machine or a careless deletion."""

from collections.abc import Collection

from ..formats.documents import decode
from ..formats.secrets import mask
from ..model import Flag, Trace
from ..workspace import folders
from ..workspace.iteration import Iteration
from ..workspace.layout import ANSWER, BENCH, Run, RunRecord
from . import schedule
from .recording import record_answer

_RECORD_LOST = Flag("record-lost", "it was recorded again from its stored answer, without its usage or earlier flags")


def recover(iteration: Iteration, returned: Collection[str]) -> int:
    """Leaves each open run recorded, answered or ready to start, and returns how many it recorded.

    Grades and overrules are kept by result_dir, so those of an answer that is gone are dropped: they must never pass
    to the answer that takes its place. The runs in `returned` are left for the intake to call harness errors.
    """
    judged = iteration.packed_results() | {overrule.result_dir for overrule in iteration.overrules()}
    recorded = 0
    for run in iteration.open_runs():
        if iteration.has_answer(run):
            if run.result_dir in judged and _was_rewritten(iteration, run):
                _forget_verdicts(iteration, run)
        elif iteration.has_stored_answer(run):
            _record_again(iteration, run)
            recorded += 1
        elif run.result_dir in judged:
            schedule.restart(iteration, run)
            _forget_verdicts(iteration, run)
        elif iteration.uses_folders and run.id not in returned and not iteration.is_laid_out(run):
            schedule.restart(iteration, run)
    return recorded


def withdraw(iteration: Iteration, run: Run, fault: str = "") -> None:
    """Takes back a run's record, grades and overrules. What was stored of it is kept among the failed tries.

    A copy that was made of it for another stage goes the same way, and becomes one more run to do.
    """
    same = (each for each in iteration.plan() if (each.case, each.arm, each.run) == (run.case, run.arm, run.run))
    copies = [each for each in same if each.result_dir != run.result_dir and iteration.is_recorded(each)]
    copies = [
        each for each in copies if BENCH in (run.stage, each.stage) or iteration.record(each.result_dir).reused_from
    ]
    for each in (*copies, run):
        _forget_verdicts(iteration, each)
        iteration.move_result(each, iteration.transcript_file(each, failed=True).with_suffix(""))
    for copy in copies:
        schedule.restart(iteration, copy, fault)


def _was_rewritten(iteration: Iteration, run: Run) -> bool:
    copies = (iteration.folder(run) / ANSWER, iteration.outputs(run.result_dir) / ANSWER)
    return len({mask(decode(path.read_bytes())) for path in copies if path.is_file()}) > 1


def _record_again(iteration: Iteration, run: Run) -> RunRecord:
    """Rebuilds a run's lost record from its stored answer.

    An unattended or reused answer has no other copy. It is stored after its files, so those are whole.
    """
    found = folders.walk(str(iteration.outputs(run.result_dir)))
    produced = {name: (iteration.outputs(run.result_dir) / name).read_bytes() for name, _ in found}
    text = decode(produced.pop(ANSWER))
    return record_answer(iteration, run, text, produced, Trace(), flags=[_RECORD_LOST], sync=True)


def _forget_verdicts(iteration: Iteration, run: Run) -> None:
    overrules = iteration.overrules()
    if any(overrule.result_dir == run.result_dir for overrule in overrules):
        iteration.save_overrules([overrule for overrule in overrules if overrule.result_dir != run.result_dir])
    iteration.save_packets(
        [
            packet._replace(entries=tuple(entry for entry in packet.entries if entry.result_dir != run.result_dir))
            for packet in iteration.packets()
        ]
    )
