"""An entrant's badge. It carries the verdict with the score, since a badge is seen far from its board."""

from ..views import badge
from ..views.text import one_line
from . import board_text
from .board_page import BoardPage
from .ranking import Placing

_TONES = {"beats": "pass", "worse": "fail", "tie": "tie"}


def by_file(page: BoardPage) -> dict[str, str]:
    return {file_name(row): _badge(page, row) for row in page.board.rows}


def file_name(row: Placing) -> str:
    return f"badges/{row.arm.name}.svg"


def _badge(page: BoardPage, row: Placing) -> str:
    label = f"{one_line(page.report.name, 30)}: {one_line(row.title, 40)}"
    message = "no score"
    if row.composite is not None:
        score = board_text.points(row.composite) if row.bounds is None else board_text.span(*row.bounds)
        message = f"{score}/{board_text.out_of(page)}, {board_text.STANDINGS[row.standing]}"
    message += ", partial" * page.report.partial
    if overruled := page.report.overruled_count:  # another entrant's can change this one's standing
        message += f", {overruled} overruled"
    return badge.draw(label, message, _TONES.get(row.standing, ""), board_text.scope(page))
