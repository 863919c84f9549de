"""`status`: what is pending."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..engine.state import pending
from ..workspace.layout import Layout
from . import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")


def execute(args: Namespace) -> Reply:
    waiting = pending(Layout(args.iteration))
    return Reply(waiting.text(), waiting.data())
