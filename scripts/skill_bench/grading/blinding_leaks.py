"""Measures blinding: the words and formatting that still separate the arms after scrubbing."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from .scrub import MASK

MIN_ANSWERS, MIN_GAP, MAX_LEAKS = 3, 0.75, 8
_FORMATS = {
    "headings": re.compile(r"^#{1,6} ", re.M),
    "tables": re.compile(r"^\|.*\|", re.M),
    "bullets": re.compile(r"^ {0,8}[-*+] ", re.M),
    "numbered lists": re.compile(r"^ {0,8}\d+[.)] ", re.M),
    "bold text": re.compile(r"\*\*\w"),
    "code blocks": re.compile(r"^```", re.M),
    "emoji": re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]"),
    "a redaction": re.compile(re.escape(MASK)),
}


@dataclass(frozen=True)
class BlindingLeak:
    """A feature, and how many answers of one arm and of the others have it."""

    feature: str
    arm: str
    have: int
    of: int
    others_have: int
    others_of: int

    @property
    def gap(self) -> float:
        return self.have / self.of - self.others_have / self.others_of

    def __str__(self) -> str:
        return f"{self.feature} ({self.have}/{self.of} of {self.arm}, {self.others_have}/{self.others_of} of the rest)"


@dataclass(frozen=True)
class Blinding:
    measured: bool  # False with too few answers
    leaks: tuple[BlindingLeak, ...]
    median_words: Mapping[str, float]


def measure(answers: Mapping[str, Sequence[str]]) -> Blinding:
    """Finds the features that most separate the arms. `answers` has each arm's answers as graders see them."""
    counts = {arm: Counter(feature for text in texts for feature in _features(text)) for arm, texts in answers.items()}
    everyone, total = sum(counts.values(), Counter()), sum(map(len, answers.values()))
    arms = [arm for arm, texts in answers.items() if min(len(texts), total - len(texts)) >= MIN_ANSWERS]
    leaks = [
        BlindingLeak(feature, arm, have, len(answers[arm]), everyone[feature] - have, total - len(answers[arm]))
        for arm in arms
        for feature, have in counts[arm].items()
    ]
    strongest = sorted((leak for leak in leaks if leak.gap >= MIN_GAP), key=lambda leak: (-leak.gap, leak.feature))
    lengths = {arm: float(median(len(text.split()) for text in texts)) for arm, texts in answers.items() if texts}
    return Blinding(bool(arms), tuple(strongest[:MAX_LEAKS]), lengths)


def _features(text: str) -> set[str]:
    words = {f'"{word}"' for word in re.findall(r"[^\W\d_]{3,}", text.replace(MASK, " ").lower())}
    return words | {name for name, pattern in _FORMATS.items() if pattern.search(text)}
