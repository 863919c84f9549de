"""`package --out ZIP`: zip Skill Bench for upload to claude.ai."""

import argparse
from pathlib import Path

from ..shipping import shipped
from ..shipping.installing import for_upload, write_zip
from ..views.text import plural
from . import Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="ZIP", help="the file to write")


def execute(args: argparse.Namespace) -> Reply:
    path = args.out.expanduser().absolute()
    upload = for_upload(shipped.contents())
    write_zip(upload, path)
    text = f"Wrote {path}: {plural(len(upload), 'file')}.\nNext: upload it as a skill in claude.ai's settings."
    return Reply(text, {"zip": path, "files": len(upload)})
