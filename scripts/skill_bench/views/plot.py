"""Dot-and-interval plots. They are HTML and not SVG, so that a label of any length wraps and is never cut."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Optional

from .html import Html, tag


@dataclass(frozen=True)
class Row:
    label: str
    value: float
    shown: str
    low: Optional[float] = None
    high: Optional[float] = None
    tone: str = ""
    samples: Sequence[float] = ()  # drawn as ticks across the interval


def dot_plot(title: str, rows: Sequence[Row], ticks: Mapping[float, str]) -> Html:
    """Draws a dot and an interval for each row. `ticks` labels the axis, and sets its two ends."""
    least, most = min(ticks), max(ticks)

    def x(value: float) -> float:
        return 100 * (min(max(value, least), most) - least) / (most - least)

    rules = [_at("rule zero" if tick == 0 else "rule", x(tick)) for tick in ticks]
    cells = []
    for row in rows:
        marks = [] if row.low is None or row.high is None else [_range(x(row.low), x(row.high))]
        marks += [*(_at("sample", x(each)) for each in row.samples), _at("dot", x(row.value))]
        track = tag("span", *rules, *marks, class_=f"track {row.tone}")
        cells += [tag("span", row.label), track, tag("span", row.shown, class_="shown")]
    labels = (tag("span", label, class_="tick", style=f"left:{x(tick):.1f}%") for tick, label in ticks.items())
    axis = [tag("span"), tag("span", *labels, class_="track", aria_hidden="true")]
    return tag("div", *cells, *axis, class_="plot", role="group", aria_label=title)


def bar(value: float) -> Html:
    """A bar from zero, on a scale from -1 to 1, for a table's cell."""
    start, end = sorted((50, 50 + 50 * value))
    return Html(f'<span class="track{" fail" * (value < 0)}">{_at("rule zero", 50)}{_range(start, end)}</span>')


def _at(kind: str, left: float) -> Html:
    return Html(f'<i class="{kind}" style="left:{left:.1f}%"></i>')


def _range(start: float, end: float) -> Html:
    return Html(f'<i class="range" style="left:{start:.1f}%;width:{end - start:.1f}%"></i>')
