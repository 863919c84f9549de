"""Files that a skill names as its own and does not hold.

Skills name many paths that are not theirs: the user's files, outputs, illustrations. So a path counts only when
something marks it as the skill's own, and nothing around it marks it as an example or a thing to be made.
Where there is still room for doubt, the remark is a note.
"""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Optional
from urllib.parse import unquote

from ..formats.passages import Passage
from .contents import FRONT_PAGES, Contents, Remark, is_for_development

_USUAL_FOLDERS = frozenset({"scripts", "references", "reference", "assets", "templates"})
_SHELLS = frozenset({"", "bash", "sh", "shell", "zsh", "console", "powershell", "cmd"})

_CODE_SPAN = re.compile(r"(`{1,3})[^`]+\1")
_LINK = re.compile(r"\[[^\[\]]*\]\((?:<([^<>]+)>|([^\s()]+))(?: \"[^\"]*\")?\)")
_RELATIVE_TARGET = re.compile(r"(?!www\.)[\w.][\w ./-]*(?:/|\.[A-Za-z]\w{0,7})")
_SKILL_ROOT = r"(?:\$\{?(?:CLAUDE_)?SKILL_(?:DIR|ROOT)\}?\"?|\{baseDir\}|<skill(?:[-_ ](?:dir|root|path))?>)/"
_PATH = re.compile(
    rf"(?<![\w/\\.~$@<>{{}}*:\])-])(?:(?P<root>{_SKILL_ROOT})|\./)?"
    r"(?P<path>(?:[\w.-]+/)*[\w-][\w.-]*\.[A-Za-z][A-Za-z0-9]{0,7})(?![\w/*{<\[$-]|\.\w)",
    re.ASCII,
)
_RUNS = re.compile(r"\b(?:python[\d.]*|node|bash|sh|ruby|pwsh|source|[Rr]un|[Ee]xecute)(?: -\S+(?: \w\S*)?)* [`\"]?$")
_READS = re.compile(r"\b(?:see|read|load|consult|refer to|follow|use)[ :*`]+$", re.IGNORECASE)
_NOT_ITS_OWN = re.compile(
    r"\]\(\.\./\S*SKILL\.md|\be\.g\b|\bexample\W*:|` skill's"
    r"|\b(?:for example|for instance|such as|if (?:it |one )?(?:exists?|present|available)"
    r"|would|removed|your (?:project|repo\w*)|user's|the (?:project|repo\w*)'s)\b",
    re.IGNORECASE,
)
_WRITES = re.compile(
    r"(?:[^-=]>|\s-o|--out[\w-]*|\b(?:touch|tee|add|writ(?:e|es|ten)|sav(?:e|es|ed)|creat(?:e|es|ed)|generat(?:e|es|ed)|outputs?|produces?)"
    r"\b(?:[^.;,`]{0,40}\b(?:to|as|in|at|into)| an?| the)?|\blike)[ =:*`\"']*$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"(?:^|/)(?:(?:foo|bar|baz|x{1,3}|example|file|filename|name|path|script|url)[/.]|(?:my|your|some)[_-])"
    r"|\.\.\.|yyyy|(?-i:[a-z_-]N+\.)",
    re.IGNORECASE,
)
_OPEN_QUOTATION = re.compile(r"(?:^|\s)[\"“]\w[^\"”]*$")
_TEACHES_SKILLS = re.compile(r"\b(?:creat|writ|author|build|develop)\w* (?:(?:a|new|agent|claude) )*skills?\b", re.I)
_WORKS_IN_A_CLONE = re.compile(r"\b(?:git clone|local clone|repo(?:sitory)? root|project root)\b", re.IGNORECASE)
_LEVELS_ABOVE = 4  # from .claude/skills/NAME or plugins/P/skills/NAME to the top of the repository


@dataclass(frozen=True)
class _Mention:
    path: str
    how: Literal["link", "rooted", "run", "read", "named"]
    line: int


def missing_files(contents: Contents) -> list[Remark]:
    """Remarks on paths that the pages name and the skill lacks: for each, its first finding, else its first note."""
    holdings = _Holdings(contents)
    found: dict[str, Remark] = {}
    for page, passages in contents.pages.items():
        for path, remark in holdings.missing(page, [each for passage in passages for each in _mentions(passage)]):
            if path not in found or (remark.is_finding and not found[path].is_finding):
                found[path] = remark
    return list(found.values())


