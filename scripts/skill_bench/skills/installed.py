"""Where Claude Code would find a skill installed."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import BenchError
from .claude_config import config_folder
from .frontmatter import SKILL_FILE, read_skill


def installed_copies(names: Collection[str], projects: Iterable[Path]) -> list[Path]:
    """The user's, plugins' and projects' skills that go by any of `names`, in their folder or their header."""
    config = config_folder()
    homes = {config, *(folder / ".claude" for project in projects for folder in (project, *project.parents))}
    pages = {page for home in homes for page in home.glob(f"skills/*/{SKILL_FILE}")}
    for pattern in (f"*/*/*/{SKILL_FILE}", f"*/*/*/skills/*/{SKILL_FILE}"):  # marketplace/plugin/version
        pages.update((config / "plugins" / "cache").glob(pattern))
    found = []
    for page in sorted(pages):
        with suppress(BenchError, OSError):  # another skill's fault is no concern of this bench
            if page.parent.name in names or read_skill(page.parent).name in names:
                found.append(page.parent)
    return found
