"""The before-and-after page of a re-bench, and a shorter form of it in Markdown."""

from collections.abc import Iterator, Sequence
from typing import Optional, Union

from ..brief.fixes import Fix
from ..bugs.records import Bug
from ..formats.secrets import is_secret_file, mask
from ..model import OLD_SKILL, WITH_SKILL, Outcome
from ..report import addresses, bug_cards, redacting, run_views, sentences
from ..scoring.counts import count_passes
from ..views import diff, html, markdown, prose
from ..views.blocks import Block, Bullets, Card, Heading, Link, Paragraph, Quote, Table, section
from ..views.embedding import Embedder, pane
from ..views.html import Html, Part, tag
from ..views.text import one_line
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, CONFIRM
from . import rebench_wording
from .comparison import ItemChange, Rebench
from .stored_runs import StoredRuns

MAX_PAIRS = 200  # items whose answers are shown side by side
_GRID_ROWS = 400  # past this the grid leaves out what passed both times
_VERDICT_TONES = {"pass": "pass", "fail": "fail", "undecided": "pass_with_note"}
_EFFECT_TONES = {"none": "pass", "blocks": "fail", "open": "pass_with_note"}
_NOTE = "pass_with_note"
_MARKS = {"pass": "pass", "pass_with_note": "note", "fail": "fail"}


def page(result: Rebench, old: Iteration, new: Iteration) -> str:
    """The whole page: the verdict, what stands in its way, the fixes, the diff, and the answers."""
    before, after = _stored(old, new)
    shown = [row for row in result.comparison.rows if row.standing != "holding"]
    paired = {row.test.key for row in sorted(shown, key=lambda row: row.effect == "none")[:MAX_PAIRS]}

    def items(grave: bool) -> Iterator[Part]:
        for title, rows in _groups(result, grave):
            yield Heading(title)
            for row in rows:
                yield _card(row, before, after)
                if row.test.key in paired:
                    yield _answers(row, before, after, opened=row is rows[0] or row.effect == "blocks")

    changes: list[Part] = list(diff.folder_diff(result.old.files, result.new.files)) or [Paragraph("No file differs.")]
    unpaired = f"Answers are shown for {MAX_PAIRS} of these {len(shown):,} items. The two reports hold them all."
    sections: dict[str, list[Part]] = {
        "In the way": list(items(grave=True)),
        "Fixes": [Heading("The fixes"), *(_fix(fix, result, before, after) for fix in result.brief.defects)],
        "Diff": [Heading("The skill's whole diff"), *changes * bool(result.new.files)],
        "Answers": [*items(grave=False), *[Paragraph(unpaired)] * (len(shown) > MAX_PAIRS)],
        "Confirming runs": _confirming_runs(result, after),
        "Cost": [*section("Score and cost", rebench_wording.costs(result))],
        "Runs": _grid(result, before, after),
    }
    anchors = {name: name.lower().replace(" ", "-") for name, parts in sections.items() if len(parts) > 1}
    parts: list[Part] = [
        tag("p", rebench_wording.scope(result), class_="soft"),
        html.navigation(Link(name, f"#{anchor}") for name, anchor in anchors.items()),
        tag("p", rebench_wording.headline(result), class_=f"lead {_VERDICT_TONES[result.verdict]}"),
        *_overview(result, before, after),
        *(tag("section", html.draw(sections[name]), id=anchor) for name, anchor in anchors.items()),
    ]
    redact = redacting.redactor(old, new)
    return html.page(redact(_title(result)), [Html(redact(html.draw(parts)))])


def as_markdown(result: Rebench, old: Iteration, new: Iteration) -> str:
    """The page without its diff and answers, for a pull request or a CI summary."""
    before, after = _stored(old, new)

    def items(grave: bool) -> Iterator[Block]:
        for title, rows in _groups(result, grave):
            yield from section(title, *(_card(row, before, after) for row in rows))

    lines = [[rebench_wording.line_name(each), each.account, each.line.risk] for each in result.comparison.lines]
    applied = Bullets([f"Wording of {fix}: {state}." for fix, state in result.wording.items()])
    blocks: list[Block] = [
        Paragraph(rebench_wording.headline(result)),
        Paragraph(rebench_wording.scope(result)),
        *_overview(result, before, after),
        *items(grave=True),
        *section("The brief", applied, Table(["Line", "Result", "Risk"], lines)),
        *items(grave=False),
        *section("Score and cost", rebench_wording.costs(result)),
    ]
    return redacting.redactor(old, new)(markdown.document(_title(result), blocks))


