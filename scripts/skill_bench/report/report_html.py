"""The report as an offline page: readiness and bugs, the lift, the grid of runs, and how far to trust it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ..bugs.subject import Subject
from ..formats.secrets import mask
from ..model import CaseId, RunResult
from ..scoring.summary import CaseSummary
from ..views import html, plot
from ..views.blocks import Heading, Link
from ..views.html import Html, Part, remark, tag
from ..views.redaction import Redactor
from ..workspace.files import encoded
from ..workspace.iteration import Iteration
from . import (
    addresses,
    bug_cards,
    redacting,
    report_text,
    run_views,
    section_effects,
    sentences,
    verdict,
    version_changes,
)
from .addresses import REPORT, Addresses
from .record import Report

_TONES = {"helps": "pass", "hurts": "fail", "inconclusive": "muted"}
_RunsByCase = Mapping[CaseId, Sequence[RunResult]]


def pages(report: Report, iteration: Iteration) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file: any further files of runs, and then report.html."""
    redact, runs = redacting.redactor(iteration), defaultdict(list)
    order = list(report.summary.arms)
    for result in sorted(report.results, key=lambda each: (order.index(each.arm), each.run)):
        runs[result.case].append(result)
    files = Addresses(iteration).files
    failing = {failure.case for failure in report.summary.failures}
    for name in reversed(dict.fromkeys([REPORT, *(files[case] for case in runs)])):
        here = Addresses(iteration, name)
        if name == REPORT:
            front = _front(report, iteration, here, redact, runs)
        else:
            front = [tag("p", "This file holds further runs of ", html.link(Link("the report", REPORT)), ".")]
        start = html.page(redact(report_text.title(report)), [Html(mask(redact(html.draw(front))))])
        sheets = run_views.Sheets(report, iteration, here, redact, name)
        cases = [case for case in report.suite.cases if files[case.id] == name and case.id in runs]
        by_need = sorted(cases, key=lambda case: case.id not in failing)  # they get the room for files first
        drawn = {case.id: encoded(sheets.sheet(case, runs[case.id])) for case in by_need}
        yield name, b"".join([encoded(start), *(drawn.pop(case.id) for case in cases)])


def lift_figures(report: Report) -> list[Part]:
    """Each arm's score and the lift as large figures, and the lift's intervals as a plot."""
    summary = report.summary
    figures = [(sentences.percent(arm.score), name, "") for name, arm in summary.arms.items()]
    if not summary.lift:
        return [html.tiles(figures)]
    figures.append((sentences.points(summary.lift.estimate), "lift, in points", _TONES[summary.lift.verdict]))
    lifts = {"On these cases": summary.lift, "On similar tasks": summary.lift_on_similar_tasks}
    rows = [
        plot.Row(label, found.estimate, sentences.points(found.estimate), found.low, found.high, _TONES[found.verdict])
        for label, found in lifts.items()
        if found
    ]
    ticks = {step / 2: sentences.points(step / 2) for step in range(-2, 3)}
    return [html.tiles(figures), plot.dot_plot("Lift in points, with its 95% interval", rows, ticks)]


def _front(report: Report, iteration: Iteration, here: Addresses, redact: Redactor, runs: _RunsByCase) -> list[Part]:
    subject = Subject(iteration) if iteration.has_subject else None
    lift = report_text.lift(report)[1:]
    sections = {"Bugs": "bugs"} if subject else {}
    sections |= {"Scores": "scores", "Runs": "runs", "Trust": "trust", "Cost": "cost"}
    return [
        tag("p", report_text.scope(report), class_="soft"),
        html.navigation(
            [*(Link(name, f"#{anchor}") for name, anchor in sections.items()), *addresses.related(iteration)]
        ),
        _banner(report),
        *(tag("p", each, class_="card pass_with_note") for each in verdict.alerts(report)),
        *(bug_cards.BugCards(report, subject, here, redact).parts() if subject else ()),
        tag("h2", "Scores and lift", id="scores"),
        *lift[:1],
        *lift_figures(report),
        *lift[1:],
        *version_changes.blocks(report),
        *section_effects.blocks(report.sections),
        tag("h2", "Every run", id="runs"),
        remark(
            "Click a score to read its run. Green passed every item, amber has a note, red (\u00d7) failed an item, "
            "and grey lacks a verdict. pass^k is the chance that k fresh runs all pass every item."
        ),
        _grid(report, here, runs),
        *map(remark, report_text.case_remarks(report)),
        *_folded(report_text.failed_items(report, here.run), len(report.summary.failures)),
        *_folded(report_text.noted_items(report, here.run), len(report.summary.notes)),
        tag("h2", "How far to trust this", id="trust"),
        *(
            tag("h3", each.text) if isinstance(each, Heading) else each
            for each in report_text.trust(report, here.run)[1:]
        ),
        tag("h2", "Time and tokens, mean of a run", id="cost"),
        *report_text.usage(report)[1:],
    ]


def _banner(report: Report) -> Html:
    """The headline, in the colour of readiness, and the worst bug that is proven."""
    worst = [bug for bug in report.assessment.bugs if bug.proven][:1]
    links = (html.link(Link(f"{bug.title} ({bug.severity})", f"#{bug_cards.anchor(bug)}")) for bug in worst)
    below = (tag("span", "Worst: ", link, class_="small") for link in links)
    return tag("p", verdict.headline(report), *below, class_=f"lead {verdict.tone(report)}")


def _folded(section: Sequence[Part], count: int) -> list[Html]:
    """A section behind its heading, for those that repeat item by item what the bugs and the grid have said."""
    return [html.folded(f"{each.text}: {count:,}", *section[1:]) for each in section[:1] if isinstance(each, Heading)]


def _grid(report: Report, here: Addresses, runs: _RunsByCase) -> Html:
    arms, has_lift = list(report.summary.arms), report.summary.lift is not None
    subject = None if report.is_board else report.subjects[0]

    def row(case: CaseSummary) -> Html:
        name = html.link(Link(f"{case.id}. {case.name}" if case.name else f"case {case.id}", here.case(case.id)))
        cells = [tag("td", name)]
        for arm in arms:
            chips = (run_views.chip(each, here.run(each.result_dir)) for each in runs[case.id] if each.arm == arm)
            cells.append(tag("td", *chips, class_=report.summary.arms[arm].role + " together" * (report.runs <= 5)))
        if has_lift:
            cells.append(tag("td", "" if case.lift is None else sentences.points(case.lift), class_="lift"))
            cells.append(tag("td", "" if case.lift is None else plot.bar(case.lift), class_="wide"))
        if subject:
            cells.append(tag("td", sentences.pass_power(case.arms[subject]), class_="wide short"))
        return tag("tr", *cells)

    head = [tag("th", name) for name in ["Case", *arms]] + [tag("th", "Lift", class_="lift")] * has_lift
    head += [tag("th", name, class_="wide") for name in [""] * has_lift + ["pass^k"] * bool(subject)]
    rows = (row(case) for case in report.summary.cases if runs.get(case.id))
    return tag("div", tag("table", tag("tr", *head), *rows), class_="scroll grid")
