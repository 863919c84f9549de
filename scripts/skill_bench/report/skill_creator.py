"""The files that skill-creator's aggregator and review page read.

Those tools take a missing figure for zero and crash on a null, so an unknown figure is left out, and so is
a run that has no score.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Callable, Optional

from ..model import DECIDED, PASSING, Case, CaseId, RunResult, Suite
from ..workspace import files
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH
from . import sentences, verdict
from .record import Report

Document = Mapping[str, object]

_FIGURES: Mapping[str, tuple[Callable[[RunResult], Optional[float]], str]] = {
    "pass_rate": (lambda result: result.score, "{:+.2f}"),
    "time_seconds": (lambda result: result.trace.seconds, "{:+.1f}"),
    "tokens": (lambda result: result.trace.tokens, "{:+.0f}"),
}


def write_metadata(iteration: Iteration) -> None:
    """Labels every folder that holds an answer, or will. The review page crashes if some are labelled and some not.

    That includes the runs of later stages, runs that timed out, and the answers that were withdrawn to faults/.
    """
    ids, labels = _numbers(iteration.suite), dict[str, Document]()
    for run in iteration.plan():
        if not run.given_up or iteration.is_recorded(run):
            case, arm_folder = iteration.case(run.case), run.result_dir.rpartition("/")[0]
            remark = "" if run.stage == BENCH else f"[An extra run, in {run.stage}/, which is in no score.]\n\n"
            label = {**_about(case, ids), "prompt": remark + case.prompt}
            labels.update(dict.fromkeys((arm_folder, arm_folder.rpartition("/")[0]), label))
    if iteration.view("faults").is_dir():
        last = max(ids.values(), default=0) + 1
        labels["faults"] = {"eval_id": last, "prompt": "[A failed or withdrawn try, which is in no score.]"}
    for folder, content in labels.items():
        files.write(f"{iteration.path}/{folder}/eval_metadata.json", json.dumps(content))


def documents(report: Report) -> Iterator[tuple[str, Document]]:
    """Each file's name in the iteration, and its content."""
    cases = {case.id: case for case in report.suite.cases}
    ids, runs = _numbers(report.suite), []
    for result in (each for each in report.results if each.valid):
        case = cases[result.case]
        about = _about(case, ids)
        if result.trace.seconds is not None or result.trace.tokens is not None:
            timing = {"total_duration_seconds": result.trace.seconds, "total_tokens": result.trace.tokens}
            yield f"{result.result_dir}/timing.json", _known(timing)
        if result.score is not None:
            expectations, counts = _graded(case, result)
            label = {"note": sentences.SMOKE} if report.smoke else {}
            yield f"{result.result_dir}/grading.json", {"expectations": expectations, "summary": counts, **label}
            usage = _known({"time_seconds": result.trace.seconds, "tokens": result.trace.tokens})
            identity = {**about, "configuration": result.arm, "run_number": result.run}
            runs.append({**identity, "result": {**counts, **usage}, "expectations": expectations})
    order = list(report.summary.arms)
    runs.sort(key=lambda run: order.index(str(run["configuration"])))
    about_bench = {
        "skill_name": report.name,
        "executor_model": ", ".join(report.models) or "unknown",
        "timestamp": report.created,
        "evals_run": list(ids.values()),
        "runs_per_configuration": report.runs,
    }
    notes = [verdict.in_words(report), *sentences.left_out(report), sentences.isolation(report)]
    yield "benchmark.json", {"metadata": about_bench, "runs": runs, "run_summary": _run_summary(report), "notes": notes}


def _numbers(suite: Suite) -> dict[CaseId, int]:
    """Each case's id or, unless all are numbers, its position. Mixed types of id crash both tools."""
    own: dict[CaseId, int] = {case.id: case.id for case in suite.cases if isinstance(case.id, int)}
    return own if len(own) == len(suite.cases) else {case.id: n for n, case in enumerate(suite.cases, 1)}


def _about(case: Case, ids: Mapping[CaseId, int]) -> Document:
    return {"eval_id": ids[case.id], "eval_name": case.name or str(case.id)}


def _graded(case: Case, result: RunResult) -> tuple[list[Document], Document]:
    texts = {item.id: item.text for item in case.items}
    rows: list[Document] = [
        {
            "text": texts[each.item],
            "passed": each.verdict in PASSING,
            "evidence": f"{each.evidence} {each.reason}".strip(),
        }
        for each in result.outcomes
        if each.verdict in DECIDED
    ]
    passed = sum(row["passed"] is True for row in rows)
    return rows, {"passed": passed, "failed": len(rows) - passed, "total": len(rows), "pass_rate": result.score}


def _run_summary(report: Report) -> Document:
    """Each arm's means and spreads, in the bench's order, and the delta of the two arms that give the lift."""
    arms: dict[str, dict[str, dict[str, float]]] = {}
    for arm in report.summary.arms:
        results = [result for result in report.results if result.arm == arm]
        known = {key: [each for each in map(read, results) if each is not None] for key, (read, _) in _FIGURES.items()}
        totals = [each.trace.tokens for each in results if each.trace.tokens and not each.trace.last_request_only]
        known["tokens"] = [*totals] or known["tokens"]  # as in the report, the two kinds are never averaged together
        arms[arm] = {key: _spread(values) for key, values in known.items() if values}
    delta = {}
    if report.summary.main and report.summary.lift:
        first, second = arms[report.summary.main.first], arms[report.summary.main.second]
        gaps = {key: first[key]["mean"] - second[key]["mean"] for key in first if key in second}
        gaps["pass_rate"] = report.summary.lift.estimate
        delta = {key: _FIGURES[key][1].format(gap) for key, gap in gaps.items()}
    return {**arms, "delta": delta}


def _spread(values: Sequence[float]) -> dict[str, float]:
    deviation = stdev(values) if len(values) > 1 else 0.0
    return {"mean": fmean(values), "stddev": deviation, "min": min(values), "max": max(values)}


def _known(figures: Mapping[str, Optional[float]]) -> dict[str, float]:
    return {key: value for key, value in figures.items() if value is not None}
