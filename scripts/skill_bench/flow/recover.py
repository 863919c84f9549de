"""Open runs whose files are not as they were left: after a kill, a crash of the machine or a careless deletion."""

from collections.abc import Collection

from ..model import Flag, Trace
from ..reading.documents import decode
from ..workspace import files, folders
from ..workspace.iteration import Filed, Iteration
from ..workspace.layout import ANSWER, Run
from . import schedule
from .filing import file_answer

_RECORD_LOST = Flag("record-lost", "it was filed again from its stored answer, without its usage or earlier flags")


def recover(iteration: Iteration, returned: Collection[str]) -> dict[str, Filed]:
    """Leaves each open run filed, answered or ready to start, and returns the records that it filed, by place.

    Grades and overrules are kept by place, so those of an answer that is gone are dropped: they must never pass
    to the answer that takes its place. The runs in `returned` are left for the intake to call harness errors.
    """
    judged = iteration.seated_places() | {overrule.place for overrule in iteration.overrules()}
    filed = {}
    for run in iteration.open_runs():
        if iteration.has_answer(run):
            if run.place in judged and _was_rewritten(iteration, run):
                _forget_verdicts(iteration, run)
        elif iteration.has_stored_answer(run):
            filed[run.place] = _file_again(iteration, run)
        elif run.place in judged:
            schedule.restart(iteration, run)
            _forget_verdicts(iteration, run)
        elif run.id not in returned and not iteration.is_laid_out(run):
            schedule.restart(iteration, run)
    return filed


def reopen(iteration: Iteration, run: Run, fault: str) -> Run:
    """Makes a filed run a harness error after all. What was stored of it is kept beside its failed try's transcript.

    A copy that `--confirm` made of it goes the same way, and becomes one more run to do.
    """
    same = (each for each in iteration.plan() if (each.case, each.arm, each.run) == (run.case, run.arm, run.run))
    copies = [each for each in same if each.place != run.place and iteration.is_filed(each)]
    for each in (*copies, run):
        _forget_verdicts(iteration, each)
        kept = iteration.transcript_file(each, failed=True).with_suffix("")
        kept.parent.mkdir(parents=True, exist_ok=True)
        files.replace(iteration.path / each.place, kept)
        restarted = schedule.restart(iteration, each, fault)
    return restarted


def _was_rewritten(iteration: Iteration, run: Run) -> bool:
    copies = (iteration.folder(run) / ANSWER, iteration.outputs(run.place) / ANSWER)
    return len({decode(path.read_bytes()) for path in copies if path.is_file()}) > 1


def _file_again(iteration: Iteration, run: Run) -> Filed:
    """An unattended or reused answer has no other copy. It is stored after its files, so those are whole."""
    found = folders.walk(str(iteration.outputs(run.place)))
    produced = {name: (iteration.outputs(run.place) / name).read_bytes() for name, _ in found}
    text = decode(produced.pop(ANSWER))
    return file_answer(iteration, run, text, produced, Trace(), flags=[_RECORD_LOST], sync=True)


def _forget_verdicts(iteration: Iteration, run: Run) -> None:
    overrules = iteration.overrules()
    if any(overrule.place == run.place for overrule in overrules):
        iteration.save_overrules([overrule for overrule in overrules if overrule.place != run.place])
    iteration.save_packets(
        [
            packet._replace(seats=tuple(seat for seat in packet.seats if seat.place != run.place))
            for packet in iteration.packets()
        ]
    )
