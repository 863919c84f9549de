"""What a skill's users have around it: its plugin, the skills that it hands work to, and the files that it links to.

Every arm is given the same surroundings, so that a baseline differs only in lacking the one skill.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional
from urllib.parse import unquote

from ..errors import BenchError
from ..formats.documents import decode
from .features import features_of
from .frontmatter import SKILL_FILE, read_page, read_skill
from .git_ignored import repository_top
from .plugins import Plugin, plugin_of
from .snapshot import PACKAGES, TEST_FOLDERS, is_within, snapshot, snapshot_of_file

_LEVELS_ABOVE = 3  # how far a link may climb, where there is no repository to bound it
_MAX_SEARCHED_BYTES = 500_000
_SEARCHED = (".md", ".markdown", ".txt", ".py", ".sh", ".js", ".mjs", ".ts")
_FOR_PEOPLE = ("readme", "changelog", "contributing", "license")
_NOT_INSTALLED = (".claude", ".github", *TEST_FOLDERS)  # at a plugin's top
_CLIMBING_PATH = re.compile(r"(?<![\w.])(?:\.\./)+[\w.%@+/-]*[\w]|(?<=<)(?:\.\./)+[^<>\n]+(?=>)")


@dataclass(frozen=True)
class Surroundings:
    """How an arm's skill sits among the files that all arms share. Folders are relative to the top of those files."""

    home: str = ""  # the skill's own folder, which a baseline lacks
    plugin: str = ""
    plugin_folder: str = ""
    neighbours: Mapping[str, str] = field(default_factory=dict)  # each other skill's name, and its folder
    tools: tuple[str, ...] = ()  # beyond the usual ones
    named_pages: tuple[str, ...] = ()  # the shared pages that the skill names: a batch has room for no others

    def folder_of(self, skill: str) -> str:
        return self.home or skill

    def call_name(self, skill: str) -> str:
        return f"{self.plugin}:{skill}" if self.plugin else skill


@dataclass(frozen=True)
class Survey:
    surroundings: Surroundings
    shared: Mapping[str, Path]
    left_out: Mapping[Path, str]  # with the reason


def survey(skill: Path, name: str, own: Iterable[Path], is_key: Callable[[Path], bool]) -> Survey:
    """Finds the surroundings of the skill whose files are `own`. `is_key` picks out the test set's files."""
    finder = _SharedFileFinder(skill.resolve(), is_key)
    plugin = plugin_of(skill)
    if plugin and plugin.root != finder.skill and not finder.add_plugin(plugin):
        plugin = None
    own = [finder.skill / path.relative_to(skill) for path in own]
    finder.follow(own, plugin)
    neighbours = {
        path.parent for path in finder.files if path.name == SKILL_FILE and finder.is_loaded(path.parent, plugin)
    }
    agents = [
        path for path in finder.seen if plugin and path.suffix == ".md" and plugin.root / "agents" in path.parents
    ]
    pages = [finder.skill / SKILL_FILE, *sorted(folder / SKILL_FILE for folder in neighbours), *sorted(agents)]
    tools = [tool for page in pages for tool in features_of(read_page(page)).extra_tools] + ["Agent"] * bool(agents)

    top = Path(os.path.commonpath([(plugin.root if plugin else finder.skill).parent, *finder.files]))
    home = finder.skill if plugin and plugin.root != finder.skill else finder.skill.with_name(name)
    root = home if plugin and plugin.root == finder.skill else plugin and plugin.root
    surroundings = Surroundings(
        home.relative_to(top).as_posix() if plugin or finder.files else "",
        plugin.name if plugin else "",
        root.relative_to(top).as_posix() if root else "",
        {read_skill(folder).name: folder.relative_to(top).as_posix() for folder in sorted(neighbours)},
        tuple(dict.fromkeys(tools)),
        tuple(path.relative_to(top).as_posix() for path in finder.named_by(own)),
    )
    return Survey(
        surroundings, {path.relative_to(top).as_posix(): path for path in sorted(finder.files)}, finder.left_out
    )


