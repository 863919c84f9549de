"""What a case gives away. A prompt that coaches the baseline hides the skill's lift."""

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

_BORROWED_WORDS = 10  # in a row
_SMALL = 12  # a whole number up to this is in many a prompt by chance


@dataclass(frozen=True)
class Secrets:
    """What only a run with the skill should know."""

    name: Optional["re.Pattern[str]"]
    phrases: frozenset[tuple[str, ...]]
    skill: Optional[Skill]

    @classmethod
    def of(cls, skill: Optional[Skill], stated_name: str) -> "Secrets":
        name = skill.name if skill else stated_name
        return cls(_name_pattern(name) if name else None, frozenset(_phrases(skill.body if skill else "")), skill)


def find_leaks(case: Case, secrets: Secrets, log: Log) -> None:
    text = "\n".join((case.prompt, *case.replies))
    if secrets.name and (named := secrets.name.search(text)):
        log.warn(
            "prompt-leak", f"the prompt names the skill ({named[0]!r}). Ask as a user who never heard of it would."
        )
    if secrets.phrases and (borrowed := next((run for run in _phrases(text) if run in secrets.phrases), None)):
        log.warn("prompt-leak", f"the prompt borrows the skill's words ({_joined(borrowed)!r}). Reword it.")
    for item_id, value in _stated_truths(case, text):
        log.warn("prompt-leak", f"the prompt states {shown(value)}, the true value of {item_id}. Leave it out.")
    own_page = (secrets.skill.folder / SKILL_FILE).resolve() if secrets.skill else None
    if own_page and any(given.path == own_page for given in case.inputs):
        log.warn("skill-as-input", f"{SKILL_FILE} is an input, so the baseline gets the skill too. Remove it.")


def _name_pattern(name: str) -> "re.Pattern[str]":
    """A name that is also plain speech ("pdf", "sales summary") counts only as /pdf, or as "the pdf skill"."""
    exact, spoken = re.escape(name), "[-_ ]".join(map(re.escape, re.split(r"[-_ ]", name)))
    forms = [rf"(?<!\S)[/$](?:[\w-]+:)?{exact}(?![\w/-])", rf"\b{spoken}\W{{1,2}}skill\b"]
    if re.search(r"[-_]", name):
        forms.append(rf"(?<![\w-]){exact}(?![\w-]|\.\w)")
    return re.compile("|".join(forms), re.IGNORECASE)


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    """A Chinese or Japanese word is about two characters, so a phrase takes twice as many of those."""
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
        is_telling = abs(value) > _SMALL or not value.is_integer()
        if is_telling and any(math.isclose(abs(value), figure, rel_tol=1e-3) for figure in stated):
            yield item_id, value
