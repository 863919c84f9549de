"""The options that several verbs share, and what they mean."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from ..errors import BenchError
from ..model import DEFAULT_RUNS


def add_scope(parser: ArgumentParser) -> None:
    """Adds the flags that say what to bench, and where."""
    add = parser.add_argument
    add("--workspace", type=Path, metavar="W", help="a workspace, or a new or empty folder")
    add("--runs", type=int, metavar="N", help=f"of each case in each arm (default {DEFAULT_RUNS})")
    add("--quick", action="store_true", help="find bugs cheaply: probes, one run of each case, and no baseline")
    add("--case", action="append", default=[], metavar="ID", help="bench only this case; repeat it for more")
    add("--against", type=Path, metavar="DIR", help="another version of the skill, as the baseline")
    add("--ablate", action="store_true", help="also bench the skill less each section and each reference page")


def add_gates(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--min-score", type=_share, metavar="0..1", help="exit 1 unless the skill surely scores this much")
    add("--require-ready", action="store_true", help="exit 1 unless the skill is ready")


def runs_of(args: Namespace) -> int:
    smoke = getattr(args, "smoke", False)
    if args.quick and smoke:
        raise BenchError("--quick needs sub-agents, and --smoke is for a chat with none. Drop one.")
    if args.runs is not None:
        return int(args.runs)
    return 1 if args.quick or smoke else DEFAULT_RUNS


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise ValueError(text)
        return min(kind(text), 1_000_000)  # no limit in practice, and small enough for every timer

    return positive_number


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not from 0 to 1. For 80%, give 0.8")
