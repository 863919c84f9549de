"""The report as JSON. Each key here is a promise, so none follows from an internal name."""

from typing import Optional

from ..model import Outcome
from ..scoring.statistics import Lift
from ..scoring.summary import ArmSummary, CaseSummary, Finding, value_of
from ..skills.footprint import Footprint
from . import sentences
from .record import Report


def data(report: Report) -> dict[str, object]:
    summary, packets, agreement = report.summary, report.packets, report.summary.grading.agreement
    return {
        "skill": report.name,
        "summary": sentences.verdict(report),
        "smoke": report.smoke,
        "models": report.models,
        "arms": {name: arm_data(each) for name, each in summary.arms.items()},
        "lift": _lift(summary.lift),
        "lift_on_similar_tasks": _lift(summary.lift_on_similar_tasks),
        "failures": [{**_finding(each), "flaky": each.is_flaky} for each in summary.failures],
        "notes": [_finding(each) for each in summary.notes],
        "unscored": [_finding(each) for each in summary.unscored],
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
            "tells": packets.tells,
            "spot_check": [outcome(each) for each in summary.grading.spot_check],
        },
        "overrules": [{**outcome(each.outcome), "was": each.was, "when": each.when} for each in report.overruled],
        "footprint": footprint_data(report.footprint),
        "earlier_footprint": footprint_data(report.earlier_footprint),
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


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "case": finding.case,
        "item": finding.item,
        "text": finding.text,
        "arms": {name: {"passed": counts.passed, "of": counts.of} for name, counts in finding.arms.items()},
        "outcomes": [outcome(each) for each in finding.outcomes],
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
