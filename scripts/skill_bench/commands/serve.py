"""`serve`: host a suite's site on loopback, until it is stopped."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..engine.hosting import iteration_site, set_site
from ..engine.state import state
from ..errors import BenchError
from ..shipping import shipped
from ..views.text import plural
from ..workspace.iteration import Iteration
from ..workspace.layout import is_approved
from . import DONE, Reply

_DETACHED = "SKILL_BENCH_DETACHED"  # set in the process that --detach starts
_MOST_SECONDS = 86_400  # that it waits for runs which nobody may ever start


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", type=Path, metavar="ITER|SET", help="an iteration's frozen site, or a set's")
    parser.add_argument("--port", type=int, metavar="N", help="0 takes a free one; pending tasks are told of it")
    parser.add_argument("--detach", action="store_true", help="return at once, and serve until every run is answered")


def execute(args: Namespace) -> Reply:
    """Prints the site's address, then serves until it is stopped. It returns a reply only with --detach."""
    iteration = Iteration(args.target) if is_approved(args.target) else None
    if args.detach and iteration is None:
        raise BenchError("--detach serves until an iteration's runs are answered. Name an iteration, or drop it.")
    if args.detach and _DETACHED not in os.environ:
        return _detach(args)
    site = iteration_site(iteration, args.port) if iteration else set_site(args.target, args.port)
    with site as (url, rewritten), suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        data = {"url": url, "pid": os.getpid(), "rewritten": rewritten}
        step = "start the runs; when they have returned, stop this" if iteration else "open it; then stop this"
        text = f"{_serving(data)}\nNext: {step} with Ctrl-C, or end process {os.getpid()}"
        print(json.dumps(data) if args.json else text, flush=True)
        deadline = time.monotonic() + _MOST_SECONDS
        while not (iteration and args.detach) or (state(iteration).runs and time.monotonic() < deadline):
            time.sleep(1)
    raise SystemExit(DONE)


def _detach(args: Namespace) -> Reply:
    """Starts the server in a session of its own, where a host's time limit on background commands cannot end it."""
    words = [sys.executable, str(shipped.root() / "scripts/bench.py"), "serve", str(args.target), "--detach", "--json"]
    words += [] if args.port is None else ["--port", str(args.port)]
    with tempfile.TemporaryFile() as errors:
        server = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env={**os.environ, _DETACHED: "1"},
            start_new_session=True,
        )
        line = server.stdout.readline() if server.stdout else b""
        if not line:
            server.wait()
            errors.seek(0)
            raise BenchError(errors.read().decode("utf-8", "replace").strip().removeprefix("error: "))
    data = json.loads(line)
    return Reply(f"{_serving(data)}\nNext: start the runs. Process {data['pid']} ends once all are answered", data)


def _serving(data: Mapping[str, Any]) -> str:
    moved = f" Rewrote {plural(data['rewritten'], 'pending task')} to name it." if data["rewritten"] else ""
    return f"Serving {data['url']}{moved}"
