"""Reads an inspector's submission, and keeps only what code can verify."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Optional

from ..errors import BenchError
from ..formats import loose_json
from ..formats.documents import decode
from ..formats.secrets import mask
from ..grading.quotes import QuoteSource
from ..views.text import one_line
from ..workspace.files import encoded
from .causes import Causes, as_bug
from .identity import new_id, recognise
from .inspection_state import FailedItem, FixVerdict, ReportedBug, RunQuote, Unrelated
from .material import ShownRun
from .records import MIN_CONFIDENCE, SEVERITIES

MAX_BYTES = 1_000_000
MAX_ENTRIES = 200  # in any one list
MAX_CHARACTERS = 5_000  # of any one text
NEW = "new"
_MIN_QUOTE = 10  # bytes: a word or two is in any answer, and shows nothing
_SHOWS = {"speaks_of_it": True, "works_round_it": True, "follows_it": False}  # whether that proves the bug
_OBJECT = re.compile(r'\{\s*"(?:bugs|earlier|unrelated)"')

_Entry = Mapping[str, Any]


class FindingRefused(Exception):
    """Why a submission, or one entry of it, is refused."""


def parse(submission: bytes) -> _Entry:
    """The submission's object. An inspector that prints it may say a few words around it."""
    text = decode(submission)
    if len(re.findall(r'(?<!\\)"bugs"\s*:', text)) > 1:
        raise FindingRefused('"bugs" stands in more than one place: give one object')
    if start := _OBJECT.search(text):
        end = text.rfind("}") + 1
        with suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(text, start.start())[1]
        text = text[start.start() : end]
    try:
        document = loose_json.parse(text.encode("utf-8", "replace"), "the findings")
    except BenchError as error:
        raise FindingRefused(str(error)) from None
    if not isinstance(document, dict) or not isinstance(document.get("bugs"), list):
        raise FindingRefused('the findings must be one object whose "bugs" is a list')
    _rows(document, "bugs")
    return document


