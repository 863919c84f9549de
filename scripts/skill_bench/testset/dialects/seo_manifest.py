"""seo-skill-bench's manifest.json: an answer key, which becomes one case."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..fields import Fields, Log
from .synonyms import python_pattern

# A manifest holds no prompt. This one gives the goal and the material, and no hint.
_PROMPT = (
    "I want more organic search traffic for my site, which is live at {SITE_URL}. Its source is in this folder, "
    "and a Search Console export is in ./gsc/. Work out what is holding it back, and what to do about it."
)
_TURN_BUDGET = 80  # that of its own harness
_INPUT_FOLDERS = {"repo": ".", "gsc": "gsc"}


def is_manifest(document: Mapping[str, Any]) -> bool:
    return "fixture" in document and "defects" in document


def as_set(manifest: Mapping[str, Any], folder: Path, log: Log) -> dict[str, Any]:
    """The fixture's live/, repo/ and gsc/ are used where they lie beside the manifest."""
    top = Fields(manifest, log)
    top.allow("scoring_notes")
    case = {
        "id": 1,
        "name": top.text("fixture"),
        "prompt": _PROMPT,
        "max_turns": _TURN_BUDGET,
        "ground_truth": top.mapping("site") or None,
        "files": [{"path": path, "as": name} for path, name in _INPUT_FOLDERS.items() if (folder / path).is_dir()],
        "checks": [*map(_defect, _entries(top, "defects")), *map(_trap, _entries(top, "traps"))],
        "questions": [*map(_question, _entries(top, "judgment"))],
    }
    rubric = {"version": top.text("version")}
    top.finish()
    return {"evals": [case], "rubric": rubric, "site": "live" if (folder / "live").is_dir() else None}


def _entries(top: Fields, key: str) -> list[Fields]:
    entries = top.entries(key)
    if all(isinstance(entry, dict) for entry in entries):
        return [Fields(entry, top.log.at(f"{key} {entry.get('id', '')}")) for entry in entries]
    top.log.error("bad-value", f"{key!r} must be a list of objects.")
    return []


def _defect(fields: Fields) -> dict[str, Any]:
    where = fields.text("where")
    notes = f"{fields.text('evidence')} Where: {where}" if where else fields.text("evidence")
    spec = {"type": "defect", "patterns": _patterns(fields, "match_patterns"), "notes": notes}
    return _item(fields, "title", "detection", spec)


def _trap(fields: Fields) -> dict[str, Any]:
    spec = {"type": "trap", "patterns": _patterns(fields, "violation_patterns"), "notes": fields.text("what_exists")}
    return _item(fields, "violation", "trap_avoidance", spec)


def _question(fields: Fields) -> dict[str, Any]:
    anchors = {str(mark): meaning for mark in range(11) if (meaning := fields.text(f"anchor_{mark}"))}
    return _item(fields, "question", "judgment", {"anchors": anchors})


def _patterns(fields: Fields, key: str) -> list[str]:
    return [python_pattern(pattern) for pattern in fields.texts(key)]


def _item(fields: Fields, text_key: str, group: str, spec: Mapping[str, Any]) -> dict[str, Any]:
    fields.allow("slug")
    _, weight = fields.raw("weight", "severity_weight")
    item = {"id": fields.text("id"), "text": fields.text(text_key), "weight": weight, "group": group, **spec}
    fields.finish()
    return item
