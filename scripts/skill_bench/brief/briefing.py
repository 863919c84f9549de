"""Drafting a brief, verifying it, and keeping the copy that a re-bench holds the fix to."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Optional

from ..engine.state import pending
from ..engine.verdicts import take_in_grades
from ..errors import BenchError
from ..formats import loose_json
from ..lint.review import prepare
from ..model import BY_CODE, DECIDED, WITH_SKILL, WITHOUT_SKILL, RunResult, Suite
from ..views.text import command
from ..workspace import codec, files
from ..workspace.iteration import Iteration, digest_of, now
from ..workspace.layout import BENCH
from ..workspace.results import collect, has_deferred
from . import brief_text
from .drafting import Record, draft
from .fixes import Brief, Key, Line, Test, key, read_brief
from .patch import Files, make_patch
from .requirements import Facts, cautions, verify

SOURCE, PAGE, PATCH, STAMP = "brief.json", "brief.md", "brief.patch", "brief.verified.json"


@dataclass(frozen=True)
class Stamp:
    """A brief as it was when it passed verification, with a digest of each test that was added for its lines."""

    brief: Brief
    when: str
    added: Mapping[str, str] = field(default_factory=dict)

    def altered_in(self, suite: Suite) -> list[str]:
        digests = {str(Line(*name)): _digest(test) for name, test in _tests(suite).items()}
        return [line for line, digest in self.added.items() if digests.get(line, digest) != digest]


@dataclass(frozen=True)
class Briefing:
    state: Literal["draft", "refused", "verified"]
    brief: Brief
    faults: Sequence[str] = ()
    warnings: Sequence[str] = ()
    notes: int = 0


def advance(iteration: Iteration) -> Optional[Briefing]:
    """Takes the brief one step on, and never overwrites brief.json. None while a run or a grade is missing."""
    require_one_skill(iteration)
    with iteration.locked():
        results = finished_bench(iteration)
        if results is None:
            return None
        skill, records = skill_of(iteration), _records(iteration.suite, results)
        if not iteration.view(SOURCE).exists():
            document = brief_text.draft_document(draft(records, skill), records)
            files.write(iteration.view(SOURCE), json.dumps(document, indent=1, ensure_ascii=False) + "\n")
        brief, notes = written_brief(iteration), sum(bool(record.noted) for record in records)
        if brief.untouched:
            return Briefing("draft", brief, notes=notes)
        upcoming, warnings = _upcoming(iteration)
        facts = _facts(skill, records, upcoming)
        if faults := verify(brief, facts):
            _withdraw(iteration)
            return Briefing("refused", brief, faults, warnings, notes)
        warnings += cautions(brief, facts)
        _publish(
            iteration, brief_text.Sheet(iteration.manifest.name, iteration.path.name, brief, records, upcoming, skill)
        )
        return Briefing("verified", brief, (), warnings, notes)


def finished_bench(iteration: Iteration) -> Optional[list[RunResult]]:
    """The bench's results, once all are in. Confirming runs may still be open: they are no part of it."""
    take_in_grades(iteration)
    if any(run.stage == BENCH for run in iteration.open_runs()):
        return None
    if any(packet.stage == BENCH and packet.state == "pending" for packet in iteration.packets()):
        return None
    results = collect(iteration)
    return None if any(map(has_deferred, results)) else results


def next_step(iteration: Iteration) -> str:
    """The command that moves an unfinished iteration on."""
    waiting = pending(iteration)
    if waiting.runs or waiting.packets:
        return command("status", iteration.path)
    return waiting.next_step() if waiting.finished or waiting.graded else command("blind", iteration.path)


def require_one_skill(iteration: Iteration) -> None:
    if WITH_SKILL not in (arm.name for arm in iteration.manifest.arms):
        raise BenchError(f"{iteration.path} compares entrants, not one skill with none. Use `board` on it.")


def skill_of(iteration: Iteration) -> dict[str, bytes]:
    """The benched skill's files, by their names within its folder."""
    return {name.partition("/")[2]: path.read_bytes() for name, path in iteration.skill_files(WITH_SKILL).items()}


def written_brief(iteration: Iteration) -> Brief:
    path = iteration.view(SOURCE)
    return read_brief(loose_json.parse(path.read_bytes(), str(path)), str(path))


