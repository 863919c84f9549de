"""The bugs and probes on the report's page: each bug with the skill's lines at fault, and links to its evidence."""

import shlex
from collections.abc import Iterator
from typing import Optional

from ..bugs.records import Bug, Evidence, ProbeResult, by_standing
from ..bugs.subject import Subject
from ..views import html, prose
from ..views.blocks import Bullets, Link
from ..views.embedding import pane
from ..views.html import Html, Part, remark, tag
from ..views.redaction import Redactor
from ..views.text import command, one_line, plural
from . import bug_text, sentences
from .addresses import Addresses
from .record import Report
from .sentences import MAX_LISTED

_OPEN_CARDS, _OPEN_QUOTES, _CONTEXT_LINES, _CONTEXT_CHARACTERS = 10, 2, 2, 240
_MEANINGS = {
    "observed": "an item failed because of it",
    "reproduced": "a probe fails",
    "masked": "a run worked round it",
    "suspected": "found by reading",
    "cleared": "no longer shown",
    "dismissed": "by the user",
}


def anchor(bug: Bug) -> str:
    return f"bug-{bug.id}"


class BugCards:
    def __init__(self, report: Report, subject: Optional[Subject], addresses: Addresses, redact: Redactor) -> None:
        self._report, self._subject, self._addresses, self._redact = report, subject, addresses, redact

    def parts(self) -> Iterator[Part]:
        assessment = self._report.assessment
        proven, suspected, disputed, closed = by_standing(assessment.bugs)
        yield tag("h2", "Bugs", id="bugs")
        if not proven:
            yield tag("p", "No bug is proven.")
        if not assessment.inspected:
            yield remark(
                "The skill has not been inspected, so causes are not located, and bugs that runs work round are missed."
            )
        for title, bugs in (("", proven), (bug_text.SUSPECTED, suspected), (bug_text.DISPUTED, disputed)):
            yield from [tag("h3", title)] * bool(title and bugs)
            yield from map(self._card, bugs[:_OPEN_CARDS])
            if rest := bugs[_OPEN_CARDS:]:
                yield self._folded(f"{len(rest):,} more", rest)
        if closed:
            yield self._folded(f"{bug_text.CLOSED}: {len(closed):,}", closed)
        if probes := assessment.probes:
            yield tag("h3", f"Probes passed: {sum(probe.verdict == 'pass' for probe in probes)} of {len(probes)}")
            yield from map(self._probe, probes)
        if assessment.notes:
            yield tag("h3", "Limits of the search for bugs")
            yield Bullets(assessment.notes)

    def _folded(self, summary: str, bugs: list[Bug]) -> Html:
        return html.folded(summary, *map(self._card, bugs[:MAX_LISTED]), *map(remark, sentences.more(bugs)))

    def _card(self, bug: Bug) -> Html:
        tone = "fail" if bug.blocks else "pass_with_note" if bug.is_open else "muted"
        meaning = "it may be no fault" if bug.is_disputed else _MEANINGS[bug.status]
        facts = f"{bug_text.location(bug)} \u00b7 {bug.status}: {meaning} \u00b7 {bug.id}"
        quotes = [self._evidence(bug, each) for each in bug.evidence[:MAX_LISTED]]
        rest = [*quotes[_OPEN_QUOTES:], *map(remark, sentences.more(bug.evidence))]
        parts: list[Part] = [
            tag("h3", tag("span", bug.severity, class_="chip"), " ", bug.title),
            remark(facts),
            *(tag("p", text) for text in bug_text.remarks(bug)),
            *([self._lines(bug)] if bug.file else []),
            *quotes[:_OPEN_QUOTES],
        ]
        if rest:
            parts.append(html.folded(plural(len(bug.evidence) - _OPEN_QUOTES, "more quote"), *rest, class_="small"))
        if bug.failures:
            parts.append(self._failures(bug))
        if bug.is_open:
            dismissal = f'{command("overrule", self._report.iteration, "--bug", bug.id)} --reason ""'
            parts.append(html.folded("Not a bug? Dismiss it", html.copyable(dismissal), class_="soft small"))
        return tag("div", html.draw(parts), class_=f"card {tone}", id=anchor(bug))

    def _lines(self, bug: Bug) -> Html:
        """The lines at fault, numbered, with a few on either side. Only the wording, if it is not in the file."""
        text = self._subject.text(bug.file) if self._subject and bug.file else None
        if not text or not bug.line or not self._subject:
            return prose.preformatted(bug_text.wording(bug))
        lines, span = text.split("\n"), self._subject.span(bug.file, bug.wording)
        last, seen = bug.line, len(" ".join(" ".join(lines[: bug.line]).split()))
        while last < len(lines) and seen < span.stop:
            seen += sum(len(word) + 1 for word in lines[last].split())
            last += 1
        numbers = range(
            max(bug.line - _CONTEXT_LINES, 1), min(last + _CONTEXT_LINES, len(text.rstrip().split("\n"))) + 1
        )
        drawn = []
        for number in numbers:
            line = self._redact(lines[number - 1])
            if bug.line <= number <= last:
                drawn.append(tag("mark", line, data_line=number))
            else:
                shown = line if len(line) <= _CONTEXT_CHARACTERS else f"{line[:_CONTEXT_CHARACTERS]}..."
                drawn.append(tag("span", shown, data_line=number))
        return tag("pre", *drawn, class_="lines")

    def _evidence(self, bug: Bug, each: Evidence) -> Html:
        source: str = bug_text.source(each)
        folder = None if each.iteration else self._report.skill_runs.get((each.case, each.run))
        if each.probe and any(probe.id == each.probe for probe in self._report.assessment.probes):
            source = html.link(Link(source, f"#{self._probe_anchor(each.probe)}"))
        elif folder and each.kind == "failure":
            source = html.link(Link(source, self._addresses.run(folder, each.item)))
        elif folder:
            source = html.link(Link(source, f"{self._addresses.run(folder)}.{bug.id}"))
        return tag("blockquote", source, ": ", one_line(self._redact(each.quote), 500))

    def _failures(self, bug: Bug) -> Html:
        links, runs = [], self._report.skill_runs
        for each in bug.failures[:MAX_LISTED]:
            item = self._report.failed_items.get((each.case, each.item))
            folder = runs.get((each.case, each.runs[0])) if each.runs else None
            name = f"case {each.case}, {each.item}"
            link = html.link(Link(name, self._addresses.run(folder, each.item))) if folder else name
            links.append(html.join([link, f". {sentences.pass_counts(item.arms)}." if item else ""]))
        if len(links) == 1:
            return remark("It fails ", links[0])
        cases = plural(len({each.case for each in bug.failures}), "case")
        listing = Bullets([*links, *sentences.more(bug.failures)])
        return html.folded(f"It fails {plural(len(bug.failures), 'item')}, in {cases}", listing, class_="small")

    def _probe_anchor(self, name: str) -> str:
        return f"probe-{[probe.id for probe in self._report.assessment.probes].index(name) + 1}"

    def _probe(self, probe: ProbeResult) -> Html:
        reason = tag("span", " ", one_line(self._redact(probe.reason), 300), class_="soft")
        summary = html.join([tag("span", probe.verdict, class_=f"chip {probe.verdict}"), probe.id, reason])
        status = "" if probe.exit_status is None else f", exit status {probe.exit_status}"
        texts = {f"Command{status}": shlex.join(probe.command), "Output": probe.stdout, "Errors": probe.stderr}
        parts: list[Part] = []
        for title, text in texts.items():
            parts += [tag("h4", title), pane(self._redact(text), render=prose.preformatted)[0]] if text else []
        parts.append(Bullets([f"{each.item}, {each.verdict}: {each.evidence}" for each in probe.outcomes]))
        return html.folded(summary, *parts, class_="grade", id=self._probe_anchor(probe.id))
