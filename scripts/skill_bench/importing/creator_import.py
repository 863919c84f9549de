"""Makes an iteration of a skill-creator workspace, and accounts for all that it leaves out."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Optional

from ..engine.approval import Settings, approve, claim_workspace, installs_for
from ..engine.arms import skill_arms
from ..errors import BenchError
from ..lint.programs import commands_of
from ..lint.review import Review, prepare, review
from ..lint.validation import problem_lines
from ..model import OLD_SKILL, WITH_SKILL, WITHOUT_SKILL, Flag
from ..processes.temporary import temporary_folder
from ..skills.frontmatter import SKILL_FILE
from ..testset.dialects.plugin_eval import find_cases
from ..views.text import command, listed, plural
from ..workspace import files
from ..workspace.iteration import Iteration, sha
from ..workspace.layout import Run
from .answers import AnswerLocation, lacks_reply, submit_all
from .creator_folders import TOOL, CaseFolder, arm_for, assertions_of, find_iteration, has_answer
from .matching import Pair, checkable, own_set, pair_up

_SHOWN = 12


@dataclass(frozen=True)
class ImportRequest:
    path: Path
    skill: Path
    arms: Mapping[str, str]  # our name for each folder that the user has explained
    workspace: Optional[Path] = None
    set_path: Optional[Path] = None
    own_set: bool = False
    by_id: bool = False
    against: Optional[Path] = None
    model: Optional[str] = None
    run_code: bool = False


class Imported(NamedTuple):
    iteration: Iteration
    origin: Path
    pairs: Sequence[Pair]
    arms: Mapping[str, str]
    runs: Sequence[Run]
    left_out: Sequence[str]


def import_workspace(request: ImportRequest) -> Imported:
    """Imports one of their iterations, and only reads it. Every refusal comes before anything is written."""
    origin, found, left_out = find_iteration(request.path.resolve())
    if request.workspace and request.workspace.resolve().is_relative_to(origin):
        raise BenchError(f"{request.workspace} lies inside {origin}, which is only read. Name a folder outside it.")
    against = request.against or _snapshot(origin)
    arms = _arms(found, request, against, left_out)
    found = list(_answered(found, arms, left_out))
    set_path = None if request.own_set else request.set_path or _find_set(request.skill, origin)
    drafted = "" if set_path else _drafted_set(found, origin)
    with temporary_folder() as scratch:
        if drafted:
            files.write(scratch / "evals.json", drafted)
        prepared = prepare(set_path or scratch / "evals.json", request.skill, run_code=False)
        pairs = _pairs(prepared, found, arms, request.by_id, left_out)
        reviewed = _narrowed(prepared, pairs)
        if _has_code(reviewed) and not request.run_code:
            shown = command("validate", prepared.path, "--skill", request.skill)
            raise BenchError(
                f"The set has code that would run with your rights. {shown} lists it. To agree, add --yes."
            )
        reviewed = _narrowed(review(prepared.path, request.skill, run_code=request.run_code), pairs)
    if reviewed.errors:
        place = origin if drafted else reviewed.path
        remedy = "Correct its assertions, or give --set FILE" if drafted else "Correct the set, or try --own-set"
        raise BenchError("\n  ".join([f"{place} has errors. {remedy}.", *problem_lines(reviewed.errors)]))
    sources = list(_sources(pairs, arms))
    is_partial = _narrowed(prepared, pairs).suite != prepared.suite
    settings = Settings(
        request.workspace,
        runs=max(source.run for source in sources),
        runner=TOOL,
        model=request.model,
        reuse=False,
        cases=[str(pair.case.id) for pair in pairs] if is_partial else (),
        against=against if OLD_SKILL in arms.values() else None,
        imported=TOOL,
    )
    installs = installs_for(reviewed, settings) if len({*arms.values()}) > 1 else skill_arms(reviewed, smoke=True)
    if drafted:
        root = claim_workspace(reviewed, settings, request.skill.name, [each.arm.source for each in installs])
        settings = replace(settings, workspace=root)
        reviewed = replace(reviewed, path=root / "imported" / f"evals-{sha(drafted)[:8]}.json")
        if not reviewed.path.exists():  # the user may have added to it since
            files.write(reviewed.path, drafted)
    iteration = approve(reviewed, installs, settings).iteration
    flags = [Flag("left-out", reason) for reason in left_out]
    if unproven := [pair.folder.path.name for pair in pairs if not pair.folder.prompts]:
        flags.append(Flag("prompt-unknown", f"{listed(unproven)}: paired by id or name, with no record of the prompt"))
    flags.append(Flag("imported", f"nothing shows that {origin} was made with today's skill and input files"))
    iteration.save_manifest(replace(iteration.manifest, warnings=(*iteration.manifest.warnings, *flags)))
    return Imported(iteration, origin, pairs, arms, submit_all(iteration, sources), left_out)


def _snapshot(origin: Path) -> Optional[Path]:
    """The old version that skill-creator copies into its workspace before it edits a skill."""
    folder = origin.parent / "skill-snapshot"
    return next(
        (path.parent for path in (folder / SKILL_FILE, *folder.glob(f"*/{SKILL_FILE}")) if path.is_file()), None
    )


def _arms(
    found: Sequence[CaseFolder], request: ImportRequest, old: Optional[Path], left_out: list[str]
) -> dict[str, str]:
    """Our name for each arm's folder that is imported: the skill's, and one baseline."""
    names = list(
        dict.fromkeys(name for case in found for name, runs in case.runs.items() if any(map(has_answer, runs)))
    )
    if absent := [name for name in request.arms if name not in names]:
        raise BenchError(f"--arm names {absent[0]}, but the arms with answers are: {listed(names)}.")
    usual = {name: arm_for(name) for name in names if arm_for(name) not in request.arms.values()}
    arms = {name: arm for name, arm in {**usual, **request.arms}.items() if arm}
    if WITH_SKILL not in arms.values():
        raise BenchError(f"Which of {listed(names)} had the skill? Say so with --arm FOLDER={WITH_SKILL}.")
    if request.against and OLD_SKILL not in arms.values():
        raise BenchError(f"--against is for an {OLD_SKILL} arm, and there is none. Drop it, or add --arm.")
    baseline = OLD_SKILL if request.against or (old and WITHOUT_SKILL not in arms.values()) else WITHOUT_SKILL
    kept = {name: arm for name, arm in arms.items() if arm in (WITH_SKILL, baseline)}
    for case in found:
        for arm in {*kept.values()}:
            if len(twins := [name for name in case.runs if kept.get(name) == arm]) > 1:
                raise BenchError(f"{case.path}: {listed(twins)} would all be {arm}. Choose with --arm FOLDER={arm}.")
    reasons = {
        OLD_SKILL: "to make it the baseline, name that version's folder with --against",
        WITHOUT_SKILL: "the old version is the baseline",
    }
    unknown = f"to import it, say what it is with --arm FOLDER={WITH_SKILL}, {WITHOUT_SKILL} or {OLD_SKILL}"
    left_out += [f"the arm {name}: {reasons.get(arms.get(name, ''), unknown)}" for name in names if name not in kept]
    return kept


def _answered(found: Sequence[CaseFolder], arms: Mapping[str, str], left_out: list[str]) -> Iterator[CaseFolder]:
    for case in found:
        if any(has_answer(run) for name in arms for run in case.runs.get(name, ())):
            yield case
        else:
            left_out.append(f"{case.path.name}: it holds no answer")


def _find_set(skill: Path, origin: Path) -> Optional[Path]:
    """The skill's set or, failing that, one that lies in the workspace or beside it."""
    homes = (skill, origin, origin.parent, origin.parent.parent)
    for path in (home / name for home in homes for name in ("evals/evals.json", "evals.json")):
        if path.is_file():
            return path
    return skill / "evals" if (skill / "evals").is_dir() and any(find_cases(skill / "evals")) else None


