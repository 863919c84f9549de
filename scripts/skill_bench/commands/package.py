"""`package --out ZIP`: zip Skill Bench for upload to claude.ai."""

import argparse
from pathlib import Path

from ..formats.secrets import is_secret_file
from ..shipping import shipped
from ..shipping.installing import for_upload, write_zip
from ..views.text import plural
from . import Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="ZIP", help="the file to write")


def execute(args: argparse.Namespace) -> Reply:
    path = args.out.expanduser().absolute()
    contents = shipped.contents()
    upload = for_upload(contents)
    write_zip(upload, path)
    withheld = "".join(f"Withheld, as secret: {name}\n" for name in contents if is_secret_file(name))
    text = (
        f"Wrote {path}: {plural(len(upload), 'file')}.\n{withheld}Next: upload it as a skill in claude.ai's settings."
    )
    return Reply(text, {"zip": path, "files": len(upload)})
