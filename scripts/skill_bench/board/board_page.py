"""A board, as every view receives it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Optional

from ..report.record import Report
from ..skills.footprint import Footprint
from .ranking import Board


@dataclass(frozen=True)
class EarlierBoard:
    """A link to an earlier board. Its figures are not shown, since they may rest on another key or rubric."""

    name: str
    page: str  # relative to the iteration
    created: str
    rubric: str
    key: str


@dataclass(frozen=True)
class BoardPage:
    board: Board
    report: Report
    key: str  # a hash of the tasks, the items and the rubric
    footprints: Mapping[str, Optional[Footprint]]
    earlier: tuple[EarlierBoard, ...] = ()