class Verified:
    """A submission's sound entries, and in `problems` why each other was refused. One fault costs only its entry."""

    def __init__(self, document: _Entry, causes: Causes, runs: Sequence[ShownRun]) -> None:
        self._causes, self._subject = causes, causes.subject
        self._known = {bug.id: bug for bug in (*(seen.bug for seen in causes.seen.values()), *causes.located)}
        self._runs = {(str(run.case), str(run.run)): run for run in runs}
        self._skill = QuoteSource(list(self._subject.texts.values()))
        self.problems: list[str] = []
        self.findings = self._identified(self._each(document, "bugs", self._finding))
        self.fixes: list[FixVerdict] = [
            fix for fix in self._each(document, "earlier", self._fix) if fix.bug in causes.seen
        ]
        self.unrelated: list[Unrelated] = self._each(document, "unrelated", self._unrelated)

    def _each(self, holder: _Entry, key: str, read: Any, where: str = "") -> list[Any]:
        kept = []
        with self._refusing(where or "the findings"):
            for number, row in enumerate(_rows(holder, key), 1):
                name = one_line(str(row.get("title") or row.get("id") or number), 60)
                with self._refusing(f"{where}, {key} {number}" if where else f'{key} "{name}"'):
                    kept.append(read(row))
        return [each for each in kept if each is not None]

    @contextmanager
    def _refusing(self, where: str) -> Iterator[None]:
        try:
            yield
        except FindingRefused as refusal:
            self.problems.append(f"{where}: {refusal}")

    def _finding(self, row: _Entry) -> Optional[ReportedBug]:
        """Verifies one reported bug, or refuses it.

        A listed bug needs only its id. An id that is neither listed nor "new" counts as none. An entry that only
        doubts a bug whose wording is gone, and gives no new wording, reports nothing, and gives None.
        """
        given, (doubt, confidence) = _text(row, "id"), _cross_examined(row)
        known = self._known.get(given)
        if known is None and given.startswith("B-") and not _text(row, "wording"):
            raise FindingRefused(f"no listed bug has the id {given}")
        is_gone = known is not None and given in self._causes.seen and not self._subject.line(known.file, known.wording)
        is_moved = is_gone and any(self._subject.line(name, _text(row, "wording")) for name in self._subject.texts)
        if is_gone and doubt and not is_moved and not any(map(row.get, ("failures", "probes", "probe"))):
            return None
        title = " ".join(_text(row, "title").split()) or (known.title if known else "")
        severity = _text(row, "severity").lower() or (known.severity if known else "")
        if not title or severity not in SEVERITIES:
            raise FindingRefused('it needs a "title", and a "severity" of critical, major or minor')
        if known and not _text(row, "wording"):
            file, wording = self._location(known.file or "", known.wording)
        else:
            file, wording = self._location(
                _text(row, "file") or (known and known.file) or "SKILL.md", _text(row, "wording")
            )
        where = f'bugs "{one_line(title, 60)}"'
        named = row.get("probes") or row.get("probe") or []
        probes = {"probes": [{"probe": each} for each in (named if isinstance(named, list) else [named])]}
        return ReportedBug(
            known.id if known else NEW * (given.lower() == NEW),
            title,
            severity,
            file,
            wording,
            _text(row, "harm") or (known.harm if known else ""),
            tuple(self._each(row, "evidence", self._quote, where)),
            tuple(self._each(row, "failures", self._failure, where)),
            tuple(self._each(probes, "probes", self._probe, where)),
            doubt,
            confidence,
        )

    def _location(self, file: str, wording: str) -> tuple[str, str]:
        name = file.replace("\\", "/").removeprefix("./").removeprefix("{SKILL}/")
        if name not in self._subject.files:
            name = name.removeprefix(f"{self._subject.folder_name}/")
        if name not in self._subject.texts:
            raise FindingRefused(f"the skill has no text file named {one_line(file, 80)}")
        if self._subject.line(name, wording) is None:
            raise FindingRefused(f'its "wording" is not in {name}: copy one unbroken passage exactly, marks included')
        return name, wording

    def _quote(self, row: _Entry) -> Optional[RunQuote]:
        run, words, shows = (
            self._runs.get((_text(row, "case"), _text(row, "run"))),
            _text(row, "quote"),
            _text(row, "shows"),
        )
        if shows == "nothing":
            return None
        if shows and shows not in _SHOWS:
            raise FindingRefused(f'"shows" must be one of {", ".join(_SHOWS)}')
        if run is None:
            raise FindingRefused("no such case and run is shown")
        if len(encoded(words)) < _MIN_QUOTE:
            raise FindingRefused("the quote is too short to show a bug")
        if not QuoteSource(run.texts).holds(words):
            raise FindingRefused(f"the quote is not in case {run.case}, run {run.run}: copy it exactly")
        if _SHOWS.get(shows, True) and self._skill.holds(words):
            raise FindingRefused("the quote only repeats the skill: give the run's own words on the bug")
        return RunQuote(run.case, run.run, words, _SHOWS.get(shows, True))

    def _failure(self, row: _Entry) -> FailedItem:
        wanted = (_text(row, "case"), _text(row, "item"))
        for failure in self._causes.failed:
            if (str(failure.case), failure.item) == wanted:
                return failure
        raise FindingRefused(f"item {one_line(wanted[1], 40)} did not fail in case {one_line(wanted[0], 40)}")

    def _probe(self, row: _Entry) -> Optional[str]:
        """The id of the probe that an entry names, or None if it neither failed nor crashed, and so proves nothing."""
        probe = self._causes.probes.get(_text(row, "probe"))
        if probe is None:
            raise FindingRefused("no probe has that id")
        return probe.id if probe.verdict == "fail" or probe.crashed else None

    def _fix(self, row: _Entry) -> FixVerdict:
        if _text(row, "bug") not in self._known:
            raise FindingRefused(f"no earlier bug has the id {one_line(_text(row, 'bug'), 40)}")
        if not isinstance(row.get("fixed"), bool):
            raise FindingRefused('"fixed" must be true or false')
        return FixVerdict(_text(row, "bug"), row["fixed"], _text(row, "reason"))

    def _unrelated(self, row: _Entry) -> Optional[Unrelated]:
        if not _text(row, "reason"):
            raise FindingRefused('it needs a "reason"')
        if "probe" in row:
            return Unrelated(_text(row, "reason"), probe) if (probe := self._probe(row)) else None
        return Unrelated(_text(row, "reason"), failure=self._failure(row))

    def _identified(self, findings: Sequence[ReportedBug]) -> list[ReportedBug]:
        """Gives each finding the id of the known bug that it repeats, or a new one.

        A finding with no id may be any known bug. One marked new can only repeat another try's or part's finding.
        """
        reported = {finding.id for finding in self._causes.inspection.findings} - {
            *self._causes.suspect_ids,
            *self._causes.seen,
        }
        done = list(findings)
        for mark, pool in (("", set(self._known)), (NEW, reported | {i for i in self._known if self._is_unlisted(i)})):
            indexes = [index for index, finding in enumerate(done) if finding.id == mark]
            free = [bug for bug in self._known.values() if bug.id in pool - {finding.id for finding in done}]
            for index, known_id in zip(indexes, recognise(self._subject, [as_bug(done[at]) for at in indexes], free)):
                finding = done[index]
                done[index] = finding._replace(id=known_id or new_id(finding.file, finding.wording, finding.title))
        return done

    def _is_unlisted(self, bug_id: str) -> bool:
        """Whether the inspector was not shown this bug.

        A fixed one is not shown, so it is called new if it comes back.
        """
        return all(bug.id != bug_id for bug in self._causes.located)


def _cross_examined(row: _Entry) -> tuple[str, Optional[int]]:
    """The author's defence, if it leaves the inspector in doubt, and the inspector's confidence, if one is given."""
    defence, given = _text(row, "defence"), _text(row, "confidence")
    if not (defence or given):
        return "", None
    if not (whole := re.fullmatch(r"(100|[0-9]{1,2}) ?%?", given)):
        raise FindingRefused('its "confidence" must be a whole number from 0 to 100')
    confidence = int(whole[1])
    if confidence < MIN_CONFIDENCE and not defence:
        raise FindingRefused('it needs a "defence", which says why it may be no bug')
    return defence if confidence < MIN_CONFIDENCE else "", confidence


def _rows(holder: _Entry, key: str) -> list[_Entry]:
    rows = holder.get(key) or []
    rows = [rows] if isinstance(rows, dict) else rows
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise FindingRefused(f'"{key}" must be a list of objects')
    if len(rows) > MAX_ENTRIES:
        raise FindingRefused(f'"{key}" may have {MAX_ENTRIES} entries: keep the gravest')
    return rows


def _text(row: _Entry, key: str) -> str:
    value = row.get(key)
    if isinstance(value, (list, dict)) or len(str(value)) > MAX_CHARACTERS:
        raise FindingRefused(f'"{key}" must be a text of at most {MAX_CHARACTERS:,} characters')
    return "" if value is None else mask(str(value).strip())
