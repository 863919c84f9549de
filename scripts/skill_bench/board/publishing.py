"""Putting a board together and writing it, without losing the one that it replaces."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple, Optional

from ..errors import BenchError
from ..report import addresses, redacting, reporting, sharing
from ..report.record import Report
from ..workspace import codec, files
from ..workspace.iteration import Iteration, digest_of
from ..workspace.layout import iterations
from . import badges, board_html, board_json, board_text, ranking
from .board_page import BoardPage, EarlierBoard

_KEY_LETTERS = 12
_FORMS = ("html", "md", "json")


class _Rubric(NamedTuple):
    version: str


class _Stamp(NamedTuple):
    """What a later board reads of a board's JSON."""

    created: str
    key: str
    rubric: _Rubric


def finish(iteration: Iteration) -> Optional[BoardPage]:
    """Writes the board, and the report that it links to. None while a run or a grade is missing."""
    if iteration.manifest.smoke:
        raise BenchError(f"{iteration.path} is a smoke test, with nobody to rank. Approve the set with --entrants.")
    with iteration.locked():
        is_first = not iteration.view(addresses.BOARD).exists()
        report = reporting.finish(iteration)
        if report is None:
            return None
        page = write(iteration, report)
        if is_first:  # the report links to the board, now that there is one
            reporting.write_pages(iteration, report)
        return page


def write(iteration: Iteration, report: Report) -> BoardPage:
    """Writes the board in every form. Hold the lock."""
    page = build(iteration, report)
    data = json.dumps(board_json.data(page), indent=1)
    _keep_if_different(iteration, data)
    page = replace(page, earlier=tuple(_earlier(iteration)))
    for name, badge in badges.by_file(page).items():
        files.write(iteration.view(name), badge)
    files.write(iteration.view("board.json"), data)
    files.write(iteration.view("board.md"), board_text.markdown(page))
    files.write(iteration.view(addresses.BOARD), board_html.page(page, iteration))
    return page


def for_buyers(page: BoardPage, iteration: Iteration) -> dict[str, str]:
    """The page and the badges that `--share` writes, by file name."""
    redact = redacting.redactor(iteration)
    drawn = {name: redact(badge) for name, badge in badges.by_file(page).items()}
    return {sharing.PAGE: board_html.for_buyers(page, iteration), **drawn}


def build(iteration: Iteration, report: Report) -> BoardPage:
    arms = [iteration.arm(name) for name in report.summary.arms]
    footprints = {arm.name: reporting.footprint(iteration, arm.name) for arm in arms}
    board = ranking.build(report.suite, arms, report.results, reporting.one_sided(iteration))
    return BoardPage(board, report, _key(iteration), footprints)


def _key(iteration: Iteration) -> str:
    """A hash of all that a score depends on but the answers: the tasks, the key with its code, and the rubric."""
    suite = iteration.suite
    cases = [(case.id, case.ground_truth, case.items) for case in suite.cases]
    return digest_of([suite.rubric, cases, iteration.manifest.tasks, iteration.hashes(iteration.inputs_dir)])[
        :_KEY_LETTERS
    ]


def _keep_if_different(iteration: Iteration, data: str) -> None:
    """Keeps the current board as board-N if the new one differs, as it can after an overrule."""
    current = iteration.view("board.json")
    if not current.is_file() or current.read_bytes() == files.encoded(data):
        return
    number = next(number for number in count(1) if not iteration.view(f"board-{number}.json").exists())
    last = iteration.view(f"board-{number - 1}.json")
    if last.is_file() and last.read_bytes() == current.read_bytes():  # kept by a command that was then cut short
        return
    for form in _FORMS:
        with suppress(FileNotFoundError):
            content = iteration.view(f"board.{form}").read_bytes()
            files.write(iteration.view(f"board-{number}.{form}"), content, sync=True)


def _earlier(iteration: Iteration) -> Iterator[EarlierBoard]:
    """The workspace's earlier boards, newest first. A damaged one is passed over."""
    paths = iterations(iteration.root)
    before = paths[: paths.index(iteration.path)] if iteration.path in paths else []
    for folder in (iteration.path, *reversed(before)):
        for path in _boards_in(folder, with_current=folder != iteration.path):
            with suppress(BenchError):
                stamp, name = codec.load(path, _Stamp), f"{folder.name}/{path.stem}"
                yield EarlierBoard(name, f"../{name}.html", stamp.created, stamp.rubric.version, stamp.key)


def _boards_in(folder: Path, *, with_current: bool) -> list[Path]:
    replaced = sorted(folder.glob("board-*.json"), key=lambda path: (len(path.name), path.name), reverse=True)
    return [folder / "board.json", *replaced] if with_current else replaced
