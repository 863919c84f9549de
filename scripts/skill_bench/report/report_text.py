"""The report's sections, and its two plain views: terminal text and Markdown."""

from collections.abc import Sequence
from typing import Callable

from ..model import CaseId, Flag, Outcome
from ..scoring.summary import CaseSummary, Finding
from ..views import markdown as md
from ..views.blocks import Block, Bullets, Card, Link, Paragraph, Quote, Table, answer_file, section
from ..views.text import one_line, plural
from . import sentences
from .record import Report

MAX_LISTED, MAX_QUOTES = 200, 3  # report.json holds everything
_IN_TERMINAL = 8

Target = Callable[[str], str]  # from a run's place to the link that opens its answer


def title(report: Report) -> str:
    return f"{report.name}: {'smoke test' if report.smoke else 'bench'}, {report.iteration}"


def scope(report: Report) -> str:
    size = f"{plural(len(report.suite.cases), 'case')}, {plural(report.runs, 'run')} of each in each arm"
    return (
        f"{size}. Model: {', '.join(report.models) or 'unknown'}. Approved {report.created[:10]}, seed {report.seed}."
    )


def terminal(report: Report) -> str:
    summary, lines = report.summary, [sentences.verdict(report)]
    for word, findings in () if report.is_board else (("FAIL", summary.failures), ("NOTE", summary.notes)):
        for finding in findings[:_IN_TERMINAL]:
            first, flaky = finding.outcomes[0], " (flaky)" * (word == "FAIL" and finding.is_flaky)
            lines.append(f"{word} case {finding.case} {finding.item}{flaky}: {one_line(finding.text, 110)}")
            said = f"{one_line(sentences.evidence(first), 160)} {one_line(first.reason, 160)}".strip()
            lines.append(f"  {sentences.tallies(finding.arms)}. Run {first.run}: {said}")
        lines += _more(findings, _IN_TERMINAL)
    lines += [*sentences.left_out(report), *_alike(report), *flag_lines(report.flags), sentences.isolation(report)]
    if summary.grading.spot_check:
        lines.append("Spot-check these grades with the user:")
        lines += [f"  {one_line(_spot(each), 260)}" for each in summary.grading.spot_check[:3]]
    return "\n".join(lines)


def flag_lines(flags: Sequence[Flag]) -> list[str]:
    """The first of each kind is shown, so that one which every run raises does not crowd out the others."""
    firsts = {flag.code: index for index, flag in reversed(list(enumerate(flags)))}
    places = sorted(range(len(flags)), key=lambda index: firsts[flags[index].code] != index)
    shown = (flags[index] for index in sorted(places[:_IN_TERMINAL]))
    lines = [f"FLAG {flag.code}: {one_line(flag.message, 600)}" for flag in shown]
    return [*lines, *_more(flags, _IN_TERMINAL)]


def markdown(report: Report) -> str:
    lead = [Paragraph(sentences.verdict(report)), Paragraph(scope(report))]
    body = [*findings(report, answer_file), *lift(report), *cases(report), *appendix(report, answer_file)]
    return md.document(title(report), [*lead, *body])


def findings(report: Report, target: Target) -> list[Block]:
    summary = report.summary
    return [
        *map(Paragraph, sentences.left_out(report)),
        *section("Failures", *_cards(report, summary.failures, target, "fail")),
        *section("Notes", *_cards(report, summary.notes, target, "pass_with_note")),
        *section("Flags", Bullets([*(flag.message for flag in report.flags[:MAX_LISTED]), *_more(report.flags)])),
    ]


def lift(report: Report) -> list[Block]:
    found, wider = report.summary.lift, report.summary.lift_on_similar_tasks
    if found is None:
        return []
    lines = [f"On these cases: {sentences.lift(found)}, {found.verdict}."]
    if wider:
        lines.append(f"On similar tasks, which is a wider claim: {sentences.lift(wider)}, {wider.verdict}.")
    return section("Lift", Bullets(lines))


