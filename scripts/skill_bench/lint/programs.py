"""The commands that a set would run: listing them for consent, and finding those that could not start."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Optional

from ..model import Case
from ..testset.fields import Log

_SKILL_PATH = re.compile(r"\{SKILL\}/([\w./-]+)")


def commands_of(case: Case) -> Iterator[tuple[str, Sequence[str]]]:
    """Every command of a case or probe, each with its purpose: probe, setup, check or render."""
    checks = (item.spec.get("run") for item in case.items if item.type == "command")
    commands = [
        ("probe", case.command),
        *(("setup", words) for words in case.setup),
        *(("check", tuple(map(str, words))) for words in checks if isinstance(words, list)),
        ("render", case.render),
    ]
    return ((purpose, words) for purpose, words in commands if words)


def check_programs(case: Case, skill: Optional[Path], log: Log) -> None:
    """Warns of a program that is not installed and of a path that the skill lacks. Nothing is run."""
    for purpose, words in commands_of(case):
        if re.fullmatch(r"[\w.+-]+", words[0]) and "PATH" not in case.env and not shutil.which(words[0]):
            effect = ", so nobody would see its pictures" * (purpose == "render")
            log.warn("missing-program", f"the {purpose} command needs {words[0]}, which is not installed here{effect}.")
        for word in words:
            if skill and (named := _SKILL_PATH.fullmatch(word)) and not (skill / named[1]).exists():
                log.warn("missing-program", f"the skill has no {named[1]}. Correct the path, unless that is the bug.")
