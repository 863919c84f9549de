"""The view of each run: its task, its grades, its answer with the quotes marked, its files and its tool calls.

A case is one sheet, which holds the task once and all of its runs. page.css shows the run that the address names,
with one of the other arm beside it. Thousands are drawn, so the parts that repeat are f-strings.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Optional

from ..formats.secrets import Masker, is_secret_file
from ..grading.parts import RENDERED
from ..model import BY_CODE, BY_USER, QUESTION, Answer, Case, Item, Outcome, RunResult, ToolCall
from ..scoring.composite import panels
from ..views import html, prose
from ..views.blocks import Link
from ..views.embedding import Embedder, pane
from ..views.html import Html, escaped, remark, tag
from ..views.marks import Mark
from ..views.redaction import Redactor
from ..views.text import command, plural, quoted
from ..workspace.iteration import Iteration
from . import sentences
from .addresses import REPORT, Addresses
from .record import Report

MAX_CALL_CHARACTERS = 4_000  # of a tool call's input, and of its result
_FILES_OPEN = 6  # later files wait for a click
_QUOTED_BY_CODE = re.compile(r' in "(.+?)"(?=[;,.] |\.?$)', re.S)
_NAMING_KEYS = ("file_path", "path", "notebook_path", "command", "glob")
_LABELS = {"pass_with_note": "note"}


def tone(result: RunResult) -> str:
    """The worst verdict of a run."""
    verdicts = {outcome.verdict for outcome in result.outcomes}
    return next((each for each in ("fail", "error", "ungraded", "pass_with_note") if each in verdicts), "pass")


def chip(result: RunResult, address: str) -> Html:
    """A run's score, as a link. One that failed an item also has a cross, for those who cannot see its colour."""
    worst = tone(result)
    score = "lost" if not result.valid else "n/a" if result.score is None else f"{result.score:.0%}"
    cross = "&times;" * (worst == "fail")
    return Html(f'<a class="chip {worst}" href="{address}" title="run {result.run}">{cross}{score}</a>')


def quotes_of(outcome: Outcome) -> list[str]:
    """The answer's own words in an outcome's evidence."""
    if outcome.by_grader and not outcome.evidence.startswith("Gives "):  # code words a figure that a grader read
        return [outcome.evidence]
    return _QUOTED_BY_CODE.findall(outcome.evidence) or [outcome.evidence] * (outcome.by != BY_CODE)


def _overrule_start(iteration: Iteration, each: Outcome) -> str:
    """The start of the command that overrules one of a run's grades. It names the iteration from the workspace."""
    return f"{_overrule(iteration.path.name)} {_option('case', str(each.case))} --arm {each.arm} --run {each.run}"


def confirming_overrule(iteration: Iteration, outcome: Outcome) -> str:
    """The command that overrules a confirming run's grade."""
    item = next(item for item in iteration.case(outcome.case).items if item.id == outcome.item)
    return f"{_overrule_start(iteration, outcome)} --confirm {_ruling(item, outcome)}"


def produced_files(
    answer: Answer, embedder: Embedder, redact: Callable[[str], str], marks: Sequence[Mark], folder: Optional[str]
) -> tuple[list[Html], set[str]]:
    """A run's files and rendered pictures, and the anchors found in them. `folder` leads to them from the page."""
    if not answer.folder:
        return [], set()
    rendered = answer.folder.with_name(RENDERED)
    pictures = sorted(filter(lambda path: path.is_file(), rendered.rglob("*")), key=lambda path: (len(str(path)), path))
    paths = {f"outputs/{name}": path for name, path in answer.files.items()}
    paths |= {path.relative_to(rendered.parent).as_posix(): path for path in pictures}
    parts, placed = [], set[str]()
    for number, (name, path) in enumerate(paths.items()):
        part, found = embedder.file(
            name.removeprefix("outputs/"),
            path,
            redact,
            link=f"{folder}/{name}" if folder else "",
            quotes=[mark for mark in marks if mark.anchor not in placed],
            opened=number < (_FILES_OPEN if folder else 1),
        )
        parts.append(part)
        placed |= found
    return parts, placed


