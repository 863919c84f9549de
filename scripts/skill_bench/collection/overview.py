"""One table of all the skills that a command benched: for the terminal, as a page, as Markdown, JSON and JUnit."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Optional

from ..regression.gate import PAGE as REBENCH_PAGE
from ..report import bug_text, sentences
from ..report.report_json import bug_data, footprint_data
from ..scoring.statistics import Lift
from ..skills.footprint import Footprint
from ..views import html, junit, markdown
from ..views.blocks import Block, Bullets, Cell, Link, Paragraph, Table, section
from ..views.text import listed, one_line, plural
from ..workspace import files
from .benching import SkillResult
from .changed_tests import ChangedTest
from .planning import SkillChange

PAGE = "collection.html"
_LEGEND = (
    "Lift is in points over no skill, with its 95% interval. Tokens are those paid in every conversation, then those "
    "paid when the skill fires."
)
_BUGS_LISTED, _TESTS_IN_TERMINAL = 3, 8  # of one skill


@dataclass(frozen=True)
class Overview:
    name: str
    workspace: Path
    rows: Sequence[SkillResult]
    base: Optional[str] = None  # the commit that a pull request is compared with
    unchanged: int = 0

    @property
    def verdict(self) -> Optional[str]:
        verdicts = {row.verdict for row in self.rows}
        return self.base and next((each for each in ("fail", "undecided") if each in verdicts), "pass")


def write(overview: Overview) -> None:
    """Writes every view into the workspace."""
    root, title = overview.workspace, f"Skill Bench: {overview.name}"
    lead = html.tag("p", headline(overview), class_=f"lead {_tone(overview)}")
    files.write(root / PAGE, html.page(title, [lead, *_blocks(overview, links=True)]))
    files.write(root / "collection.md", as_markdown(overview))
    files.write(root / "collection.xml", junit.document(overview.name, _tests(overview)))
    files.write(root / "collection.json", json.dumps(as_data(overview)))


def as_markdown(overview: Overview) -> str:
    """The page without its links, which would lead nowhere in a job's summary."""
    return markdown.document(f"Skill Bench: {overview.name}", [Paragraph(headline(overview)), *_blocks(overview)])


def as_text(overview: Overview) -> str:
    table = _table(overview, links=False)
    lines = [headline(overview)]
    if table.rows:
        lines += ["", *aligned([table.header, *([str(cell) for cell in row] for row in table.rows)]), ""]
    lines += _remarks(overview)
    for row in overview.rows:
        tests = [f"Test {': '.join(filter(None, _test_cells(each)))}" for each in _changed_tests(row)]
        more = [f"and {len(tests) - _TESTS_IN_TERMINAL:,} more tests"] * (len(tests) > _TESTS_IN_TERMINAL)
        if details := [*_details(row), *tests[:_TESTS_IN_TERMINAL], *more]:
            lines += [f"{row.name}:", *(f"  {line}" for line in details)]
    return "\n".join(lines)


def as_data(overview: Overview) -> dict[str, object]:
    return {
        "summary": " ".join([headline(overview), *_remarks(overview)]),
        "base": overview.base,
        "verdict": overview.verdict,
        "skills": [_row_data(row) for row in overview.rows],
        "no_set": [row.name for row in overview.rows if row.planned.lacks_a_set],
        "no_longer_helps": [row.name for row in overview.rows if row.lost_its_lift],
        "unmet": [f"{row.name}: {reason}" for row in overview.rows for reason in row.unmet],
        "workspace": str(overview.workspace),
        "html": str(overview.workspace / PAGE),
    }


def headline(overview: Overview) -> str:
    rows = overview.rows
    if overview.base is None:
        counts = Counter(map(_readiness, rows))
        return f"{overview.name}: {plural(len(rows), 'skill')}. {_counted(counts)}."
    changed = f"{plural(len(rows), 'skill')} changed since {overview.base[:10]}, and {overview.unchanged:,} did not"
    counts = Counter(row.verdict or _readiness(row) for row in rows)
    return f"{overview.name}: {overview.verdict}. {changed}.{f' {_counted(counts)}.' * bool(rows)}"


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def size(footprint: Optional[Footprint]) -> str:
    return f"{footprint.resident_tokens:,} + {footprint.activation_tokens_max:,}" if footprint else "-"