class _SharedFileFinder:
    def __init__(self, skill: Path, is_key: Callable[[Path], bool]) -> None:
        self.skill, self._name, self._is_key = skill, read_skill(skill).name, is_key
        self.files: set[Path] = set()
        self.seen: set[Path] = set()  # those, and the skill's own
        self.left_out: dict[Path, str] = {}
        self._bound = repository_top(skill) or [skill, *skill.parents][: _LEVELS_ABOVE + 1][-1]

    def is_loaded(self, folder: Path, plugin: Optional[Plugin]) -> bool:
        return plugin.holds(folder) if plugin else folder.parent == self.skill.parent

    def add_plugin(self, plugin: Plugin) -> bool:
        def is_foreign(path: Path) -> bool:
            is_other_skill = (path / SKILL_FILE).is_file() and not plugin.holds(path)
            return is_other_skill or (path.parent == plugin.root and path.name in _NOT_INSTALLED)

        self._add_folder(plugin.root, is_foreign)
        return plugin.root not in self.left_out

    def follow(self, own: list[Path], plugin: Optional[Plugin]) -> None:
        """Adds what the skill's files link to or hand work to, and then what those do."""
        siblings = {} if plugin else self._siblings()
        self.seen = {*own, *self.files}
        pending = sorted(self.seen)
        while pending:
            path = pending.pop()
            text = _text_to_search(path, self._bound)
            for folder, names in list(siblings.items()):
                if path.suffix == ".md" and any(_hands_work_to(name, text) for name in names):
                    del siblings[folder]
                    self._add_folder(folder)
            for target in self._linked(path, text):
                self._add_link(target)
            if not pending:
                pending = sorted(self.files - self.seen)
                self.seen |= self.files

    def named_by(self, own: Iterable[Path]) -> list[Path]:
        """The shared pages that the skill's own pages name, and the SKILL.md of each skill that they hand work to."""
        text = "\n".join(_text_to_search(path, self._bound) for path in own if path.suffix == ".md")
        return [
            path
            for path in sorted(self.files)
            if path.suffix in (".md", ".txt")
            and (_hands_work_to(path.parent.name, text) if path.name == SKILL_FILE else f"/{path.name}" in text)
        ]

    def _siblings(self) -> dict[Path, set[str]]:
        found = {}
        for page in sorted(self.skill.parent.glob(f"*/{SKILL_FILE}")):
            with suppress(BenchError, OSError):  # another skill's fault is no concern of this bench
                found[page.parent] = {page.parent.name, read_skill(page.parent).name}
        return {folder: names for folder, names in found.items() if self._name not in names}

    def _linked(self, path: Path, text: str) -> Iterator[Path]:
        bases = dict.fromkeys((path.parent, self.skill) if self.skill in path.parents else (path.parent,))
        for link in dict.fromkeys(_CLIMBING_PATH.findall(text)):
            targets = (Path(os.path.normpath(base / unquote(link))) for base in bases)
            target = next(filter(os.path.exists, targets), self.skill)
            if not (target.is_relative_to(self.skill) or self.skill.is_relative_to(target) or target in self.files):
                yield target

    def _add_link(self, target: Path) -> None:
        real = target.resolve()
        if not (target.is_relative_to(self._bound) and real.is_relative_to(self._bound)):
            self.left_out[target] = "it lies outside the skill's project"
            return
        unshared = real.relative_to(os.path.commonpath([real, self.skill])).parts
        if any(
            part.startswith(".") and part != ".claude-plugin" for part in unshared[:-1] + unshared[-1:] * real.is_dir()
        ):
            self.left_out[target] = "it lies in a hidden folder"
        elif any(map(self._is_withheld, [real, *real.parents][: len(unshared)])):
            self.left_out[target] = "it is a test set, or another copy of the skill"
        elif target.is_dir():
            self._add_folder(target)
        else:
            self._take(target.parent, *snapshot_of_file(target))

    def _add_folder(self, folder: Path, is_foreign: Callable[[Path], bool] = lambda path: False) -> None:
        try:
            self._take(folder, *snapshot(folder, skip=lambda path: is_foreign(path) or self._is_withheld(path)))
        except BenchError as error:
            self.left_out[folder] = str(error).removeprefix(f"{folder}: ").partition(". ")[0]

    def _take(self, folder: Path, files: Mapping[str, Path], left_out: Mapping[str, str]) -> None:
        self.files.update(files.values())
        self.left_out.update({folder / name: reason for name, reason in left_out.items()})

    def _is_withheld(self, path: Path) -> bool:
        """Whether it would give a run the answers, or give a baseline the skill."""
        real = path.resolve()
        if path.name in ("evals", "evals.json") or is_within(real, self.skill) or self._is_key(real):
            return True
        is_workspace = (path / "workspace.json").is_file() and any(path.glob("iteration-*"))
        is_copy = (path / SKILL_FILE).is_file() and read_skill(path).name == self._name
        return is_workspace or is_copy or (path.name.endswith("-workspace") and any(path.glob("iteration-*")))


def _text_to_search(path: Path, bound: Path) -> str:
    """The text of a file that a run may follow. A README, a test or a package has links that no run follows."""
    parts = path.relative_to(os.path.commonpath([path, bound])).parts
    is_followed = path.suffix in _SEARCHED and not path.name.lower().startswith(_FOR_PEOPLE)
    is_followed &= PACKAGES not in parts and (path.name == SKILL_FILE or path.parent.name not in TEST_FOLDERS)
    return decode(path.read_bytes()) if is_followed and path.stat().st_size <= _MAX_SEARCHED_BYTES else ""


def _hands_work_to(name: str, text: str) -> bool:
    """Whether the text names a skill as one: /name, `name`, plugin:name, ../name/, "the name skill", or two-words."""
    if name not in text:
        return False
    word = re.escape(name)
    marked = (
        rf"(?:(?<![\w/.~-])/|\w:|\.\./|[Ss]kills?[ :/(\"'*]+){word}(?![\w-]|\.\w)|`{word}`|\b{word}[\"'*]* [Ss]kill"
    )
    return bool(re.search(rf"{marked}|(?<![\w/-]){word}(?![\w-]|\.\w)" if "-" in name else marked, text))
