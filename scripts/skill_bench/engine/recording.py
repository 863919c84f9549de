"""Recording one answer: storing it, and running the code checks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from .. import checks
from ..formats.documents import decode
from ..formats.tree_archive import ARCHIVE
from ..grading.parts import RENDERED
from ..model import Flag, Outcome, Trace
from ..workspace import files
from ..workspace.iteration import Iteration, answer_digest
from ..workspace.layout import Run, RunRecord
from .rendering import NOT_RENDERED, render


def record_answer(
    iteration: Iteration,
    run: Run,
    text: str,
    produced: Mapping[str, bytes],
    trace: Trace,
    *,
    flags: Sequence[Flag] = (),
    workdir: str = "",
    reused_from: str = "",
    sync: bool = False,
) -> RunRecord:
    """Stores an answer with code's verdicts. Pass `sync` when no run folder holds the answer."""
    case = iteration.case(run.case)
    text = decode(text.encode("utf-8", "replace"))  # as it will read when it is opened again
    produced = dict(produced)
    if archive := produced.pop(ARCHIVE, None):  # kept beside the produced files, but not one of them
        files.write(iteration.outputs(run.result_dir) / ARCHIVE, archive, sync=sync)
    answer = iteration.store_outputs(run, text, produced, trace, sync=sync)
    flags = [flag for flag in flags if flag.code != NOT_RENDERED]
    if case.render:
        flags += render(case, answer, iteration.path / run.result_dir / RENDERED)
    outcomes = []
    for item in iteration.items(run):
        finding = checks.judge(item, case, answer)
        outcomes.append(Outcome(run.case, run.arm, run.run, item.id, finding.verdict, finding.evidence, finding.value))
    record = RunRecord(
        digest=answer_digest(text, produced),
        files=tuple(produced),
        trace=trace if trace.tool_calls is None else replace(trace, tool_calls=None),
        outcomes=tuple(outcomes),
        flags=tuple(dict.fromkeys(flags)),
        has_calls=trace.tool_calls is not None,
        workdir=workdir or str(iteration.folder(run)),
        reused_from=reused_from,
    )
    iteration.store_record(run, record, sync=sync)
    return record


def record_timeout(iteration: Iteration, run: Run, trace: Trace) -> None:
    """Records a run that met the time limit on every try. It has no answer to check."""
    trace = replace(trace, tool_calls=None)
    iteration.store_outputs(run, "", {}, trace, sync=True)
    iteration.store_record(run, RunRecord(answer_digest("", {}), (), trace, ()), sync=True)


def adopt(iteration: Iteration, run: Run, source: Iteration, result_dir: str) -> RunRecord:
    """Records a stored answer as `run`. It is checked afresh, and none of its grades come with it."""
    record, answer = source.record(result_dir), source.answer(result_dir)
    produced = {name: path.read_bytes() for name, path in answer.files.items()}
    if (archive := source.outputs(result_dir) / ARCHIVE).is_file():
        produced[ARCHIVE] = archive.read_bytes()
    origin = record.reused_from or source.path.name
    return record_answer(
        iteration,
        run,
        answer.text,
        produced,
        answer.trace,
        flags=record.flags,
        workdir=record.workdir,
        reused_from=origin,
    )
