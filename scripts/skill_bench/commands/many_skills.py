"""`validate` and `run` on a folder of skills, and `run --base` on the skills that a pull request changes."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Optional

from ..collection import benching, overview, plan_text, planning
from ..collection.base_version import base_version
from ..collection.members import Member, members_of, workspace_for
from ..collection.overview import Overview
from ..engine import approval, unattended
from ..errors import BenchError
from ..runners import claude
from ..skills.frontmatter import SKILL_FILE
from ..views.text import command, plural
from ..workspace import freezing
from . import DONE, PENDING, REFUSED, Reply, consent

_FOR_ONE_SKILL = ("skill", "case", "against", "entrants", "smoke", "ablate")


def validate(args: Namespace, settings: approval.Settings, flags: Sequence[object]) -> Reply:
    """Lints every skill's set, and shows what `run` would cost."""
    _, members, settings = _opened(args.set, args, replace(settings, runner=settings.runner or claude.NAME))
    review = partial(consent.reviewed, settings=settings, run_code=args.run_code)
    plans = [planning.plan(member, None, settings, review) for member in members]
    broken = sum(bool(each.problem) for each in plans)
    if broken:
        step = f"correct {plural(broken, 'skill')}, then {command('validate', args.set, *flags)}"
    elif any(each.costs for each in plans):
        step = f"{command('validate', 'SKILL_DIR')} shows a set whole. To bench all, {command('run', args.set, *flags)}"
    else:
        step = "write evals/evals.json for a skill, as references/test-sets.md describes"
    code = REFUSED if broken or not any(each.costs for each in plans) else DONE
    return Reply(f"{plan_text.as_text(plans)}\nNext: {step}", {**plan_text.as_data(plans), "next": step}, code)


def run(args: Namespace, options: unattended.Options) -> Reply:
    """Benches the skills after one approval, on one budget. Repeating the command resumes it."""
    path, members, settings = _opened(args.target, args, consent.settings_of(args))
    with nullcontext() if args.base is None else base_version(path, args.base) as base:
        chosen: list[tuple[Member, Optional[planning.SkillChange]]] = [(member, None) for member in members]
        if base:
            chosen = list(planning.changes_since(members, base))
        if not (members or chosen):
            raise BenchError(f"{path}: there is no {SKILL_FILE} in or below it. Name a skill, or a folder of skills.")
        if not (base or any(member.test_set for member in members)):
            raise BenchError(f"{path}: no skill here has a test set. Write evals/evals.json for one (test-sets.md).")

        def plans(*, run_code: bool) -> list[planning.Planned]:
            review = partial(consent.reviewed, settings=settings, run_code=run_code)
            return [planning.plan(*each, settings, review, inspects=options.inspects) for each in chosen]

        shown = plans(run_code=args.yes)
        if any(each.costs for each in shown):
            if not consent.agreed(plan_text.as_text(shown), args):
                return consent.DECLINED
            if not args.yes:  # a set's Python runs only after the yes, and only if it was listed
                chosen = [each for each, plan in zip(chosen, shown) if plan.costs]
                shown = [*plans(run_code=True), *(each for each in shown if not each.costs)]
        assert settings.workspace is not None
        freezing.open_workspace(settings.workspace)
        approved = [planning.approve(each, settings) for each in shown]
    unchanged = len(set(members) - {each.member for each in shown})
    return _bench(approved, Overview(path.name, settings.workspace, [], base and base.commit, unchanged), args, options)


def _opened(target: Path, args: Namespace, settings: approval.Settings) -> tuple[Path, list[Member], approval.Settings]:
    if given := [name for name in _FOR_ONE_SKILL if getattr(args, name, None)]:
        wrong = (
            "cannot go with --base" if getattr(args, "base", None) else "is for one skill, and this is a folder of them"
        )
        raise BenchError(f"{target}: --{given[0]} {wrong}. Drop it, or bench one skill by itself.")
    if not 1 <= settings.runs <= approval.MAX_RUNS:
        raise BenchError(f"--runs is {settings.runs}. Give a number from 1 to {approval.MAX_RUNS:,}.")
    path = (target.parent if target.name == SKILL_FILE else target).resolve()
    members = members_of(path)
    return path, members, replace(settings, workspace=workspace_for(path, args.workspace, members))


def _bench(approved: list[planning.Approved], result: Overview, args: Namespace, options: unattended.Options) -> Reply:
    gates = benching.Gates(args.min_score, args.require_ready)
    rows = [benching.unbenched(each, gates) for each in approved]
    result = replace(result, rows=rows)
    overview.write(result)  # at once, so that an earlier pass is never left standing beside unfinished work
    todo = [index for index, row in enumerate(rows) if row.is_pending]
    try:
        with consent.working(options) as (line, pool):
            for number, index in enumerate(todo, 1):
                if not pool.stopped:
                    line.begin(f"Skill {number} of {len(todo)}: {rows[index].name}")
                    rows[index] = benching.bench(approved[index], gates, options, line, pool)
    finally:
        overview.write(result)
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(summary, "a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(overview.as_markdown(result))
    pending = sum(row.is_pending for row in rows)
    stopped = (pool.stopped or "a grader failed twice") if pending else None
    step = "put that right, then repeat the command to resume" if pending else _next_step(result)
    lines = [
        overview.as_text(result),
        *[f"Stopped with {plural(pending, 'skill')} pending: {stopped}."] * bool(pending),
    ]
    text = "\n".join([*lines, f"Page: {result.workspace / overview.PAGE}", f"Next: {step}"])
    data = {**overview.as_data(result), "spent": pool.spent, "stopped": stopped, "next": step}
    code = PENDING if pending else REFUSED if any(row.fails for row in rows) else DONE
    return Reply(text, data, code, None if pending else partial(planning.delivered, approved))


def _next_step(result: Overview) -> str:
    if result.base:
        if any(row.fails for row in result.rows):
            return "put right what is listed above, then repeat the command"
        has_changed_tests = any(row.planned.change and row.planned.change.tests for row in result.rows)
        return "have the changed tests reviewed" if has_changed_tests else "nothing here stands against merging"
    for row in result.rows:
        if row.planned.problem:
            return command("validate", row.planned.member.folder)
        if row.assessment and row.assessment.readiness == "not_ready":
            return command("brief", row.iteration)
    return "open the page, which links to each skill's report"
