"""Masks in an answer what would tell a grader its arm: the skill's names, its files and absolute paths."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from ..model import OLD_SKILL, WITH_SKILL, WITHOUT_SKILL, Case

MASK = "[redacted]"
_EVERYDAY_FILE = re.compile(
    r"(readme|license|licence|changelog|index|main|package|requirements|setup|config|__init__)(\.\w+)?|\..*", re.I
)
_COMMAND = re.compile(r"`([\w.-]+) [^`\n]{1,300}`|^(?:```(?:ba|z)?sh\n|\$ )([\w.-]+) ", re.M)
# "the skill's template" and "as this skill says", but not "the skill of listening" or "the skill set"
_REMARK = r"(?:(?<=\bthe )|(?<=\bthis )|(?<=\bmy ))skill(?:['\u2019]s)?(?![\w-]| (?:of|to|in|sets?|levels?|gaps?)\b)"
# A run that was told its arm, as skill-creator's are, may put it in a title. "Handled with skill" is no such label.
_ARM_LABEL = r"\b(?:with(?:out)?-skill|without skill|(?<=\()(?:with|no) skill)\b"


def case_wording(case: Case) -> str:
    """All that the case itself says, in lower case. A name that occurs here is part of what is graded."""
    parts = [case.prompt, *case.replies, case.ground_truth, *(each.name for each in case.inputs)]
    parts += [f"{item.text} {dict(item.spec)}" for item in case.items]
    return "\n".join(parts).lower()


def graded_wording(case: Case, skills: Iterable[str]) -> str:
    """The case's wording, less the skills' names and the word "skill" in its ground truth.

    An author may well write "the ledger-digest skill should ..." there, and no item turns on that.
    """
    ground_truth = case.ground_truth.lower()
    for name in (*(form for skill in skills for form in (skill, skill.replace("-", "_"))), "skill"):
        ground_truth = ground_truth.replace(name.lower(), " ")
    return case_wording(replace(case, ground_truth=ground_truth))


def commands_in(answers: Iterable[str]) -> str:
    """The programs that answers tell the user to run. One that a baseline knows is no secret of the skill's."""
    return "\n".join(found[1] or found[2] for text in answers for found in _COMMAND.finditer(text)).lower()


class Scrubber:
    """Masks the skills' names and files, and makes paths relative.

    A name that is also an ordinary word or phrase ("pdf", "sales summary") is masked only where it is called
    a skill. No name that occurs in `keep` is masked, nor a skill's file whose name some run `made` too. Any of these
    would change what is being graded.

    A skill's name inside a longer one ("sales-summary-q3.md") is masked, in every arm alike. It is no trace of the
    skill, though: a baseline may well choose such a name by itself. The same goes for a remark such as "the skill's
    template", which is masked unless `keep` speaks of skills.
    """

    def __init__(
        self, skill_files: Iterable[str], keep: str, arms: Iterable[str] = (), made: Iterable[str] = ()
    ) -> None:
        outputs = {PurePosixPath(name).name.lower() for name in made}
        paths = [PurePosixPath(name) for name in skill_files if "/node_modules/" not in name]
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
        folders = [rf"\bskills/{re.escape(skill)}(?:/[\w./-]*\w|(?![\w-]))" for skill in sorted(skills)]
        remarks = [] if re.search(r"\bskills?\b", keep) else [_REMARK, _ARM_LABEL, *folders, r"(?<![\w.])\.skills\b"]
        self._masked = re.compile("|".join([*patterns, *remarks, *inside]), re.I)

    def traces(self, text: str) -> list[str]:
        """The names that occur in a text."""
        lowered = text.lower().replace("\\", "")
        if "skill" not in lowered and not any(name in lowered for name in self.names):
            return []
        return list(dict.fromkeys(match.strip("`*\"'") for match in self._pattern.findall(text)))

    def for_run(self, workdir: str, hidden: Collection[str]) -> Callable[[str], str]:
        """A function that scrubs one run's texts. It worked in `workdir`; `hidden` are other folders to mask."""
        own = re.compile(rf"{_any_slashes(workdir)}(?:([/\\](?=[\w.]))|[/\\]|\.md\b)?")
        folders = "|".join(map(_any_slashes, sorted(hidden, key=len, reverse=True))) or "(?!)"
        others = re.compile(rf"(?:{folders})(?![\w-])(?:[/\\][\w./\\-]*\w)?")

        def scrub(text: str) -> str:
            relative = own.sub(lambda match: "" if match[1] else ".", text)
            return self._masked.sub(MASK, others.sub(MASK, relative))

        return scrub


def _escaped_or_not(name: str) -> str:
    """A pattern for the name, allowing the backslash that Markdown may put before its marks."""
    return "".join(rf"\\?{re.escape(char)}" if char in "-_" else re.escape(char) for char in name)


def _any_slashes(path: str) -> str:
    return r"[/\\]+".join(map(re.escape, re.split(r"[/\\]", path))) if path else "(?!)"
