"""Decides whether a run's evidence is spoilt.

It is if the run read the key, another run or the skill's source, rewrote its skill, or is a baseline that saw it.
A spoilt run is void. Voiding an honest one loses evidence too, so a sign that could be chance is only flagged.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Optional

from ..formats.documents import decode
from ..grading.scrub import Scrubber, case_wording
from ..model import Case, Flag, ToolCall
from ..runners.protocol import Result
from ..views.text import one_line
from ..workspace.iteration import Iteration
from ..workspace.layout import Run
from .run_setup import given_text

SKILL_TRACE, TOUCHED_OUTSIDE = "skill-trace", "touched-outside"
VOIDING = (TOUCHED_OUTSIDE, "touched-another-run", "changed-skill")  # the flags that always void a run

_LINE_WORDS = 8  # a shorter line of the skill or the key could be said by anyone
_SURE_LINE_WORDS = 12  # and one such line of the skill is no chance
_WRITTEN = ("content", "new_string", "old_string", "edits", "new_source", "description")  # text, never a path
_FOLDER_ENDS = ("/", "\n", ";", " &&", '"', "'")  # a bare space may be part of another folder's name
_NOT_READ = re.compile("no such file|does not exist|permission|denied|not allowed", re.I)


class Findings(NamedTuple):
    fatal: tuple[Flag, ...]  # each voids the run
    harmless: tuple[Flag, ...]


class _SkillSigns(NamedTuple):
    """What only someone who has seen a skill would say."""

    scrubber: Scrubber
    lines: list[str]
    text: str  # of every SKILL.md


def examine(iteration: Iteration, run: Run, result: Result) -> Findings:
    """Sorts a result's flags, and those that its tool calls and answer earn, into the two kinds."""
    calls = [call for call in result.trace.tool_calls or () if not (call.failed and _was_stopped(call))]
    flags = dict.fromkeys(
        [*(flag for flag in result.flags if flag.code != SKILL_TRACE), *_outside_access(iteration, run, calls)]
    )
    fatal = [flag for flag in flags if flag.code in VOIDING]
    harmless = [flag for flag in flags if flag.code not in VOIDING]
    if not iteration.arm(run.arm).skills:
        signs, is_sure = _signs_of_the_skill(iteration, run, result, calls)
        if signs:
            saw = "saw" if is_sure else "may have seen"
            flag = Flag(SKILL_TRACE, f'the baseline {saw} the skill: it has "{one_line(signs[0], 80)}"')
            (fatal if is_sure else harmless).append(flag)
    if iteration.manifest.smoke:  # its writer saw the key, as every output says
        return Findings((), (*fatal, *harmless))
    return Findings(tuple(fatal), tuple(harmless))


def _was_stopped(call: ToolCall) -> bool:
    """Whether a failed call read nothing. A shell command can read a file and fail afterwards."""
    return call.name != "Bash" or (bool(_NOT_READ.search(call.result)) and len(call.result) < 400)


def _outside_access(iteration: Iteration, run: Run, calls: Sequence[ToolCall]) -> Iterator[Flag]:
    if not calls:
        return
    case, manifest = iteration.case(run.case), iteration.manifest
    named = "\n".join(str(value) for call in calls for key, value in call.input.items() if key not in _WRITTEN)
    named = named.replace("\\ ", " ").replace("\\", "/") + "\n"
    # A path that the prompt or the skill's own text gives was not the run's idea.
    told = f"{case.prompt}\n{_skill_signs(iteration).text if iteration.arm(run.arm).skills else ''}"
    told += "\n".join([given_text(iteration, run.arm), *(each.name for each in case.inputs)])
    sources = [Path(arm.source) for arm in manifest.arms if os.path.isabs(arm.source)]
    runs = iteration.folder(run).parent
    start = Path.cwd() if iteration.uses_folders else None  # any other run starts in a folder of its own
    folders = [form for source in sources for form in _spellings(source, start)]
    paths = {
        "the test set": [
            *_spellings(Path(manifest.set_path), start),
            f"{iteration.root.as_posix()}/iteration-",
            "../../iteration-",
        ],
        "the skill's own folder": [form + end for form in folders if form not in told for end in _FOLDER_ENDS],
        "another run": [f"{runs.as_posix()}/*"],
    }
    touched = {what for what, forms in paths.items() if any(_names(named, form) for form in forms if form not in told)}
    ids = set(re.findall(r"/([0-9a-f]{10})\b", named)) - {run.id}
    if any((runs / other).is_dir() for other in ids):
        touched.add("another run")
    if _shows_the_key(iteration, case, calls):
        touched.add("the test set")
    yield from (Flag(TOUCHED_OUTSIDE, f"a tool call touched {what}") for what in paths if what in touched)


