"""What the user is told before anything is spent: what comes along, what is left out, and what a route substitutes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Optional

from ..model import Flag
from ..runners import agent_command, batch, claude
from ..skills.features import features_of, tool_name
from ..skills.frontmatter import SKILL_FILE, header_of, read_page
from ..skills.snapshot import PACKAGES
from ..workspace.installs import Install

RUNS_A_COMMAND = re.compile(r"(?<![\w`])!`[^`\n]+`|^```!", re.M)
_SUBAGENT_TOOLS = ("WebFetch", "WebSearch")  # what references/agents/runner.md adds to the usual ones
_SHOWN = 8


def notes(installs: Sequence[Install], runner: Optional[str]) -> list[Flag]:
    """One flag for each thing to say, coded `comes-along`, `withheld` or `substituted`. No runner means sub-agents."""
    found = []
    for install in (each for each in installs if each.files):
        found += [Flag("comes-along", message) for message in _coming_along(install, runner)]
        found += [Flag("withheld", message) for message in _left_out(install)]
        found += [Flag("substituted", message) for message in _substitutes(install, runner)]
    return list(dict.fromkeys(found))


def _coming_along(install: Install, runner: Optional[str]) -> Iterator[str]:
    around = install.surroundings
    if around.plugin:
        less = (
            "Every arm has the plugin's other files and hooks, less any test set"
            if install.shared
            else "A baseline has none of it"
        )
        yield f"the skill runs inside its plugin, {around.plugin}. {less}"
    if around.neighbours:
        yield f"every arm also has these skills: {_listed(around.neighbours)}"
    held = tuple(f"{folder}/" for folder in (around.plugin_folder, *around.neighbours.values()))
    if linked := [name for name in install.shared if not name.startswith(held)]:
        yield f"every arm has the files that the skill links to: {_listed(linked)}"
    if packages := sum(f"/{PACKAGES}/" in name for name in install.files):
        yield f"the skill's {PACKAGES} is installed with it ({packages:,} of its files)"
    if around.tools and runner == claude.NAME:
        yield f"every arm is also offered {_listed(around.tools)}, unless a case names its own tools"


def _left_out(install: Install) -> Iterator[str]:
    by_reason = defaultdict(list)
    for path, reason in install.left_out.items():
        by_reason[reason].append(Path(os.path.relpath(path, install.arm.source)).as_posix())
    return (f"no run is given {_listed(names)}: {reason}" for reason, names in by_reason.items())


def _substitutes(install: Install, runner: Optional[str]) -> Iterator[str]:
    """What Claude Code would do for the skill's users, and this route does otherwise or not at all."""
    around = install.surroundings
    pages = [read_page(path) for name, path in install.files.items() if name.partition("/")[2] == SKILL_FILE]
    features = [features_of(page) for page in pages]
    in_plugin = {
        name.removeprefix(f"{around.plugin_folder}/") for name in (*install.files, *install.shared) if around.plugin
    }
    servers = [tool for tool in around.tools if tool.startswith("mcp__")]
    if servers or ".mcp.json" in in_plugin:
        yield f"no MCP server is started for {_listed(servers) or 'the plugin'}, unless a case's `mcp` names it"
    if runner == claude.NAME:
        if len(features) == 1 and features[0].is_manual:
            yield "only its user can call this skill, so each with-skill prompt starts with its /name"
        return
    lacking = [tool for tool in map(tool_name, around.tools) if not tool.startswith("mcp__")]
    unmet = ["its hooks are not run"] * (any(each.has_hooks for each in features) or "hooks/hooks.json" in in_plugin)
    settings = [key for key in ("model", "effort", "context", "paths") if any(key in header_of(page) for page in pages)]
    unmet += [f"its header's {_listed(settings)} has no effect"] * bool(settings)
    commands = any(RUNS_A_COMMAND.search(page) for page in pages)
    variables = any("$ARGUMENTS" in page or "${CLAUDE_" in page for page in pages)
    banned = _listed(tool for each in features for tool in each.banned_tools)
    if runner == batch.NAME:
        unmet += [f"it has no {_listed(lacking)}"] * bool(lacking) + ["its !`commands` are not run"] * commands
        unmet += ["$ARGUMENTS becomes the prompt, and its folders' pages are pasted in"] * variables
        unmet += ["of the shared files, only the pages that it names are pasted in"] * bool(install.shared)
    elif runner == agent_command.NAME:
        unmet += ["its tools and bans are up to the command"] * bool(lacking or banned)
        unmet += ["its variables and !`commands` stay as written"] * (commands or variables)
    else:
        absent = [tool for tool in lacking if tool not in ("Agent", *_SUBAGENT_TOOLS)]
        unmet += ["the runner does its sub-agents' work itself"] * ("Agent" in lacking)
        unmet += [f"the runner has no {_listed(absent)}"] * bool(absent)
        unmet += [f"the runner is asked, not forced, to do without {banned}"] * bool(banned)
        unmet += ["the runner is told to fill in its variables and !`commands`"] * (commands or variables)
    if unmet:
        yield f"on this route, {'; '.join(unmet)}. `run` with Claude Code honours all of that"


def _listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:_SHOWN]) + f" and {len(unique) - _SHOWN:,} more" * (len(unique) > _SHOWN)
