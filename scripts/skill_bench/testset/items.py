"""A case's items: its expectations, code checks and questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..model import EXPECTATION, QUESTION, Item
from .dialects import synonyms
from .fields import Fields, Log
from .input_files import PathProblem, Roots

MAX_ITEMS = 1_000  # in one case


def read_items(case: Fields) -> tuple[Item, ...]:
    """The items in a case's three lists. One without an id is named after its list and position: e1, c1, q1."""
    lists = (
        ("e", EXPECTATION, list(synonyms.expectations(case))),
        ("c", "", case.entries("checks")),
        ("q", QUESTION, case.entries("questions")),
    )
    if sum(len(entries) for _, _, entries in lists) > MAX_ITEMS:
        case.log.error("too-large", f"the limit is {MAX_ITEMS:,} items in a case. Split the case.")
    items = [
        item
        for letter, usual_type, entries in lists
        for position, entry in enumerate(entries[:MAX_ITEMS], 1)
        for item in _item(entry, f"{letter}{position}", usual_type, case.log)
    ]
    for item_id, count in Counter(item.id for item in items).items():
        if count > 1:
            case.log.error("duplicate-id", f"{count} items have the id {item_id!r}. Give each its own.")
    return tuple(items)


def find_modules(items: Sequence[Item], roots: Roots, log: Log) -> dict[str, Path]:
    """The Python files that the items' checks and truths name, by the names that the set gives them."""
    modules = {}
    for item in items:
        for holder in (item.spec, item.spec.get("truth")):
            written = holder.get("module") if isinstance(holder, dict) else None
            if isinstance(written, str):
                try:
                    modules[written] = roots.find_file(written)
                except PathProblem as problem:
                    log.at(f"item {item.id}").error(problem.code, str(problem))
    return modules


def fallback_item(ground_truth: str, log: Log) -> tuple[Item, ...]:
    """The expected output as a case's only item. skill-creator asks for it first, and many authors stop there."""
    if not ground_truth.strip():
        log.error("no-items", "nothing is tested. Add 'expectations' or 'checks'.")
        return ()
    log.warn("no-items", "its expected output is graded as one item. To see what fails, add 'expectations'.")
    return (Item("e1", EXPECTATION, f"Gives what is expected: {' '.join(ground_truth.split())}"),)


def _item(entry: object, default_id: str, usual_type: str, case_log: Log) -> Iterator[Item]:
    """Yields the item, or nothing where the entry is not one."""
    if isinstance(entry, str):
        entry = {"text": entry, "type": usual_type or EXPECTATION}
    if not isinstance(entry, dict):
        case_log.at(f"item {default_id}").error("bad-value", f"{repr(entry)[:60]} must be a sentence or an object.")
        return
    item_id = " ".join(Fields(entry, case_log.at(f"item {default_id}")).text("id").split()) or default_id
    log = case_log.at(f"item {item_id}")
    native = synonyms.native_item(entry, usual_type, log)
    if native is not None:
        yield _native_item(item_id, Fields(native, log), usual_type)


def _native_item(item_id: str, fields: Fields, usual_type: str) -> Item:
    fields.allow("id")
    item_type = fields.text("type").strip().lower() or usual_type
    text = fields.text("text", "description").strip()
    weight, group, critical = fields.positive("weight"), fields.text("group"), fields.flag("critical")
    if item_type in (EXPECTATION, QUESTION):
        spec = _question_spec(fields) if item_type == QUESTION else {}
        fields.finish()
        if not text:
            fields.log.error("bad-value", "it has no wording. Say in 'text' what a grader should look for.")
    else:
        spec = fields.rest()  # each check type knows its own keys, so the lint names the stray ones
    return Item(item_id, item_type, text, weight or 1.0, group, critical, spec)


def _question_spec(fields: Fields) -> dict[str, object]:
    """A question's anchors, and `panel` if the author gave it. Its default depends on the case."""
    panel = {} if fields.raw("panel")[1] is None else {"panel": fields.flag("panel")}
    return {"anchors": _anchors(fields), **panel}


def _anchors(fields: Fields) -> dict[str, str]:
    anchors = fields.mapping("anchors")
    marks = [str(mark) for mark in range(11)]
    if all(mark in marks and isinstance(meaning, str) for mark, meaning in anchors.items()):
        return anchors
    fields.log.error(
        "bad-value", '\'anchors\' must map marks to sentences, as in {"0": "No plan", "10": "A full plan"}.'
    )
    return {}
