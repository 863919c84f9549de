"""An entrant's badge. It carries the verdict with the score, since a badge is seen far from its board."""

from ..views import badge
from ..views.text import one_line
from . import tables
from .board_page import BoardPage
from .ranking import Row

_TONES = {"beats": "pass", "worse": "fail", "tie": "tie"}


def by_file(page: BoardPage) -> dict[str, str]:
    return {file_name(row): _badge(page, row) for row in page.board.rows}


def file_name(row: Row) -> str:
    return f"badges/{row.arm.name}.svg"


def _badge(page: BoardPage, row: Row) -> str:
    label = f"{one_line(page.report.name, 30)}: {one_line(row.title, 40)}"
    message = "no score"
    if row.composite is not None:
        score = tables.points(row.composite) if row.bounds is None else tables.span(*row.bounds)
        message = f"{score}/{tables.out_of(page)}, {tables.STANDINGS[row.standing]}"
    message += ", partial" * page.report.partial
    if overruled := page.report.overruled_count:  # another entrant's can change this one's standing
        message += f", {overruled} overruled"
    return badge.draw(label, message, _TONES.get(row.standing, ""), tables.scope(page))
