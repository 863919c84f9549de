"""Pairs a workspace's folders with the set's cases, by their prompts: ids and names drift as a set is edited."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..checks import known_fields
from ..model import Case, CaseId, Item
from ..workspace.freezing import slug
from .creator_folders import CaseFolder, assertions_of

_NUMBERED = re.compile(r"(?:eval[-_ ]?)?(\d{1,9})(?:[-_ ](.*))?", re.I)


class Pair(NamedTuple):
    case: Case
    folder: CaseFolder
    has_replies: bool = True  # each answer includes what the run said, and not only its files


def pair_up(cases: Sequence[Case], found: Sequence[CaseFolder], *, by_id: bool) -> tuple[list[Pair], list[str]]:
    """The pairs, in the set's order, and why each other folder is left out.

    With `by_id`, a folder that records no prompt is paired by its id or name.
    """
    by_prompt: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_prompt[_plain(case.prompt)].append(case)
    claims: defaultdict[CaseId, list[CaseFolder]] = defaultdict(list)
    left_out = []
    for folder in found:
        named = [case for case in cases if _is_named(case, folder)]
        fitting = by_prompt[_plain(folder.prompts[0])] if folder.prompts else named if by_id else []
        fitting = [case for case in fitting if case in named] if len(fitting) > 1 else fitting
        if len(fitting) == 1 and len(folder.prompts) <= 1 and not folder.problem:
            claims[fitting[0].id].append(folder)
        else:
            left_out.append(f"{folder.path.name}: {_why_not(folder, named, by_prompt, by_id)}")
    pairs = []
    for case in cases:
        rivals = claims[case.id]
        chosen = [each for each in rivals if _is_named(case, each)] if len(rivals) > 1 else rivals
        chosen = chosen if len(chosen) == 1 else []
        pairs += [Pair(case, folder) for folder in chosen]
        others = (each for each in rivals if each not in chosen)
        left_out += [f"{each.path.name}: another folder also answers case {case.id}" for each in others]
    return pairs, left_out


def checkable(case: Case, *, has_replies: bool) -> Case:
    """The case less the checks whose evidence was not saved: the folder as the run left it, or what the run said."""
    need_folder = ("changes", "command") if case.inputs or case.setup else ("changes",)
    items = tuple(
        item for item in case.items if item.type not in need_folder and (has_replies or not _reads_the_reply(item))
    )
    gone = {item.id for item in case.items} - {item.id for item in items}
    # An example that fails only such a check would pass for a good one.
    examples = (each for each in case.examples if not each.fails or not gone.issuperset(each.fails))
    kept = tuple(replace(each, fails=tuple(name for name in each.fails if name not in gone)) for each in examples)
    return replace(case, items=items, examples=kept)


def own_set(found: Sequence[CaseFolder]) -> list[dict[str, object]]:
    """The cases that the workspace itself records, as a set's `evals`. Each has its folder's name for its id."""
    return [
        {"id": folder.path.name, "prompt": folder.prompts[0], "assertions": assertions}
        for folder in found
        if len(folder.prompts) == 1 and (assertions := assertions_of(folder))
    ]


def _reads_the_reply(item: Item) -> bool:
    """Whether code holds the reply alone to it. A grader and a Python check are given the files too."""
    return "in" in known_fields(item.type) and "in" not in item.spec and item.type != "python"


def _why_not(folder: CaseFolder, named: Sequence[Case], by_prompt: dict[str, list[Case]], by_id: bool) -> str:
    if folder.problem:
        return folder.problem.rstrip(".")
    if len(folder.prompts) > 1:
        return "its runs record different prompts"
    if not folder.prompts:
        if by_id:
            return "it records no prompt, and its id or name is not that of exactly one case"
        return "it records no prompt (--match-by-id pairs it by id or name, if you know that the prompt is unchanged)"
    if by_prompt[_plain(folder.prompts[0])]:
        return "several cases have its prompt, and its id does not say which it answers"
    whose = f"is not case {named[0].id}'s as it now stands" if named else "is not in the set"
    return f"its prompt {whose}" + (
        " (--own-set holds it to its own assertions)" if assertions_of(folder) else ", and it records no assertions"
    )


def _is_named(case: Case, folder: CaseFolder) -> bool:
    """Whether a folder bears a case's id or name."""
    numbered = _NUMBERED.fullmatch(folder.path.name)
    case_id = folder.metadata.get("eval_id", int(numbered[1]) if numbered else None)
    names = (folder.path.name, folder.path.name.removeprefix("eval-"), numbered and numbered[2])
    theirs = {slug(name) for name in (*names, folder.metadata.get("eval_name")) if isinstance(name, str)} - {""}
    ours = {slug(case.name), slug(case.id) if isinstance(case.id, str) else ""}
    return str(case.id) in (str(case_id), folder.path.name) or not theirs.isdisjoint(ours)


def _plain(prompt: str) -> str:
    return " ".join(unicodedata.normalize("NFC", prompt).split())