class Sheets:
    """Draws the sheets of one of the report's files."""

    def __init__(self, report: Report, iteration: Iteration, addresses: Addresses, redact: Redactor, file: str) -> None:
        self._report, self._iteration, self._addresses, self._redact = report, iteration, addresses, redact
        self._back = "#back" if file == REPORT else REPORT  # there is no such anchor, so the page stays where it was
        self._embedder, self._mask = Embedder(), Masker()
        self._rows: dict[tuple[object, ...], tuple[str, str]] = {}
        self._votes: dict[tuple[object, ...], str] = {}
        self._remarks: dict[str, list[Mark]] = {}  # what runs said of a bug
        for bug in report.assessment.bugs:
            for each in bug.evidence:
                folder = report.skill_runs.get((each.case, each.run))
                if folder and each.kind in ("masked", "followed") and not each.iteration:
                    anchor = f"{addresses.anchor(folder)}.{bug.id}"
                    mark = Mark(redact(each.quote), "pass_with_note", anchor, redact(bug.title))
                    self._remarks.setdefault(folder, []).append(mark)

    def sheet(self, case: Case, results: Sequence[RunResult]) -> str:
        arms = self._report.summary.arms
        sides = [[each for each in results if arms[each.arm].role == role] for role in ("candidate", "baseline")]
        beside = [min(side, key=lambda each: not each.valid) for side in sides if side]
        chips = (
            tag(
                "span",
                f"{arm} ",
                *(chip(each, self._addresses.run(each.result_dir)) for each in results if each.arm == arm),
            )
            for arm in arms
        )
        back = html.link(Link("\u2190 Report", self._back), title="Escape. The arrow keys step through the runs")
        header = tag("header", back, tag("h2", self._redact(sentences.case_name(case.id, case.name))), *chips)
        task = self._task(case)
        runs = "".join(self._run(case, each, any(each is other for other in beside)) for each in results)
        start = f'<section class="sheet" id="{self._addresses.case_anchor(case.id)}" tabindex="-1">'
        return self._mask(f'{start}{header}<div class="columns">{task}{runs}</div></section>\n')

    def _task(self, case: Case) -> Html:
        def text(title: str, words: str) -> list[Html]:
            return [tag("h4", title), pane(self._redact(words))[0]] if words else []

        parts = [remark(sentences.SMOKE)] * self._report.smoke + text("Prompt", case.prompt)
        parts += text("The user's replies", "\n\n".join(case.replies)) + text("The played user", case.user)
        truths = [f"{item.id}: {item.truth.value:,.12g} ({item.truth.source})" for item in case.items if item.truth]
        parts += text("Ground truth", "\n\n".join(filter(None, [case.ground_truth, *truths])))
        parts += [tag("h4", "Input")] * bool(case.inputs)
        for each in case.inputs:
            source, opened = each.path or each.read(), len(case.inputs) <= 2
            parts.append(self._embedder.file(each.name, source, self._redact, opened=opened)[0])
        return tag("div", *parts, class_="task")

    def _run(self, case: Case, result: RunResult, is_beside: bool) -> str:
        kind = self._report.summary.arms[result.arm].role + " beside" * is_beside
        anchor = self._addresses.anchor(result.result_dir)
        faults = [f"A try was lost: {fault}" for fault in result.faults]
        said = [*faults, *(flag.message for flag in result.flags)]
        notes = "".join(tag("p", self._redact(each), class_="card pass_with_note small") for each in said)
        body, placed = self._work(case, result) if result.valid else (remark("It left no answer."), set())
        return (
            f'<article class="run {kind}" id="{anchor}" data-tone="{tone(result)}">'
            f"<h3>{escaped(result.arm)}, run {result.run}</h3>{_facts(result)}{notes}"
            f"<h4>Grades</h4>{''.join(self._grades(case, result, placed))}{body}</article>"
        )

    def _work(self, case: Case, result: RunResult) -> tuple[str, set[str]]:
        """The answer, files and tool calls, and the anchors of the quotes that were found in them."""
        folder = result.result_dir
        answer = self._iteration.answer(folder)
        has_paths = answer.files or answer.trace.tool_calls or "/" in answer.text or "\\" in answer.text
        redact = partial(self._redact, workdir=self._iteration.record(folder).workdir if has_paths else "")
        marks = [*self._marks(case, result, redact), *self._remarks.get(folder, ())]
        text, placed = pane(redact(answer.text), marks)
        parts = ["<h4>Answer</h4>", text]
        if answer.files or case.render:
            rest = [mark for mark in marks if mark.anchor not in placed]
            files, found = produced_files(answer, self._embedder, redact, rest, folder)
            parts += [f"<h4>{plural(len(files), 'file')}</h4>"] * bool(files) + files
            placed |= found
        if answer.trace.deleted:
            parts.append(remark(redact(f"It deleted: {', '.join(answer.trace.deleted)}")))
        if calls := answer.trace.tool_calls:
            parts += [f"<h4>{plural(len(calls), 'tool call')}</h4>", *(_call(each, redact) for each in calls)]
        shown = {mark.anchor: self._remark(mark, placed) for mark in self._remarks.get(folder, ())}
        return "".join(["<h4>Bugs that it speaks of</h4>" * bool(shown), *shown.values(), *parts]), placed

    def _remark(self, mark: Mark, placed: set[str]) -> Html:
        """A link to the words in which a run spoke of a bug, or the words themselves if the page does not hold them."""
        if mark.anchor in placed:
            return tag("p", html.link(Link(mark.title, f"#{mark.anchor}")), class_="small")
        return tag("p", f'{mark.title}: "{mark.quote}"', id=mark.anchor, class_="small")

    def _marks(self, case: Case, result: RunResult, redact: Callable[[str], str]) -> Iterator[Mark]:
        """Every quote but those of the wording checks that passed, which would only crowd the answer."""
        for each in sorted(result.outcomes, key=lambda each: each.verdict != "fail"):
            if each.verdict != "pass" or each.by != BY_CODE or each.evidence.startswith("Gives "):
                anchor, title = self._addresses.anchor(result.result_dir, each.item), f"{each.item}: {each.verdict}"
                yield from (Mark(redact(quote), each.verdict, anchor, redact(title)) for quote in quotes_of(each))

    def _grades(self, case: Case, result: RunResult, placed: set[str]) -> Iterator[str]:
        items, run = {item.id: item for item in case.items}, self._addresses.anchor(result.result_dir)
        start = escaped(_overrule_start(self._iteration, result.outcomes[0])) if result.outcomes else ""
        numbers = self._addresses.item_numbers[case.id]
        for each in sorted(result.outcomes, key=lambda each: each.verdict == "pass"):
            item = items[each.item]
            key = (item.id, item.text, item.type, item.critical, each.verdict, each.value, each.by)
            if key not in self._rows:
                self._rows[key] = (self._redact(_summary(item, each)), escaped(_ruling(item, each)))
            summary, ruling = self._rows[key]
            row, anchor = summary + self._said(each), f"{run}.{numbers[item.id]}"
            identity = "" if anchor in placed else f' id="{anchor}"'
            more = f'<p class="small"><a href="#{anchor}">Show the quote</a></p>' if anchor in placed else ""
            if each.by != BY_CODE:
                more = _other_votes(case, result, each, self._redact) + more
            offer = f'<div class="command"><code>{start} {ruling}</code></div>' if result.valid else ""
            if each.verdict == "pass" and each.by != BY_USER:
                yield f'<details class="grade"{identity}>{row}{more}{offer}</details>'
            else:
                offer = offer and f'<details class="soft small"><summary>Overrule</summary>{offer}</details>'
                yield f'<details class="grade"{identity} open>{row}{more}{offer}</details>'

    def _said(self, outcome: Outcome) -> str:
        key = (outcome.evidence, outcome.reason, outcome.by, outcome.absent)
        if key not in self._votes:
            self._votes[key] = _vote(outcome, self._redact)
        return self._votes[key]


