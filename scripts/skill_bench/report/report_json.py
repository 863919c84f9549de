"""The report as JSON. Each key here is a promise, so none follows from an internal name."""

from typing import Optional

from ..bugs.records import Bug, ProbeResult
from ..model import Outcome
from ..scoring.counts import value_of
from ..scoring.statistics import Lift
from ..scoring.summary import ArmComparison, ArmSummary, CaseSummary, ItemSummary
from ..skills.footprint import Footprint
from . import bug_text, section_effects, sentences, verdict, version_changes
from .record import Report


def data(report: Report) -> dict[str, object]:
    summary, packets, agreement = report.summary, report.packets, report.summary.grading.agreement
    return {
        "skill": report.name,
        "readiness": None if report.is_board else report.assessment.readiness,
        "summary": verdict.in_words(report),
        "bugs": [bug_data(bug) for bug in report.assessment.bugs],
        "probes": [_probe(probe) for probe in report.assessment.probes],
        "inspected": report.assessment.inspected,
        "inspection_notes": report.assessment.notes,
        "smoke": report.smoke,
        "quick": report.quick,
        "partial": report.partial,
        "imported": report.imported or None,
        "models": report.models,
        "arms": {name: arm_data(each) for name, each in summary.arms.items()},
        "lift": _lift(summary.lift),
        "lift_on_similar_tasks": _lift(summary.lift_on_similar_tasks),
        "comparisons": [_comparison(each) for each in summary.comparisons],
        "failures": [{**_item(each), "flaky": each.is_flaky} for each in summary.failures],
        "notes": [_item(each) for each in summary.notes],
        "unscored": [_item(each) for each in summary.unscored],
        "cases": [_case(case) for case in summary.cases],
        "flags": [{"code": flag.code, "message": flag.message} for flag in report.flags],
        "isolation": sentences.isolation(report),
        "grading": {
            "by_code": summary.grading.by_code,
            "by_graders": summary.grading.by_graders,
            "on_absence": summary.grading.on_absence,
            "packets": packets.total,
            "packets_ungraded": packets.ungraded,
            "refusals": packets.refusals,
            "controls": packets.controls,
            "agreement": agreement and agreement.passed / agreement.of,
            "tells": packets.blinding_leaks,
            "spot_check": [outcome(each) for each in summary.grading.spot_check],
        },
        "overrules": [{**outcome(each.outcome), "was": each.was, "when": each.when} for each in report.overruled],
        "footprint": footprint_data(report.footprint),
        "earlier_footprint": footprint_data(report.earlier_footprint),
        **version_changes.data(report),
        **section_effects.data(report.sections),
    }


def bug_data(bug: Bug) -> dict[str, object]:
    evidence = [
        {"kind": each.kind, "quote": each.quote, "case": each.case, "run": each.run}
        | {"item": each.item or None, "probe": each.probe or None, "iteration": each.iteration or None}
        for each in bug.evidence
    ]
    return {
        "id": bug.id,
        "title": bug.title,
        "severity": bug.severity,
        "status": bug.status,
        "file": bug.file,
        "line": bug.line,
        "wording": bug_text.wording(bug),
        "harm": bug.harm,
        "evidence": evidence,
        "failures": [{"case": each.case, "item": each.item, "runs": each.runs} for each in bug.failures],
        "probes": bug.probes,
        "note": bug.note,
        "confidence": bug.confidence,
        "defence": bug.defence or None,
        "lowered_from": bug.lowered_from,
    }


def _probe(probe: ProbeResult) -> dict[str, object]:
    return {"id": probe.id, "verdict": probe.verdict, "reason": probe.reason, "exit_status": probe.exit_status}


def _comparison(comparison: ArmComparison) -> dict[str, object]:
    return {
        "arm": comparison.first,
        "against": comparison.second,
        "lift": _lift(comparison.here.lift),
        "gaps_matter": comparison.here.gaps_matter,
        "mismatch": comparison.here.mismatch or None,
        "one_sided": [{"case": case, "item": item} for case, item in sorted(comparison.one_sided, key=str)],
    }


def outcome(each: Outcome) -> dict[str, object]:
    where = {"case": each.case, "arm": each.arm, "run": each.run, "item": each.item}
    said = {"verdict": each.verdict, "value": each.value, "evidence": each.evidence, "reason": each.reason}
    return {**where, **said, "by": each.by, "absent": each.absent}


def arm_data(arm: ArmSummary) -> dict[str, object]:
    return {
        "role": arm.role,
        "runs": arm.runs,
        "score": arm.score,
        "range": {"low": arm.worst, "high": arm.best},
        "failed_runs": arm.failed_runs,
        "reused_runs": arm.reused_runs,
        "errors": arm.errors,
        "ungraded": arm.ungraded,
        "seconds": value_of(arm.seconds),
        "tokens": value_of(arm.tokens),
        "tokens_last_request_only": arm.tokens_last_request_only,
        "cost": value_of(arm.cost),
        "fired": value_of(arm.fired),
    }


def _lift(lift: Optional[Lift]) -> Optional[dict[str, object]]:
    if lift is None:
        return None
    return {"estimate": lift.estimate, "low": lift.low, "high": lift.high, "verdict": lift.verdict}


def _item(item: ItemSummary) -> dict[str, object]:
    return {
        "case": item.case,
        "item": item.item,
        "text": item.text,
        "arms": {name: {"passed": counts.passed, "of": counts.of} for name, counts in item.arms.items()},
        "outcomes": [outcome(each) for each in item.outcomes],
    }


def _case(case: CaseSummary) -> dict[str, object]:
    arms = {
        name: {"score": arm.score, "passed": arm.clean.passed, "of": arm.clean.of, "k": arm.k, "pass_k": arm.pass_k}
        for name, arm in case.arms.items()
    }
    return {"id": case.id, "name": case.name, "arms": arms, "lift": case.lift, "separates": case.separates}


def footprint_data(footprint: Optional[Footprint]) -> Optional[dict[str, object]]:
    keys = ("skill_count", "resident_tokens", "activation_tokens_max", "bundle_tokens", "footprint_band")
    return {key: getattr(footprint, key) for key in keys} if footprint else None
