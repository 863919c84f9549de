"""What `--ablate` found, as JSON, terminal lines and blocks. Each is empty for a bench without it."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Optional

from ..model import QUESTION, Section
from ..scoring.effects import ItemRuns, PartEffect
from ..views.blocks import Block, Bullets, Paragraph, Table, section
from ..views.text import listed, one_line, plural

Effects = Mapping[Section, PartEffect]

_WORDS = {"needed": "needed", "harmful": "harmful", "none_seen": "no effect seen", None: "no verdict"}
_ITEMS_NAMED = 3


def data(effects: Effects) -> dict[str, object]:
    """The keys that a report gains."""
    if not effects:
        return {}
    return {
        "sections": [_part_data(part, found) for part, found in effects.items()],
        "sections_noticed": _noticed(effects) / len(effects),
    }


def terminal(effects: Effects) -> list[str]:
    if not effects:
        return []
    lines = [
        f"  {one_line(part.title, 80)} ({plural(part.tokens, 'token')}): {_verdict(found)}. {_evidence(found)}"
        for part, found in effects.items()
    ]
    return [f"Sections: {_share(effects)}", *lines, *_caution(effects)]


def blocks(effects: Effects) -> list[Block]:
    if not effects:
        return []
    rows = [
        [part.title, f"{part.file}:{part.line}", f"{part.tokens:,}", _verdict(found), _evidence(found), part.arm]
        for part, found in effects.items()
    ]
    method = "The header of SKILL.md, any text outside these sections, and the scripts were in every run."
    return section(
        "Sections",
        Paragraph(_share(effects)),
        Table(["Part", "Where", "Tokens", "Effect", "Evidence", "Arm"], rows),
        Bullets([*_caution(effects), method, "Each arm's answers are in the iteration's ablate folder."]),
    )


def _noticed(effects: Effects) -> int:
    return sum(bool(found.shown) for found in effects.values())


def _share(effects: Effects) -> str:
    noticed, unknown = _noticed(effects), sum(found.effect is None for found in effects.values())
    share = f"{'at least ' * bool(unknown)}{noticed} of {plural(len(effects), 'part')} ({noticed / len(effects):.0%})"
    return f"The tests notice {share}, which is a score for the set." + f" No verdict on {unknown}." * bool(unknown)


def _caution(effects: Effects) -> list[str]:
    caution = (
        '"No effect seen" does not mean safe to cut. Each part was left out alone, on these cases only: it may serve a '
        "request that no case makes, matter only now and then, or repeat another part."
    )
    return [caution] * any(found.effect == "none_seen" for found in effects.values())


def _verdict(found: PartEffect) -> str:
    return "needed, and also harmful" if len(found.shown) > 1 else _WORDS[found.effect]


def _evidence(found: PartEffect) -> str:
    if found.shown:
        return " ".join(
            f"{'Worse' if direction == 'needed' else 'Better'} without it: {_items(items)}."
            for direction, items in found.shown.items()
        )
    if found.effect is None:
        return f"{found.doubt.capitalize()}." + f" Moved: {_items(found.unsettled)}." * bool(found.unsettled)
    cases = list(dict.fromkeys(str(each.case) for each in found.tested))
    failing = sum(not any((*each.whole, *each.without)) for each in found.tested)
    return (
        f"Tested on {plural(len(found.tested), 'item')} of case {listed(cases)}, in {plural(found.runs, 'run')}."
        + f" {failing} of them failed in every run, with it or without." * bool(failing)
    )


def _items(items: Sequence[ItemRuns]) -> str:
    named = [f"case {each.case} {each.item.id} ({' with it, '.join(counts(each))} without)" for each in items]
    return listed(named, _ITEMS_NAMED)


def counts(runs: ItemRuns) -> Iterator[str]:
    """Each arm's passes, or its mean rating."""
    for side in (runs.whole, runs.without):
        known = _known(side)
        yield f"{10 * fmean(known):.1f} of 10" if runs.item.type == QUESTION else f"{sum(known):.3g}/{len(known)}"


def _known(credits: Sequence[Optional[float]]) -> list[float]:
    return [each for each in credits if each is not None]


def _part_data(part: Section, found: PartEffect) -> dict[str, object]:
    return {
        "title": part.title,
        "tokens": part.tokens,
        "effect": found.effect,
        "file": part.file,
        "line": part.line,
        "arm": part.arm,
        "runs": found.runs,
        "evidence": _evidence(found),
        "tested": {"cases": list(dict.fromkeys(each.case for each in found.tested)), "items": len(found.tested)},
        "items": [_item_data(each, way) for way, items in found.shown.items() for each in items]
        + [_item_data(each, None) for each in found.unsettled],
    }


def _item_data(runs: ItemRuns, effect: Optional[str]) -> dict[str, object]:
    sides = {"with": _known(runs.whole), "without": _known(runs.without)}
    means = {name: {"mean": fmean(known), "of": len(known)} for name, known in sides.items()}
    return {"case": runs.case, "item": runs.item.id, "effect": effect, **means}
