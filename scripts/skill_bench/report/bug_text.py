"""A report's bugs and probes, as terminal lines and as blocks for Markdown."""

from ..bugs.records import Bug, Evidence, by_standing
from ..formats.secrets import is_secret_file
from ..views.blocks import Block, Bullets, Card, Cell, Link, Quote, Table, Target, section
from ..views.text import listed, one_line, plural
from . import sentences
from .record import Report
from .sentences import IN_TERMINAL, MAX_LISTED, MAX_QUOTES

SUSPECTED, DISPUTED, CLOSED = "Suspected bugs, not proven", "Disputed: these may be no fault", "Cleared and dismissed"
_SHOWN_BY = {"failure": "failed", "probe": "failed", "masked": "worked round it", "followed": "followed it"}


def location(bug: Bug) -> str:
    """Where a bug is in the skill, such as "SKILL.md:12"."""
    if bug.file is None:
        return "cause not located"
    return bug.file if bug.line is None else f"{bug.file}:{bug.line}"


def wording(bug: Bug) -> str:
    """The skill's words at fault, unless they stand in a secret file."""
    return "[withheld: a secret file]" if bug.file and is_secret_file(bug.file) else bug.wording


def remarks(bug: Bug) -> list[str]:
    """A bug's harm, then whatever qualifies it: its note, the author's defence, and a lowered severity."""
    rating = "" if bug.confidence is None else f" (the inspector is {bug.confidence}% sure of the bug)"
    defence = bug.defence and f"In the skill's defence{rating}: {bug.defence}"
    lowered = bug.lowered_from and f"The inspector lowered its severity from {bug.lowered_from}."
    return [text for text in (bug.harm, bug.note, defence, lowered) if text]


def terminal(report: Report) -> list[str]:
    """A few lines for each proven bug, fewer for each suspected or disputed one, and a count of the rest."""
    proven, suspected, disputed, closed = by_standing(report.assessment.bugs)
    lines = []
    for bug in proven[:IN_TERMINAL]:
        lines.append(f"BUG {_label(bug)}")
        if bug.file:
            lines.append(f'  "{one_line(wording(bug), 120)}" {one_line(bug.harm, 140)}'.rstrip())
        for first in bug.evidence[:1]:
            lines.append(f"  {source(first)}: {one_line(first.quote, 180)} {_extent(report, bug)}".rstrip())
    lines += sentences.more(proven, IN_TERMINAL)
    if suspected:
        lines.append("Suspected, and not proven:")
        lines += [f"  {_label(bug)}" for bug in suspected[:IN_TERMINAL]] + sentences.more(suspected, IN_TERMINAL)
    lines += [f"{DISPUTED}."] * bool(disputed)
    for bug in disputed[:IN_TERMINAL]:
        shown = "".join(f"{source(first)}. " for first in bug.evidence[:1])
        lines += [f"  {_label(bug)}", f"    {shown}Defence: {one_line(bug.defence, 180)}"]
    lines += sentences.more(disputed, IN_TERMINAL)
    counts = {status: sum(bug.status == status for bug in closed) for status in ("cleared", "dismissed")}
    lines += [f"{status.capitalize()}: {plural(count, 'bug')}." for status, count in counts.items() if count]
    if probes := report.assessment.probes:
        unsettled = [probe for probe in probes if probe.verdict not in ("pass", "fail")]
        lines.append(f"Probes passed: {sum(probe.verdict == 'pass' for probe in probes)} of {len(probes)}.")
        lines += [f"  {probe.id}, {probe.verdict}: {one_line(probe.reason, 160)}" for probe in unsettled[:IN_TERMINAL]]
    return [*lines, *(one_line(note, 240) for note in report.assessment.notes[:3])]


def blocks(report: Report, target: Target) -> list[Block]:
    """One card for each bug, under a heading for its standing; then the probes."""
    assessment = report.assessment
    titles = ("Bugs", SUSPECTED, DISPUTED, CLOSED)
    found: list[Block] = []
    for title, bugs in zip(titles, by_standing(assessment.bugs)):
        cards = [_card(report, bug, target) for bug in bugs[:MAX_LISTED]]
        found += section(title, *cards, Bullets(sentences.more(bugs)))
    probes = [[probe.id, probe.verdict, one_line(probe.reason, 300)] for probe in assessment.probes[:MAX_LISTED]]
    return [
        *found,
        *section("Probes", Table(["Probe", "Result", "Why"], probes), Bullets(sentences.more(assessment.probes))),
        *section("Limits of the search for bugs", Bullets(assessment.notes[:MAX_LISTED])),
    ]


def detail(bug: Bug) -> str:
    """All that is known of a bug, as plain lines."""
    quotes = [f"{source(each)}: {one_line(each.quote, 400)}" for each in bug.evidence[:MAX_QUOTES]]
    return "\n".join(filter(None, [_label(bug), wording(bug), *remarks(bug), *quotes]))


def _label(bug: Bug) -> str:
    lowered = f", down from {bug.lowered_from}" if bug.lowered_from else ""
    return f"{bug.id} ({bug.severity}{lowered}, {bug.status}, {location(bug)}): {one_line(bug.title, 120)}"


def source(evidence: Evidence) -> str:
    if evidence.probe:
        return f"probe {evidence.probe} {_SHOWN_BY[evidence.kind]}"
    where = f"{evidence.iteration} case {evidence.case} run {evidence.run}".lstrip()
    return f"{where} {_SHOWN_BY[evidence.kind]} {evidence.item}".rstrip()


def _extent(report: Report, bug: Bug) -> str:
    """How much the bug broke: one item's passes in each arm, or a list of the items."""
    if len(bug.failures) > 1:
        items = [f"case {each.case} {each.item}" for each in bug.failures]
        return f"(It fails {plural(len(items), 'item')}: {listed(items, 4)}.)"
    failed = [report.failed_items.get((each.case, each.item)) for each in bug.failures]
    return "".join(f"({'Flaky. ' * item.is_flaky}{sentences.pass_counts(item.arms)}.)" for item in failed if item)


def _card(report: Report, bug: Bug, target: Target) -> Card:
    def linked(evidence: Evidence) -> Cell:
        folder = None if evidence.iteration else report.skill_runs.get((evidence.case, evidence.run))
        return Link(source(evidence), target(folder, evidence.item)) if folder else source(evidence)

    quotes = [Quote(location(bug), one_line(wording(bug), 600))] if bug.file else []
    quotes += [Quote(linked(each), one_line(each.quote, 500)) for each in bug.evidence[:MAX_QUOTES]]
    facts = f"{bug.severity.capitalize()}, {bug.status}, {location(bug)}, id {bug.id}."
    said = [f"{one_line(text, 500).rstrip('.')}." for text in remarks(bug)]
    tone = "fail" if bug.blocks else "pass_with_note" if bug.is_open else ""
    return Card(one_line(bug.title, 300), " ".join([facts, *said, _extent(report, bug)]).rstrip(), quotes, tone)
