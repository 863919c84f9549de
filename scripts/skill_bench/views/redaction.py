"""Takes the author's folders and secrets out of text that goes onto a page."""

import re
from collections.abc import Collection, Mapping
from html import escape
from pathlib import PurePath
from urllib.parse import quote

from ..formats.secrets import mask
from ..processes.temporary import PREFIX

_ABOVE = "..."  # stands for a folder above one that has a name
_PUBLIC = re.compile(r"/(usr(/local)?|opt|var(/folders)?|private/(tmp|var)|tmp|home|Users)|[A-Za-z]:\\Users")
_SCRATCH = rf"(?:[A-Za-z]:)?(?:[/\\]+[\w.~-]+){{1,8}}?[/\\]+{PREFIX}\w{{8}}\b"  # our temporary folders


class Redactor:
    """Replaces each folder with its name, such as WORKSPACE, and each folder above one with "..."."""

    def __init__(self, folders: Mapping[str, str], secrets: Collection[str] = ()) -> None:
        paths = {PurePath(path): name for path, name in folders.items() if PurePath(path).is_absolute()}
        above = {parent: _ABOVE for path in paths for parent in path.parents if len(parent.parts) > 2}
        self._secrets = secrets
        self._names = {
            spelling: name
            for path, name in {**above, **paths}.items()
            if path.parent != path and not _PUBLIC.fullmatch(str(path))
            for spelling in _spellings(path)
        }
        known = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True))) or "(?!)"
        # A folder's name must end there, unless the text was cut. /root in a web address is no folder.
        self._folders = re.compile(rf"(?:(?<![\w.])|(?<=\\[nt]))(?:{known})(?!\w)(?P<run>[/\\]+runs[/\\]+\w{{10}}\b)?")
        self._scratch = re.compile(rf"(?<![\w.:/]){_SCRATCH}")

    def __call__(self, text: str, workdir: str = "") -> str:
        """`workdir` is the folder in which the text's run worked. It becomes "."."""
        if self._secrets:
            text = mask(text, self._secrets)
        if len(workdir) > 1:
            text = text.replace(workdir, ".")
        if PREFIX in text:
            text = self._scratch.sub(self._scratch_name, text)
        if ("/" in text or "\\" in text) and any(spelling in text for spelling in self._names):
            text = self._folders.sub(self._name, text)
        return text

    def _name(self, found: re.Match[str]) -> str:
        return "." if found["run"] else self._names[found[0]]

    def _scratch_name(self, found: re.Match[str]) -> str:
        return found[0] if found[0] in self._names else "TEMP"


def _spellings(path: PurePath) -> set[str]:
    """A path as it is, and as JSON, a URL, HTML and Claude Code's project folders would write it."""
    plain, posix = str(path), path.as_posix()
    found = {plain, posix, plain.replace("\\", "\\\\"), quote(posix, "/:", errors="replace")}
    found |= {escape(plain), escape(plain, quote=False), plain.encode("unicode_escape").decode()}
    return found | ({re.sub(r"[^A-Za-z0-9]", "-", plain)} if len(path.parts) > 2 else set())
