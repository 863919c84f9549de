"""Removing from an answer what would tell a grader its arm."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from typing import Callable, Optional

from ..model import OLD_SKILL, WITH_SKILL, WITHOUT_SKILL, Case

MASK = "[redacted]"
_EVERYDAY_FILE = re.compile(
    r"(readme|license|licence|changelog|index|main|package|requirements|setup|config|__init__)(\.\w+)?|\..*", re.I
)
_COMMAND = re.compile(r"`([\w.-]+) [^`\n]{1,300}`|^(?:```(?:ba|z)?sh\n|\$ )([\w.-]+) ", re.M)


def case_wording(case: Case) -> str:
    """What the case itself says. A name that occurs here is part of what is graded."""
    parts = [case.prompt, *case.replies, case.ground_truth, *(each.name for each in case.inputs)]
    parts += [f"{item.text} {dict(item.spec)}" for item in case.items]
    return "\n".join(parts).lower()


def commands_in(answers: Iterable[str]) -> str:
    """The programs that answers tell the user to run. One that a baseline knows is no secret of the skill's."""
    return "\n".join(found[1] or found[2] for text in answers for found in _COMMAND.finditer(text)).lower()


class Scrubber:
    """Masks the skills' names and files, and makes paths relative.

    A name that is also an ordinary word or phrase ("pdf", "sales summary") is masked only where it is called
    a skill. No name that occurs in `keep` is masked, nor a skill's file whose name some run `made` too. Any of these
    would change what is being graded.

    A skill's name inside a longer one ("sales-summary-q3.md") is masked, in every arm alike. It is no trace of the
    skill, though: a baseline may well choose such a name by itself.
    """

    def __init__(
        self, skill_files: Iterable[str], keep: str, arms: Iterable[str] = (), made: Iterable[str] = ()
    ) -> None:
        outputs = {PurePosixPath(name).name.lower() for name in made}
        paths = [PurePosixPath(name) for name in skill_files]
        skills = {*(path.parts[0] for path in paths), *arms}
        names = {WITH_SKILL, WITHOUT_SKILL, OLD_SKILL}
        names.update(form for skill in skills if re.search("[-_]", skill) for form in (skill, skill.replace("-", "_")))
        for path in paths:
            if path.suffix and not _EVERYDAY_FILE.fullmatch(path.name) and path.name.lower() not in outputs:
                names.update(() if path.name.lower() in keep else (path.name, "/".join(path.parts[1:])))
                if "_" in path.stem and path.suffix in (".py", ".sh", ".js", ".ts"):
                    names.add(path.stem)
        self.names = sorted((name.lower() for name in names if name.lower() not in keep), key=lambda n: (-len(n), n))
        spoken = "|".join(r"[-_ ]".join(map(re.escape, re.split("[-_]", skill))) for skill in sorted(skills)) or "(?!)"
        patterns = [
            rf"[`*\"']{{0,2}}\b(?:{spoken})[`*\"']{{0,2}} skill\b",
            rf"\bskill(?:\(|: ?| [`\"'])[`*\"']{{0,2}}(?:{spoken})\b[`*\"')]{{0,3}}",
            r"(?<![\w.])(?:\./)?\.(?:claude/)?skills/[\w./-]*\w",
            *(rf"(?<![\w-])_{{0,2}}{_escaped_or_not(name)}_{{0,2}}(?![\w-]|\.\w)" for name in self.names),
        ]
        self._pattern = re.compile("|".join(patterns), re.I)
        joined = (skill for skill in sorted(skills) if "-" in skill and skill.lower() in self.names)
        inside = (rf"(?<![^\W_]){re.escape(skill)}(?![^\W_])" for skill in joined)
        self._masked = re.compile("|".join([*patterns, *inside]), re.I)

    def traces(self, text: str) -> list[str]:
        """The names that occur in a text."""
        lowered = text.lower().replace("\\", "")
        if "skill" not in lowered and not any(name in lowered for name in self.names):
            return []
        return list(dict.fromkeys(match.strip("`*\"'") for match in self._pattern.findall(text)))

    def for_run(self, workdir: str, hidden: Collection[str]) -> Callable[[str], str]:
        """`workdir` is where the run worked; `hidden` are other folders that a grader must not learn of."""
        own = re.compile(rf"{_any_slashes(workdir)}(?:([/\\](?=[\w.]))|[/\\]|\.md\b)?")
        folders = "|".join(map(_any_slashes, sorted(hidden, key=len, reverse=True))) or "(?!)"
        others = re.compile(rf"(?:{folders})(?![\w-])(?:[/\\][\w./\\-]*\w)?")

        def scrub(text: str) -> str:
            relative = own.sub(lambda match: "" if match[1] else ".", text)
            return self._masked.sub(MASK, others.sub(MASK, relative))

        return scrub


def renamed(files: Mapping[str, Optional[str]], scrub: Callable[[str], str]) -> dict[str, Optional[str]]:
    """Files with their names and texts scrubbed. Two whose names are masked alike are both kept."""
    found: dict[str, Optional[str]] = {}
    for name, text in files.items():
        masked = scrub(name)
        found[f"{masked} ({len(found) + 1})" if masked in found else masked] = text and scrub(text)
    return found


def _escaped_or_not(name: str) -> str:
    """Markdown may put a backslash before a name's marks."""
    return "".join(rf"\\?{re.escape(char)}" if char in "-_" else re.escape(char) for char in name)


def _any_slashes(path: str) -> str:
    return r"[/\\]+".join(map(re.escape, re.split(r"[/\\]", path))) if path else "(?!)"
