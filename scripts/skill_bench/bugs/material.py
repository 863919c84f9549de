"""What an inspector reads of the skill and its runs, and how that is shared out when it is too much for one."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..formats.documents import document_text
from ..formats.secrets import is_secret_file, mask
from ..model import WITH_SKILL, Case, CaseId, RunResult
from ..workspace.iteration import Iteration
from .probes import abridged
from .subject import Subject

PART_CHARACTERS = 300_000  # about 85,000 tokens
MAX_PARTS = 20
_PIECE = 50_000  # a longer file of the skill, or answer, is shown in pieces
_FILE, _FILES, _INPUT, _CALL, _CALLS = 12_000, 36_000, 3_000, 1_200, 24_000
_INPUTS = 8  # of a case's inputs, the rest are only named
_CODE = (".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".go", ".rs", ".r", ".sql")


class Block(NamedTuple):
    """A text from outside, under a heading of ours. `owner` is the file or run that it belongs to."""

    owner: str
    heading: str
    text: str


class ShownRun(NamedTuple):
    case: CaseId
    run: int
    blocks: tuple[Block, ...]

    @property
    def texts(self) -> list[str]:
        return [block.text for block in self.blocks]


def skill_blocks(subject: Subject) -> list[Block]:
    """Every text file in full: SKILL.md, then scripts, then pages, then the rest."""
    order = sorted(
        subject.texts, key=lambda name: (name != "SKILL.md", not name.lower().endswith(_CODE), not name.endswith(".md"))
    )
    return [block for name in order for block in _pieces(name, f"File {name}", subject.texts[name])]


def shown_runs(iteration: Iteration, results: Sequence[RunResult]) -> list[ShownRun]:
    own = (result for result in results if result.arm == WITH_SKILL)
    return [ShownRun(each.case, each.run, tuple(_run_blocks(iteration, each))) for each in own]


def run_blocks(iteration: Iteration, runs: Sequence[ShownRun]) -> list[Block]:
    """Each case's request and inputs, followed by its runs."""
    blocks = []
    for case in iteration.suite.cases:
        own = sorted((run for run in runs if run.case == case.id), key=lambda run: run.run)
        if own:
            blocks += [*case_blocks(case, f"Case {case.id}"), *(block for run in own for block in run.blocks)]
    return blocks


def case_blocks(case: Case, name: str) -> Iterator[Block]:
    if case.prompt:
        yield Block(name, f"{name}: the request", mask(abridged("\n\n".join([case.prompt, *case.replies]), _FILE)))
    if case.ground_truth:
        yield Block(name, f"{name}: what is true", mask(abridged(case.ground_truth, _INPUT)))
    left_out = []
    for number, each in enumerate(case.inputs):
        if number < _INPUTS and (text := _text_of(each.name, each.read())):
            yield Block(name, f"{name}: input {each.name}", abridged(text, _INPUT))
        else:
            left_out.append(each.name)
    if left_out:
        yield Block(name, f"{name}: inputs that are empty or not shown", abridged("\n".join(left_out), _INPUT))
    if case.setup:
        yield Block(name, f"{name}: setup", abridged(mask("\n".join(map(json.dumps, case.setup))), _INPUT))


def share_out(skill: Sequence[Block], runs: Sequence[Block]) -> tuple[list[list[Block]], list[str]]:
    """The blocks of each part, and the owners of those that are past the limit on parts.

    A bug shows where the skill and a run meet, so whichever of the two is small is given to every part, as is a
    SKILL.md that fits in one piece.
    """
    front = [block for block in skill if block.heading == "File SKILL.md"]
    rest = [block for block in skill if block not in front]
    room = PART_CHARACTERS - _size(front)
    shares = _packed(rest, max(room // 2, room - _size(runs))), _packed(runs, max(room // 2, room - _size(rest)))
    count = min(MAX_PARTS, max(map(len, shares)))
    parts = [[*front, *(block for share in shares for block in share[number % len(share)])] for number in range(count)]
    unread = [block.owner for share in shares for blocks in share[count:] for block in blocks]
    return parts, list(dict.fromkeys(unread))


def _run_blocks(iteration: Iteration, result: RunResult) -> Iterator[Block]:
    name = f"Case {result.case}, run {result.run}"
    if result.faults:  # a try is void if it patched its copy of the skill, which is a sign of a bug
        yield Block(name, f"{name}: why earlier tries did not count", mask("\n".join(result.faults)))
    if not result.valid:
        return
    answer = iteration.answer(result.result_dir)
    unloaded = " (the skill was never loaded)" * (answer.trace.fired is False)
    yield from _pieces(name, f"{name}: the answer{unloaded}", mask(answer.text))
    room, left_out = _FILES, []
    for file, path in answer.files.items():
        if room > 0 and (text := _text_of(file, path.read_bytes())):
            room -= min(len(text), _FILE)
            yield Block(name, f"{name}: produced file {file}", abridged(text, _FILE))
        else:
            left_out.append(file)
    if left_out:
        yield Block(name, f"{name}: produced files that are not shown", abridged("\n".join(left_out), _INPUT))
    calls = [
        f"{call.name}{' (failed)' * call.failed}: {abridged(mask(_arguments(call.input)), _CALL)}"
        + (f"\n=> {abridged(mask(call.result), _CALL)}" if call.result and not _names_secret(call.input) else "")
        for call in answer.trace.tool_calls or ()
    ]
    if calls:
        yield Block(name, f"{name}: tool calls", abridged("\n\n".join(calls), _CALLS))


def _arguments(given: object) -> str:
    """A call's arguments. Those of a call on a credentials file may hold its content, so only the name is kept."""
    return " ".join(_names_secret(given)) or json.dumps(given, ensure_ascii=False)


def _names_secret(given: object) -> list[str]:
    words = json.dumps(given).replace("\\", " ").replace('"', " ").split()
    return [word for word in words if is_secret_file(word)]


def _text_of(name: str, content: bytes) -> str:
    return "" if is_secret_file(name) else mask(document_text(name, content) or "")


def _pieces(owner: str, heading: str, text: str) -> list[Block]:
    """Splits a long text into blocks, at line ends where it has any."""
    pieces, start = [], 0
    while len(text) - start > _PIECE:
        end = text.rfind("\n", start + _PIECE // 2, start + _PIECE) + 1 or start + _PIECE
        pieces.append(text[start:end])
        start = end
    pieces.append(text[start:])
    return [
        Block(owner, heading + f" (piece {number} of {len(pieces)})" * (len(pieces) > 1), piece)
        for number, piece in enumerate(pieces, 1)
    ]


def _size(blocks: Sequence[Block]) -> int:
    return sum(len(block.heading) + len(block.text) + 50 for block in blocks)


def _packed(blocks: Sequence[Block], limit: int) -> list[list[Block]]:
    shares: list[list[Block]] = [[]]
    room = limit
    for block in blocks:
        if shares[-1] and _size([block]) > room:
            shares.append([])
            room = limit
        shares[-1].append(block)
        room -= _size([block])
    return shares
