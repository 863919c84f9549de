"""Drafting a brief, verifying it, and keeping the copy that a re-bench holds the fix to."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Optional

from ..bugs.assessment import assess
from ..bugs.records import Assessment
from ..engine import loop
from ..errors import BenchError
from ..formats import loose_json
from ..lint.review import prepare
from ..model import BY_CODE, DECIDED, WITH_SKILL, WITHOUT_SKILL, RunResult, Suite
from ..workspace import codec, files
from ..workspace.iteration import Iteration, digest_of, now
from ..workspace.results import collect
from . import brief_text
from .drafting import ItemRecord
from .fixes import Brief, BriefLine, CaseItem, ItemKey, key, read_brief
from .patch import SkillFiles, make_patch
from .verification import BriefFacts, cautions, verify

SOURCE, PAGE, PATCH, VERIFIED = "brief.json", "brief.md", "brief.patch", "brief.verified.json"
MAX_BYTES = 8 * 2**20


@dataclass(frozen=True)
class VerifiedBrief:
    """A brief as it was when it passed verification, with a digest of each test that was added for its lines."""

    brief: Brief
    when: str
    added: Mapping[str, str] = field(default_factory=dict)

    def altered_in(self, suite: Suite) -> list[str]:
        """The added tests that are not, in this set, what they were when the brief was verified."""
        digests = _digests(suite)
        return [line for line, digest in self.added.items() if digests.get(line, digest) != digest]


@dataclass(frozen=True)
class Briefing:
    """Where a brief stands after `brief` has run."""

    state: Literal["draft", "refused", "verified"]
    brief: Brief
    faults: Sequence[str] = ()
    warnings: Sequence[str] = ()
    notes: int = 0  # items that passed with a flaw
    unscored: int = 0  # items with a run that has no verdict
    inspected: bool = False


def advance(iteration: Iteration) -> Optional[Briefing]:
    """Takes the brief one step on, and never overwrites brief.json. None while a run or a grade is missing."""
    require_one_skill(iteration)
    with iteration.locked():
        if not loop.advance(iteration).bench_is_scored:
            return None
        results = collect(iteration)
        skill, records = skill_of(iteration), _records(iteration.suite, results)
        assessment = assess(iteration, results)
        if not iteration.view(SOURCE).exists():
            document = brief_text.draft_document(records, assessment.bugs, skill)
            files.write(iteration.view(SOURCE), json.dumps(document, indent=1, ensure_ascii=False) + "\n")
        brief = written_brief(iteration)
        notes = sum(bool(record.noted) for record in records)
        unscored = sum(any(each.verdict not in DECIDED for each in record.with_skill) for record in records)
        found = Briefing("draft", brief, notes=notes, unscored=unscored, inspected=assessment.inspected)
        if brief.untouched:
            return found
        upcoming, warnings = _upcoming(iteration)
        facts = _facts(skill, records, assessment, upcoming)
        if faults := verify(brief, facts):
            _withdraw(iteration)
            return replace(found, state="refused", faults=faults, warnings=warnings)
        names = (iteration.manifest.name, iteration.path.name)
        _publish(iteration, brief_text.BriefPage(*names, brief, records, _tests(upcoming), skill, facts.bugs), upcoming)
        return replace(found, state="verified", warnings=[*warnings, *cautions(brief, facts)])


def require_one_skill(iteration: Iteration) -> None:
    """Refuses a board's iteration."""
    if WITH_SKILL not in (arm.name for arm in iteration.manifest.arms):
        raise BenchError(f"{iteration.path} compares entrants, not one skill with none. Use `board` on it.")


def skill_of(iteration: Iteration) -> dict[str, bytes]:
    """The benched skill's files, by their names within its folder."""
    return {name.partition("/")[2]: path.read_bytes() for name, path in iteration.skill_files(WITH_SKILL).items()}


def written_brief(iteration: Iteration) -> Brief:
    """Reads brief.json as it now stands."""
    path = iteration.view(SOURCE)
    if path.stat().st_size > MAX_BYTES:
        raise BenchError(f"{path} is larger than {MAX_BYTES // 2**20} MB. Shorten it, or delete it for a new draft.")
    return read_brief(loose_json.parse(path.read_bytes(), str(path)), str(path))


def verified_brief(iteration: Iteration) -> Optional[VerifiedBrief]:
    """The brief as it last passed verification, if it ever did."""
    path = iteration.view(VERIFIED)
    return codec.load(path, VerifiedBrief, "Remove it, and run `brief` again") if path.exists() else None