@lru_cache(maxsize=1)
def _overrule(iteration: str) -> str:
    return command("overrule", iteration)


def _option(name: str, value: str) -> str:
    return f"--{name}{'=' if value.startswith('-') else ' '}{quoted(value)}"


def _ruling(item: Item, outcome: Outcome) -> str:
    """The end of the command. Its reason is left empty, and `overrule` refuses it until the user gives one."""
    verdict = "MARK" if item.type == QUESTION else "fail" if outcome.verdict.startswith("pass") else "pass"
    return f'{_option("item", item.id)} --verdict {verdict} --reason ""'


def _facts(result: RunResult) -> str:
    trace = result.trace
    figures = ((result.score, "Score {:.0%}"), (trace.seconds, "{:,.0f} s"), (trace.tokens, "{:,} tokens"))
    said = [form.format(value) for value, form in (*figures, (trace.cost, "${:.3f}")) if value is not None]
    said += ["the skill did not fire"] * (trace.fired is False) + ["an earlier answer"] * bool(result.reused_from)
    if trace.ending not in (None, "done"):
        said.append(f"ended by {trace.ending}".replace("_", " "))
    return f'<p class="soft small">{" &middot; ".join(said)}</p>'


def _summary(item: Item, outcome: Outcome) -> Html:
    label = _LABELS.get(outcome.verdict, outcome.verdict) if outcome.value is None else f"{outcome.value:.0%}"
    about = "".join([", critical" * item.critical, ", overruled" * (outcome.by == BY_USER)])
    name = tag("span", f" ({item.id}{about})", class_="soft")
    return tag("summary", tag("span", label, class_=f"chip {outcome.verdict}"), item.text, name)