def cases(report: Report) -> list[Block]:
    summary = report.summary
    rows = [row for case in summary.cases[:MAX_LISTED] for row in _case_rows(case)]
    flaky = [f"case {each.case} {each.item} ({each.arms[each.arm]})" for each in summary.failures if each.is_flaky]
    remarks = [f"Flaky items, which pass in some runs only: {_listed(flaky)}."] if flaky else []
    return section(
        "Cases",
        Paragraph("A clean run passes every item. pass^k is the chance that k fresh runs are all clean."),
        Table(["Case", "Arm", "Score", "Clean runs", "pass^k"], rows),
        Bullets([*remarks, *_alike(report), *_more(summary.cases)]),
    )


def appendix(report: Report, target: Target) -> list[Block]:
    summary = report.summary
    usage = [
        [
            name,
            str(arm.runs),
            sentences.percent(arm.score),
            sentences.figure(arm.seconds, arm.runs, "{:,.1f}"),
            sentences.tokens(arm),
            sentences.figure(arm.cost, arm.runs, "${:.3f}"),
            sentences.figure(arm.fired, arm.runs, "{:.0%}") if arm.role == "candidate" else "no skill",
        ]
        for name, arm in summary.arms.items()
    ]
    lost = [
        f"case {each.case}, {each.arm} run {each.run}: {'; then '.join(each.faults)}"
        for each in report.results
        if each.faults
    ]
    overruled = [f"{_spot(each.outcome)} (was {each.was}; overruled {each.when})" for each in report.overruled]
    return [
        *section(
            "Time and tokens, mean of a run",
            Table(["Arm", "Runs", "Score", "Seconds", "Tokens", "Cost", "Skill fired"], usage),
            *map(Paragraph, sentences.footprint(report)),
        ),
        *section("How far to trust this", Bullets(sentences.trust(report))),
        *section("Grades to spot-check", Bullets([_spot(each) for each in summary.grading.spot_check])),
        *section("Overruled by the user", Bullets(overruled)),
        *section("Not scored", *_cards(report, summary.unscored, target, "")),
        *section("Harness errors", Bullets([*lost[:MAX_LISTED], *_more(lost)])),
    ]


def _cards(report: Report, found: Sequence[Finding], target: Target, tone: str) -> list[Block]:
    names = {case.id: case.name for case in report.suite.cases}
    places: dict[tuple[CaseId, str, int], str] = {
        (each.case, each.arm, each.run): each.result_dir for each in report.results
    }
    cards: list[Block] = []
    for finding in found[:MAX_LISTED]:
        quotes = [
            Quote(
                Link(f"{each.arm} run {each.run}", target(places[each.case, each.arm, each.run])),
                one_line(sentences.evidence(each), 500),
                one_line(each.reason, 500),
            )
            for each in finding.outcomes[:MAX_QUOTES]
        ]
        marks = ["critical"] * finding.critical + ["flaky"] * (tone == "fail" and finding.is_flaky)
        where = ", ".join([sentences.case_name(finding.case, names[finding.case]), f"item {finding.item}", *marks])
        counts = {finding.arm: finding.arms[finding.arm]} if report.is_board else finding.arms
        cards.append(Card(one_line(finding.text, 300), f"{where}. {sentences.tallies(counts)}.", quotes, tone))
    return [*cards, *map(Paragraph, _more(found))]


def _case_rows(case: CaseSummary) -> list[list[str]]:
    return [
        [
            "" if index else sentences.case_name(case.id, case.name),
            name,
            sentences.percent(arm.score),
            str(arm.clean) if arm.clean.of else "unknown",
            "unknown" if arm.pass_k is None else f"{arm.pass_k:.0%} (k={arm.k})",
        ]
        for index, (name, arm) in enumerate(case.arms.items())
    ]


def _alike(report: Report) -> list[str]:
    alike = [str(case.id) for case in report.summary.cases if case.separates is False]
    return [f"Cases that do not separate the arms: {_listed(alike)}."] if alike else []


def _spot(outcome: Outcome) -> str:
    where = f"case {outcome.case}, {outcome.arm} run {outcome.run}, {outcome.item}"
    return f"{where}: {outcome.verdict} {one_line(sentences.evidence(outcome), 200)} {outcome.reason}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:20]) + (f" and {len(names) - 20:,} more" if len(names) > 20 else "")


def _more(things: Sequence[object], shown: int = MAX_LISTED) -> list[str]:
    return [f"{len(things) - shown:,} more are in report.json."] if len(things) > shown else []
