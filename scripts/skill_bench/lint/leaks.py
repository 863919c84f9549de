"""Finds what a prompt gives away. One that coaches the baseline hides the skill's lift."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Optional

from ..formats.numbers import figures, shown
from ..model import Case
from ..skills.frontmatter import SKILL_FILE, Skill
from ..testset.fields import Log
from .duplicates import UNSPACED, words_of
from .stated_truths import is_telling

_BORROWED_WORDS = 10  # in a row


@dataclass(frozen=True)
class SkillWords:
    """The skill's name and runs of its words, which only a run with the skill should know."""

    name: Optional["re.Pattern[str]"]
    phrases: frozenset[tuple[str, ...]]
    skill: Optional[Skill]

    @classmethod
    def of(cls, skill: Optional[Skill], stated_name: str) -> "SkillWords":
        name = skill.name if skill else stated_name
        return cls(_name_pattern(name) if name else None, frozenset(_phrases(skill.body if skill else "")), skill)


def find_leaks(case: Case, own: SkillWords, log: Log) -> None:
    """Warns if what the user says names the skill, borrows its words or states a true value."""
    text = "\n".join((case.prompt, *case.replies, case.user))
    if own.name and (named := own.name.search(text)):
        log.warn(
            "prompt-leak", f"the prompt names the skill ({named[0]!r}). Ask as a user who never heard of it would."
        )
    if own.phrases and (borrowed := next((run for run in _phrases(text) if run in own.phrases), None)):
        log.warn("prompt-leak", f"the prompt borrows the skill's words ({_joined(borrowed)!r}). Reword it.")
    for item_id, value in _stated_truths(case, text):
        log.warn("prompt-leak", f"the prompt states {shown(value)}, the true value of {item_id}. Leave it out.")
    own_page = (own.skill.folder / SKILL_FILE).resolve() if own.skill else None
    if own_page and any(given.path == own_page for given in case.inputs):
        log.warn("skill-as-input", f"{SKILL_FILE} is an input, so the baseline gets the skill too. Remove it.")


def _name_pattern(name: str) -> "re.Pattern[str]":
    """Matches the skill's name. One that is plain speech, such as "pdf", counts only as /pdf or "the pdf skill"."""
    exact, spoken = re.escape(name), "[-_ ]".join(map(re.escape, re.split(r"[-_ ]", name)))
    forms = [rf"(?<!\S)[/$](?:[\w-]+:)?{exact}(?![\w/-])", rf"\b{spoken}\W{{1,2}}skill\b"]
    if re.search(r"[-_]", name):
        forms.append(rf"(?<![\w-]){exact}(?![\w-]|\.\w)")
    return re.compile("|".join(forms), re.IGNORECASE)


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    """Every run of ten words. In Chinese or Japanese a word is about two characters, so a run has twenty."""
    words = words_of(text)
    for start, word in enumerate(words):
        end = start + _BORROWED_WORDS * (2 if UNSPACED.match(word) else 1)
        if end <= len(words):
            yield tuple(words[start:end])


def _joined(words: tuple[str, ...]) -> str:
    return "".join(word if UNSPACED.match(word) else f" {word}" for word in words).strip()


def _stated_truths(case: Case, text: str) -> Iterator[tuple[str, float]]:
    truths = {item.id: item.truth.value for item in case.items if item.truth}
    stated = {abs(figure.value) for figure in figures(text)} if truths else set()
    for item_id, value in truths.items():
        if is_telling(value) and any(math.isclose(abs(value), figure, rel_tol=1e-3) for figure in stated):
            yield item_id, value
