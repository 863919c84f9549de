"""Decides what a command will bench for each skill and what that costs, and approves it. No agent is started here."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, Optional

from ..engine import approval
from ..engine.arms import install_skill
from ..errors import BenchError
from ..lint.cost import Cost, cost
from ..lint.review import Review, prepare
from ..model import WITH_SKILL, Arm, Suite
from ..skills.footprint import Footprint, measure
from ..skills.frontmatter import SKILL_FILE
from ..skills.git_ignored import git_ignored, repository_top
from ..skills.snapshot import listing
from ..testset.change_reasons import ChangeReason, read_change_reasons
from ..testset.fields import Log
from ..testset.source import read_source
from ..workspace import files
from ..workspace.installs import Install
from ..workspace.iteration import Iteration
from .base_version import BaseVersion
from .changed_files import changed_files, dependencies
from .changed_tests import ChangedTest, changed_tests
from .members import Member, members_of

Reviewer = Callable[[Path, Path], Review]  # loads and lints a set, given it and its skill


@dataclass(frozen=True)
class SkillChange:
    """How a pull request changes one skill."""

    kind: str  # new, changed or removed
    old: Optional[Member] = None
    files: Sequence[str] = ()  # of the skill, or shared with it
    tests: Sequence[ChangedTest] = ()


class PlannedBench(NamedTuple):
    workspace: str  # beneath the collection's
    reviewed: Review
    installs: Sequence[Install]


@dataclass(frozen=True)
class Planned:
    """One skill, and what benching it will take. It is benched only if it has `costs`."""

    member: Member
    change: Optional[SkillChange] = None
    reviewed: Optional[Review] = None
    problem: str = ""  # why it cannot be benched, though it has a set
    benches: Sequence[PlannedBench] = ()  # in the order of `Approved`
    costs: Sequence[Cost] = ()  # of each of those
    footprint: Optional[Footprint] = None

    @property
    def lacks_a_set(self) -> bool:
        return self.member.test_set is None and not (self.change and self.change.kind == "removed")

    @property
    def former_tests(self) -> Optional[Review]:
        """The reworded tests as the base has them, if both versions are held to those too."""
        return self.benches[2].reviewed if len(self.benches) > 2 else None


@dataclass(frozen=True)
class Approved:
    planned: Planned
    new: Optional[Iteration] = None
    old: Optional[Iteration] = None
    new_on_former_tests: Optional[Iteration] = None
    old_on_former_tests: Optional[Iteration] = None

    @property
    def iterations(self) -> list[Iteration]:
        return [each for each in (self.new, self.old, self.new_on_former_tests, self.old_on_former_tests) if each]


def changes_since(members: Sequence[Member], base: BaseVersion) -> Iterator[tuple[Member, SkillChange]]:
    """The skills that differ from those of `base`, in their files or their tests. A skill may have been moved."""
    left = members_of(base.path) if base.path.is_dir() else []
    partners: dict[Member, Member] = {}
    for identity in (attrgetter("name"), attrgetter("folder.name")):
        for member in members:
            old = next((each for each in left if identity(each) == identity(member)), None)
            if old and member not in partners:
                partners[member] = old
                left.remove(old)
    if len(partners) < len(members):  # one that came from elsewhere in the repository is not new
        gone = [each for each in members_of(base.top) if base.has_gone(each.folder)]
        moved = {each.name: each for each in gone if not each.folder.is_relative_to(base.path)}
        partners = {member: moved[member.name] for member in members if member.name in moved} | partners
    for member in members:
        if member not in partners:
            if not _ignored(member, [SKILL_FILE]):
                yield member, SkillChange("new")
        elif change := _change(partners[member], member):
            yield member, change
    yield from ((replace(old, test_set=None), SkillChange("removed", old)) for old in left)


def plan(
    member: Member,
    change: Optional[SkillChange],
    settings: approval.Settings,
    review: Reviewer,
    *,
    inspects: bool = True,
) -> Planned:
    """Lints one skill's set and forecasts its cost. Its faults are noted, so that the others are still benched."""
    planned = Planned(member, change)
    try:
        planned = replace(planned, footprint=measure(member.folder))
        if member.test_set is None:
            return planned
        reviewed = review(member.test_set, member.folder)
        planned = replace(planned, reviewed=reviewed)
        if reviewed.errors:
            return replace(planned, problem=f"its set has errors. The first: {reviewed.errors[0].message}")
        benches, costs = list(_benches(planned, reviewed, settings, review)), list[Cost]()
        for bench in benches:
            its_settings = _settings_for(bench, settings)
            forecast = approval.forecast(bench.reviewed, its_settings, resume=True, installs=bench.installs)
            is_inspected = inspects and not costs
            costs.append(cost(bench.reviewed.suite, replace(forecast, inspectors=int(is_inspected), grouped=False)))
        return replace(planned, benches=benches, costs=costs)
    except BenchError as error:
        return replace(planned, problem=str(error))


