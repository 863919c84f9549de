"""Runs a set's probes: the skill's own commands on planted inputs, each in a fresh copy, with no model."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .. import checks
from ..formats.secrets import mask
from ..model import PASSING, PROBE_SECONDS, WITH_SKILL, Answer, Case, Outcome
from ..processes.execute import execute
from ..processes.scratch_home import isolated_environment
from ..processes.temporary import temporary_folder
from ..views.text import one_line
from ..workspace import installs
from ..workspace.folders import gather, install, lay_out
from ..workspace.iteration import Iteration
from ..workspace.layout import SKILLS_FOLDER
from . import probe_state
from .records import ProbeResult
from .subject import secret_values

KEPT_CHARACTERS = 8_000  # of each stream; the checks see all of it
_QUOTED = 160  # characters of its output, in a failed probe's reason
SKILL = "{SKILL}"
_IN_DOUBT = "The fault may be the probe's or this machine's."

# The script never got as far as its work, whatever status the probe expects.
_NEVER_STARTED = re.compile(
    r"ModuleNotFoundError|ImportError|No module named|Cannot find (?:module|package)|can't open file"
    r"|: (?:command )?not found$",
    re.M,
)
# A script is right to stop so when it is called wrongly, or has no network.
_BADLY_CALLED = re.compile(
    r"^usage:|No such file or directory|cannot find the (?:file|path)|Permission denied"
    r"|URLError|ConnectionError|ENOTFOUND",
    re.M | re.I,
)


def run_pending(iteration: Iteration) -> list[ProbeResult]:
    """Runs each pending probe, and returns those results. The workspace is locked only to store one."""
    finished = []
    for probe in probe_state.pending(iteration):
        result = _run(iteration, probe)
        probe_state.store(iteration, result)
        finished.append(result)
    return finished


class _Setting(NamedTuple):
    """Where a probe runs, and with what."""

    folder: Path
    skill: Path
    env: Mapping[str, str]
    secrets: Collection[str]


def _run(iteration: Iteration, probe: Case) -> ProbeResult:
    """Runs one probe in a temporary folder, and judges it.

    The skill lies beside the probe's folder, so a script that scans that folder meets only the planted files.
    """
    with temporary_folder() as top:
        env = isolated_environment(top / "home")
        around = installs.frozen(iteration, WITH_SKILL).surroundings
        if around.plugin:
            env["CLAUDE_PLUGIN_ROOT"] = str(top / SKILLS_FOLDER / around.plugin_folder)
        folder, skill = top / "work", install(iteration, WITH_SKILL, top)
        known = {SKILL: str(skill), "{FOLDER}": str(folder), "{PATH}": env.get("PATH", os.defpath)}
        for name, value in probe.env.items():
            env[name] = re.sub(r"\{\w+\}", lambda found: known.get(found[0], found[0]), value)
        setting = _Setting(folder, skill, env, secret_values(iteration))
        lay_out(setting.folder, probe)
        for command in probe.setup:
            step = _execute(probe, command, setting)
            if step.exit_status != 0:
                return _kept(replace(step, reason=f"Its setup failed. {step.reason or _ending(step)}", crashed=False))
        result = _execute(probe, probe.command, setting, probe.stdin)
        if result.crashed:
            return _kept(replace(result, verdict="undecided", reason=f"{result.reason} {_IN_DOUBT}"))
        return _kept(result if result.exit_status is None else _judge(probe, result, setting.folder))


def _execute(probe: Case, command: Sequence[str], setting: _Setting, stdin: str = "") -> ProbeResult:
    """Runs one of a probe's commands, and gives its output unjudged, with the verdict `error`.

    There is no exit status unless the command ran to its end. One that hung is `crashed`.
    """
    folder, skill, env, secrets = setting
    words = [word.replace(SKILL, str(skill)) for word in command]
    if os.path.dirname(words[0]):
        words[0] = str(folder / words[0])
    seconds = probe.timeout or PROBE_SECONDS
    ended = execute(words, folder, seconds, stdin=stdin, env=env)
    late = f'It did not end within {seconds:g} seconds; the probe\'s "timeout" sets that limit.'
    reason, stdout, stderr = (
        mask(text, secrets).replace(str(skill), SKILL)
        for text in (late if ended.timed_out else ended.problem, ended.stdout, ended.stderr)
    )
    result = ProbeResult(str(probe.id), "error", reason, tuple(command), ended.exit_status, stdout, stderr)
    return replace(result, seconds=ended.seconds, crashed=ended.timed_out)


def _judge(probe: Case, result: ProbeResult, folder: Path) -> ProbeResult:
    if _may_be_at_fault_itself(probe, result):
        reason = f"{_ending(result)} {_IN_DOUBT}"
        return replace(result, verdict="undecided", reason=reason, crashed=True)
    if result.exit_status != probe.exit_status:
        return replace(result, verdict="fail", reason=f"{_ending(result)} It should exit with {probe.exit_status}.")
    answer = Answer(result.stdout, {name: folder / name for name in gather(folder, probe, {}).produced}, folder)
    findings = [(item.id, checks.judge(item, probe, answer)) for item in probe.items]
    outcomes = tuple(
        Outcome(probe.id, WITH_SKILL, 1, item, each.verdict, mask(each.evidence)) for item, each in findings
    )
    result = replace(result, outcomes=outcomes)
    if any(each.verdict == "fail" for each in outcomes):
        return _failed(probe, result, answer)
    if unsure := [each.item for each in outcomes if each.verdict not in PASSING]:
        reason = f"Code cannot decide {', '.join(unsure)} on this output. Use a regex, json or python check."
        return replace(result, verdict="undecided", reason=reason)
    return replace(result, verdict="pass")


def _failed(probe: Case, result: ProbeResult, answer: Answer) -> ProbeResult:
    """The result of a probe that failed a check. It is undecided if those checks would pass with stderr read too."""
    failed = [(item, each) for item, each in zip(probe.items, result.outcomes) if each.verdict == "fail"]
    both = replace(answer, text=f"{result.stdout}\n{result.stderr}")
    if result.stderr.strip() and all(checks.judge(item, probe, both).verdict in PASSING for item, _ in failed):
        reason = "What it expects is on stderr, and checks read stdout. If that will do, run it with sh -c and 2>&1."
        return replace(result, verdict="undecided", reason=f"{reason} {_IN_DOUBT}", crashed=True)
    reason = " ".join(f"{each.item}: {each.evidence}" for _, each in failed)
    missed_text = any(item.type in ("regex", "required") and not item.spec.get("absent") for item, _ in failed)
    return replace(result, verdict="fail", reason=reason + _printed(result) * missed_text)


def _may_be_at_fault_itself(probe: Case, result: ProbeResult) -> bool:
    """Whether a probe stopped as it would with a mistyped command, a missing package or a slip in its own code."""
    if result.exit_status == 0:
        return False
    frames = re.findall(r'^ +File "(.*)", line \d', result.stderr, re.M)
    in_own_code = (
        bool(frames)
        and not any(SKILL in frame or SKILLS_FOLDER in frame for frame in frames)
        and "AssertionError" not in result.stderr
    )
    badly_called = result.exit_status != probe.exit_status and _BADLY_CALLED.search(
        result.stderr + "\n" + result.stdout[:200]
    )
    return bool(in_own_code or badly_called or _NEVER_STARTED.search(result.stderr))


def _ending(result: ProbeResult) -> str:
    """How a command ended: its status, with the last line of its errors or else what it printed."""
    status, errors = f"It exited with status {result.exit_status}", result.stderr.strip().splitlines()
    return f'{status}: "{one_line(errors[-1])}".' if errors else f"{status}.{_printed(result)}"


def _printed(result: ProbeResult) -> str:
    """A sentence with the end of a probe's output, since a missed pattern or a status alone shows nothing."""
    words = " ".join(result.stdout[-_QUOTED * 8 :].split())
    return words and f' It printed "{"..." * (len(words) > _QUOTED)}{words[-_QUOTED:]}".'


def _kept(result: ProbeResult) -> ProbeResult:
    stdout, stderr = (abridged(text, KEPT_CHARACTERS) for text in (result.stdout, result.stderr))
    return replace(result, stdout=stdout, stderr=stderr)


def abridged(text: str, limit: int) -> str:
    """The start and the end of a text that is over the limit, with a mark that says how much is left out."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[{len(text) - limit:,} characters are left out here]\n{text[-(limit // 2) :]}"
