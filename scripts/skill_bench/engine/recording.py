"""Filing one answer: storing it, running the code checks, and flagging what would make it unfair."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from .. import checks
from ..formats.documents import decode
from ..grading.scrub import Scrubber, case_wording
from ..model import Answer, Flag, Outcome, Trace
from ..views.text import one_line
from ..workspace.iteration import Iteration, RunRecord, answer_digest
from ..workspace.layout import Run

SKILL_TRACE = "skill-trace"
_MIN_COPIED_WORDS = 8  # a shorter line of the skill could be said by anyone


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
    """Pass `sync` when no run folder holds the answer, so that this is its only copy."""
    case = iteration.case(run.case)
    text = decode(text.encode("utf-8", "replace"))  # as it will read when it is opened again
    answer = iteration.store_outputs(run, text, produced, trace, sync=sync)
    outcomes = []
    for item in iteration.items(run):
        finding = checks.judge(item, case, answer)
        outcomes.append(Outcome(run.case, run.arm, run.run, item.id, finding.verdict, finding.evidence, finding.value))
    found = [*flags, *_skill_traces(iteration, run, answer), *_outside_access(iteration, run, trace)]
    filed = RunRecord(
        digest=answer_digest(text, produced),
        files=tuple(produced),
        trace=trace if trace.tool_calls is None else replace(trace, tool_calls=None),
        outcomes=tuple(outcomes),
        flags=tuple(dict.fromkeys(found)),
        has_calls=trace.tool_calls is not None,
        workdir=workdir or str(iteration.folder(run)),
        reused_from=reused_from,
    )
    iteration.store_record(run, filed, sync=sync)
    return filed


def adopt(iteration: Iteration, run: Run, source: Iteration, place: str) -> RunRecord:
    """Files a stored answer as `run`. It is checked afresh, and none of its grades come with it."""
    filed, answer = source.record(place), source.answer(place)
    produced = {name: path.read_bytes() for name, path in answer.files.items()}
    origin = filed.reused_from or source.path.name
    return record_answer(
        iteration,
        run,
        answer.text,
        produced,
        answer.trace,
        flags=filed.flags,
        workdir=filed.workdir,
        reused_from=origin,
    )


def _skill_traces(iteration: Iteration, run: Run, answer: Answer) -> list[Flag]:
    """A baseline that names the skill, or repeats a line of it, has seen it."""
    if iteration.arm(run.arm).skills:
        return []
    scrubber, lines = _signs(iteration)
    found = scrubber.traces(answer.text)
    if lines:
        said = " ".join(answer.text.lower().split())
        found += [line for line in lines if line in said]
    if found:
        case = iteration.case(run.case)
        given = " ".join([case_wording(case), *(decode(each.read()).lower() for each in case.inputs), *answer.files])
        found = [sign for sign in found if sign.lower() not in " ".join(given.split())]
    return (
        [Flag(SKILL_TRACE, f'the baseline may have seen the skill: it says "{one_line(found[0], 80)}"')]
        if found
        else []
    )


@lru_cache(maxsize=2)
def _signs(iteration: Iteration) -> tuple[Scrubber, list[str]]:
    skill_files = {
        name: path for arm in iteration.manifest.arms for name, path in iteration.skill_files(arm.name).items()
    }
    pages = [decode(path.read_bytes()) for name, path in skill_files.items() if name.endswith("/SKILL.md")]
    lines = [line.strip("#>-*+ \t").lower().split() for page in pages for line in page.splitlines()]
    return Scrubber(skill_files, keep=""), [
        " ".join(words) for words in lines if sum(word.isalpha() for word in words) >= _MIN_COPIED_WORDS
    ]


def _outside_access(iteration: Iteration, run: Run, trace: Trace) -> list[Flag]:
    """Tool calls that name the key, the skill's source or another run."""
    if not trace.tool_calls:
        return []
    manifest, calls = (
        iteration.manifest,
        json.dumps([dict(call.input) for call in trace.tool_calls], ensure_ascii=False),
    )
    calls = calls.replace("\\\\", "/").replace(iteration.folder(run).as_posix(), "")
    sources = [Path(arm.source).as_posix() for arm in manifest.arms if Path(arm.source).is_absolute()]
    forbidden = {
        "the test set": [
            Path(manifest.set_path).as_posix(),
            f"{iteration.root.as_posix()}/iteration-",
            "../iteration-",
        ],
        "the skill's own folder": [f"{source}/" for source in sources],
        "another run": [f"{iteration.folder(run).parent.as_posix()}/"],
    }
    return [
        Flag("touched-outside", f"a tool call touched {what}")
        for what, paths in forbidden.items()
        if any(path in calls for path in paths)
    ]
