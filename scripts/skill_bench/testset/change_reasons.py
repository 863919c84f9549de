"""Reads a set's "test_changes": its reasons for removing or weakening tests in a pull request."""

from pathlib import Path
from typing import NamedTuple, Optional

from ..formats import loose_json
from .fields import Fields, Log
from .source import Source

KEY = "test_changes"


class ChangeReason(NamedTuple):
    """Why the tests of one case or probe changed. With no `item`, it speaks for all of them."""

    case: Optional[str]
    probe: Optional[str]
    item: str
    reason: str


def read_change_reasons(source: Source, log: Log) -> tuple[ChangeReason, ...]:
    """A set that is a folder of cases has no top level, so it keeps the list in a file of that name."""
    listed = source.document.get(KEY) if isinstance(source.document, dict) else None
    if (beside := Path(source.path, f"{KEY}.json")).is_file():
        listed = loose_json.parse(beside.read_bytes(), str(beside))
    found, log = [], log.at(KEY)
    for entry in listed if isinstance(listed, list) else [listed] * (listed is not None):
        fields = Fields(entry if isinstance(entry, dict) else {}, log)
        case, probe = (None if (given := fields.raw(name)[1]) is None else str(given) for name in ("case", "probe"))
        found.append(ChangeReason(case, probe, fields.text("item"), " ".join(fields.text("reason").split())))
        if (case is None) == (probe is None) or not found[-1].reason:
            log.error("bad-value", "each entry needs a 'reason', and either a 'case' or a 'probe'.")
        fields.finish()
    return tuple(found)
