"""Reads a set's probes: commands that code runs on planted inputs, with no model and no grader."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Optional

from ..model import EXPECTATION, QUESTION, Case
from .command_lines import MAX_CHARACTERS, read_command, read_setup
from .dialects import synonyms
from .fields import REMARK_KEYS, Fields, Log, is_number
from .input_files import Roots, read_inputs
from .items import find_modules, read_items

MAX_PROBES = 1_000
MAX_TIMEOUT = 600  # seconds
_NEED_A_GRADER = frozenset({EXPECTATION, QUESTION, "claims", "grounded", "defect", "trap"})
_NEED_A_TRANSCRIPT = frozenset({"tool", "turns"})


def probe_log(probe: Case, log: Log) -> Log:
    """A log whose problems name the probe. They name no case, since a case may have the same id."""
    return log.at(f"probe {probe.id}")


def read_probes(top: Fields, roots: Roots) -> list[Case]:
    """Reads the set's probes as cases.  A probe's id is always text, and defaults to its position: p1, p2."""
    entries = top.entries("probes")
    if len(entries) > MAX_PROBES:
        top.log.error("too-large", f"the limit is {MAX_PROBES:,} probes. Split the set.")
        return []
    probes = [probe for number, entry in enumerate(entries, 1) for probe in _probe(entry, f"p{number}", roots, top.log)]
    for probe_id, count in Counter(probe.id for probe in probes).items():
        if count > 1:
            top.log.error("duplicate-id", f"{count} probes have the id {probe_id!r}. Give each its own.")
    return probes


def _probe(entry: object, default_id: str, roots: Roots, set_log: Log) -> Iterator[Case]:
    """Yields the probe, or nothing where the entry is not one."""
    log = set_log.at(f"probe {default_id}")
    if not isinstance(entry, dict):
        log.error("bad-value", "it must be an object with a 'command'.")
        return
    probe_id = " ".join(Fields(entry, log).text("id").split()) or default_id
    log = set_log.at(f"probe {probe_id}")
    fields = Fields(entry, log)
    fields.allow("id", *REMARK_KEYS)
    command = fields.raw("command")[1]
    if command is None:
        log.error("bad-command", """it has no 'command'. Give one, such as ["python3", "{SKILL}/scripts/tally.py"].""")
    items = read_items(fields)
    for item in items:
        if item.type in _NEED_A_GRADER | _NEED_A_TRANSCRIPT:
            lack = "grader" if item.type in _NEED_A_GRADER else "transcript"
            remedy = "Use a check that code decides, such as number, required or regex, or move it to a case."
            log.at(f"item {item.id}").error(
                "bad-check", f"{item.type!r} needs a {lack}, and a probe has none. {remedy}"
            )
    yield Case(
        id=probe_id,
        prompt="",
        name=" ".join(fields.text("name").split()),
        inputs=read_inputs(fields.entries(fields.raw(*synonyms.FILES_KEYS)[0]), roots, log.at("files")),
        items=items,
        modules=find_modules(items, roots, log),
        setup=read_setup(fields),
        command=read_command(command, log.at("command")),
        exit_status=_exit_status(fields),
        timeout=_timeout(fields),
        env=_env(fields),
        stdin=_stdin(fields),
    )
    # A misspelt "exit" or "files" would make the probe fail, and that failure would be reported as the skill's bug.
    fields.refuse_unknown_keys()


def _env(fields: Fields) -> dict[str, str]:
    given = fields.mapping("env")
    for name, value in given.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", str(name), re.ASCII):
            fields.log.error("bad-value", f"in 'env', {str(name)[:60]!r} cannot be a variable's name.")
        elif not (isinstance(value, str) or is_number(value)) or "\0" in str(value):
            fields.log.error("bad-value", f"in 'env', {name[:60]} must be text in quotes, with no NUL character.")
    env = {str(name): str(value) for name, value in given.items()}
    if sum(map(len, (*env, *env.values()))) > MAX_CHARACTERS:
        fields.log.error("too-large", f"'env' may have {MAX_CHARACTERS:,} characters.")
    return env


def _stdin(fields: Fields) -> str:
    text = fields.text("stdin")
    if len(text) > MAX_CHARACTERS:
        fields.log.error("too-large", f"'stdin' may have {MAX_CHARACTERS:,} characters. Give more as a file.")
    return text


def _exit_status(fields: Fields) -> int:
    _, given = fields.raw("exit")
    if is_number(given) and given in range(256):
        return int(given)
    if given is not None:
        fields.log.error("bad-value", f"'exit' must be a whole number from 0 to 255, not {repr(given)[:60]}.")
    return 0


def _timeout(fields: Fields) -> Optional[float]:
    seconds = fields.positive("timeout")
    if seconds and seconds > MAX_TIMEOUT:
        fields.log.error("too-large", f"'timeout' is in seconds, and the limit is {MAX_TIMEOUT}.")
    return seconds
