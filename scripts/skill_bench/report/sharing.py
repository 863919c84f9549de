"""The page and badge for buyers. They are built from counts and figures, and from no text of the skill or the set."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..bugs.records import SEVERITIES, Bug
from ..errors import BenchError
from ..model import WITH_SKILL
from ..views import badge, html
from ..views.blocks import Bullets, Heading, Paragraph, Table, section
from ..views.html import Html, Part, tag
from ..views.text import one_line, plural
from ..workspace import files
from ..workspace.iteration import Iteration
from ..workspace.layout import is_approved, iterations
from . import redacting, report_html, report_text, sentences, verdict
from .record import Report

PAGE, BADGE = "index.html", "badge.svg"
NOT_SHOWN = (
    "Whoever published this chose the cases and ran the bench. Nobody else has checked it.",
    "It holds for these cases, this model and these exact files. Other tasks, models and versions may do otherwise.",
    "It is no review of security, and a bench cannot show that no bug is left.",
    "The skill's files, the prompts, the answer key and the answers are withheld.",
)


def publish(folder: Path, iteration: Iteration, contents: Mapping[str, str]) -> Path:
    """Writes the files into a folder that is safe to publish, and returns the page."""
    folder = folder.resolve()
    if any(map(is_approved, (folder, *folder.parents))) or iteration.path.is_relative_to(folder):
        raise BenchError(
            f"--share {folder} would publish a workspace, with its skill and key. Name a folder of its own."
        )
    if (folder / PAGE).exists():
        is_ours = html.GENERATOR.encode() in (folder / PAGE).read_bytes()
    else:
        is_ours = not any((folder / name).exists() for name in contents)
    if not is_ours:
        raise BenchError(f"--share {folder} would replace files that Skill Bench did not write. Name another folder.")
    for name, content in contents.items():
        files.write(folder / name, content)
    return folder / PAGE


def of_report(report: Report, iteration: Iteration) -> dict[str, str]:
    """The page and the badge, by file name."""
    redact = redacting.redactor(iteration)
    name, said = redact(report.name), [*limits(report, iteration)]
    bugs = report.assessment.bugs
    counts = [
        [
            label,
            *(
                str(sum(bug.severity == severity and _standing(bug) == label for bug in bugs))
                for severity in SEVERITIES
            ),
        ]
        for label in ("Open, proven", "Open, suspected", "Dismissed by the author", "Cleared")
    ]
    facts = [
        ["Skill", name],
        ["Hash of its files", tag("code", iteration.arm(WITH_SKILL).digest, style="overflow-wrap:anywhere")],
        ["Model", ", ".join(report.models) or "unknown"],
        ["Date", report.created[:10]],
        ["Size", f"{plural(len(report.suite.cases), 'case')}, {plural(len(report.results), 'run')} in all"],
    ]
    parts: list[Part] = [
        tag("p", report_text.scope(report), class_="soft"),
        tag("p", verdict.standing(report), class_=f"lead {verdict.tone(report)}"),
        *([tag("div", html.draw([Bullets(said)]), class_="card pass_with_note")] if said else []),
        Heading("Scores and lift"),
        Paragraph(verdict.lift_line(report)),
        *report_html.lift_figures(report),
        *section("Bugs", Table(["", *map(str.capitalize, SEVERITIES)], counts)),
        *section("What was benched", Table([], facts), *map(Paragraph, sentences.footprint(report))),
        *section("How it was graded", Bullets(grading(report))),
        *section("What this does not show", Bullets(NOT_SHOWN)),
    ]
    page = html.page(f"{name}: bench result", [Html(redact(html.draw(parts)))], scripted=False)
    scope = redact(" ".join([report_text.scope(report), *said]))
    return {PAGE: page, BADGE: badge.draw(one_line(name, 40), _badge_message(report), verdict.tone(report), scope)}


def limits(report: Report, iteration: Iteration) -> Iterator[str]:
    """All that makes a result weaker than it looks."""
    yield from verdict.alerts(report, name_cases=False)
    if report.overruled_count:
        raised = sum(each.was == "fail" and each.outcome.verdict != "fail" for each in report.overruled)
        yield f"The author overruled {plural(report.overruled_count, 'verdict')}: {raised} from a failure to a pass."
    if dismissed := sum(bug.status == "dismissed" for bug in report.assessment.bugs):
        yield f"The author dismissed {plural(dismissed, 'bug')}."
    if still_open := sum(bug.is_open for bug in report.assessment.bugs):
        yield f"Still open: {plural(still_open, 'bug')}."
    if lowered := sum(bug.is_open and bool(bug.lowered_from) for bug in report.assessment.bugs):
        yield f"The inspector lowered the severity of {plural(lowered, 'open bug')}."
    arms = {} if report.is_board else report.summary.arms  # a board has its own words for these
    yield from (f"Left out of {name}'s score: {sentences.gaps(arm)}." for name, arm in arms.items() if arm.has_gaps)
    if flags := Counter(flag.code for flag in report.flags):
        yield f"Flags raised: {', '.join(f'{code} ({count:,})' for code, count in flags.items())}."
    if others := _other_benches(iteration):
        yield f"The same files were benched {plural(others, 'other time')} in this workspace. This is only one result."


def grading(report: Report) -> list[str]:
    counts = report.summary.grading
    decided = f"Code decided {plural(counts.by_code, 'verdict')}, and model graders {counts.by_graders:,}."
    partial = ["The graders' blinding was partial: the arms' answers differed in style."]
    return [sentences.isolation(report), decided, *partial * bool(report.packets.blinding_leaks)]


def _standing(bug: Bug) -> str:
    if bug.is_open:
        return "Open, proven" if bug.proven else "Open, suspected"
    return "Cleared" if bug.status == "cleared" else "Dismissed by the author"


def _badge_message(report: Report) -> str:
    """Readiness, the score and the lift, with every reason to doubt them: a badge is seen far from its page."""
    skill, lift, bugs = report.summary.arms[WITH_SKILL], report.summary.lift, report.assessment.bugs
    kinds = {"smoke test": report.smoke, "quick": report.quick, "partial": report.partial, "imported": report.imported}
    said = [kind for kind, applies in kinds.items() if applies]
    said += [report.assessment.readiness.replace("_", " "), sentences.arm_score(skill)]
    if lift:
        said.append(
            "lift inconclusive" if lift.verdict == "inconclusive" else f"lift {sentences.points(lift.estimate)}"
        )
    still_open, dismissed = sum(bug.is_open for bug in bugs), sum(bug.status == "dismissed" for bug in bugs)
    said += [plural(still_open, "open bug")] * bool(still_open) + [f"{dismissed} dismissed"] * bool(dismissed)
    return ", ".join([*said, *[f"{report.overruled_count} overruled"] * bool(report.overruled_count)])


def _other_benches(iteration: Iteration) -> int:
    """How many other reported iterations had exactly these skills, so that a lucky one cannot pass for the only one."""

    def digests(each: Iteration) -> set[str]:
        return {arm.digest for arm in each.manifest.arms if arm.role == "candidate"}

    count = 0
    for path in iterations(iteration.root):
        if path != iteration.path and (path / "report.json").exists():
            with suppress(BenchError):
                count += digests(Iteration(path)) == digests(iteration)
    return count
