"""Says what kind of text a fenced block holds. Models put drafts and data in fences too, under any label."""

import re

from .passages import code_blocks

_PROGRAMS = frozenset(
    """asm bash bat c c# c++ clojure cmake cmd conf console cpp cs csharp css dart diff docker dockerfile dotenv elixir
    env erlang fish go golang gradle graphql groovy haskell hcl http ini java javascript js jsx julia kotlin kt less lua
    make makefile matlab nginx objc patch perl php powershell properties proto ps1 py python python3 r rb regex rs ruby
    rust sass scala scss sh shell solidity sql svelte svg swift terraform tf toml ts tsx typescript vba vue zsh
    """.split()  # noqa: SIM905
)
_PROSE = frozenset(
    "draft email eml letter markdown md message plain plaintext post prose text tweet txt".split()  # noqa: SIM905
)
_MARKUP = re.compile(r"(?is)<(style|script)\b.*?(?:</\1>|\Z)|<[a-z/!][^<>]*>|&#\w+;")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*>)+ ?", re.MULTILINE)


def is_program(language: str) -> bool:
    return language in _PROGRAMS


def without_markup(html: str) -> str:
    return _MARKUP.sub(" ", html)


def unquoted(text: str) -> str:
    """The text without its quote marks, so that a list in a quoted draft is read as a list."""
    return _QUOTE_MARKS.sub("", text) if ">" in text else text


def drafts(text: str) -> tuple[str, str]:
    """What stands in the fences that are labelled as prose, and in those with no label, which may hold anything."""
    blocks = code_blocks(text)
    labelled = "\n\n".join(block.text for block in blocks if block.language in _PROSE)
    return unquoted(labelled), unquoted("\n\n".join(block.text for block in blocks if not block.language))
