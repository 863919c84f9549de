"""Warns of what a case needs and a run may not get, above all on the sub-agent route."""

import re

from ..model import Case, Suite
from ..testset.fields import Log

_REFUSED_NAME = re.compile(r"(?<![\w.-])(?:report|summary|findings|analysis)[\w*-]{0,80}\.md\b", re.IGNORECASE)
_PATH = re.compile(r"[\w./-]+")


def check_route(case: Case, suite: Suite, log: Log) -> None:
    _check_file_names(case, log)
    _check_paths_in_prompt(case, log)
    if "{SITE_URL}" in case.prompt and not suite.site:
        log.warn("no-site", "the prompt has {SITE_URL}, but there is no site to serve. Name its folder in 'site'.")
    if unmet := [repr(key) for key in agent_settings(case) if key != "replies"]:
        log.warn("needs-run", f"sub-agents cannot honour {', '.join(unmet)}. Bench this set with `run`.")
    if any(item.type in ("tool", "turns") for item in case.items):
        message = "tool and turns checks stay ungraded unless each sub-agent's transcript is given. `run` records it."
        log.warn("needs-run", message)


def agent_settings(case: Case) -> list[str]:
    """The keys that a case sets and that the claude runner honours. Of these, sub-agents honour only `replies`."""
    settings = {
        "replies": case.replies,
        "user": case.user,
        "tools": case.tools is not None,
        "mcp": case.mcp,
        "max_turns": case.max_turns,
    }
    return [key for key, is_set in settings.items() if is_set]


def _check_file_names(case: Case, log: Log) -> None:
    """Warns of a Markdown file that is named like a report. Claude Code does not let a sub-agent write one."""
    globs = [item.spec.get("in", "") for item in case.items]
    globs += [item.spec["path"] for item in case.items if item.type == "file" and not item.spec.get("absent")]
    asked = set(_REFUSED_NAME.findall(case.prompt)) - {given.name.rpartition("/")[2] for given in case.inputs}
    for name in sorted(asked.union(_REFUSED_NAME.findall(" ".join(globs)))):
        log.warn("refused-name", f"sub-agents may not write {name}. Ask for another name, or bench with `run`.")


def _check_paths_in_prompt(case: Case, log: Log) -> None:
    paths = {path.rstrip(".").removeprefix("./") for path in _PATH.findall(case.prompt) if "/" in path}
    names = {given.name for given in case.inputs} if paths else set()
    for path in sorted(paths - names):
        name = path.rpartition("/")[2]
        if name in names and not path.startswith("//"):
            log.warn("input-path", f"the prompt says {path}, but a run finds that file as {name}. Use that name.")
