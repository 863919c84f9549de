"""Which kind of packet each of a case's items goes into."""

from ..model import QUESTION, Case, Item

NUMBER = "number"
GRADES, FIGURES = "grades", "figures"  # the kinds of packet, besides one for each lens
LENSES = {
    "evidence": "whether each claim rests on something that the answer shows it examined",
    "strategy": "whether the answer sees the whole situation and chooses the right priorities",
    "practicality": "whether the person who asked could act on the answer as it stands",
}


def packet_kinds(item: Item, case: Case) -> tuple[str, ...]:
    """The kinds of packet that ask for an item.

    Figures have a packet of their own, since the other items need the ground truth and a figure's reader must not
    see it. A question goes to the three lenses if it has `"panel": true`, which is the default beside an answer key.
    """
    if item.type == NUMBER:
        return (FIGURES,)
    if item.type != QUESTION:
        return (GRADES,)
    has_key = any(each.type in ("defect", "trap") for each in case.items)
    return tuple(LENSES) if item.spec.get("panel", has_key) else (GRADES,)
