"""`audit PATH`: hold a skill's claims about itself against its files."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ..skills.audit import audit_all
from ..skills.audit_text import audit_text
from . import DONE, REFUSED, Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a skill, a folder of skills or a plugin")


def execute(args: argparse.Namespace) -> Reply:
    audits = audit_all(args.path)
    code = REFUSED if any(audit.findings for audit in audits) else DONE
    return Reply(audit_text(audits), {"skills": [asdict(audit) for audit in audits]}, code)
