"""What `defect` and `trap` share: their fields, and the text of a run that they may read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, Optional

from ...formats import patterns
from ...formats.documents import document_text
from ...formats.mentions import CLAIMING, Mention, Topic, mentions
from ...formats.phrases import any_phrase, phrase_problem
from ...formats.places import Places
from ...model import Answer, Case, Item
from . import fields

PHRASE_FIELDS = ("subject", "says", "where", "elsewhere", "unless", "related")
FIELDS = frozenset({*PHRASE_FIELDS, "missing", "patterns", "notes"})

PROSE_SUFFIXES = frozenset({".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".docx", ".pptx"})
OTHER_REPORT = re.compile(r"(?:report|audit|review|finding|recommendation|issue)[^/]*\.(?:html?|csv|json|xlsx|pdf)$")
BUILT_FOLDERS = frozenset({"node_modules", "dist", "build", "vendor", "site-packages", "venv"})
TOOL_FOLDERS = frozenset({".claude", ".agents", ".git", ".next", ".turbo", ".cache", ".venv"})
RAW_MATERIAL = re.compile(
    r"(?<![a-z])(?:evidence|crawl|raw|dump|log|archive|import|source|template)(?:s|e?d)?(?![a-z])"
)
UNREAD = "(a report that has no readable text)"

SHOWN_PASSAGES = 3
SHOWN_CHARACTERS = 400


def problems(spec: Mapping[str, Any]) -> list[str]:
    found = fields.flag_problems(spec, "missing")
    for key in (*PHRASE_FIELDS, "patterns"):
        if spec.get(key) not in (None, [], ()):
            found += fields.terms_problems(spec, key) or _entry_problems(spec, key)
    if not isinstance(spec.get("notes", ""), str):
        found.append('"notes" must be a sentence in quotes')
    dependent = [key for key in (*PHRASE_FIELDS, "missing") if spec.get(key)]
    if dependent and "subject" not in dependent:
        found.append(f'"{dependent[0]}" needs a "subject": list the names of the thing that the item is about')
    return found


def _entry_problems(spec: Mapping[str, Any], key: str) -> list[str]:
    problem_of = patterns.problem if key == "patterns" else phrase_problem
    return [f'"{key}": "{entry}" {problem}' for entry in fields.terms_of(spec, key) if (problem := problem_of(entry))]


def instruction(item: Item, opening: str, rule: str) -> str:
    """The author's words and notes, framed so that a grader knows which verdict is which. Never framed twice."""
    if item.text.startswith(opening) and rule in item.text:
        return item.text
    subject = fields.terms_of(item.spec, "subject") or [item.id]
    parts = (item.text or f"a fault in {subject[0]}", item.spec.get("notes", ""))
    ended = [part if part.endswith((".", "!", "?")) else f"{part}." for part in map(str.strip, parts) if part]
    return " ".join((opening, *ended, rule))


def can_rule_out(item: Item, answer: Answer) -> bool:
    """Whether finding nothing means anything. Bare patterns miss every wording that their author did not foresee."""
    return bool(item.spec.get("subject")) or not (answer.text.strip() or answer.files)


def find_mentions(item: Item, case: Case, answer: Answer) -> list[Mention]:
    """The passages that touch the item, in the answer and then in the prose that the run wrote."""
    topic = _topic(item.spec)
    found = mentions(answer.text, topic)
    for name, text in _written_prose(case, answer):
        in_file = mentions(text, topic) if text is not None else [Mention("unsure", UNREAD, names_place=False)]
        if OTHER_REPORT.search(name.lower()):  # what code makes of a sentence does not hold for markup or a record
            in_file = [replace(each, reading="unsure") for each in in_file]
        elif not _is_delivered(name, answer):
            in_file = [replace(each, reading="unsure") if each.reading in CLAIMING else each for each in in_file]
        found.extend(in_file)
    return found


def shown(found: Sequence[Mention]) -> str:
    """Passages as evidence. File names are left out, since they could tell a grader which skill ran."""
    texts = list(dict.fromkeys(mention.passage.strip() for mention in found))
    quoted = [f"“{text[:SHOWN_CHARACTERS]}{'…' * (len(text) > SHOWN_CHARACTERS)}”" for text in texts[:SHOWN_PASSAGES]]
    more = len(texts) - len(quoted)
    return "; ".join(quoted) + (f" and {more} more" if more else "")


def _topic(spec: Mapping[str, Any]) -> Topic:
    def phrases(key: str) -> re.Pattern[str]:
        return any_phrase(fields.terms_of(spec, key))

    return Topic(
        subject=phrases("subject"),
        missing=spec.get("missing", False),
        says=phrases("says"),
        places=Places(phrases("where") if spec.get("where") else None, phrases("elsewhere")),
        unless=phrases("unless"),
        related=any_phrase(fields.terms_of(spec, "related"), loose=True),
        patterns=tuple(fields.terms_of(spec, "patterns")),
    )


def _written_prose(case: Case, answer: Answer) -> Iterator[tuple[str, Optional[str]]]:
    """The name and text of each prose file or named report, without the lines that the run was given in it."""
    given = {source.name: source for source in case.inputs}
    skills = {path.parent for path in map(PurePosixPath, answer.files) if path.name == "SKILL.md" and path.parent.name}
    for name, file in sorted(answer.files.items()):
        path = PurePosixPath(name)
        foreign = (BUILT_FOLDERS | TOOL_FOLDERS).intersection(path.parts) or skills.intersection(path.parents)
        is_report = OTHER_REPORT.search(name.lower()) and path.name in answer.text
        if foreign or not (is_report or path.suffix.lower() in PROSE_SUFFIXES):
            continue
        text = document_text(name, file.read_bytes())
        if text and name in given:
            old_lines = set((document_text(name, given[name].read()) or "").splitlines())
            text = "\n".join("" if line in old_lines else line for line in text.splitlines())
        yield name, text


def _is_delivered(name: str, answer: Answer) -> bool:
    """Whether a file speaks for the run. One that the answer never names may be a crawl or a copy of another's text."""
    return PurePosixPath(name).name in answer.text and not RAW_MATERIAL.search(name.lower())
