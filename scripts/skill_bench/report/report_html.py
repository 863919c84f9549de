"""The report as one offline page: bugs, a lift plot, a case-by-run grid, and each answer behind it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Callable, Union

from ..formats.secrets import is_secret_file
from ..model import Answer, CaseId, Item, RunResult
from ..scoring.composite import panels
from ..views import html, plot
from ..views.blocks import Block, Heading, Link, Paragraph, answer_file
from ..views.html import Html, tag
from ..views.text import listed, one_line
from . import bug_text, report_text, sentences, verdict
from .record import Report

# Past these a page would be slow to open, so it links to the answers' files instead of holding them.
MAX_SHEETS, MAX_SHEET_CHARS, MAX_PLOTTED = 100, 20_000, 20
_TONES = {"helps": "pass", "hurts": "fail", "inconclusive": ""}


def run_anchor(result_dir: str) -> str:
    """The id of a run's sheet. It does not change when the report is written again."""
    return result_dir.replace("/", ".")


def anchors(report: Report) -> dict[str, str]:
    """The anchor of each run that the page holds, by result_dir. The candidates' failures come first."""
    candidates = {name for name, arm in report.summary.arms.items() if arm.role == "candidate"}
    valid = [result for result in report.results if result.valid]
    held = sorted(
        valid, key=lambda result: (result.arm not in candidates or _tone(result) == "pass", result.result_dir)
    )
    return {result.result_dir: run_anchor(result.result_dir) for result in held[:MAX_SHEETS]}


def page(report: Report, answer_at: Callable[[str], Answer]) -> str:
    held, results = anchors(report), {result.result_dir: result for result in report.results}

    def target(result_dir: str) -> str:
        return f"#{held[result_dir]}" if result_dir in held else answer_file(result_dir)

    blocks: list[Union[Block, Html]] = [
        tag("p", report_text.scope(report), class_="soft"),
        tag("p", verdict.headline(report), class_=f"lead {verdict.tone(report)}"),
        *map(Paragraph, verdict.alerts(report)),
        *bug_text.blocks(report, target),
        *report_text.lift(report),
        _lift_plot(report),
        *report_text.items(report, target),
        Heading("Every run"),
        Paragraph(
            "Each run's score. Green passed every item, amber has a note, red failed an item. Click one to read it."
        ),
        _grid(report, target),
        *report_text.cases(report),
        *report_text.appendix(report, target),
        *(_sheet(report, results[result_dir], answer_at(result_dir), anchor) for result_dir, anchor in held.items()),
    ]
    return html.page(report_text.title(report), blocks)


def _tone(result: RunResult) -> str:
    verdicts = {outcome.verdict for outcome in result.outcomes}
    return next((tone for tone in ("fail", "error", "ungraded", "pass_with_note") if tone in verdicts), "pass")


def _lift_plot(report: Report) -> Html:
    summary = report.summary
    lifts = {"These cases": summary.lift, "Similar tasks": summary.lift_on_similar_tasks}
    rows = [
        plot.Row(label, found.estimate, sentences.points(found.estimate), found.low, found.high, _TONES[found.verdict])
        for label, found in lifts.items()
        if found
    ]
    rows += [
        plot.Row(f"{case.id} {case.name}" if case.name else f"case {case.id}", case.lift, sentences.points(case.lift))
        for case in summary.cases[:MAX_PLOTTED]
        if case.lift is not None
    ]
    ticks = {step / 2: sentences.points(step / 2) for step in range(-2, 3)}
    return plot.dot_plot("Lift in points, overall and for each case", rows, ticks) if summary.lift else Html()


def _grid(report: Report, target: Callable[[str], str]) -> Html:
    cells: dict[tuple[CaseId, str], list[Html]] = defaultdict(list)
    for result in report.results:
        score = "n/a" if result.score is None else f"{result.score:.0%}"
        chip = html.link(Link(score, target(result.result_dir)), class_=f"chip {_tone(result)}")
        cells[result.case, result.arm].append(chip if result.valid else tag("span", "error", class_="chip"))
    arms = list(report.summary.arms)
    rows = (
        [sentences.case_name(case.id, case.name), *(html.join(cells[case.id, arm]) for arm in arms)]
        for case in report.suite.cases
    )
    return html.table(["Case", *arms], rows)


def _sheet(report: Report, result: RunResult, answer: Answer, anchor: str) -> Html:
    case = next(case for case in report.suite.cases if case.id == result.case)
    cut = "\n[The rest is in answer.md.]" * (len(answer.text) > MAX_SHEET_CHARS)
    withheld = [name for name in answer.files if is_secret_file(name)]
    names = ["answer.md", *[name for name in answer.files if not is_secret_file(name)][:50]]
    body = [
        tag("a", "\u2190 Back to the report", href="#back"),  # no such anchor, so the page stays where it was
        tag("h2", f"{sentences.case_name(case.id, case.name)}, {result.arm} run {result.run}"),
        tag("p", sentences.SMOKE * report.smoke, class_="soft"),
        _verdicts(result, case.items),
        tag("h3", "Prompt"),
        tag("pre", case.prompt[:MAX_SHEET_CHARS]),
        tag("h3", "Answer"),
        tag("pre", answer.text[:MAX_SHEET_CHARS], cut),
        tag("ul", *(tag("li", html.file_link(name, f"{result.result_dir}/outputs/{name}")) for name in names)),
        tag("p", f"Withheld as secret: {listed(withheld)}." * bool(withheld), class_="soft"),
    ]
    return tag("section", tag("main", *body), id=anchor, class_="sheet")


def _verdicts(result: RunResult, items: Sequence[Item]) -> Html:
    texts = {item.id: item.text for item in items}
    marks = {
        panel.item: ". Panel, out of 10: " + ", ".join(f"{lens} {10 * mark:g}" for lens, mark in panel.marks.items())
        for panel in panels(result, items)
    }
    rows: list[Sequence[str]] = [
        [
            tag("span", each.verdict.replace("pass_with_", ""), class_=f"chip {each.verdict}"),
            html.join([
                tag("b", each.item),
                f" {one_line(texts[each.item], 300)}",
                tag("p", one_line(f"{sentences.evidence(each)} {each.reason}", 800), f" ({each.by})", class_="soft"),
                "" if each.value is None else f"Value: {each.value:.2f}{marks.get(each.item, '')}",
            ]),
        ]
        for each in result.outcomes
    ]  # fmt: skip
    return html.table(["Verdict", "Item and evidence"], rows)
