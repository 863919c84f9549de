"""Tries the code checks on answers whose worth is known: no answer, the prompt echoed, and a case's examples."""

import base64
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import checks
from ..checks.protocol import Finding
from ..checks.shared.produced import MISNAMED
from ..model import EXPECTATION, PASSING, Answer, Case, Example, Input, Item, Trace
from ..testset.default_rubric import EXECUTION_ITEMS
from ..testset.fields import Log
from ..testset.input_files import write_inputs
from .specs import is_code, runs_code

_DID_NOTHING = Trace(turns=1, ending="done", tool_calls=())
_ONLY_FORBIDS = re.compile(
    r"(?:the )?(?:(?:answer|response|output|agent|skill|model|it) )?"
    r"(?:(?:do|does|did|must|should) ?n[o'’]t|never|avoids?|no|contains no)\b(?!.*\b(?:but|instead|and|without)\b)",
    re.IGNORECASE,
)


def try_idle_answers(case: Case, log: Log, *, run_code: bool) -> None:
    """Warns if an answer that does no work would pass every item."""
    idle = {"an empty answer": "", "the prompt, echoed with the inputs untouched,": case.prompt}
    for name, text in idle.items():
        passed = [_passes(item, case, Answer(text, trace=_DID_NOTHING), log, run_code) for item in case.items]
        if all(passed):
            log.warn("passes-empty", f"{name} would pass every item. Add one that only real work can pass.")
            return


def try_examples(case: Case, log: Log, *, run_code: bool) -> None:
    """Holds each code check to the examples' stated verdicts. Items that need a grader test the graders instead."""
    items = [item for item in case.items if is_code(item) and (run_code or not runs_code(item))]
    if case.setup:  # an example has no starting state to compare with, or to run in
        items = [item for item in items if item.type not in ("command", "changes")]
    items = [item for item in items if item not in EXECUTION_ITEMS]  # an example's author never saw these
    for position, example in enumerate(case.examples, 1):
        with _as_answer(example) as answer:
            for item in items:
                _compare(item.id, checks.judge(item, case, answer), example, log.at(f"example {position}"))


def _passes(item: Item, case: Case, answer: Answer, log: Log, run_code: bool) -> bool:
    """Whether an idle answer surely passes the item. Anything unknown counts as no, so the warning is no guess."""
    if item.type == EXPECTATION:
        return bool(_ONLY_FORBIDS.match(item.text))
    if runs_code(item) and (item.type == "command" or not run_code):  # a command needs the case's real starting state
        return False
    finding = checks.judge(item, case, answer)
    if finding.verdict == "error" and not answer.text:  # an error is not scored, so a bad run would go unpunished
        log.warn("check-crashes", f"{item.id} should fail an empty answer, but breaks. ({finding.evidence})")
    return finding.verdict in PASSING


@contextmanager
def _as_answer(example: Example) -> Iterator[Answer]:
    if not example.files and not example.binary_files:
        yield Answer(example.answer)
        return
    with tempfile.TemporaryDirectory(prefix="skill-bench-") as scratch:
        folder = Path(scratch)
        write_inputs([Input(name, content=content) for name, content in example.files.items()], folder)
        for name, content in example.binary_files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(base64.b64decode(content))
        yield Answer(example.answer, {name: folder / name for name in (*example.files, *example.binary_files)}, folder)


def _compare(item_id: str, finding: Finding, example: Example, log: Log) -> None:
    should_fail = item_id in example.fails
    if finding.verdict == "error":
        log.error("bad-check", f"{item_id} could not run. {finding.evidence}")
    elif should_fail and finding.verdict in PASSING:
        log.error("example-mismatch", f"{item_id} is in 'fails', but passes. Tighten the check. ({finding.evidence})")
    elif not should_fail and finding.evidence.endswith(MISNAMED):
        message = f'{item_id} cannot be tried on text that stands in for a file. Give a real one: {{"path": FILE}}.'
        log.warn("example-undecided", message)
    elif not should_fail and finding.verdict == "fail":
        message = f"{item_id} fails. Correct the check, or add it to 'fails'. ({finding.evidence})"
        log.error("example-mismatch", message)
    elif should_fail and finding.verdict == "ungraded":
        message = f"{item_id} cannot be tried on an example. Take it out of 'fails'. ({finding.evidence})"
        log.warn("example-undecided", message)