def stamp_of(iteration: Iteration) -> Optional[Stamp]:
    path = iteration.view(STAMP)
    return codec.load(path, Stamp, "Remove it, and run `brief` again") if path.exists() else None


def _records(suite: Suite, results: Sequence[RunResult]) -> list[Record]:
    cells: dict[tuple[str, str], list[RunResult]] = defaultdict(list)
    for result in results:
        cells[str(result.case), result.arm].append(result)
    return [
        _record(Test(case, item), cells[str(case.id), WITH_SKILL], cells[str(case.id), WITHOUT_SKILL])
        for case in suite.cases
        for item in case.items
    ]


def _record(test: Test, with_skill: Sequence[RunResult], without_skill: Sequence[RunResult]) -> Record:
    def disputed(result: RunResult) -> bool:
        votes = (vote for vote in result.votes if vote.item == test.item.id and vote.by != BY_CODE)
        return len({vote.verdict == "fail" for vote in votes if vote.verdict in DECIDED}) > 1

    return Record(
        test.case,
        test.item,
        [outcome for result in with_skill for outcome in result.outcomes if outcome.item == test.item.id],
        [outcome for result in without_skill for outcome in result.outcomes if outcome.item == test.item.id],
        disputed=any(map(disputed, with_skill)),
        cut_short=frozenset(result.run for result in with_skill if result.trace.ending in ("turn_limit", "truncated")),
        unloaded=frozenset(result.run for result in with_skill if result.trace.fired is False),
    )


def _facts(skill: Files, records: Sequence[Record], upcoming: Mapping[Key, Test]) -> Facts:
    benched = {key(record.case.id, record.item.id): record for record in records}
    failed = {name: record for name, record in benched.items() if record.failed}
    truths = {name: record.item.truth.value for name, record in failed.items() if record.item.truth}
    worded = {(case, test.item.text) for (case, _), test in upcoming.items()}
    renumbered = {
        name
        for name, record in benched.items()
        if name in upcoming and upcoming[name].item.text != record.item.text and (name[0], record.item.text) in worded
    }
    return Facts(skill, benched, failed, upcoming, truths, renumbered)


def _upcoming(iteration: Iteration) -> tuple[dict[Key, Test], list[str]]:
    """The tests that the re-bench will evaluate: the set as it now stands, where a new guard is added."""
    path, source = Path(iteration.manifest.set_path), Path(iteration.arm(WITH_SKILL).source)
    try:
        reviewed = prepare(path, source if source.is_dir() else None, run_code=False)
        suite, warnings = reviewed.suite, [f"{path}: {problem.message}" for problem in reviewed.errors[:1]]
    except (BenchError, OSError) as error:
        suite, warnings = iteration.suite, [f"the test set cannot be read now, so its frozen copy stands in: {error}"]
    return _tests(suite), warnings


def _tests(suite: Suite) -> dict[Key, Test]:
    return {key(case.id, item.id): Test(case, item) for case in suite.cases for item in case.items}


def _digest(test: Test) -> str:
    return digest_of([test.case.prompt, test.item.type, test.item.spec or test.item.text])


def _publish(iteration: Iteration, sheet: brief_text.Sheet) -> None:
    files.write(iteration.view(PAGE), brief_text.markdown(sheet))
    files.write(iteration.view(PATCH), make_patch(sheet.brief.defects, sheet.files))
    named = {line.key for fix in sheet.brief.defects for line in (*fix.acceptance, *fix.guard)}
    added = {str(Line(*name)): _digest(sheet.upcoming[name]) for name in sorted(named - _tests(iteration.suite).keys())}
    stamp = stamp_of(iteration)
    if stamp is None or (stamp.brief, stamp.added) != (sheet.brief, added):
        codec.save(iteration.view(STAMP), Stamp(sheet.brief, now(), added))


def _withdraw(iteration: Iteration) -> None:
    """An earlier version's page and patch must not pass for this one's."""
    if iteration.view(PAGE).exists():
        files.write(iteration.view(PAGE), f"{SOURCE} has changed and no longer passes verification.\n")
        files.write(iteration.view(PATCH), "")
