"""Whether the host's sub-agents can reach a workspace, and which of the user's rules still reach them there."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..model import Flag
from ..skills.claude_config import config_folder


def access_step(root: Path) -> str:
    """The step that lets sub-agents use a workspace outside the host's project. It is empty if they can already."""
    project = _project()
    if any(root.resolve().is_relative_to(folder) for folder in (project, *_added_folders(project))):
        return ""
    return (
        f"Sub-agents cannot read or write outside the project. Unless {root} is inside it, first ask the user to type "
        f"`/add-dir {root}` (with `claude -p`, pass --add-dir)."
    )


def rules_in_reach(root: Path) -> list[Flag]:
    """Flags the rules that Claude Code loads when a runner opens a file, though its definition omits CLAUDE.md."""
    from ..skills.frontmatter import header_of, read_page  # slow to import, and `status` has no use for it

    project = _project()
    scoped = [
        page
        for folder in dict.fromkeys((config_folder() / "rules", project / ".claude/rules"))
        for page in sorted(folder.rglob("*.md"))
        if page.is_file() and "paths" in header_of(read_page(page))
    ]
    between = [folder for folder in (root, *root.parents) if project in folder.parents]
    nested = [
        page for folder in between for page in (folder / "CLAUDE.md", folder / "CLAUDE.local.md") if page.is_file()
    ]
    found = ", ".join(map(str, [*scoped, *nested][:5]))
    return [Flag("rules-get-through", f"these rules can reach the sub-agents of every arm: {found}")] if found else []


def _project() -> Path:
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()).resolve()


def _added_folders(project: Path) -> Iterator[Path]:
    for path in (
        config_folder() / "settings.json",
        project / ".claude/settings.json",
        project / ".claude/settings.local.json",
    ):
        with suppress(OSError, ValueError, KeyError, TypeError):
            for folder in json.loads(path.read_bytes())["permissions"]["additionalDirectories"]:
                yield (project / os.path.expanduser(folder)).resolve()
