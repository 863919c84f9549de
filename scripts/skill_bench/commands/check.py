"""`check`: run an iteration's probes and take in its finished runs, or hold one answer to one case."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ..bugs import probe_state
from ..checks.protocol import Finding
from ..engine import prompts
from ..engine.loop import advance
from ..engine.subagents import Returned, match_transcripts, take_in
from ..errors import BenchError
from ..model import Item
from ..report import sentences
from ..report.report_text import flag_lines
from ..views.text import command, one_line, plural
from ..workspace.iteration import Iteration
from ..workspace.results import collect, flags
from . import DONE, PENDING, REFUSED, Reply

_RELISTED = 3
_PROBES_LISTED = 40


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", type=Path, metavar="ITER|SET")
    parser.add_argument(
        "--ran",
        type=_returned,
        nargs="+",
        action="extend",
        default=[],
        metavar="ID[,SECONDS[,TOKENS[,TRANSCRIPT]]]",
        help="runs whose sub-agents have returned; one that left no answer is then a harness error",
    )
    parser.add_argument("--blocked", nargs="+", action="extend", default=[], metavar="ID", help="runs denied a tool")
    parser.add_argument("--transcripts", type=Path, metavar="DIR", help="the folder of the sub-agents' .jsonl files")
    parser.add_argument("--case", metavar="ID", help="with SET: the case")
    parser.add_argument("--answer", type=Path, metavar="FILE", help="with SET: the answer")
    parser.add_argument("--outputs", type=Path, metavar="DIR", help="with SET: the files that the run produced")
    parser.add_argument("--transcript", type=Path, metavar="FILE", help="with SET: the run's .jsonl file")


def execute(args: Namespace) -> Reply:
    if args.case is None and not (args.answer or args.outputs or args.transcript or args.target.is_file()):
        return _take_in(args)
    if args.case is None or not args.answer or args.ran or args.blocked or args.transcripts:
        raise BenchError("Use either `check ITER [--ran ...]` or `check SET --case ID --answer FILE [--outputs DIR]`.")
    from ..engine.try_answer import try_answer  # the whole reader of sets, which an iteration does not need

    found, warnings = try_answer(args.target, args.case, args.answer, args.outputs, args.transcript)
    lines = [_outcome_line(item, finding) for item, finding in found]
    outcomes = [
        {"item": item.id, "verdict": finding.verdict, "value": finding.value, "evidence": finding.evidence}
        for item, finding in found
    ]
    failed = any(finding.verdict == "fail" for _, finding in found)
    lines += [f"warning [{each.code}] {one_line(each.message, 500)}" for each in warnings]
    lines.append(f"Next: {command('validate', args.target)}")
    data = {"outcomes": outcomes, "warnings": [{"code": each.code, "message": each.message} for each in warnings]}
    return Reply("\n".join(lines), data, REFUSED if failed else DONE)


def _outcome_line(item: Item, finding: Finding) -> str:
    """The verdict and its evidence. A command says little of what it tests, so its author's words come first."""
    from ..lint.specs import rule_behind  # slow to import, and an iteration has no use for it

    said = one_line(finding.evidence or item.text, 300)
    if item.type == "command" and rule_behind(item):
        said = f"{one_line(item.text)}\n{'':<10}{said}"
    return f"{finding.verdict:<9} {item.id}: {said}"


def _take_in(args: Namespace) -> Reply:
    iteration, returned = Iteration(args.target), dict(args.ran)
    for name in args.blocked:
        returned[name] = replace(returned.get(name, Returned()), blocked=True)
    if args.transcripts:
        returned = match_transcripts(iteration, args.transcripts, returned)
    are_probes_new = bool(probe_state.pending(iteration))
    with nullcontext() if are_probes_new else iteration.holding_records():  # probes may be slow, so they hold no lock
        intake = take_in(iteration, returned)
        waiting = advance(iteration)
        stages = sorted({run.stage for run in iteration.plan()})
        results = [result for stage in stages for result in collect(iteration, stage)]
    raised = flags(iteration, results)
    errors = [
        f"case {run.case}, {run.arm} run {run.run}: {run.faults[-1]}; {'given up' if run.given_up else 'rerun it once'}"
        for run in intake.faulted
    ]
    errors += [
        f"case {each.case}, item {each.item}: {one_line(each.evidence)}"
        for each in {
            each.item: each for result in results if result.valid for each in result.outcomes if each.verdict == "error"
        }.values()
    ]
    lines = [*[sentences.SMOKE] * iteration.manifest.smoke, f"Took in {plural(intake.recorded, 'run')}."]
    lines += [*(f"HARNESS ERROR {one_line(error, 600)}" for error in errors), *flag_lines(raised)]
    if intake.requeued:
        lines.append(
            f"{plural(intake.requeued, 'reused answer')} came from another model or agent, and must be run again."
        )
    if are_probes_new:
        lines += _probe_lines(iteration, before_any_run=bool(waiting.runs) and not intake.recorded)
    if len(waiting.runs) <= _RELISTED or intake.faulted or intake.requeued:
        lines.append(prompts.as_text(waiting))
    else:  # the host has their lines from `approve`, and pays for every repeat
        lines.append(f"{plural(len(waiting.runs), 'run')} pending; `status` lists them.\nNext: {waiting.next_step}")
    data = {
        "smoke": iteration.manifest.smoke,
        "taken_in": intake.recorded,
        "pending": len(waiting.runs),
        "errors": errors,
        "probes": [
            {"id": each.id, "verdict": each.verdict, "reason": each.reason} for each in probe_state.results(iteration)
        ],
        "next": waiting.next_step,
        "flags": [{"code": flag.code, "message": flag.message} for flag in raised],
    }
    return Reply("\n".join(lines), data, PENDING if waiting.runs else DONE)


def _probe_lines(iteration: Iteration, *, before_any_run: bool) -> list[str]:
    """How the probes went. A faulty one is cheapest to mend now, before a run is paid for."""
    results = probe_state.results(iteration)
    failed = [each for each in results if each.verdict == "fail"]
    unsettled = [each for each in results if each.verdict not in ("pass", "fail")]
    passed = len(results) - len(failed) - len(unsettled)
    lines = [f"Probes: {passed:,} passed, {len(failed):,} failed, {len(unsettled):,} with no verdict."]
    for label, group, letters in (("failed", failed, 160), ("no verdict", unsettled, 400)):
        lines += [
            f"  {label}, {one_line(each.id)}: {one_line(each.reason, letters)}" for each in group[:_PROBES_LISTED]
        ]
        lines += [f"  and {len(group) - _PROBES_LISTED:,} more, which --json lists"] * (len(group) > _PROBES_LISTED)
    if before_any_run and (failed or unsettled):
        from .approve import again  # slow to import, and seldom needed

        lines.append(
            "Where the skill is at fault, leave the probe as it is. Where the probe is, start no run yet: "
            f"mend it, show the user the change, then {again(iteration, same_scope=True)}"
        )
    return lines


def _returned(word: str) -> tuple[str, Returned]:
    name, seconds, tokens, transcript = (*word.split(",", 3), "", "", "")[:4]
    try:
        known = Returned(float(seconds) if seconds else None, int(tokens) if tokens else None)
    except ValueError:
        known = Returned(seconds=math.nan)
    if not all(0 <= figure < math.inf for figure in (known.seconds or 0, known.tokens or 0)):
        raise ArgumentTypeError(f"{word!r} is not ID,SECONDS,TOKENS. Leave out what you do not know, as in ID,,1050")
    return name, replace(known, transcript=Path(transcript) if transcript else None)
