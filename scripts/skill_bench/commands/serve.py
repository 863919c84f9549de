"""`serve`: host a suite's site on loopback, until it is stopped."""

import json
import os
import signal
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ..engine.hosting import iteration_site, set_site
from ..views.text import plural
from ..workspace.iteration import Iteration
from ..workspace.layout import is_approved
from . import DONE


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", type=Path, metavar="ITER|SET", help="an iteration's frozen site, or a set's")
    parser.add_argument("--port", type=int, metavar="N", help="0 takes a free one; pending tasks are told of it")


def execute(args: Namespace) -> NoReturn:
    """Prints the site's address, then serves until it is stopped. So, unlike other verbs, it returns no reply."""
    approved = is_approved(args.target)
    site = iteration_site(Iteration(args.target), args.port) if approved else set_site(args.target, args.port)
    with site as (url, rewritten), suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        data = {"url": url, "pid": os.getpid(), "rewritten": rewritten}
        print(json.dumps(data) if args.json else _announcement(url, rewritten, approved), flush=True)
        while True:
            time.sleep(3600)
    raise SystemExit(DONE)


def _announcement(url: str, rewritten: int, approved: bool) -> str:
    moved = f" Rewrote {plural(rewritten, 'pending task')} to name it." if rewritten else ""
    step = "start the runs; when they have returned, stop this" if approved else "open it; then stop this"
    return f"Serving {url}{moved}\nNext: {step} with Ctrl-C, or end process {os.getpid()}"
