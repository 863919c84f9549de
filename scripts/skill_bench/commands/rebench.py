"""`rebench OLD NEW`: the regression bar."""

import argparse
from pathlib import Path

from ..regression import gate, rebench_text
from ..regression.comparison import Rebench
from ..views.text import command
from ..workspace.iteration import Iteration
from . import DONE, PENDING, REFUSED, Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="the iteration before the change, with its brief if any")
    parser.add_argument("new", type=Path, metavar="NEW", help="the iteration after it")
    parser.add_argument("--confirm", action="store_true", help="queue more runs of suspect cases, to settle each")


def execute(args: argparse.Namespace) -> Reply:
    old, new = Iteration(args.old), Iteration(args.new)
    result = gate.rebench(old, new, confirm=args.confirm)
    step = _next_step(result, command("rebench", old.path, new.path), confirm=args.confirm)
    text = f"{rebench_text.text(result)}\nPage: {new.view(gate.PAGE)}\nNext: {step}"
    code = (
        DONE if result.verdict == "pass" else PENDING if result.verdict == "undecided" and result.waits_for else REFUSED
    )
    return Reply(text, {**gate.data(new, result), "next": step}, code)


def _next_step(result: Rebench, again: str, *, confirm: bool) -> str:
    if result.waits_for:
        return f"{result.waits_for}; when nothing is pending, {again}{' --confirm' if confirm else ''}"
    if result.can_confirm:
        return f"{'to rule out luck' if result.verdict == 'pass' else 'to settle what is in doubt'}, {again} --confirm"
    if result.verdict == "pass":
        return "show the user the page"
    if result.verdict == "undecided":
        return (
            "close each gap: `blind --force` for refused grades, `overrule` for what else has no verdict, "
            "or approve a full bench with OLD's runs and model"
        )
    if any(row.effect == "blocks" and row.standing in ("removed", "changed") for row in result.comparison.rows):
        return "restore each test; if the user agrees that one was wrong, class it as a test_set_issue in OLD's brief"
    return "fix the cause, approve a new iteration, and re-bench it against the same OLD"