def _stored(old: Iteration, new: Iteration) -> tuple[StoredRuns, StoredRuns]:
    embedder = Embedder()
    return StoredRuns(old, new, embedder), StoredRuns(new, new, embedder)


def _title(result: Rebench) -> str:
    return f"{result.name}: before and after"


def _overview(result: Rebench, before: StoredRuns, after: StoredRuns) -> list[Block]:
    """Both versions' readiness and lift, the links to their reports, then the warnings, bugs and probes."""
    reports = ["Report", before.link(result.old.iteration), after.link(result.new.iteration)]
    if result.new.summary is None:
        written = [runs.iteration.view(addresses.REPORT).exists() for runs in (before, after)]
        return [Table(["", "Before", "After"], [reports])] if all(written) else []
    versions = (result.old, result.new)
    rows: list[Sequence[Union[str, Link]]] = [
        reports,
        ["Readiness", *(version.assessment.headline for version in versions)],
        ["Lift", *map(rebench_wording.lift, versions)],
    ]
    return [
        Table(["", "Before", "After"], rows),
        *section("Warnings", Bullets(result.caveats)),
        *section("Open bugs", Bullets(rebench_wording.bug_lines(result))),
        *section("Probes", Bullets(rebench_wording.probe_lines(result))),
    ]


def _groups(result: Rebench, grave: bool) -> Iterator[tuple[str, list[ItemChange]]]:
    """The items by standing: either the groups that stand in the way of a pass, or the others."""
    for standing, title in rebench_wording.TITLES.items():
        rows = rebench_wording.rows_of(result, standing)
        if rows and any(row.effect != "none" for row in rows) == grave:
            yield title, rows


def _fix(fix: Fix, result: Rebench, before: StoredRuns, after: StoredRuns) -> Html:
    """A fix with its bugs, its wording, and how each of its lines fared."""
    lines = [each for each in result.comparison.lines if each.fix is fix]
    effect = next((each for each in ("blocks", "open") if any(line.effect == each for line in lines)), "none")
    names = dict.fromkeys([*fix.bugs, *(line.bug for line in fix.acceptance)])
    bugs = [bug for name in names if (bug := result.old.bug(name))]
    results = (
        tag(
            "li", f"{each.kind.capitalize()}, {each.line}: {each.account}. ", tag("span", each.line.risk, class_="soft")
        )
        for each in lines
    )
    return tag(
        "div",
        tag("p", tag("b", f"{fix.id}: {rebench_wording.STATES[effect]}. "), fix.cause),
        *(_bug(bug, before) for bug in bugs),
        tag("p", f"The brief's wording for {fix.file}: {result.wording[fix.id]}.", class_="soft"),
        "" if is_secret_file(fix.file) else diff.replacement(mask(fix.old), mask(fix.new)),
        tag("ul", *results),
        *(proof for bug in bugs for proof in _proofs(bug, result, before, after)),
        class_=f"card {_EFFECT_TONES[effect]}",
    )


def _bug(bug: Bug, before: StoredRuns) -> Html:
    name = before.link(rebench_wording.bug_name(bug), anchor=bug_cards.anchor(bug))
    return tag("p", "Bug ", html.cell(name), ". ", tag("span", bug.harm, class_="soft"))


def _proofs(bug: Bug, result: Rebench, before: StoredRuns, after: StoredRuns) -> Iterator[Html]:
    """What showed a bug, beside the same from the new version: its probes' output, and a run that worked round it."""
    for name in bug.probes:
        columns = [
            html.join([tag("p", tag("b", f"{when}: {probe.verdict}")), _output(probe.stdout + probe.stderr)])
            for when, probe in (("Before", result.old.probe(name)), ("After", result.new.probe(name)))
            if probe
        ]
        yield tag("details", tag("summary", f"The output of probe {name}, side by side"), diff.side_by_side(*columns))
    remarks = [each for each in bug.evidence if each.kind == "masked" and not each.iteration]
    for remark in remarks[:1]:
        assert remark.case is not None and remark.run is not None
        columns = [
            html.join([tag("p", tag("b", when)), runs.answer(runs.folder(remark.case, number), [remark.quote], _NOTE)])
            for when, runs, number in (("Before", before, remark.run), ("After", after, 1))
        ]
        summary = tag("summary", f"Case {remark.case}, where a run worked round the bug")
        yield tag("details", summary, diff.side_by_side(*columns), open="")


