"""Small helpers for plain text."""

import os
import re
import shlex
import sys
from collections.abc import Sequence

_PLAIN = b"\t\n" + bytes(range(0x20, 0x7F))
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]"


def printable(text: str) -> str:
    """Replaces control characters, with which text could move the cursor, reverse a line or break XML."""
    if text.isascii() and not text.encode().translate(None, _PLAIN):  # as nearly all is, and this is quick
        return text
    return re.sub(_CONTROLS, "\ufffd", text.replace("\r", ""))


def one_line(text: str, limit: int = 200) -> str:
    """The text on one line, cut to `limit` characters."""
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], limit: int = 20) -> str:
    """The first names with commas between, and a count of the rest."""
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def command(*words: object) -> str:
    """A Skill Bench command as the user would type it, for a "Next:" line."""
    program = "bench.py" if sys.argv[0].endswith(".py") else "skill-bench"
    return " ".join([program, *(quoted(str(word)) for word in words)])


def short_command(words: Sequence[object]) -> str:
    """A set's command on one line, for a message. A script of several lines is only named: `validate` shows it."""
    return " ".join(_short_word(str(word)) for word in words)


def _short_word(word: str) -> str:
    lines = word.strip().splitlines()
    if len(lines) > 1:
        return f"<script of {len(lines)} lines>"
    word = one_line(word, 100)
    return f'"{word}"' if "'" in word else shlex.quote(word)


def quoted(word: str) -> str:
    if os.name == "nt":
        # Double quotes are the one form that cmd, PowerShell and Git Bash, which drops a bare backslash, all take.
        return word if shlex.quote(word) == word else f'"{word}"'
    return shlex.quote(word)
