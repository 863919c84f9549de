"""Groups the failures that no bug explains, each with a guess at its class and at the lines behind it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..formats.secrets import is_secret_file, mask
from ..model import Case, Item, Outcome
from ..scoring.counts import count_passes
from .fixes import GREY_AREA, HARNESS_ARTIFACT, SKILL_DEFECT, TEST_SET_ISSUE
from .patch import SkillFiles, text_of

LINES_SHOWN = 3
_LARGEST_SEARCHED = 200_000  # bytes: a larger file is data, not instructions
_POSITIONAL_ID = re.compile(r"[ecq]\d+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_COMMON = re.compile(
    "the|and|for|are|but|not|you|your|any|all|can|has|have|was|were|with|that|this|from|its|into|than|then|they|them"
    "|does|each|when|what|which|there|only|also|should|must|says?|answer|states?|gives?|uses?|found|expected|none"
)


@dataclass(frozen=True)
class ItemRecord:
    """All that is known of one item of one case. Outcomes are settled: one a run."""

    case: Case
    item: Item
    with_skill: Sequence[Outcome]
    without_skill: Sequence[Outcome] = ()
    disputed: bool = False  # graders disagreed on a run
    cut_short: frozenset[int] = frozenset()  # runs that the harness ended
    unloaded: frozenset[int] = frozenset()  # runs in which the skill never fired

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.with_skill if outcome.verdict == "fail"]

    @property
    def noted(self) -> list[Outcome]:
        return [outcome for outcome in self.with_skill if outcome.verdict == "pass_with_note"]


@dataclass(frozen=True)
class SkillLine:
    """A line of one of the skill's files."""

    file: str
    number: int
    text: str


@dataclass(frozen=True)
class FailureGroup:
    """Failures that probably share a cause."""

    records: Sequence[ItemRecord]
    suggested: str
    reason: str
    lines: Sequence[SkillLine]


def group_failures(records: Iterable[ItemRecord], files: SkillFiles) -> list[FailureGroup]:
    """Groups one item's failures across cases, unless they suggest different classes. The gravest comes first."""
    index = _index(files)
    grouped: dict[tuple[str, str, str], list[ItemRecord]] = defaultdict(list)
    reasons: dict[tuple[str, str, str], str] = {}
    for record in records:
        if record.failed:
            item = record.item
            suggested, reason = _suggest(record, bool(_likely_lines([record], index)))
            kind = suggested, item.type, item.text if _POSITIONAL_ID.fullmatch(item.id) else item.id
            grouped[kind].append(record)
            reasons.setdefault(kind, reason)
    groups = [
        FailureGroup(members, kind[0], reasons[kind], _likely_lines(members, index))
        for kind, members in grouped.items()
    ]
    return sorted(groups, key=_gravity, reverse=True)


def _gravity(group: FailureGroup) -> tuple[bool, float]:
    critical = any(record.item.critical for record in group.records)
    return critical, sum(record.item.weight * len(record.failed) for record in group.records)


def _suggest(record: ItemRecord, skill_speaks_of_it: bool) -> tuple[str, str]:
    skill, baseline = count_passes(record.with_skill), count_passes(record.without_skill)
    failed_runs = {outcome.run for outcome in record.failed}
    if failed_runs <= record.cut_short:
        return HARNESS_ARTIFACT, "Every failing run was cut short by a limit."
    if failed_runs <= record.unloaded:
        return SKILL_DEFECT, "The skill never fired in the failing runs, so look at its description."
    if record.disputed:
        return GREY_AREA, "The graders disagreed on the same answer."
    if skill.failures == 1 and skill.passed > 1 and record.failed[0].by_grader:
        return GREY_AREA, "One run failed, on a grader's judgement. Read that answer before changing anything."
    if baseline.of and baseline.rate > skill.rate:
        return SKILL_DEFECT, "It fails more often with the skill than without, so the skill probably causes it."
    if skill.passed or baseline.passed:
        return SKILL_DEFECT, "Some runs pass, so the item can be met, but the skill does not make that reliable."
    if skill_speaks_of_it:
        return SKILL_DEFECT, "No run passes, though the skill speaks of it. Check that the item is right first."
    return TEST_SET_ISSUE, "No run passes, and the skill says nothing of it. If the item is fair, the skill has a gap."


def _index(files: SkillFiles) -> dict[SkillLine, set[str]]:
    own = {name: data for name, data in files.items() if "node_modules" not in name.split("/")}
    texts = {
        name: mask(text_of(data) or "")
        for name, data in own.items()
        if len(data) <= _LARGEST_SEARCHED and not is_secret_file(name)
    }
    return {
        SkillLine(name, number, line.strip()): words
        for name, text in texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (words := _words(line)) and not line.startswith("name:")
    }


def _likely_lines(records: Sequence[ItemRecord], index: Mapping[SkillLine, set[str]]) -> list[SkillLine]:
    """The lines that share the rarest words with the item and its evidence. It is a lead, not a diagnosis."""
    if all(outcome.run in record.unloaded for record in records for outcome in record.failed):
        return [line for line in index if line.file == "SKILL.md" and line.text.startswith("description:")][:1]
    asked = _words(" ".join(f"{record.item.id} {record.item.text}" for record in records))
    seen = _words(" ".join(f"{o.evidence} {o.reason}" for record in records for o in record.failed))
    shared = {line: common for line, words in index.items() if (common := words & (asked | seen))}
    lines_with = Counter(word for common in shared.values() for word in common)

    def closeness(line: SkillLine) -> float:
        rarity = math.fsum((1 + (word in asked)) * math.log(1 + len(index) / lines_with[word]) for word in shared[line])
        always_read = line.file == "SKILL.md" and not line.text.startswith(("description:", "#"))
        return rarity * (1.5 if always_read else 1) / math.pow(len(index[line]), 0.25)

    return sorted(shared, key=closeness, reverse=True)[:LINES_SHOWN]


def _words(text: str) -> set[str]:
    """A text's words as crude stems, so that "refunds" meets "refunded"."""
    words = (word for word in _WORD.findall(text.lower()) if not _COMMON.fullmatch(word))
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word) for word in words}