def change_line(change: Optional[SkillChange]) -> str:
    if change is None or change.kind != "changed":
        return ""
    return f"Changed: {listed(change.files, 8) or 'only its test set'}."


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{state}: {count:,}" for state, count in counts.most_common()).capitalize()


def _tone(overview: Overview) -> str:
    rows = overview.rows
    if any(row.fails or (not overview.base and _readiness(row) == "not ready") for row in rows):
        return "fail"
    is_clear = all(row.verdict == "pass" if overview.base else _readiness(row) == "ready" for row in rows)
    return "pass" if is_clear and not _remarks(overview) else "pass_with_note"


def _readiness(row: SkillResult) -> str:
    if row.assessment:
        return row.assessment.readiness.replace("_", " ")
    if row.is_pending or row.planned.problem:
        return "pending" if row.is_pending else "cannot be benched"
    return "no test set" if row.planned.lacks_a_set else "removed"


def _blocks(overview: Overview, *, links: bool = False) -> Iterator[Block]:
    if overview.rows:
        yield from map(Paragraph, _remarks(overview))
        yield _table(overview, links=links)
        yield Paragraph(_LEGEND)
    tests = [[row.name, *_test_cells(each)] for row in overview.rows for each in _changed_tests(row)]
    shown = Table(["Skill", "Test", "Change", "Detail", "The set's reason"], tests[: sentences.MAX_LISTED])
    more = [f"collection.json lists all {len(tests):,}."] * (len(tests) > sentences.MAX_LISTED)
    yield from section("Changed tests, for the reviewer", shown, Bullets(more))
    for row in sorted(overview.rows, key=lambda row: not row.fails):
        yield from section(row.name, Bullets(_details(row)))


def _table(overview: Overview, *, links: bool) -> Table:
    def link(text: str, row: SkillResult, page: str, exists: object) -> Cell:
        if links and exists and row.iteration:
            return Link(text, (row.iteration / page).relative_to(overview.workspace).as_posix())
        return text

    def cells(row: SkillResult) -> dict[str, Cell]:
        change, earlier = row.planned.change, row.earlier
        return {
            "Skill": link(row.name, row, "report.html", row.assessment),
            "Change": change.kind if change else "",
            "Verdict": link(row.verdict or "-", row, REBENCH_PAGE, row.bar) if change else "",
            "Readiness": _readiness(row),
            "Bugs": _bugs(row),
            "Score": sentences.percent(row.score) if row.assessment else "-",
            "Lift": _lift(row.lift),
            "Earlier lift": f"{_lift(earlier.lift)} on {_models(earlier.models)}" if earlier else "",
            "Tokens": size(row.planned.footprint),
        }

    rows = [cells(row) for row in overview.rows]
    header = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    return Table(header, [[row[name] for name in header] for row in rows])


def _bugs(row: SkillResult) -> str:
    if row.assessment is None:
        return "-"
    counts = Counter("proven" if bug.proven else "suspected" for bug in row.assessment.bugs if bug.is_open)
    return ", ".join(f"{count} {kind}" for kind, count in counts.items()) or "0"


def _lift(lift: Optional[Lift]) -> str:
    if lift is None:
        return "-"
    spread = (
        ""
        if lift.low is None or lift.high is None
        else f" ({' to '.join(map(sentences.points, (lift.low, lift.high)))})"
    )
    return f"{sentences.points(lift.estimate)}{spread}, {lift.verdict}"


def _models(models: Sequence[str]) -> str:
    return ", ".join(models) or "the default model"


def _remarks(overview: Overview) -> list[str]:
    """The sentences that name skills across the collection."""
    rows = overview.rows
    lost = [row for row in rows if row.lost_its_lift]
    groups = {
        f"No longer shown to beat the baseline, on {_models(sorted({m for row in lost for m in row.models}))}": lost,
        "Edited since the earlier lift, so the model may not be the cause": [
            row for row in rows if row.earlier and not row.earlier.same_skill
        ],
        "No test set, so not benched": [row for row in rows if row.planned.lacks_a_set],
        "Not inspected, so not called ready": [row for row in rows if row.assessment and not row.assessment.inspected],
    }
    return [f"{what}: {listed([row.name for row in group], 100)}." for what, group in groups.items() if group]


