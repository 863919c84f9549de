"""Finds the plugin that a skill belongs to."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Optional

MANIFEST = ".claude-plugin/plugin.json"
_MARKETPLACE = ".claude-plugin/marketplace.json"
_LEVELS_ABOVE = 5


class Plugin(NamedTuple):
    name: str
    root: Path
    skill_places: tuple[Path, ...]  # each is one of its skills, or a folder of them

    def holds(self, skill: Path) -> bool:
        return skill in self.skill_places or skill.parent in self.skill_places


def plugin_of(skill: Path) -> Optional[Plugin]:
    """The nearest plugin that loads this skill, by its own manifest or by a marketplace's entry."""
    real = skill.resolve()
    near = [real, *real.parents][: _LEVELS_ABOVE + 1]
    return next((plugin for folder in near for plugin in _declared_in(folder) if plugin.holds(real)), None)


def _declared_in(folder: Path) -> Iterator[Plugin]:
    if (folder / MANIFEST).is_file():
        manifest = _read(folder / MANIFEST)
        usual = folder / "skills" if (folder / "skills").is_dir() else folder
        yield Plugin(_name(manifest, folder), folder, (usual, *_listed_skills(manifest, folder)))
    entries = _read(folder / _MARKETPLACE).get("plugins")
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and isinstance(entry.get("source"), str):
            root = (folder / entry["source"]).resolve()
            if root.is_relative_to(folder):
                yield Plugin(_name(entry, root), root, _listed_skills(entry, root) or (root / "skills",))


def _listed_skills(manifest: Mapping[str, Any], root: Path) -> tuple[Path, ...]:
    listed = manifest.get("skills")
    paths = [
        (root / path).resolve() for path in (listed if isinstance(listed, list) else [listed]) if isinstance(path, str)
    ]
    return tuple(path for path in paths if path.is_relative_to(root))


def _name(manifest: Mapping[str, Any], root: Path) -> str:
    return re.sub(r"[^\w.-]+", "-", str(manifest.get("name") or root.name)).strip("-.") or "plugin"


def _read(path: Path) -> Mapping[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
