"""Verifies each grade against what its grader was shown. A submission that cannot be trusted is refused whole."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any, Optional

from ..model import DECIDED, PASSING, QUESTION, Case, Example, Item, Verdict
from .grade_rows import GradeRow, Refusal, only_row, rows_by_key
from .parts import INPUTS, Attachment, Shown
from .quotes import QuoteSource

# From the item, the quote, the figure, its scale and the quoted text, to a verdict and code's account of it.
# It raises ValueError if the figure is not in the quote.
CompareFigure = Callable[[Item, str, object, object, str], tuple[Verdict, str]]
_MAX_PROBLEMS = 8
_UNSEEN = "It rests on a file that the grader could not see."
_FIRST_FRAME = "It rests on an animation, of which a grader sees one frame. Give the case a 'render' command."


@dataclass(frozen=True)
class Grade:
    answer: str
    item: str
    verdict: Verdict
    evidence: str = ""  # the verified quote, or the attachment that was seen
    reason: str = ""
    value: Optional[float] = None
    absent: bool = False


def read(
    submission: bytes,
    case: Case,
    shown: Mapping[str, Shown],
    asked: Mapping[str, Sequence[str]],
    compare: CompareFigure,
) -> list[Grade]:
    """The grades that were asked for, verified. Any others are ignored. `shown` and `asked` are by label."""
    items = {item.id: item for item in case.items}
    rows = rows_by_key(submission, items)
    grades, problems = [], []
    for label, item_ids in asked.items():
        verifier = _Verifier(label, shown[label], shown.get(INPUTS, Shown("")), compare)
        for item_id in item_ids:
            try:
                grades.append(verifier.grade(rows.get((label, item_id), []), items[item_id]))
            except Refusal as refusal:
                problems.append(f"{label}/{item_id}: {refusal}")
    if problems:
        more = [f"and {len(problems) - _MAX_PROBLEMS} more"] * (len(problems) > _MAX_PROBLEMS)
        raise Refusal("; ".join(problems[:_MAX_PROBLEMS] + more))
    return grades


def check_controls(grades: Sequence[Grade], controls: Mapping[str, Example]) -> None:
    """Refuses grades that get a control wrong. A question's value is a matter of degree, and is not checked.

    A good example must fail nothing. A bad one is held only to its stated failures: it may well have others.
    """
    missed = set()
    for grade in grades:
        example = controls.get(grade.answer)
        if example is None or grade.verdict == "ungraded" or grade.value is not None:
            continue
        if grade.item in example.fails if grade.verdict in PASSING else not example.fails:
            missed.add(grade.item)
    if missed:
        raise Refusal(
            f"a control answer, whose verdict is known, was misgraded on {', '.join(sorted(missed))}: "
            "read each answer again, against the item's exact words"
        )


def decision(row: GradeRow, is_question: bool) -> tuple[Verdict, Optional[float]]:
    """A row's verdict, and for a question its value from 0 to 1."""
    if is_question:
        value = row.get("value")
        if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value <= 10:
            raise Refusal("the value must be a number from 0 to 10")
        return "pass" if value >= 5 else "fail", value / 10
    verdict: Any = re.sub("[ -]", "_", str(row.get("verdict")).strip().lower())
    if verdict not in DECIDED:
        raise Refusal("the verdict must be pass, pass_with_note or fail")
    return verdict, None


