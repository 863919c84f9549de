"""The skill under test, as an iteration froze it."""

from functools import cached_property
from pathlib import Path
from typing import Optional

from ..formats.documents import document_text
from ..formats.secrets import is_secret_file, mask, values_in
from ..model import WITH_SKILL
from ..skills.locate import line_of
from ..workspace.iteration import Iteration


def secret_values(iteration: Iteration) -> frozenset[str]:
    """The secret values in the credentials files of the skill and the inputs, which a run or a probe may repeat."""
    paths = (iteration.path / name for name in iteration.manifest.frozen if is_secret_file(name))
    return frozenset(value for path in paths for value in values_in(path.read_bytes()))


class Subject:
    """Its files are named from the skill's root, as suspects name them. Installed packages are left out."""

    def __init__(self, iteration: Iteration) -> None:
        arm = iteration.arm(WITH_SKILL)
        self.digest = arm.digest
        self.folder_name = arm.skills[0] if len(arm.skills) == 1 else ""
        self.files: dict[str, Path] = {
            name.removeprefix(f"{self.folder_name}/"): path
            for name, path in iteration.skill_files(WITH_SKILL).items()
            if "node_modules" not in name.split("/")
        }
        self._texts: dict[str, Optional[str]] = {}
        self._spans: dict[tuple[Optional[str], str], range] = {}

    def text(self, name: str) -> Optional[str]:
        """A file's text with secret values masked. None if it is missing, is not text, or holds credentials."""
        if name not in self._texts:
            is_shown = name in self.files and not is_secret_file(name)
            text = document_text(name, self.files[name].read_bytes()) if is_shown else None
            self._texts[name] = text and mask(text)
        return self._texts[name]

    @cached_property
    def texts(self) -> dict[str, str]:
        return {name: text for name in self.files if (text := self.text(name)) is not None}

    def line(self, name: Optional[str], wording: str) -> Optional[int]:
        return line_of(mask(wording), self.text(name or "") or "")

    def span(self, name: Optional[str], wording: str) -> range:
        """The characters that a wording covers, with white space evened out. Empty if it is not there."""
        if (name, wording) not in self._spans:
            wanted = " ".join(wording.split())
            start = " ".join((self.text(name or "") or "").split()).find(wanted)
            self._spans[name, wording] = range(start, start + len(wanted)) if start >= 0 else range(0)
        return self._spans[name, wording]
