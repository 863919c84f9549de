"""`overrule`: the user replaces a verdict or dismisses a bug, on the record."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from ..board import publishing
from ..bugs.assessment import dismiss
from ..engine.verdicts import overrule
from ..errors import BenchError
from ..model import WITH_SKILL
from ..regression import gate
from ..report import addresses, report_json, reporting
from ..views.text import command
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, CONFIRM, iterations
from . import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    parser.add_argument("--case", metavar="ID")
    parser.add_argument("--arm", default=WITH_SKILL, help="default: %(default)s")
    parser.add_argument("--run", type=int, metavar="N")
    parser.add_argument("--item", metavar="ID")
    parser.add_argument("--verdict", help="pass, pass_with_note or fail; 0 to 10 for a question")
    parser.add_argument("--reason", help="the user's reason, which the report shows")
    parser.add_argument("--confirm", action="store_true", help="the run is one that `rebench` queued")
    parser.add_argument(
        "--bug", action="append", metavar="ID", help="dismiss this bug throughout the workspace; may be repeated"
    )
    parser.add_argument("--undo", action="store_true", help="with --bug: take the dismissal back")


def execute(args: Namespace) -> Reply:
    of_a_verdict = {f"--{name}": getattr(args, name) for name in ("case", "run", "item", "verdict")}
    if args.bug is not None:
        if given := [name for name, value in of_a_verdict.items() if value is not None]:
            raise BenchError(f"--bug dismisses a whole bug, so it takes no {given[0]}. Give one or the other.")
        return _dismiss(Iteration(args.iteration), args)
    if args.undo:
        raise BenchError(
            "--undo takes back a dismissal, so it needs --bug ID. To restore a verdict, overrule it again."
        )
    if missing := [name for name, value in {**of_a_verdict, "--reason": args.reason}.items() if value is None]:
        raise BenchError(f"To replace a verdict, also give {', '.join(missing)}. To dismiss a bug, give --bug ID.")
    iteration = Iteration(args.iteration)
    where = (CONFIRM if args.confirm else BENCH, args.case, args.arm, args.run)
    record = overrule(iteration, where, args.item, args.verdict, args.reason)
    step = command("report", iteration.path)
    pages = _rebuild(iteration)
    text = f"Item {args.item} was {record.was} and is now {record.outcome.verdict}.{_rebuilt(pages)}\nNext: {step}"
    return Reply(text, {**report_json.outcome(record.outcome), "was": record.was, "rebuilt": pages})


def _dismiss(iteration: Iteration, args: Namespace) -> Reply:
    bugs = dismiss(iteration, args.bug, None if args.undo else args.reason or "")
    lasting = "" if args.undo else ", here and in later iterations. --undo takes that back"
    pages = _rebuild(iteration)
    for path in iterations(iteration.root):  # a dismissal holds throughout the workspace
        if path != iteration.path:
            with suppress(BenchError):  # a damaged iteration says so when it is next used
                pages += _rebuild(Iteration(path))
    pages = list(dict.fromkeys(pages))
    step = command("report", iteration.path)
    said = ".\n".join(f"{bug.id} ({bug.title}) is now {bug.status}" for bug in bugs)
    rows = [{"bug": bug.id, "status": bug.status} for bug in bugs]
    data = {**rows[-1], "bugs": rows, "reason": None if args.undo else args.reason, "rebuilt": pages}
    return Reply(f"{said}{lasting}.{_rebuilt(pages)}\nNext: {step}", data)


def _rebuild(iteration: Iteration) -> list[str]:
    """Writes again the report, the board and the before-and-after pages that rest on an iteration, and lists them."""
    pages = []
    with iteration.locked():
        if report := reporting.refresh(iteration):
            pages.append(iteration.view(addresses.REPORT))
            if iteration.view(addresses.BOARD).exists():
                publishing.write(iteration, report)
                pages.append(iteration.view(addresses.BOARD))
    return [str(page) for page in (*pages, *gate.refresh(iteration))]


def _rebuilt(pages: list[str]) -> str:
    return "".join(f"\nRebuilt: {page}" for page in pages)
