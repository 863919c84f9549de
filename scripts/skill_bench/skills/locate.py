"""Finds quoted wording in a skill's file, so that a claim about the skill can be verified and given a line."""

import re
from itertools import islice
from pathlib import Path
from typing import Optional

from .frontmatter import read_page


def line_of(wording: str, text: str) -> Optional[int]:
    """The line, from 1, on which `wording` first starts in `text`, or None if it is not there.

    Any run of white space matches any other, line ends included. All else must be exact, letter case too.
    """
    wanted, flat = " ".join(wording.split()), " ".join(text.split())
    start = flat.find(wanted) if wanted else -1
    if start < 0:
        return None
    first_word = next(islice(re.finditer(r"\S+", text), flat.count(" ", 0, start), None))
    return len(re.findall(r"\r\n?|\n", text[: first_word.start()])) + 1


def find_wording(skill: Path, file: str, wording: str) -> Optional[int]:
    """The line of `wording` in a file that is named from the skill's root. None if the skill has no such file."""
    try:
        path = (skill / file).resolve()
        is_there = path.is_relative_to(skill.resolve()) and path.is_file()
    except (OSError, ValueError, RuntimeError):  # a name that no file can have, or a loop of links
        return None
    return line_of(wording, read_page(path)) if is_there else None
