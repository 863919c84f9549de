"""`rebench OLD NEW`: the regression bar."""

import argparse
from pathlib import Path

from ..regression import gate, rebench_text
from ..regression.brief_lines import NOT_REPRODUCED
from ..regression.comparison import Rebench
from ..views.text import command
from ..workspace.iteration import Iteration
from . import DONE, PENDING, REFUSED, Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="the iteration before the change, with its brief if any")
    parser.add_argument("new", type=Path, metavar="NEW", help="the iteration after it")
    parser.add_argument("--strict", action="store_true", help="block on any new failure, and make no runs to clear it")
    parser.add_argument("--confirm", action="store_true", help="also rerun acceptance lines, until luck is ruled out")
    parser.add_argument("--renamed", action="store_true", help="OLD and NEW are one skill under two names")


def execute(args: argparse.Namespace) -> Reply:
    old, new = Iteration(args.old), Iteration(args.new)
    result = gate.rebench(old, new, confirm=args.confirm, strict=args.strict, renamed=args.renamed)
    again = command("rebench", old.path, new.path, *["--renamed"] * args.renamed)
    step = _next_step(result, again, " --strict" * args.strict + " --confirm" * args.confirm)
    text = f"{rebench_text.text(result)}\nPage: {new.view(gate.PAGE)}\nNext: {step}"
    code = (
        DONE if result.verdict == "pass" else PENDING if result.verdict == "undecided" and result.waits_for else REFUSED
    )
    return Reply(text, {**gate.data(new, result), "next": step}, code)


def _next_step(result: Rebench, again: str, flags: str) -> str:
    if result.waits_for:
        return f"{result.waits_for}; when nothing is pending, {again}{flags}"
    if result.can_confirm:
        why = {"pass": "to rule out luck", "fail": "fix the cause; or, to rule out noise and a stricter grader"}
        return f"{why.get(result.verdict, 'to settle what is in doubt')}, {again} --confirm"
    if result.verdict == "pass":
        bugs_remain = result.new.assessment.readiness == "not_ready"
        return "show the user the page" + ", and the bugs that the new report still lists" * bugs_remain
    if result.verdict == "undecided" and result.gaps:
        return "put right the reason in the first line, then approve and re-bench again"
    if result.verdict == "undecided" and any(each.effect == "open" and each.after for each in result.comparison.probes):
        return "put right the script, or what it needs, of each probe with no verdict; then approve and re-bench again"
    if result.verdict == "undecided" and any(NOT_REPRODUCED in line.account for line in result.comparison.lines):
        return (
            "the bug did not show here, so nothing proves the fix. Bench the old version on this model and runner, "
            "with a case that shows the bug, and take that as OLD"
        )
    if result.verdict == "undecided":
        return (
            "close each gap: `blind --force` for refused grades, `overrule` for what else has no verdict, "
            "or approve a bench of every case, with OLD's runs and model"
        )
    tests = (result.comparison.rows, result.comparison.probes)
    if any(each.effect == "blocks" and each.standing in ("removed", "changed") for part in tests for each in part):
        return "restore each test; if the user agrees that one was wrong, class it as a test_set_issue in OLD's brief"
    return "fix the cause, approve a new iteration, and re-bench it against the same OLD"
