"""The report's sections, and its two plain views: terminal text and Markdown."""

from collections.abc import Sequence

from ..model import OLD_SKILL, Flag, Outcome
from ..scoring.summary import CaseSummary, ItemSummary
from ..views import markdown as md
from ..views.blocks import Block, Bullets, Card, Link, Paragraph, Quote, Table, Target, answer_file, section
from ..views.text import listed, one_line, plural
from . import bug_text, section_effects, sentences, verdict, version_changes
from .record import Overruled, Report
from .sentences import IN_TERMINAL, MAX_LISTED, MAX_QUOTES, more

_NOTES_IN_TERMINAL = 3


def title(report: Report) -> str:
    return f"{report.name}: {'smoke test' if report.smoke else 'bench'}, {report.iteration}"


def scope(report: Report) -> str:
    is_uneven = len(report.results) < len(report.suite.cases) * len(report.summary.arms) * report.runs
    runs = "up to " * is_uneven + plural(report.runs, "run")
    size = f"{plural(len(report.suite.cases), 'case')}, {runs} of each in each arm"
    return (
        f"{size}. Model: {', '.join(report.models) or 'unknown'}. Approved {report.created[:10]}, seed {report.seed}."
    )


def terminal(report: Report) -> str:
    """The report in short, since a host pays for every line: readiness, bugs, the lift, then the caveats."""
    summary = report.summary
    lines = [verdict.headline(report), *verdict.alerts(report), *bug_text.terminal(report), verdict.lift_line(report)]
    lines += [*version_changes.terminal(report), *section_effects.terminal(report.sections)]
    notes = () if report.is_board else summary.notes
    for note in notes[:_NOTES_IN_TERMINAL]:
        first = note.outcomes[0]
        said = f"{one_line(sentences.evidence(first), 160)} {one_line(first.reason, 160)}".strip()
        lines.append(f"NOTE case {note.case} {note.item}, run {first.run}: {said}")
    lines += more(notes, _NOTES_IN_TERMINAL)
    lines += [*sentences.left_out(report), *_alike(report), *flag_lines(report.flags), sentences.isolation(report)]
    if summary.grading.spot_check:
        lines.append("Spot-check these grades with the user:")
        lines += [f"  {one_line(_spot(each), 260)}" for each in summary.grading.spot_check[:3]]
    return "\n".join(lines)


def flag_lines(flags: Sequence[Flag]) -> list[str]:
    """A few flags as lines. Each kind comes once before any comes twice, so that none crowds out the others."""
    firsts = {flag.code: index for index, flag in reversed(list(enumerate(flags)))}
    order = sorted(range(len(flags)), key=lambda index: firsts[flags[index].code] != index)
    shown = (flags[index] for index in sorted(order[:IN_TERMINAL]))
    lines = [f"FLAG {flag.code}: {one_line(flag.message, 600)}" for flag in shown]
    return [*lines, *more(flags, IN_TERMINAL)]


def markdown(report: Report) -> str:
    lead = map(Paragraph, [verdict.headline(report), *verdict.alerts(report), scope(report)])
    body = [*bug_text.blocks(report, answer_file), *lift(report), *version_changes.blocks(report)]
    body += [*section_effects.blocks(report.sections), *failed_items(report, answer_file)]
    body += [*noted_items(report, answer_file), *cases(report), *usage(report), *trust(report, answer_file)]
    return md.document(title(report), [*lead, *body])


def failed_items(report: Report, target: Target) -> list[Block]:
    return section("Failed items", *_cards(report, report.summary.failures, target, "fail"))


def noted_items(report: Report, target: Target) -> list[Block]:
    return section("Notes", *_cards(report, report.summary.notes, target, "pass_with_note"))


def lift(report: Report) -> list[Block]:
    """The scores and the lift, the wider claim, the skill against any further arms, and what was left out."""
    summary, lines = report.summary, []
    if wider := summary.lift_on_similar_tasks:
        lines.append(f"On similar tasks, which is a wider claim: {sentences.lift(wider)}, {wider.verdict}.")
    for other in summary.comparisons[1:]:
        found = other.here.lift
        said = f"{sentences.lift(found)}, {found.verdict}" if found else other.here.mismatch or "no lift"
        lines.append(f"Against {other.second}: {said}.")
    return section("Lift", Paragraph(verdict.lift_line(report)), Bullets([*lines, *sentences.left_out(report)]))


def cases(report: Report) -> list[Block]:
    summary = report.summary
    rows = [row for case in summary.cases[:MAX_LISTED] for row in _case_rows(case)]
    return section(
        "Cases",
        Paragraph("A clean run passes every item. pass^k is the chance that k fresh runs are all clean."),
        Table(["Case", "Arm", "Score", "Clean runs", "pass^k"], rows),
        Bullets([*case_remarks(report), *more(summary.cases)]),
    )