def _details(row: SkillResult) -> list[str]:
    """Why a skill fails, and then the bar's account of it or else its worst bugs."""
    lines = [*row.unmet, change_line(row.planned.change), *row.alerts, *_on_rewordings(row)]
    if row.bar_text:
        lines += f"The regression bar: {row.bar_text.partition(': ')[2]}".splitlines()
    elif row.assessment:
        bugs = [bug for bug in row.assessment.bugs if bug.is_open]
        lines += [
            f"{bug.id} {one_line(bug.title, 120)} ({bug.severity}, {bug.status}, {bug_text.location(bug)})"
            for bug in bugs[:_BUGS_LISTED]
        ]
        lines += [f"and {len(bugs) - _BUGS_LISTED:,} more in its report"] * (len(bugs) > _BUGS_LISTED)
    return [line for line in lines if line]


def _on_rewordings(row: SkillResult) -> list[str]:
    """What the reviewer must know of reworded tests, and how the skill did on their old wording."""
    count = sum(each.may_hide_a_regression for each in _changed_tests(row))
    if not count:
        return []
    opening = f"{plural(count, 'test')} reworded. Code cannot tell whether new wording asks for less, so review it."
    if not row.former_bar:
        return [f"{opening} The old wording was not tried."]
    if row.former_bar["verdict"] == "pass":
        return [f"{opening} This change breaks nothing under the old wording either."]
    return [
        f'{opening} This change does not pass under the old wording. If that is meant, say why in "test_changes".',
        *f"Under the old wording: {row.former_bar_text.partition(': ')[2]}".splitlines(),
    ]


def _changed_tests(row: SkillResult) -> Sequence[ChangedTest]:
    return row.planned.change.tests if row.planned.change else ()


def _test_cells(test: ChangedTest) -> list[str]:
    return [test.name, test.change + ", which blocks" * test.blocks, test.detail, test.reason]


def _tests(overview: Overview) -> Iterator[junit.Test]:
    """A test for each skill and each blocking change. One fails or errs exactly when the command does not exit 0."""
    for row in overview.rows:
        state: junit.State = "passed" if row.assessment else "skipped"
        if row.fails or row.is_pending:
            state = "failure" if row.unmet or row.verdict == "fail" else "error"
        elif not overview.base and _readiness(row) == "not ready":
            state = "skipped"
        message = next(iter([*row.unmet, *_on_rewordings(row)[1:], *row.bar_text.splitlines()]), _readiness(row))
        yield junit.Test("skills", row.name, state, message, "\n".join(_details(row)))
        for test in (each for each in _changed_tests(row) if each.blocks):
            yield junit.Test(f"{row.name}.changed tests", test.name, "failure", test.change, test.detail)


def _row_data(row: SkillResult) -> dict[str, object]:
    planned, change, earlier = row.planned, row.planned.change, row.earlier
    data: dict[str, object] = {
        "skill": row.name,
        "path": None if change and change.kind == "removed" else str(planned.member.folder),
        "set": planned.member.test_set and str(planned.member.test_set),
        "iteration": row.iteration and str(row.iteration),
        "pending": row.is_pending,
        "problem": planned.problem or None,
        "readiness": row.assessment and row.assessment.readiness,
        "bugs": [bug_data(bug) for bug in row.assessment.bugs] if row.assessment else None,
        "score": row.score,
        "lift": row.lift and asdict(row.lift),
        "models": list(row.models),
        "earlier": earlier and {**earlier._asdict(), "lift": asdict(earlier.lift)},
        "footprint": footprint_data(planned.footprint),
        "unmet": list(row.unmet),
    }
    if change:
        tests = [{**asdict(each), "blocks": each.blocks} for each in change.tests]
        data |= {"change": change.kind, "changed_files": list(change.files), "changed_tests": tests}
        data |= {"verdict": row.verdict, "rebench": row.bar or None, "rebench_reworded": row.former_bar or None}
    return data
