"""`blind`: build the packets that graders read."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..engine import prompts
from ..engine.packing import PackingOptions, blind, blinding
from ..engine.state import state
from ..report import sentences
from ..views.text import plural
from ..workspace.iteration import Iteration
from . import PENDING, Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new or empty folder for the packets")
    parser.add_argument("--force", action="store_true", help="rebuild the packets that have no accepted grades")
    parser.add_argument(
        "--per-packet",
        type=int,
        default=PackingOptions.per_packet,
        metavar="N",
        help="at most N answers (default %(default)s)",
    )
    parser.add_argument(
        "--grader-model",
        action="append",
        metavar="M",
        help="give it again for each further grader, to measure agreement",
    )


def execute(args: Namespace) -> Reply:
    iteration = Iteration(args.iteration)
    waiting = state(iteration)
    if waiting.step in ("run", "check"):
        return Reply(f"Some runs are not taken in yet.\nNext: {waiting.next_step}", prompts.as_data(waiting), PENDING)
    built = blind(
        iteration,
        PackingOptions(args.out, args.per_packet, args.grader_model or PackingOptions.models),
        force=args.force,
    )
    measured, waiting = blinding(iteration), state(iteration)
    leaks = [str(leak) for leak in measured.leaks] if measured else []
    if built:
        lines = [
            f"Built {plural(len(built), 'packet')}.",
            *[f"The arms still differ in {'; '.join(leaks[:3])}."] * bool(leaks),
        ]
    else:
        lines = [
            "The packets are built already; --force rebuilds them." if waiting.packets else "Nothing awaits a grader."
        ]
    lines = [*[sentences.SMOKE] * iteration.manifest.smoke, *lines, prompts.as_text(waiting)]
    return Reply("\n".join(lines), {**prompts.as_data(waiting), "built": len(built), "tells": leaks})