def _vote(outcome: Outcome, redact: Redactor, opening: str = "") -> Html:
    if outcome.by == BY_USER:
        return tag("p", opening, redact(f"The user's reason: {outcome.reason}"))
    said = redact(f"{sentences.evidence(outcome)} {outcome.reason}".strip())
    return Html(f'<p>{escaped(opening + said)} <span class="soft">({escaped(outcome.by)})</span></p>')


def _other_votes(case: Case, result: RunResult, settled: Outcome, redact: Redactor) -> str:
    """The grades that an overrule replaced, or each of several graders'."""
    votes = [each for each in result.votes if each.item == settled.item and each.verdict != "deferred"]
    if settled.by == BY_USER:
        return "".join(_vote(each, redact, f"Before, {each.verdict}: ") for each in votes if each != settled)
    marks = {
        lens: mark
        for each in panels(result, case.items)
        if each.item == settled.item
        for lens, mark in each.marks.items()
    }
    others = (
        _vote(each, redact, f"{10 * marks[each.by]:g} of 10: " if each.by in marks else f"{each.verdict}: ")
        for each in votes
    )
    return html.folded(f"All {len(votes)} grades", *others, class_="small") if len(votes) > 1 else ""


def _call(call: ToolCall, redact: Callable[[str], str]) -> Html:
    named = " ".join(str(call.input[key]) for key in _NAMING_KEYS if key in call.input)
    failed = tag("span", "failed", class_="chip fail") if call.failed else ""
    if any(map(is_secret_file, re.findall(r"[\w.~-]+", named))):
        return remark(f"{call.name}: withheld, since it names a file that holds secrets. ", failed)
    given = "\n".join(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in call.input.items()
    )
    gist = " ".join(redact(named or given).split())
    summary = html.join([tag("b", call.name), " ", gist[:100] + "..." * (len(gist) > 100), " ", failed])
    texts = (_clipped(redact(text)) for text in (given, call.result) if text)
    return html.folded(summary, *texts, class_="call")


def _clipped(text: str) -> Html:
    left = len(text) - MAX_CALL_CHARACTERS
    rest = remark(f"{left:,} more characters are in the run's calls.json.") if left > 0 else ""
    return html.join([prose.preformatted(text[:MAX_CALL_CHARACTERS]), rest])