def _drafted_set(found: Sequence[CaseFolder], origin: Path) -> str:
    if not (cases := own_set(found)):
        raise BenchError(f"No case in {origin} records both its prompt and its assertions. Name a test set with --set.")
    return json.dumps({"evals": cases}, indent=2, ensure_ascii=False) + "\n"


def _pairs(
    prepared: Review, found: Sequence[CaseFolder], arms: Mapping[str, str], by_id: bool, left_out: list[str]
) -> list[Pair]:
    """The cases that can be scored, each with its folder."""
    paired, reasons = pair_up(prepared.suite.cases, found, by_id=by_id)
    pairs = []
    for case, folder, _ in paired:
        if case.replies or case.user:
            reasons.append(f"{folder.path.name}: case {case.id} is a conversation, which {TOOL} does not hold")
            continue
        has_replies = not any(lacks_reply(run, case) for name in arms for run in folder.runs.get(name, ()))
        kept = checkable(case, has_replies=has_replies)
        if gone := [item.id for item in case.items if item not in kept.items]:
            needs = "whole folder" if has_replies else "reply or whole folder"
            reasons.append(f"case {case.id}'s {listed(gone)}: the run's {needs} was not saved")
        if len(theirs := assertions_of(folder)) > len(case.items):
            fewer = f"case {case.id} has {plural(len(case.items), 'item')} (--own-set uses the assertions instead)"
            reasons.append(f"{folder.path.name}'s own {plural(len(theirs), 'assertion')}: {fewer}")
        if kept.items or not case.items:
            pairs.append(Pair(case, folder, has_replies))
    if not pairs:
        refusal = f"No answer in {found[0].path.parent} can be scored by {prepared.path}. Left out:"
        reasons = [*left_out, *reasons]
        more = [f"and {len(reasons) - _SHOWN:,} more"] * (len(reasons) > _SHOWN)
        raise BenchError("\n  ".join([refusal, *reasons[:_SHOWN], *more]))
    answered = {pair.case.id for pair in paired}
    if rest := [str(case.id) for case in prepared.suite.cases if case.id not in answered]:
        reasons.append(f"the set's case{'s' * (len(rest) > 1)} {listed(rest)}: no answer was imported")
    left_out += reasons
    return pairs


def _narrowed(reviewed: Review, pairs: Sequence[Pair]) -> Review:
    """The review with only the paired cases, and only the checks that their answers can be held to."""
    ids = {pair.case.id: pair.has_replies for pair in pairs}
    cases = tuple(checkable(case, has_replies=ids[case.id]) for case in reviewed.suite.cases if case.id in ids)
    problems = tuple(each for each in reviewed.problems if each.case is None or each.case in ids)
    return replace(reviewed, suite=replace(reviewed.suite, cases=cases), problems=problems)


def _has_code(reviewed: Review) -> bool:
    cases = (*reviewed.suite.cases, *reviewed.suite.probes)
    return bool(reviewed.modules) or any(case.mcp or any(commands_of(case)) for case in cases)


def _sources(pairs: Sequence[Pair], arms: Mapping[str, str]) -> Iterator[AnswerLocation]:
    """Every run that was made. An arm that skipped a case gets one empty run, so that the report shows the gap."""
    for case, folder, _ in pairs:
        for arm in dict.fromkeys(arms.values()):
            runs = [run for name, runs in folder.runs.items() if arms.get(name) == arm for run in runs]
            yield from (AnswerLocation(case.id, arm, number, run) for number, run in enumerate(runs, 1))
            if not runs:
                yield AnswerLocation(case.id, arm, 1, None)
