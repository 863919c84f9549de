"""Gives each bug an id that lasts through a workspace, however it is worded or quoted."""

import re
from collections.abc import Collection, Sequence
from typing import Optional

from ..workspace.iteration import sha
from .records import Bug
from .subject import Subject


def new_id(*description: object) -> str:
    """An id made from a bug's first description, so that a replay or a fresh workspace gives the same one."""
    return "B-" + sha(" ".join(" ".join(map(str, description)).split()))[:6]


def recognise(subject: Subject, new: Sequence[Bug], known: Collection[Bug]) -> list[Optional[str]]:
    """For each new bug, the id of the known one that it is, or None.

    The likeliest pairs are made first, and a known bug is given out once, so two bugs on one line stay two.
    """
    pairs = [
        (likeness, position, other.id)
        for position, bug in enumerate(new)
        for other in known
        if (likeness := _likeness(subject, bug, other))
    ]
    ids: list[Optional[str]] = [None] * len(new)
    for _, position, known_id in sorted(pairs, key=lambda pair: -pair[0]):
        if ids[position] is None and known_id not in ids:
            ids[position] = known_id
    return ids


def _likeness(subject: Subject, one: Bug, other: Bug) -> float:
    """How alike two bugs are, by their titles' words, their wording and their probes.

    It is zero unless they lie in one file and share a title or some wording.
    """
    if one.file != other.file:
        return 0
    words, other_words = (set(re.findall(r"\w+", bug.title.casefold())) for bug in (one, other))
    span, other_span = subject.span(one.file, one.wording), subject.span(other.file, other.wording)
    shared = max(0, min(span.stop, other_span.stop) - max(span.start, other_span.start))
    same_title = words == other_words and bool(words)
    if not shared and not same_title:
        return 0
    titles = len(words & other_words) / max(1, len(words | other_words))
    return 2 * titles + shared / max(1, len(span), len(other_span)) + bool(set(one.probes) & set(other.probes))
