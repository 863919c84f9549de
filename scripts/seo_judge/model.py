"""The records that every module shares. Throughout, None means unknown or unmeasured."""

from dataclasses import dataclass
from typing import Literal, Optional

VERSION = "0.1.0"


class SeoError(Exception):
    """Bad usage or input. The message names the file or URL, the place and the remedy."""


@dataclass(frozen=True)
class Settings:
    """The limits within which every tool works."""

    max_turns: int = 6  # rounds of tool use that an audit may take
    timeout: float = 180.0  # seconds for all the requests of one call
    allow_external: bool = True  # if not, only files and loopback
    serp_limit: int = 10


@dataclass(frozen=True)
class Request:
    """One call of a tool: the page, and where the facts about it come from."""

    target: str
    url: Optional[str] = None
    serp: Optional[str] = None
    query: Optional[str] = None
    psi: Optional[str] = None
    robots: Optional[str] = None
    sitemap: Optional[str] = None
    agent: str = "Googlebot"
    check_links: bool = False
    answer: str = ""  # the text, not a path
    turns: Optional[int] = None


@dataclass(frozen=True)
class Finding:
    """Something wrong with a page or an audit. `field` says where."""

    field: str
    code: str
    message: str
    severity: Literal["error", "warning"] = "error"


def warning(field: str, code: str, message: str) -> Finding:
    return Finding(field, code, message, "warning")