def approve(planned: Planned, settings: approval.Settings) -> Approved:
    """Freezes a skill's benches, or takes them up again. Each stays resumable until `delivered` is called for it."""
    iterations = []
    try:
        for bench in planned.benches:
            iteration, _ = approval.resume_or_approve(bench.reviewed, bench.installs, _settings_for(bench, settings))
            files.write(iteration.view(approval.UNDELIVERED), "")
            iterations.append(iteration)
    except BenchError as error:  # such as a case's setup that fails
        where = 'Its tests as the base words them, which a reason in "test_changes" would spare: ' * (
            len(iterations) > 1
        )
        return Approved(replace(planned, problem=f"{where}{error}", benches=(), costs=()))
    return Approved(planned, *iterations)


def delivered(approved: Sequence[Approved]) -> None:
    """Notes that the user has the results, so that the same command would now buy new benches."""
    for iteration in (iteration for each in approved for iteration in each.iterations):
        iteration.view(approval.UNDELIVERED).unlink(missing_ok=True)


def _settings_for(bench: PlannedBench, settings: approval.Settings) -> approval.Settings:
    assert settings.workspace is not None
    return replace(settings, workspace=settings.workspace / bench.workspace)


def _benches(
    planned: Planned, reviewed: Review, settings: approval.Settings, review: Reviewer
) -> Iterator[PlannedBench]:
    """The skill's bench. If its files changed: the base's version on the same set, then both on any former tests."""
    name, change = planned.member.workspace_name, planned.change
    installs = approval.installs_for(reviewed, settings)
    yield PlannedBench(f"benches/{name}", reviewed, installs)
    if change and change.old and change.files:
        old = install_skill(Arm(WITH_SKILL, "candidate"), change.old.folder, reviewed)
        # Its source is the checkout, which holds the set and must stay unread. The copy from git will be gone.
        old = replace(old, arm=replace(old.arm, source=str(planned.member.folder.resolve())), left_out={})
        yield PlannedBench(f"base/{name}", reviewed, [old])
        if former := _former_tests(change.old, change.tests, review):
            former = replace(former, path=reviewed.path)
            yield PlannedBench(f"reworded/benches/{name}", former, installs[:1])
            yield PlannedBench(f"reworded/base/{name}", former, [old])


def _former_tests(old: Member, tests: Sequence[ChangedTest], review: Reviewer) -> Optional[Review]:
    """The base's set, cut down to the tests that were reworded with no reason given. None if it has errors."""
    names = {(test.case, test.probe, test.item) for test in tests if test.may_hide_a_regression}
    if not (names and old.test_set) or (found := review(old.test_set, old.folder)).errors:
        return None
    cases = [
        replace(case, items=items, examples=())  # an example may list an item that is left out
        for case in found.suite.cases
        if (items := tuple(item for item in case.items if (case.id, None, item.id) in names))
    ]
    probes = [probe for probe in found.suite.probes if any(str(probe.id) == name for _, name, _ in names)]
    return replace(found, suite=replace(found.suite, cases=tuple(cases), probes=tuple(probes), suspects=()))


def _change(old: Member, new: Member) -> Optional[SkillChange]:
    (was, old_reasons), (now, new_reasons) = _loaded(old), _loaded(new)
    before = _files(old, was)
    edited = changed_files(before, _files(new, now))
    local = _ignored(new, [name for name in edited if name not in before])
    edited = [name for name in edited if name not in local]
    reasons = [each for each in new_reasons if each not in old_reasons]  # one that the base had excuses nothing new
    is_unreadable = new.test_set is not None and not now.suite.cases  # its own error says more than a list would
    tests = [] if is_unreadable else changed_tests(was.suite, now.suite, reasons)
    is_changed = edited or tests or changed_files(_set_files(old), _set_files(new))
    return SkillChange("changed", old, edited, tests) if is_changed else None


def _ignored(member: Member, names: Sequence[str]) -> set[str]:
    """Those of a skill's files that git ignores, which no pull request would hold."""
    top, folder = repository_top(member.folder), member.folder.resolve()
    paths = {os.path.relpath(folder / name, top): name for name in names} if top else {}
    return {paths[path] for path in git_ignored(top, paths)} if top and paths else set()


def _loaded(member: Member) -> tuple[Review, Sequence[ChangeReason]]:
    """A skill's set, with none of its Python run. One that is missing or cannot be read counts as empty."""
    if member.test_set:
        with suppress(BenchError):
            reasons = read_change_reasons(read_source(member.test_set, member.folder, Log()), Log())
            return prepare(member.test_set, member.folder, run_code=False), reasons
    return Review(Suite("", ()), (), member.test_set or member.folder / "evals", member.folder, ()), ()


def _files(member: Member, loaded: Review) -> dict[str, Path]:
    try:
        return dependencies(install_skill(Arm(WITH_SKILL, "candidate"), member.folder, loaded))
    except BenchError:  # `plan` reports that, if this skill has changed
        found = listing(member.folder)  # a link that leads outside counts by its name alone, and is not read
        return {**found.files, **dict.fromkeys(found.outside_links, member.folder / SKILL_FILE)}


def _set_files(member: Member) -> dict[str, Path]:
    found = member.test_set
    return {} if found is None else listing(found).files if found.is_dir() else {found.name: found}
