"""`board`: rank the entrants of an iteration."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Optional

from ..board import board_json, board_text
from ..board.board_page import BoardPage
from ..board.publishing import finish, for_buyers
from ..report import sharing
from ..workspace.iteration import Iteration
from . import DONE, REFUSED, Reply, report


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    report.add_share(parser)


def execute(args: Namespace) -> Reply:
    return reply(Iteration(args.iteration), args.share)


def reply(iteration: Iteration, share: Optional[Path] = None) -> Reply:
    page = finish(iteration)
    if page is None:
        return report.unfinished(iteration)
    html = iteration.view("board.html")
    step = report.regrade(iteration, page.report) if page.report.packets.ungraded else _next(page)
    shared = sharing.publish(share, iteration, for_buyers(page, iteration)) if share else None
    said = board_text.terminal(page) + f"\nFor buyers: {shared}" * bool(shared)
    text = f"{said}\nBoard: {html}, with board.md, board.json and badges/\nNext: {step}"
    data = {**board_json.data(page), "iteration": str(iteration.path), "html": str(html)}
    data |= {"shared": str(shared)} if shared else {}
    return Reply(text, data, DONE if all(row.ranks for row in page.board.rows) else REFUSED)


def _next(page: BoardPage) -> str:
    rows = page.board.rows
    if not all(row.ranks for row in rows):
        return "put right what left an entrant unranked, which report.html lists, and approve again"
    more = ". More --runs may break the ties" * any(row.tied_with for row in rows)
    return f"read a few runs before you publish it with --share DIR{more}"
