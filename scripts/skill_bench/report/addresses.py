"""Where each run is on the report's pages, and which other pages they link to."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import BenchError
from ..model import CaseId
from ..views.blocks import Link
from ..workspace import codec
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, iterations

REPORT, REBENCH, BOARD = "report.html", "rebench.html", "board.html"
RUNS_IN_A_FILE = 2_000


class Compared(NamedTuple):
    """How a re-bench was asked for, as its rebench.json keeps it. Within a workspace, `old_path` is only a name."""

    old_path: str
    strict: bool = False
    confirm: bool = False


class Addresses:
    """The address of each case, run and grade. It rests on the frozen set and plan alone, so no overrule moves it."""

    def __init__(self, iteration: Iteration, seen_from: str = "", folder: str = "") -> None:
        """`seen_from` is the file that holds the links, if it is one of the report's. `folder` leads to the rest."""
        self._seen_from, self._folder = seen_from, folder
        runs = [run for run in iteration.plan() if run.stage == BENCH]
        self._cases = {run.result_dir: run.case for run in runs}
        self._case_anchors = {run.case: run.result_dir.partition("/")[0] for run in runs}
        self.item_numbers = {
            case.id: {item.id: n for n, item in enumerate(case.items, 1)} for case in iteration.suite.cases
        }
        self.files: dict[CaseId, str] = {}
        counts, number, held = Counter(self._cases.values()), 1, 0
        for case in iteration.suite.cases:
            if held and held + counts[case.id] > RUNS_IN_A_FILE:
                number, held = number + 1, 0
            held += counts[case.id]
            self.files[case.id] = REPORT if number == 1 else f"report-{number}.html"

    def case_anchor(self, case: CaseId) -> str:
        return self._case_anchors[case]

    def anchor(self, result_dir: str, item: str = "") -> str:
        """A run's id. With an item, the id of its quote in the answer, or else of its grade."""
        run = result_dir.replace("/", ".")
        number = self.item_numbers[self._cases[result_dir]].get(item) if item else None
        return f"{run}.{number}" if number else run

    def case(self, case: CaseId) -> str:
        return self._address(case, self.case_anchor(case))

    def run(self, result_dir: str, item: str = "") -> str:
        return self._address(self._cases[result_dir], self.anchor(result_dir, item))

    def _address(self, case: CaseId, anchor: str) -> str:
        return f"#{anchor}" if self.files[case] == self._seen_from else f"{self._folder}{self.files[case]}#{anchor}"


def rebenches(iteration: Iteration) -> list[tuple[Path, Path, Compared]]:
    """The old and the new iteration of each re-bench in the workspace that this one is part of."""
    found = []
    for new in iterations(iteration.root):
        with suppress(BenchError):
            asked = codec.load(new / "rebench.json", Compared)
            found.append((iteration.root / asked.old_path, new, asked))
    return [each for each in found if iteration.path in each[:2]]


def related(iteration: Iteration) -> list[Link]:
    """Links to the before-and-after pages that rest on this iteration, and to its board."""
    links = [
        Link(f"Compared with {old.name}", REBENCH)
        if new == iteration.path
        else Link(f"Compared with {new.name}", f"../{new.name}/{REBENCH}")
        for old, new, _ in rebenches(iteration)
    ]
    return [*links, *[Link("Board", BOARD)] * iteration.view(BOARD).exists()]
