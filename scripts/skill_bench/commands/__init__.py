"""The command line. Each verb is a module here with `configure(parser)` and `execute(args)`."""

import argparse
import io
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from keyword import iskeyword
from typing import NamedTuple, Optional

from .. import __version__
from ..errors import BenchError
from ..views.text import printable

DONE, REFUSED, BAD_INPUT, PENDING, INTERRUPTED = 0, 1, 2, 3, 130

_GROUPS = {
    "The loop, in order": {
        "validate": "lint a test set, or a folder of skills, and show the cost",
        "approve": "freeze a test set and a skill into a new iteration",
        "status": "list the jobs that are pending",
        "check": "take in finished runs and run the code checks",
        "blind": "build the packets for blind grading",
        "inspect": "have the skill and its runs read for bugs",
        "report": "take in grades and write the reports",
        "brief": "draft, verify and render a fix brief",
        "rebench": "hold a new iteration to the regression bar",
    },
    "The whole loop in one command": {
        "run": "bench a skill, a folder of skills or a pull request, unattended",
        "batch": "send runs and packets to the Message Batches API",
        "demo": "replay a recorded bench, with no key or network",
    },
    "Around a bench": {
        "import": "bring in a skill-creator workspace, or a case from a transcript",
        "overrule": "replace a verdict or dismiss a bug, on the record",
        "board": "rank the entrants of an iteration",
        "serve": "host a suite's site on loopback",
        "fresh": "say what has gone stale since approval",
    },
    "About a skill, with no bench": {
        "footprint": "measure what a skill costs in context",
        "audit": "hold a skill's claims about itself against its files",
    },
    "Skill Bench itself": {
        "install": "place Skill Bench in a skills folder",
        "package": "zip Skill Bench for upload to claude.ai",
    },
}
VERBS = {verb: purpose for group in _GROUPS.values() for verb, purpose in group.items()}


class Reply(NamedTuple):
    """What a verb has to say: as text, ending with the next step, and as the object for --json."""

    text: str
    data: Mapping[str, object]
    code: int = DONE
    once_printed: Optional[Callable[[], None]] = None


def main(argv: Optional[Sequence[str]] = None) -> int:
    # On Windows a pipe gets a legacy code page, which would garble the paths that the host agent reads as UTF-8.
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")  # an ASCII console must survive an emoji
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in VERBS:
        return _overview(words)
    try:
        return _dispatch(words[0], words[1:])
    except BenchError as error:
        return _fail(str(error), BAD_INPUT)
    except BrokenPipeError:
        return DONE
    except OSError as error:
        prefix = f"{error.filename}: " if error.filename else ""
        return _fail(f"{prefix}{error.strerror or error}. Put that right, then repeat the command.", BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("interrupted. Finished work is kept; repeat the command to resume.", INTERRUPTED)


def _dispatch(verb: str, words: Sequence[str]) -> int:
    name = f"{verb}_" if iskeyword(verb) else verb
    module = import_module(f"{__name__}.{name}")  # only the verb in use, to keep start-up short
    layout = partial(argparse.HelpFormatter, width=80)  # asking the terminal would import shutil on every start
    parser = argparse.ArgumentParser(
        prog=f"bench.py {verb}", description=VERBS[verb], formatter_class=layout, allow_abbrev=False
    )
    module.configure(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    args = parser.parse_args(words)
    reply: Reply = module.execute(args)
    print(json.dumps(reply.data, default=str) if args.json else printable(reply.text), flush=True)
    if reply.once_printed:
        reply.once_printed()
    return reply.code


def _overview(words: Sequence[str]) -> int:
    listing = "\n\n".join(
        "\n".join([f"{title}:", *(f"  {verb:<10} {purpose}" for verb, purpose in group.items())])
        for title, group in _GROUPS.items()
    )
    usage = f"usage: bench.py VERB [--help] [--json] ...\n\n{listing}"
    if words and words[0] in ("-h", "--help", "--version"):
        print(__version__ if words[0] == "--version" else usage)
        return DONE
    return _fail(f"{words[0]!r} is not a verb.\n{usage}" if words else f"name a verb.\n{usage}", BAD_INPUT)


def _fail(message: str, code: int) -> int:
    print(f"error: {printable(message)}", file=sys.stderr)
    return code
