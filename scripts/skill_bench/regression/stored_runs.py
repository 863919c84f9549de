"""Finds and draws an iteration's stored answers for the before-and-after page."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Optional

from ..formats.secrets import mask
from ..model import WITH_SKILL, CaseId, Outcome
from ..report import addresses, redacting, run_views
from ..views import html
from ..views.blocks import Cell, Link
from ..views.embedding import Embedder, pane
from ..views.html import Html
from ..views.marks import Mark
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH


class StoredRuns:
    """One iteration's stored answers, and the links to them from a page in `seen_from`."""

    def __init__(self, iteration: Iteration, seen_from: Iteration, embedder: Embedder) -> None:
        self.iteration, self._embedder, self._redact = iteration, embedder, redacting.redactor(iteration)
        recorded = filter(iteration.is_recorded, iteration.plan())
        self._folders = {(run.stage, run.case, run.arm, run.run): run.result_dir for run in recorded}
        self._way: Optional[str] = None  # from the page to the iteration
        with suppress(ValueError):  # no relative path leads to another drive
            parts = Path(os.path.relpath(iteration.path, seen_from.path)).parts
            if len(parts) - parts.count("..") <= 2:  # a longer way round would name private folders
                self._way = "".join(f"{part}/" for part in parts)
        self._addresses = addresses.Addresses(iteration, folder=self._way or "")

    def folder(self, case: CaseId, run: int) -> Optional[str]:
        """The result folder of a bench run with the skill, if it left an answer."""
        return self._folders.get((BENCH, case, WITH_SKILL, run))

    def folder_of(self, outcome: Outcome, stage: str = BENCH) -> Optional[str]:
        """The result folder of an outcome's run, if it left an answer."""
        return self._folders.get((stage, outcome.case, outcome.arm, outcome.run))

    def link(self, text: str, outcome: Optional[Outcome] = None, anchor: str = "") -> Cell:
        """A link to the report, an anchor in it, or an outcome's quote. Plain text where there is none."""
        folder = self.folder_of(outcome) if outcome else None
        if self._way is None or (outcome and not folder):
            return text
        if outcome and folder:
            return Link(text, self._addresses.run(folder, outcome.item))
        return Link(text, f"{self._way}{addresses.REPORT}" + f"#{anchor}" * bool(anchor))

    def answer(self, folder: Optional[str], quotes: list[str], tone: str) -> Html:
        """A run's answer and files, with the quotes marked."""
        if folder is None:
            return html.remark("There is no answer.")
        answer = self.iteration.answer(folder)
        redact = partial(self._redact, workdir=self.iteration.record(folder).workdir)
        marks = [Mark(redact(quote), tone) for quote in quotes]
        text, placed = pane(redact(mask(answer.text)), marks)
        files, _ = run_views.produced_files(answer, self._embedder, redact, [] if placed else marks, None)
        return html.join([text, *files])

    def graded(self, outcome: Outcome, stage: str) -> Html:
        """The answer that an outcome is about, with its evidence marked."""
        return self.answer(self.folder_of(outcome, stage), run_views.quotes_of(outcome), outcome.verdict)