def _records(suite: Suite, results: Sequence[RunResult]) -> list[ItemRecord]:
    cells: dict[tuple[str, str], list[RunResult]] = defaultdict(list)
    for result in results:
        cells[str(result.case), result.arm].append(result)
    return [
        _record(CaseItem(case, item), cells[str(case.id), WITH_SKILL], cells[str(case.id), WITHOUT_SKILL])
        for case in suite.cases
        for item in case.items
    ]


def _record(test: CaseItem, with_skill: Sequence[RunResult], without_skill: Sequence[RunResult]) -> ItemRecord:
    def disputed(result: RunResult) -> bool:
        votes = (vote for vote in result.votes if vote.item == test.item.id and vote.by != BY_CODE)
        return len({vote.verdict == "fail" for vote in votes if vote.verdict in DECIDED}) > 1

    return ItemRecord(
        test.case,
        test.item,
        [outcome for result in with_skill for outcome in result.outcomes if outcome.item == test.item.id],
        [outcome for result in without_skill for outcome in result.outcomes if outcome.item == test.item.id],
        disputed=any(map(disputed, with_skill)),
        cut_short=frozenset(result.run for result in with_skill if result.trace.ending in ("turn_limit", "truncated")),
        unloaded=frozenset(result.run for result in with_skill if result.trace.fired is False),
    )


def _facts(skill: SkillFiles, records: Sequence[ItemRecord], assessment: Assessment, suite: Suite) -> BriefFacts:
    upcoming = _tests(suite)
    benched = {key(record.case.id, record.item.id): record for record in records}
    failed = {name: record for name, record in benched.items() if record.failed}
    truths = {name: record.item.truth.value for name, record in failed.items() if record.item.truth}
    worded = {(case, test.item.text) for (case, _), test in upcoming.items()}
    renumbered = {
        name
        for name, record in benched.items()
        if name in upcoming and upcoming[name].item.text != record.item.text and (name[0], record.item.text) in worded
    }
    bugs = {bug.id: bug for bug in assessment.bugs}
    known = {str(probe.id) for probe in suite.probes} | {probe.id for probe in assessment.probes}
    passed = {probe.id for probe in assessment.probes if probe.verdict == "pass"}
    return BriefFacts(skill, benched, failed, upcoming, truths, renumbered, bugs, known, passed)


def _upcoming(iteration: Iteration) -> tuple[Suite, list[str]]:
    """The tests that the re-bench will evaluate: the set as it now stands, where a new guard is added."""
    path, source = Path(iteration.manifest.set_path), Path(iteration.arm(WITH_SKILL).source)
    try:
        reviewed = prepare(path, source if source.is_dir() else None, run_code=False)
        suite, warnings = reviewed.suite, [f"{path}: {problem.message}" for problem in reviewed.errors[:1]]
    except (BenchError, OSError) as error:
        suite, warnings = iteration.suite, [f"the test set cannot be read now, so its frozen copy stands in: {error}"]
    return suite, warnings


def _tests(suite: Suite) -> dict[ItemKey, CaseItem]:
    return {key(case.id, item.id): CaseItem(case, item) for case in suite.cases for item in case.items}


def _digests(suite: Suite) -> dict[str, str]:
    """A digest of each item and probe, by the name that a line of the brief gives it."""
    digests = {
        str(BriefLine(*name)): digest_of([case.prompt, item.type, item.spec or item.text])
        for name, (case, item) in _tests(suite).items()
    }
    for probe in suite.probes:
        checks = [[item.type, item.spec] for item in probe.items]
        digests[str(BriefLine(probe=str(probe.id)))] = digest_of([probe.command, probe.exit_status, checks])
    return digests


def _publish(iteration: Iteration, page: brief_text.BriefPage, upcoming: Suite) -> None:
    files.write(iteration.view(PAGE), brief_text.markdown(page))
    files.write(iteration.view(PATCH), make_patch(page.brief.defects, page.files))
    named = {str(line) for fix in page.brief.defects for line in (*fix.acceptance, *fix.guard)}
    named -= _digests(iteration.suite).keys()
    added = {line: digest for line, digest in _digests(upcoming).items() if line in named}
    verified = verified_brief(iteration)
    if verified is None or (verified.brief, verified.added) != (page.brief, added):
        codec.save(iteration.view(VERIFIED), VerifiedBrief(page.brief, now(), added))


def _withdraw(iteration: Iteration) -> None:
    """Empties an earlier version's page and patch, so that they cannot pass for this one's."""
    if iteration.view(PAGE).exists():
        files.write(iteration.view(PAGE), f"{SOURCE} has changed and no longer passes verification.\n")
        files.write(iteration.view(PATCH), "")
