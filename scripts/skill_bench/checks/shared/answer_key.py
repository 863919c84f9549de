"""What `defect` and `trap` share: their fields, the grader's instruction, and the texts that code searches."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from ...formats import patterns
from ...formats.documents import document_text
from ...formats.phrases import phrase_problem
from ...model import Answer, Case, Item
from ..protocol import Finding
from . import spec_fields
from .plain_match import Hit, hits, may_take_back

PHRASE_FIELDS = ("subject", "says", "where", "elsewhere", "unless", "related")
FIELDS = frozenset({*PHRASE_FIELDS, "missing", "patterns", "notes"})

PROSE_SUFFIXES = frozenset({".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".docx", ".pptx"})
BUILT_FOLDERS = frozenset({"node_modules", "dist", "build", "vendor", "site-packages", "venv"})
TOOL_FOLDERS = frozenset({".claude", ".agents", ".git", ".next", ".turbo", ".cache", ".venv"})
RAW_MATERIAL = re.compile(
    r"(?<![a-z])(?:evidence|crawl|raw|dump|log|archive|import|source|template)(?:s|e?d)?(?![a-z])"
)

SHOWN_PASSAGES = 3
SHOWN_CHARACTERS = 400


def problems(spec: Mapping[str, Any]) -> list[str]:
    found = spec_fields.flag_problems(spec, "missing")
    for key in (*PHRASE_FIELDS, "patterns"):
        if spec.get(key) not in (None, [], ()):
            found += spec_fields.terms_problems(spec, key) or _entry_problems(spec, key)
    if not isinstance(spec.get("notes", ""), str):
        found.append('"notes" must be a sentence in quotes')
    dependent = [key for key in (*PHRASE_FIELDS, "missing") if spec.get(key)]
    if dependent and "subject" not in dependent:
        found.append(f'"{dependent[0]}" needs a "subject": list the names of the thing that the item is about')
    return found


def _entry_problems(spec: Mapping[str, Any], key: str) -> list[str]:
    problem_of = patterns.problem if key == "patterns" else phrase_problem
    return [
        f'"{key}": "{entry}" {problem}' for entry in spec_fields.terms_of(spec, key) if (problem := problem_of(entry))
    ]


def instruction(item: Item, opening: str, rule: str) -> str:
    """What a grader reads: the author's text and notes between `opening` and `rule`, which are never added twice."""
    if item.text.startswith(opening) and rule in item.text:
        return item.text
    subject = spec_fields.terms_of(item.spec, "subject") or [item.id]
    parts = (item.text or f"a fault in {subject[0]}", item.spec.get("notes", ""))
    ended = [part if part.endswith((".", "!", "?")) else f"{part}." for part in map(str.strip, parts) if part]
    return " ".join((opening, *ended, rule))


def is_empty(answer: Answer) -> bool:
    """Whether the run said nothing and made nothing. Any other run may have used words that the key did not foresee."""
    return not (answer.text.strip() or answer.files)


def find_hits(item: Item, case: Case, answer: Answer) -> list[Hit]:
    """The sentences that touch the item, in the answer and then in the prose files that the run wrote."""
    found = hits(item.spec, answer.text)
    for name, text in _written_prose(case, answer):
        is_report = _is_delivered(name, answer) and not may_take_back(answer.text)
        found += [hit._replace(is_plain=hit.is_plain and is_report) for hit in hits(item.spec, text)]
    return found


def shown(found: Sequence[Hit]) -> str:
    """Sentences as evidence. File names are left out, since they could tell a grader which skill ran."""
    texts = list(dict.fromkeys(hit.sentence for hit in found))
    quoted = [f"“{text[:SHOWN_CHARACTERS]}{'…' * (len(text) > SHOWN_CHARACTERS)}”" for text in texts[:SHOWN_PASSAGES]]
    more = len(texts) - len(quoted)
    return "; ".join(quoted) + (f" and {more} more" if more else "")


def deferred(found: Sequence[Hit]) -> Finding:
    """Leaves the item to a grader, who is pointed to the likeliest sentences first."""
    if not found:
        return Finding("deferred", "Code matched none of the key's words, but other words may say the same.")
    likeliest_first = sorted(found, key=lambda hit: (not hit.is_plain, not hit.names_subject, hit.qualifies))
    return Finding("deferred", f"Code could not decide. Read all of the answer, starting at: {shown(likeliest_first)}")


def _written_prose(case: Case, answer: Answer) -> Iterator[tuple[str, str]]:
    """The name and text of each prose file that the run wrote, without the lines that it was given."""
    given = {source.name: source for source in case.inputs}
    skills = {path.parent for path in map(PurePosixPath, answer.files) if path.name == "SKILL.md" and path.parent.name}
    for name, file in sorted(answer.files.items()):
        path = PurePosixPath(name)
        foreign = (BUILT_FOLDERS | TOOL_FOLDERS).intersection(path.parts) or skills.intersection(path.parents)
        if foreign or path.suffix.lower() not in PROSE_SUFFIXES:
            continue
        text = document_text(name, file.read_bytes()) or ""
        if text and name in given:
            old_lines = set((document_text(name, given[name].read()) or "").splitlines())
            text = "\n".join("" if line in old_lines else line for line in text.splitlines())
        yield name, text


def _is_delivered(name: str, answer: Answer) -> bool:
    """Whether a file speaks for the run. One that the answer never names may be a crawl or a copy of another's text."""
    return PurePosixPath(name).name in answer.text and not RAW_MATERIAL.search(name.lower())