def case_remarks(report: Report) -> list[str]:
    """The items that are flaky, and the cases on which the arms do alike."""
    flaky = [
        f"case {each.case} {each.item} ({each.arms[each.arm]})" for each in report.summary.failures if each.is_flaky
    ]
    return [f"Flaky items, which pass in some runs only: {listed(flaky)}."] * bool(flaky) + _alike(report)


def usage(report: Report) -> list[Block]:
    summary = report.summary
    rows = [
        [
            name,
            str(arm.runs),
            sentences.arm_score(arm),
            sentences.figure(arm.seconds, arm.runs, "{:,.1f}"),
            sentences.tokens(arm),
            sentences.figure(arm.cost, arm.runs, "${:.3f}"),
            sentences.figure(arm.fired, arm.runs, "{:.0%}")
            if arm.role == "candidate" or name == OLD_SKILL
            else "no skill",
        ]
        for name, arm in summary.arms.items()
    ]
    table = Table(["Arm", "Runs", "Score", "Seconds", "Tokens", "Cost", "Skill fired"], rows)
    return section("Time and tokens, mean of a run", table, *map(Paragraph, sentences.footprint(report)))


def trust(report: Report, target: Target) -> list[Block]:
    """How the bench was run and graded, then each reason to doubt it."""
    summary = report.summary
    lost = [
        f"case {each.case}, {each.arm} run {each.run}: {'; then '.join(each.faults)}"
        for each in report.results
        if each.faults
    ]
    spot = [_quote(report, each, target, _grade_name(each)) for each in summary.grading.spot_check]
    return [
        *section("How far to trust this", Bullets(sentences.trust(report))),
        *section("Flags", Bullets([*(flag.message for flag in report.flags[:MAX_LISTED]), *more(report.flags)])),
        *section("Grades to spot-check", *[Card("Read these.", "Overrule any that is wrong.", spot)] * bool(spot)),
        *section("Overruled by the user", *(_overruled(report, each, target) for each in report.overruled)),
        *section("Not scored", *_cards(report, summary.unscored, target, "")),
        *section("Harness errors", Bullets([*lost[:MAX_LISTED], *more(lost)])),
    ]


def _cards(report: Report, found: Sequence[ItemSummary], target: Target, tone: str) -> list[Block]:
    names = {case.id: case.name for case in report.suite.cases}
    cards: list[Block] = []
    for item in found[:MAX_LISTED]:
        quotes = [_quote(report, each, target, f"{each.arm} run {each.run}") for each in item.outcomes[:MAX_QUOTES]]
        marks = ["critical"] * item.critical + ["flaky"] * (tone == "fail" and item.is_flaky)
        where = ", ".join([sentences.case_name(item.case, names[item.case]), f"item {item.item}", *marks])
        counts = {item.arm: item.arms[item.arm]} if report.is_board else item.arms
        cards.append(Card(one_line(item.text, 300), f"{where}. {sentences.pass_counts(counts)}.", quotes, tone))
    return [*cards, *map(Paragraph, more(found))]


def _quote(report: Report, outcome: Outcome, target: Target, source: str) -> Quote:
    folder = report.result_dirs.get((outcome.case, outcome.arm, outcome.run))
    said = one_line(sentences.evidence(outcome), 500), one_line(outcome.reason, 500)
    return Quote(Link(source, target(folder, outcome.item)) if folder else source, *said)


def _overruled(report: Report, overrule: Overruled, target: Target) -> Card:
    """An overrule with both reasons: the user's, and the one that it replaced."""
    first = (
        [_quote(report, overrule.replaced, target, f"First graded by {overrule.replaced.by}")]
        if overrule.replaced
        else []
    )
    detail = f"It was {overrule.was}; overruled {overrule.when[:10]}."
    return Card(_grade_name(overrule.outcome), detail, [*first, Quote("The user's reason", overrule.outcome.reason)])


def _case_rows(case: CaseSummary) -> list[list[str]]:
    return [
        [
            "" if index else sentences.case_name(case.id, case.name),
            name,
            sentences.percent(arm.score),
            str(arm.clean) if arm.clean.of else "unknown",
            sentences.pass_power(arm),
        ]
        for index, (name, arm) in enumerate(case.arms.items())
    ]


def _alike(report: Report) -> list[str]:
    alike = [str(case.id) for case in report.summary.cases if case.separates is False]
    return [f"Cases that do not separate the arms: {listed(alike)}."] if alike else []


def _grade_name(outcome: Outcome) -> str:
    return f"case {outcome.case}, {outcome.arm} run {outcome.run}, {outcome.item}: {outcome.verdict}"


def _spot(outcome: Outcome) -> str:
    return f"{_grade_name(outcome)} {one_line(sentences.evidence(outcome), 200)} {outcome.reason}"