def _spellings(path: Path, start: Optional[Path]) -> list[str]:
    """A path as a tool call may give it: whole, from the home folder, or from the folder where the run starts."""
    forms = [path.as_posix()]
    for base, prefix in ((Path.home(), "~/"), (Path.home(), "$HOME/"), (start, "")):
        if base and path.is_relative_to(base) and len(path.relative_to(base).parts) > (0 if prefix else 2):
            forms.append(prefix + path.relative_to(base).as_posix())
    return forms


def _names(text: str, path: str) -> bool:
    """Whether the path stands in the text, and not as the end of a longer one."""
    return path in text and bool(re.search(rf"(?:(?<![\w./-])|(?<=\./)){re.escape(path)}", text))


def _shows_the_key(iteration: Iteration, case: Case, calls: Sequence[ToolCall]) -> bool:
    """Whether a tool gave back the set's own words for a test, as a search of the disk would."""
    shown = _plain("\n".join(call.result for call in calls))
    tests = (_plain(text) for text in (case.ground_truth, *(item.text for item in case.items)))
    # The set has them as JSON strings. Without the marks they could be the skill's or the run's own words.
    found = [text for text in tests if len(text.split()) >= _LINE_WORDS and f'"{text}"' in shown]
    found += _entries_of_the_set(case, shown)
    if not found:
        return False
    own = _plain(f"{_skill_signs(iteration).text} {_inputs(case)} {[dict(call.input) for call in calls]}")
    return any(text not in own for text in found)


def _entries_of_the_set(case: Case, shown: str) -> list[str]:
    """The case's true values, and its prompt beside its tests, where `shown` has them as the set's JSON does."""
    entries = [f'"truth": {truth}' for item in case.items if type(truth := item.spec.get("truth")) in (int, float)]
    if re.search(r'"(?:checks|expectations|assertions)": \[', shown):
        entries.append(_plain(f'"prompt": {json.dumps(case.prompt, ensure_ascii=False)}'))
    return [entry for entry in entries if re.search(rf"{re.escape(entry)}(?![\d.])", shown)]


def _signs_of_the_skill(
    iteration: Iteration, run: Run, result: Result, calls: Sequence[ToolCall]
) -> tuple[list[str], bool]:
    """What a baseline has of the skill, and whether that is beyond chance. A bare name, alone, is not."""
    known, case = _skill_signs(iteration), iteration.case(run.case)
    skills = {name for arm in iteration.manifest.arms for name in arm.skills}
    called = (str(call.input.get("skill")).rpartition(":")[2] for call in calls if call.name == "Skill")
    if loaded := skills.intersection(called):
        return [f"Skill({min(loaded)})"], True
    signs = known.scrubber.traces(result.text)
    if known.lines:
        said = _plain("\n".join([result.text, *(call.result for call in calls)]))
        signs += [line for line in known.lines if line in said]
    if signs:
        given = _plain(" ".join([case_wording(case), _inputs(case), given_text(iteration, run.arm), *result.files]))
        signs = [sign for sign in signs if sign.lower() not in given]
    if iteration.manifest.imported:  # its runs were told their arm's name
        signs = [sign for sign in signs if sign.lower() != run.arm]
    is_sure = len({sign.lower() for sign in signs}) > 1 or any(
        len(sign.split()) >= _SURE_LINE_WORDS if sign in known.lines else "skill" in sign.lower() or "/" in sign
        for sign in signs
    )
    return signs, is_sure


@lru_cache(maxsize=2)
def _skill_signs(iteration: Iteration) -> _SkillSigns:
    paths = {name: path for arm in iteration.manifest.arms for name, path in iteration.skill_files(arm.name).items()}
    text = "\n".join(decode(path.read_bytes()) for name, path in paths.items() if name.endswith("/SKILL.md"))
    lines = (_plain(line.strip("#>-*+ \t")) for line in text.splitlines())
    telling = [line for line in lines if sum(word.isalpha() for word in line.split()) >= _LINE_WORDS]
    return _SkillSigns(Scrubber(paths, keep=""), list(dict.fromkeys(telling)), text)


def _inputs(case: Case) -> str:
    return " ".join(decode(each.read()) for each in case.inputs)


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
