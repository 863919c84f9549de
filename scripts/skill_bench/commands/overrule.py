"""`overrule`: the user replaces a verdict, on the record."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..engine.verdicts import overrule
from ..model import WITH_SKILL
from ..report import report_json
from ..views.text import command
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, CONFIRM
from . import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    parser.add_argument("--case", required=True, metavar="ID")
    parser.add_argument("--arm", default=WITH_SKILL, help="default: %(default)s")
    parser.add_argument("--run", required=True, type=int, metavar="N")
    parser.add_argument("--item", required=True, metavar="ID")
    parser.add_argument("--verdict", required=True, help="pass, pass_with_note or fail; 0 to 10 for a question")
    parser.add_argument("--reason", required=True, help="the user's reason, which the report shows")
    parser.add_argument("--confirm", action="store_true", help="the run is one that `rebench --confirm` queued")


def execute(args: Namespace) -> Reply:
    iteration = Iteration(args.iteration)
    where = (CONFIRM if args.confirm else BENCH, args.case, args.arm, args.run)
    record = overrule(iteration, where, args.item, args.verdict, args.reason)
    step = command("report", iteration.path)
    text = f"Item {args.item} was {record.was} and is now {record.outcome.verdict}.\nNext: {step}"
    return Reply(text, {**report_json.outcome(record.outcome), "was": record.was})