class _Holdings:
    """What the skill holds, and how far a path in its text can be taken to mean one of its own files."""

    def __init__(self, contents: Contents) -> None:
        self.folder = contents.skill.folder.resolve()
        self.names = set(contents.files)
        self.lowered = {name.lower() for name in self.names}
        self.by_base = {posixpath.basename(name).lower(): name for name in contents.files}
        self.folders = {name.partition("/")[0] for name in self.names if "/" in name and not is_for_development(name)}
        self.teaches_skills = bool(_TEACHES_SKILLS.search(contents.skill.description))
        self.works_in_a_clone = bool(_WORKS_IN_A_CLONE.search(contents.skill.body))

    def missing(self, page: str, mentions: Sequence[_Mention]) -> Iterator[tuple[str, Remark]]:
        claimed = [mention for mention in mentions if self._is_claimed(mention)]
        paths = {mention.path for mention in claimed}
        absent = {path for path in paths if not self._has(page, path)}
        held, lacked = Counter(map(_top, paths - absent)), Counter(map(_top, absent))
        for mention in claimed:
            if mention.path in absent:
                # A reference page may teach a subject. It is about the skill if most of its paths in that folder are.
                is_about_itself = page in FRONT_PAGES or held[_top(mention.path)] > lacked[_top(mention.path)]
                doubt = self._doubt(page, mention, is_about_itself=is_about_itself)
                twin = self.by_base.get(posixpath.basename(mention.path).lower())
                advice = doubt or (f"Did you mean {twin}?" if twin else "Add it, or correct the path.")
                message = f"{mention.path} is named here, and the skill does not hold it. {advice}"
                yield mention.path, Remark("missing-file", message, page, mention.line, is_finding=not doubt)

    def _is_claimed(self, mention: _Mention) -> bool:
        top, slash, _ = mention.path.partition("/")
        if mention.how in ("link", "rooted"):
            return True
        if slash:
            return top in _USUAL_FOLDERS or top in self.folders
        # A bare name is taken for one of the user's files, unless only its case differs from one of the skill's.
        return mention.how in ("read", "run") and top.lower() in self.lowered

    def _has(self, page: str, path: str) -> bool:
        """Whether the skill has this path, in exactly this letter case, even on a disk that ignores case."""
        names = [posixpath.normpath(posixpath.join(base, path)) for base in ("", posixpath.dirname(page))]
        return any(
            name in self.names or (name.lower() not in self.lowered and os.path.exists(self.folder / name))
            for name in names
        )

    def _doubt(self, page: str, mention: _Mention, *, is_about_itself: bool) -> Optional[str]:
        if posixpath.normpath(posixpath.join(posixpath.dirname(page), mention.path)).startswith(".."):
            return "It would lie outside the skill."
        if mention.how in ("link", "rooted"):
            return None
        if any(os.path.isfile(above / mention.path) for above in list(self.folder.parents)[:_LEVELS_ABOVE]):
            return "A folder above holds it, so it is lost if the skill is installed alone."
        top, slash, _ = mention.path.partition("/")
        elsewhere = slash and top not in self.folders and self.works_in_a_clone
        loosely_named = mention.how == "named" and top not in _USUAL_FOLDERS
        if self.teaches_skills or elsewhere or loosely_named or not (is_about_itself or mention.how == "read"):
            return "It may be an illustration, or a file of the user's."
        return None


def _top(path: str) -> str:
    return path.partition("/")[0]


def _mentions(passage: Passage) -> Iterator[_Mention]:
    if passage.kind == "code":
        if passage.language in _SHELLS:
            for offset, line in enumerate(passage.text.split("\n"), start=1):
                yield from (found for found in _paths(line, passage.line + offset) if found.how in ("run", "rooted"))
        return
    for link in _LINK.finditer(_CODE_SPAN.sub("", passage.text)):
        target = unquote((link[1] or link[2]).partition("#")[0].partition("?")[0])
        if _RELATIVE_TARGET.fullmatch(target) and not _PLACEHOLDER.search(target):
            yield _Mention(target, "link", passage.line)
    if not _NOT_ITS_OWN.search(passage.text):
        yield from _paths(_LINK.sub("", passage.text).replace("**", ""), passage.line)


def _paths(text: str, line: int) -> Iterator[_Mention]:
    for match in _PATH.finditer(text):
        before = text[max(0, match.start() - 80) : match.start()]
        in_quotation = not match["root"] and _OPEN_QUOTATION.search(before)
        if in_quotation or _WRITES.search(before) or _PLACEHOLDER.search(match["path"]):
            continue
        if match["root"]:
            yield _Mention(match["path"], "rooted", line)
        elif _RUNS.search(before) or (not before.strip() and match[0].startswith(("./", "scripts/"))):
            yield _Mention(match["path"], "run", line)
        else:
            yield _Mention(match["path"], "read" if _READS.search(before) else "named", line)
