"""`install`: place Skill Bench in a skills folder, or bring the copy there up to date."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ..shipping import shipped
from ..shipping.installing import install
from ..skills.claude_config import config_folder
from ..views.text import plural
from . import Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", type=Path, metavar="DIR", help="the skills folder (default: ~/.claude/skills)")


def execute(args: argparse.Namespace) -> Reply:
    skills = args.to.expanduser() if args.to else config_folder() / "skills"  # Windows shells leave ~ as it is
    done = install(shipped.contents(), skills.absolute() / shipped.NAME)
    lines = [f"Wrote {plural(done.written, 'file')} to {done.folder}" if done.written else f"{done.folder} is current."]
    lines += [f"No longer used, and safe to delete: {done.folder / name}" for name in done.left_over]
    return Reply("\n".join([*lines, 'Next: start Claude Code afresh, and say "bench my skill".']), asdict(done))
