"""The skill format, and what an upload to claude.ai accepts."""

import difflib
import re
from collections.abc import Iterator

from . import plugins
from .contents import Contents, Remark, is_for_development
from .frontmatter import SKILL_FILE, Skill

MAX_UPLOAD_FILES = 200
MAX_UPLOAD_BYTES = 30 * 2**20
MAX_LENGTHS = {"name": 64, "description": 1_024, "compatibility": 500}

_PORTABLE_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_CLAUDE_CODE_KEYS = (
    "agent", "argument-hint", "arguments", "background", "context", "disable-model-invocation", "disallowed-tools",
    "effort", "hooks", "model", "paths", "shell", "user-invocable", "when_to_use",
)  # fmt: skip
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


def breaches(contents: Contents) -> Iterator[Remark]:
    skill = contents.skill
    for problem in skill.problems:
        yield Remark(problem.code, problem.message)
    if skill.header:
        yield from _fields(skill)
        yield from _keys(skill)
    if not skill.body.strip():
        yield Remark("format", "There are no instructions below the header. Write some.")
    yield from _size(contents)
    yield from _layout(contents)


def _fields(skill: Skill) -> Iterator[Remark]:
    if not skill.header.get("name"):
        yield Remark("format", "There is no `name`, which the format requires. Add one.")
    elif not _NAME.fullmatch(skill.name):
        yield Remark("format", f"The name {skill.name!r} may hold only lower-case letters, digits and single hyphens.")
    elif skill.name != (folder := skill.folder.resolve().name):
        message = f"The name is {skill.name!r} and the folder {folder!r}. Install it in a folder of its own name."
        yield Remark("format", message, is_finding=False)
    for key, limit in MAX_LENGTHS.items():
        length = len(str(skill.header.get(key, "")).strip())
        if length > limit:
            yield Remark("format", f"`{key}` has {length:,} characters, and the limit is {limit:,}. Shorten it.")
    if "<" in skill.description or ">" in skill.description:
        yield Remark("format", "`description` holds < or >, which skill-creator's packager refuses. Use words.")


def _keys(skill: Skill) -> Iterator[Remark]:
    known = (*_PORTABLE_KEYS, *_CLAUDE_CODE_KEYS)
    unused = [key for key in known if key not in skill.header]
    extra = [key for key in skill.header if key not in _PORTABLE_KEYS]
    for key in extra:
        meant = [] if key in known else difflib.get_close_matches(key.lower(), unused, n=1, cutoff=0.92)
        if meant:
            yield Remark("format", f"The header key `{key}` is ignored. Did you mean `{meant[0]}`?")
    if extra:
        yield _upload_note(f"the header keys {', '.join(extra)}")


def _size(contents: Contents) -> Iterator[Remark]:
    """The limits bind uploads only. So passing one is a note if a package could leave the excess out, or if the
    skill shows that it is installed by other means.
    """
    is_uploaded = not _is_for_claude_code(contents)
    sizes = {name: path.stat().st_size for name, path in contents.files.items()}
    needed = [size for name, size in sizes.items() if not is_for_development(name)]
    for counted, remedy, is_finding in (
        (needed, "Merge or remove some." if is_uploaded else "Claude Code has no such limit.", is_uploaded),
        (list(sizes.values()), "Leave tests and fixtures out of the upload.", False),
    ):
        if len(counted) > MAX_UPLOAD_FILES or sum(counted) > MAX_UPLOAD_BYTES:
            message = (
                f"It holds {len(counted):,} files and {sum(counted) / 2**20:.1f} MB, and claude.ai takes "
                f"{MAX_UPLOAD_FILES} files and {MAX_UPLOAD_BYTES // 2**20} MB. "
            )
            yield Remark("upload", message + remedy, ".", is_finding=is_finding)
            return


def _is_for_claude_code(contents: Contents) -> bool:
    """Whether the skill is a plugin, is in one, or has header keys that only Claude Code takes."""
    folder = contents.skill.folder.resolve()
    is_plugin = plugins.MANIFEST in contents.files
    is_in_plugin = folder.parent.name == "skills" and (folder.parent.parent / plugins.MANIFEST).is_file()
    return is_plugin or is_in_plugin or any(key in contents.skill.header for key in _CLAUDE_CODE_KEYS)


def _layout(contents: Contents) -> Iterator[Remark]:
    for name in contents.outside_links:
        yield Remark("missing-file", "This link leads outside the skill, so a copy lacks it. Put the file here.", name)
    for word in ("claude", "anthropic"):
        if word in contents.skill.name.lower():
            yield _upload_note(f"a name that holds {word!r}")
    for name in contents.files:
        if name.endswith(f"/{SKILL_FILE}"):
            yield _upload_note(f"a second {SKILL_FILE}", name)
        elif name == plugins.MANIFEST:
            yield _upload_note("a plugin manifest", name)


def _upload_note(what: str, file: str = SKILL_FILE) -> Remark:
    return Remark("upload", f"Claude Code accepts {what}; an upload to claude.ai does not.", file, is_finding=False)