def _output(text: str) -> Html:
    return pane(mask(text), render=prose.preformatted)[0]


def _card(row: ItemChange, before: StoredRuns, after: StoredRuns) -> Card:
    quotes = [
        Quote(
            runs.link(f"{when}, run {each.run}", each),
            one_line(sentences.evidence(each), 400),
            one_line(each.reason, 400),
        )
        for when, runs, each in zip(("Before", "After"), (before, after), rebench_wording.examples(row))
        if each
    ]
    is_good = row.standing in ("fixed", "new") and not count_passes(row.after).failures
    tone = "fail" if row.effect == "blocks" else "pass" if is_good else "pass_with_note"
    account = rebench_wording.account(row)
    title = ": ".join(filter(None, [rebench_wording.name(row), one_line(row.test.item.text, 300)]))
    return Card(title, f"{account[:1].upper()}{account[1:]}.", quotes, tone)


def _answers(row: ItemChange, before: StoredRuns, after: StoredRuns, *, opened: bool) -> Html:
    """The old and the new answer that best show what changed."""
    columns = []
    for when, runs, outcome in zip(("Before", "After"), (before, after), rebench_wording.examples(row)):
        if outcome:
            stage = BENCH if outcome in (*row.before, *row.after) else CONFIRM
            label = tag("p", tag("b", f"{when}, run {outcome.run} "), _chip(outcome))
            columns.append(html.join([label, runs.graded(outcome, stage)]))
    prompt = tag("p", f"Prompt: {one_line(row.test.case.prompt, 600)}", class_="soft")
    body = (tag("summary", "The answers, side by side"), prompt, diff.side_by_side(*columns))
    return tag("details", *body, **({"open": ""} if opened else {}))


def _confirming_runs(result: Rebench, runs: StoredRuns) -> list[Part]:
    """Each confirming run with its verdicts and its answer, stored answers that were judged again included."""
    found: dict[tuple[str, str, int], list[Outcome]] = {}
    for row in result.comparison.rows:
        for outcome in (*row.confirming_old, *row.confirming_new):
            found.setdefault((str(outcome.case), outcome.arm, outcome.run), []).append(outcome)
    versions = {OLD_SKILL: "old version", WITH_SKILL: "new version"}
    parts: list[Part] = [Heading("Confirming runs")] if found else []
    for (case, arm, number), outcomes in sorted(found.items()):
        folder = runs.folder_of(outcomes[0], CONFIRM)
        again = ", judged again" if folder and runs.iteration.record(folder).reused_from else ""
        verdicts = (html.join([" ", each.item, " ", _chip(each)]) for each in outcomes)
        summary = tag("summary", f"Case {case}, {versions[arm]}, run {number}{again}:", *verdicts)
        said = Bullets([f"{each.item}: {sentences.evidence(each)} {each.reason}" for each in outcomes])
        commands = (html.copyable(run_views.confirming_overrule(runs.iteration, each)) for each in outcomes)
        offer = html.folded("Overrule", *commands, class_="soft small")
        parts.append(tag("details", summary, html.draw([said]), offer, runs.graded(outcomes[0], CONFIRM)))
    return parts


def _grid(result: Rebench, before: StoredRuns, after: StoredRuns) -> list[Part]:
    rows, left_out = result.comparison.rows, []
    if len(rows) > _GRID_ROWS:
        rows = [row for row in rows if row.standing != "holding"]
        left_out = [Paragraph(f"{len(result.comparison.rows) - len(rows):,} items that passed as before are left out.")]
    cells = [[rebench_wording.name(row), _chips(row.before, before), _chips(row.after, after)] for row in rows]
    grid = [html.table(["Item", "Before", "After"], cells)] if cells else []
    return [Heading("Run by run"), *grid, *left_out] if grid or left_out else []


def _chips(outcomes: Sequence[Outcome], runs: StoredRuns) -> Html:
    return html.join(_chip(outcome, runs) for outcome in outcomes)


def _chip(outcome: Outcome, runs: Optional[StoredRuns] = None) -> Html:
    mark = _MARKS.get(outcome.verdict, outcome.verdict) if outcome.value is None else f"{outcome.value:.2f}"
    link, style = runs.link(mark, outcome) if runs else mark, f"chip {outcome.verdict}"
    return html.link(link, class_=style) if isinstance(link, Link) else tag("span", mark, class_=style)