@dataclass
class _Verifier:
    """Verifies the grades of one answer."""

    label: str
    shown: Shown
    inputs: Shown
    compare: CompareFigure

    def grade(self, rows: Sequence[GradeRow], item: Item) -> Grade:
        if self.shown.figures_only:
            return self._figure(only_row(rows, ("figure", "scale")), item)
        row = only_row(rows, ("verdict", "value"))
        reason = str(row.get("reason") or "")
        if _says_ungraded(row) and self._may_lack_evidence:
            return Grade(self.label, item.id, "ungraded", reason=reason)
        verdict, value = decision(row, item.type == QUESTION)
        quote, absent = _quote(row), row.get("absent") is True
        grade = Grade(self.label, item.id, verdict, quote, reason, value, absent)
        if seen := self._seen(row):  # words copied from a PDF cannot be verified, so they are not kept
            grade = replace(grade, evidence=_citation(seen))
        elif not quote:
            grade = self._on_absence(row, grade)
            return _ungraded(grade, _FIRST_FRAME) if grade.verdict in PASSING and self._has_unseen_frames else grade
        elif not self._source.holds(quote):
            if not QuoteSource(self.shown.unseen).holds(quote):
                raise Refusal("the quote is not in that answer" + self._how_to_cite)
            return _ungraded(grade, _UNSEEN) if verdict in PASSING else grade
        return grade if verdict == "fail" else self._on_what_was_seen(grade, item, seen)

    def _on_what_was_seen(self, grade: Grade, item: Item, seen: Sequence[Attachment]) -> Grade:
        """A pass stands only if the grader saw the file that the item is about, or the pictures rendered from it."""
        if any(each.is_rendered and not each.is_animation for each in seen):
            return grade
        if self._is_about_unseen_file(item):
            return _ungraded(grade, _UNSEEN)
        named = [each for each in self.shown.attachments if _is_named(each.title, item.text)]
        if item.id in self.shown.targets:
            named = self._among_targets(self.shown.attachments, item) * self._is_about_attachments(item)
        quoted = [each for each in self.shown.attachments if QuoteSource([each.title]).holds(grade.evidence)]
        if any(files and all(each.is_animation for each in files) for files in (named, seen, quoted)):
            return _ungraded(grade, _FIRST_FRAME)
        if named and not any(each in seen for each in named):
            raise Refusal("a pass must rest on the file that the item is about" + self._how_to_cite)
        return grade

    def _figure(self, row: GradeRow, item: Item) -> Grade:
        """Code's verdict on the figure that the grader read, in the answer's text or in the item's files."""
        grade = Grade(self.label, item.id, "fail", reason=str(row.get("reason") or ""))
        if _says_ungraded(row) and self._is_about_attachments(item) and row.get("figure") is None:
            return _ungraded(grade, "The grader could not read the file.")
        if row.get("figure") in (None, ""):
            if row.get("absent") is not True:
                raise Refusal('neither a "figure" with its quote nor "absent": true')
            return self._on_absence(row, grade)
        quote, targets = _quote(row), self.shown.targets.get(item.id)
        texts = [self.shown.text] if targets is None else [self.shown.files.get(name, "") for name in targets]
        if seen := self._among_targets(self._seen(row), item):
            quote = text = str(row["figure"])
            evidence = _citation(seen)
        elif text := next((text for text in texts if QuoteSource([text]).holds(quote)), ""):
            evidence = quote
        else:
            raise Refusal(f"the quote is not in {'that answer' if targets is None else 'the file'}{self._how_to_cite}")
        try:
            verdict, account = self.compare(item, quote, row["figure"], row.get("scale"), text)
        except ValueError as error:
            raise Refusal(str(error)) from None
        return Grade(self.label, item.id, verdict, evidence, account)

    def _on_absence(self, row: GradeRow, grade: Grade) -> Grade:
        if row.get("absent") is not True:
            raise Refusal('neither a quote nor "absent": true' + self._how_to_cite)
        if self.shown.is_partial:  # what seems absent may lie in the part that was not shown
            return _ungraded(grade, "Part of the evidence was not shown.")
        return replace(grade, absent=True)

    def _seen(self, row: GradeRow) -> list[Attachment]:
        """This answer's attachments that the grade rests on. An input may be named too, but is no evidence alone."""
        given = row.get("seen") or []
        names = [PureWindowsPath(str(name).strip()).name for name in (given if isinstance(given, list) else [given])]
        own = self.shown.attached(self.label)
        if any(name not in own and name not in self.inputs.attached(INPUTS) for name in names):
            raise Refusal(
                f'"seen" must name a picture or PDF given under that answer: {", ".join(own) or "it has none"}'
            )
        return [own[name] for name in names if name in own]

    def _among_targets(self, attachments: Sequence[Attachment], item: Item) -> list[Attachment]:
        return [each for each in attachments if each.title in self.shown.targets.get(item.id, ())]

    def _is_about_unseen_file(self, item: Item) -> bool:
        targets = self.shown.targets.get(item.id, ())
        return any(name in targets or _is_named(name, item.text) for name in self.shown.unseen)

    def _is_about_attachments(self, item: Item) -> bool:
        """Whether the item names files, and all are pictures or PDFs."""
        return 0 < len(self.shown.targets.get(item.id, ())) == len(self._among_targets(self.shown.attachments, item))

    @property
    def _has_unseen_frames(self) -> bool:
        attached = self.shown.attachments
        is_rendered = any(each.is_rendered and not each.is_animation for each in attached)
        return any(each.is_animation for each in attached) and not is_rendered

    @property
    def _may_lack_evidence(self) -> bool:
        both = (self.shown, self.inputs)
        lacks_calls = self.shown.calls is None or self.shown.calls_were_shortened
        return lacks_calls or any(each.is_partial or each.attachments for each in both)

    @property
    def _how_to_cite(self) -> str:
        return ' (for what a picture or PDF shows, give its name as "seen")' if self.shown.attachments else ""

    @cached_property
    def _source(self) -> QuoteSource:
        return QuoteSource(self.shown.quotable)


def _quote(row: GradeRow) -> str:
    quote = row.get("quote") or ""
    if not isinstance(quote, str):
        raise Refusal("the quote must be one string")
    return quote


def _citation(seen: Sequence[Attachment]) -> str:
    return f"(seen in {', '.join(each.source for each in seen)})"


def _says_ungraded(row: GradeRow) -> bool:
    return "ungraded" in (str(row.get(key)).strip().lower() for key in ("verdict", "value"))


def _is_named(path: str, text: str) -> bool:
    name = PureWindowsPath(path).name
    return "." in name and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text, re.I))


def _ungraded(grade: Grade, why: str) -> Grade:
    return Grade(grade.answer, grade.item, "ungraded", reason=f"{why} The grader said: {grade.reason}")
