"""Small helpers for plain text."""

import os
import re
import shlex
import sys

_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]"


def printable(text: str) -> str:
    """Users' text cannot move the cursor, retitle a terminal, reverse a line or break XML."""
    if text.isprintable() or text.replace("\n", "").isprintable():  # as nearly all is
        return text
    return re.sub(_CONTROLS, "\ufffd", text.replace("\r", ""))


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def command(*words: object) -> str:
    """A Skill Bench command as the user would type it, for a "Next:" line."""
    program = "bench.py" if sys.argv[0].endswith(".py") else "skill-bench"
    return " ".join([program, *(_quoted(str(word)) for word in words)])


def _quoted(word: str) -> str:
    if os.name == "nt":
        # Double quotes are the one form that cmd, PowerShell and Git Bash, which drops a bare backslash, all take.
        return word if shlex.quote(word) == word else f'"{word}"'
    return shlex.quote(word)
