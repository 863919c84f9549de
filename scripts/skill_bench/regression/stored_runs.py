"""Finds an iteration's stored answers for the before-and-after page, and keeps the author's paths off it."""

import os
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Optional

from ..formats.secrets import mask
from ..model import WITH_SKILL, CaseId, Outcome
from ..report.report_html import run_anchor
from ..views.blocks import Cell, Link
from ..views.html import Html, tag
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH

REPORT = "report.html"
MAX_ANSWER = 20_000  # characters of one answer


class StoredRuns:
    """One iteration's stored answers, and the links to them from a page in `seen_from`."""

    def __init__(self, iteration: Iteration, seen_from: Iteration) -> None:
        self.iteration = iteration
        recorded = filter(iteration.is_recorded, iteration.plan())
        self._folders = {(run.stage, run.case, run.arm, run.run): run.result_dir for run in recorded}
        self._report = ""
        with suppress(ValueError):  # no relative path leads to another drive
            path = Path(os.path.relpath(iteration.view(REPORT), seen_from.path))
            if len(path.parts) - path.parts.count("..") <= 3:  # a longer way round would name private folders
                self._report = path.as_posix()

    def folder(self, case: CaseId, run: int) -> Optional[str]:
        """The result folder of a bench run with the skill, if it left an answer."""
        return self._folders.get((BENCH, case, WITH_SKILL, run))

    def folder_of(self, outcome: Outcome, stage: str = BENCH) -> Optional[str]:
        """The result folder of an outcome's run, if it left an answer."""
        return self._folders.get((stage, outcome.case, outcome.arm, outcome.run))

    def link(self, text: str, outcome: Optional[Outcome] = None) -> Cell:
        """A link to the report, or to an outcome's run in it. Plain text where there is none."""
        folder = self.folder_of(outcome) if outcome else None
        if not self._report or (outcome and not folder):
            return text
        return Link(text, f"{self._report}#{run_anchor(folder)}" if folder else self._report)

    def answer(self, folder: Optional[str], quote: str) -> Html:
        """A run's answer, with the quote marked. A long one is cut around the quote, and says so."""
        if folder is None:
            return tag("p", "There is no answer.", class_="soft")
        text = mask(self.iteration.answer(folder).text)
        if len(text) > MAX_ANSWER:
            start = max(min(text.find(quote) - MAX_ANSWER // 2, len(text) - MAX_ANSWER), 0)
            cut = f"[{MAX_ANSWER:,} of its {len(text):,} characters, from number {start + 1:,}]"
            text = f"{cut}\n{text[start : start + MAX_ANSWER]}"
        before, found, after = text.partition(quote) if quote else (text, "", "")
        return tag("pre", before, tag("mark", found) if found else "", after, tabindex=0)


def without_paths(page: str, *iterations: Iteration) -> str:
    """The page with each of the author's own folders replaced by a word for it."""
    names = {os.path.expanduser("~"): "~"}
    for iteration in iterations:
        source = Path(iteration.arm(WITH_SKILL).source)
        names |= {str(folder.parent): "..." for folder in (iteration.root, source)}
        names |= {str(iteration.root): "WORKSPACE", str(source): "SKILL"}
        records = (iteration.record(run.result_dir) for run in iteration.plan() if iteration.is_recorded(run))
        names |= {record.workdir: "RUN" for record in records}
    for path in sorted(names, key=len, reverse=True):
        if len(Path(path).parts) > 2:  # a folder such as /tmp or /root tells nothing, and may be in honest text
            page = page.replace(path, names[path]).replace(escape(path, quote=False), names[path])
    return page
