"""Lists all the code that approving a set would let run. No command is cut short, since the user consents to this."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from ..model import Case, Input
from ..views.text import plural
from .programs import commands_of
from .review import Review

_CODE = re.compile(
    r"\.(?:py|pth|sh|bash|zsh|[cm]?[jt]sx?|rb|pl|php|lua|r|go|rs|java|c|cpp|awk|ps1|bat|cmd|mk)$"
    r"|(?:^|/)(?:makefile|package\.json)$",
    re.I,
)
_INTERPRETER = re.compile(
    r"(?:^|[/\\])(?:(?:ba|z|da|k)?sh|py|python[\d.]*|pytest|node|deno|bun|tsx|ruby|perl|php|lua|rscript|awk|make|pwsh|run)"
    r"(?:\.exe)?$",
    re.I,
)
_NAMES_LISTED = 8
_LONGEST_OPENING = 50  # lines


def code_lines(review: Review) -> list[str]:
    """Each command once, under all that use it; then each script of several lines, and the set's helper files."""
    servers = {f"{name}: {json.dumps(server)}" for case in review.suite.cases for name, server in case.mcp.items()}
    scripts: dict[str, str] = {}
    users: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for case in _runners_of_code(review):
        for purpose, words in commands_of(case):
            given = [f"{name}={_word(value, scripts)}" for name, value in case.env.items()]
            stdin = ["<<<", _word(case.stdin, scripts)] if purpose == "probe" and case.stdin else []
            line = " ".join([*given, *(_word(word, scripts) for word in words), *stdin])
            owner = "probe" if case.command else "case"
            users[owner if purpose == owner else f"{purpose} of {owner}", line][_visible(str(case.id))] = None
    lines = [*map(str, review.modules), *(f"MCP server {server}" for server in sorted(servers))]
    lines += [f"{label} {', '.join(ids)}: {line}" for (label, line), ids in users.items()]
    lines += _script_lines(scripts)
    lines += _file_lines(review)
    return ["Approval lets this code run, with your rights:", *(f"  {line}" for line in lines)] if lines else []


def helpers(review: Review) -> list[Input]:
    """The set's own files that its commands run."""
    return list(dict.fromkeys(each for case in _runners_of_code(review) for each in _helpers_of(case)))


def _runners_of_code(review: Review) -> list[Case]:
    return [case for case in (*review.suite.cases, *review.suite.probes) if any(commands_of(case))]


def _helpers_of(case: Case) -> list[Input]:
    """What a command starts, and any code that a script mentions, directly or through another helper."""
    commands = [words for _, words in commands_of(case)]
    started = {word.removeprefix("./") for words in commands for word in _started_by(words)}
    found = [each for each in case.inputs if each.name in started]
    texts = [*started, *(word for words in commands for word in words if len(word.split()) > 1), case.stdin]
    texts += [*case.env.values(), *map(_text, found)]
    left = [each for each in case.inputs if each not in found and _is_code(each)]
    while texts and left:
        names = set(re.findall(r"[\w-]+", "\n".join(texts)))
        mentioned = [each for each in left if PurePosixPath(each.name).name.partition(".")[0] in names]
        found, left = found + mentioned, [each for each in left if each not in mentioned]
        texts = list(map(_text, mentioned))
    return found


def _started_by(command: Sequence[str]) -> Iterator[str]:
    """The program, and each script that it is given to run. What is handed to the skill's own script is data."""
    words = list(takewhile(lambda word: "{SKILL}" not in word, command))
    words = [word for word in words if not word.startswith("-")]
    yield from words[:1]
    yield from filter(_CODE.search, words[1:2])
    yield from (word for before, word in zip(words, words[1:]) if _INTERPRETER.search(before))


def _is_code(given: Input) -> bool:
    return bool(_CODE.search(given.name)) or _text(given, 2) == "#!"


def _text(given: Input, limit: int = 1_000_000) -> str:
    if not given.path:
        return given.content[:limit]
    with given.path.open("rb") as file:
        return file.read(limit).decode("utf-8", "replace")


def _file_lines(review: Review) -> Iterator[str]:
    """A helper that is written inside the set is shown whole. One with a file of its own is named by its path."""
    run = helpers(review)
    for each in run:
        yield f"helper {_visible(each.name)} is" + (f" the file {_visible(str(each.path))}" if each.path else ":")
        yield from () if each.path else _block(each.content)
    inputs = {each for case in _runners_of_code(review) for each in case.inputs}.difference(run)
    others = {str(each.path) if each.path else f"{each.name} (inside the set)" for each in inputs if _is_code(each)}
    if others:
        names = _by_folder(sorted(others)) if len(others) > _NAMES_LISTED else sorted(others)
        yield f"other code among their inputs, which they could run: {_visible(', '.join(names))}"


def _by_folder(names: Sequence[str]) -> list[str]:
    folders = defaultdict(list)
    for name in names:
        folders[name if name.endswith("(inside the set)") else str(PurePosixPath(name).parent)].append(name)
    return [
        held[0] if len(held) == 1 else f"{plural(len(held), 'file')} in {folder}" for folder, held in folders.items()
    ]


def _word(word: str, scripts: dict[str, str]) -> str:
    """A word as a shell would take it. One with several lines gets a name in `scripts`, to be shown below."""
    if "\n" in word:
        return scripts.setdefault(word, f"<text {len(scripts) + 1}>")
    return _visible(shlex.quote(word))


def _script_lines(scripts: dict[str, str]) -> Iterator[str]:
    """Each script whole, but for an opening that an earlier one has already shown."""
    openings: dict[tuple[str, ...], str] = {}
    for text, name in scripts.items():
        block = _block(text)
        starts = [tuple(block[:count]) for count in range(2, min(len(block), _LONGEST_OPENING) + 1)]
        shared = max((start for start in starts if start in openings), key=len, default=())
        yield f"{name} is the first {len(shared)} lines of {openings[shared]}, then:" if shared else f"{name} is:"
        yield from block[len(shared) :]
        for start in starts:
            openings.setdefault(start, name)


def _block(text: str) -> list[str]:
    return [f"  | {_visible(line)}".rstrip() for line in text.removesuffix("\n").split("\n")]


def _visible(text: str) -> str:
    """Spells out each control character, which could otherwise hide a part of the line."""
    return "".join(each if each.isprintable() or each == "\t" else ascii(each)[1:-1] for each in text)
