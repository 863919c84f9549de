"""The command line: `seo.py TOOL TARGET` prints one JSON object, and `seo.py mcp` serves the tools."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import Optional

from . import mcp
from .decoding import MAX_BYTES, decode, read_text
from .model import VERSION, Request, SeoError, Settings
from .subject import Subject
from .tools import OPTIONS, TOOLS, to_json

BAD_INPUT, INTERRUPTED = 2, 130
MAX_SETTING = 86_400


def main(argv: Optional[Sequence[str]] = None) -> int:
    args = _parser().parse_args(argv)
    settings = Settings(args.max_turns, args.timeout, not args.offline, args.serp_limit)
    try:
        if args.tool == "mcp":
            mcp.serve(sys.stdin.buffer, sys.stdout.buffer, settings)
        else:
            output = TOOLS[args.tool].run(Subject(_request(args), settings))
            # As bytes, since a console's own encoding may not hold the page's text.
            sys.stdout.buffer.write(to_json(output, indent=2).encode("utf-8", "backslashreplace") + b"\n")
            sys.stdout.buffer.flush()
    except SeoError as error:
        print(f"seo: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader has all that it wants; keep Python from flushing to it again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _request(args: argparse.Namespace) -> Request:
    given = {name: value for name, value in vars(args).items() if name in OPTIONS and value is not None}
    if "answer" in given:
        given["answer"] = decode(sys.stdin.buffer.read(MAX_BYTES))[0] if args.answer == "-" else read_text(args.answer)
    return Request(**given)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="seo.py", description="Page tools, a computed scorecard, and an audit's judge."
    )
    parser.add_argument("--version", action="version", version=VERSION)
    parser.set_defaults(max_turns=Settings.max_turns)
    commands = parser.add_subparsers(dest="tool", required=True, metavar="TOOL")
    for name, tool in TOOLS.items():
        command = commands.add_parser(name, help=tool.description, description=tool.description)
        command.add_argument("target", help=OPTIONS["target"].help)
        for option in ("url", *tool.options):
            _add_option(command, option)
        if "turns" in tool.options:
            _add_limit(command, "--max-turns", Settings.max_turns, "the most rounds that it may take")
        _add_settings(command)
    _add_settings(commands.add_parser("mcp", help="Serve the tools over MCP on stdio."))
    return parser


def _add_option(command: argparse.ArgumentParser, name: str) -> None:
    option, flag = OPTIONS[name], "--" + name.replace("_", "-")
    if option.kind is bool:
        command.add_argument(flag, action="store_true", help=option.help)
    elif name == "answer":
        command.add_argument(flag, required=True, metavar="FILE", help=f"{option.help}; - for standard input")
    else:
        command.add_argument(flag, type=option.kind, metavar="FILE" if option.is_file else None, help=option.help)


def _add_settings(command: argparse.ArgumentParser) -> None:
    command.add_argument("--offline", action="store_true", help="read only files and loopback")
    _add_limit(command, "--timeout", Settings.timeout, "seconds for all the requests of one call")
    _add_limit(command, "--serp-limit", Settings.serp_limit, "how many search results to use")


def _add_limit(command: argparse.ArgumentParser, flag: str, default: float, meaning: str) -> None:
    def number(text: str) -> float:
        value = type(default)(text)
        if not 0 < value <= MAX_SETTING:
            raise argparse.ArgumentTypeError(f"must be above 0 and at most {MAX_SETTING}")
        return value

    command.add_argument(flag, type=number, default=default, metavar="N", help=f"{meaning} (default: {default:g})")
