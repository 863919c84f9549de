"""`footprint PATH`: what a skill, a collection or a plugin costs in context."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ..skills.audit_text import footprint_text
from ..skills.footprint import measure
from . import Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a skill, a folder of skills or a plugin")


def execute(args: argparse.Namespace) -> Reply:
    footprint = measure(args.path)
    return Reply(footprint_text(footprint, args.path), asdict(footprint))
