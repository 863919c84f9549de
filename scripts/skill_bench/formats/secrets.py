"""Keeps secrets out of what is stored or sent on: the environment's secret values, and files such as .env."""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import AnyStr
from urllib.parse import quote, unquote

MASK = "[secret]"
MAX_FILE_BYTES = 1_000_000  # a larger file is data, not credentials
_SHORTEST = 8  # a shorter value, such as "true", would be masked in honest text

_SECRET_FILE = re.compile(
    r"\.env(rc)?([._-].*)?|.*\.(env|pem|key|p12|pfx|jks|keystore|ppk)|[._](netrc|npmrc|pypirc|pgpass|htpasswd)"
    r"|\.git-credentials|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)"
    r"|\.?(credentials|secrets?|client[_-]secret.*|service[_-]account.*)(\.(json|ya?ml|toml|ini))?",
    re.I,
)
_TEMPLATE = re.compile(r"(^|[._-])(example|sample|template|dist)($|\.)", re.I)
_SECRET_NAME = re.compile(
    r"(KEYS?|TOKENS?|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(^|_)(PASS|PAT|AUTH|AUTHORIZATION|COOKIE)|_PWD)"
    r"($|_|\d)|WEBHOOK|HEADERS$"
)
_NAME_OF_A_SETTING = re.compile(  # it says where a secret is kept, or is another kind of key
    r"_(FILE|PATH|DIR|SOCK|NAME|TYPE|METHOD|MODE|ENV|VAR|REGION|ENDPOINT|USER|USERNAME|EMAIL|LIMIT|BUDGET|TTL|MS)$"
    r"|^(?!.*WEBHOOK).*_(URL|URI|HOST|DOMAIN|PROVIDER|ISSUER|AUDIENCE)$"
    r"|(^|_)(MAX|PUBLIC|PUBLISHABLE)_|(^|_)(CONFIG|CACHE|SORT|PRIMARY|PARTITION|PROJECT|GPG)_KEY"
)
_KNOWN_PREFIX = re.compile(r"(sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abps]-|AKIA|AIza|hf_|npm_)[\w-]{16,}")
_WORDS = re.compile(r"[A-Z]?[a-z]{1,14}|[A-Z]{1,14}|\d{1,9}|<.*>|\$\{.*\}|\$[A-Z_]+")  # "postgres", or a placeholder
_PATH = re.compile(r"(~|\.{1,2})?(/[\w.@ -]+)+\.\w{1,5}|[A-Za-z]:\\.*")
_URL_PASSWORD = re.compile(r"://([^\s/:@]*:([^\s/]+)|[^\s/:@]{20,})@")
_PARAMETER = re.compile(r"(?:^|[?&;,\n])\s*([\w-]{1,60})\s*[=:]\s*([^&;,\n]+)")
_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])([\w.-]{1,80})["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,{[][^\s,]*))"""
)
_NETRC_PASSWORD = re.compile(r"\bpassword[ \t]+(\S+)")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY-----([^-]+)-----END")


def is_secret_file(name: str) -> bool:
    """Whether a file of this name usually holds credentials. A template, such as .env.example, does not."""
    leaf = PurePosixPath(name).name
    return bool(_SECRET_FILE.fullmatch(leaf)) and not _TEMPLATE.search(leaf)


def values_in(content: bytes) -> frozenset[str]:
    """The secret values in a file of settings or credentials: .env, JSON, YAML, INI, .netrc or PEM."""
    text = content[:MAX_FILE_BYTES].decode("utf-8", "replace")
    found = [value for name, *quoted in _ASSIGNMENT.findall(text) for value in _secret_parts(name, "".join(quoted))]
    found += [*_url_passwords(text), *filter(_looks_secret, _NETRC_PASSWORD.findall(text))]
    found += [line for body in _PRIVATE_KEY.findall(text) for line in body.replace("\\n", " ").split()]
    return frozenset(value for value in found if len(value) >= _SHORTEST)


def mask(content: AnyStr, also: Iterable[str] = ()) -> AnyStr:
    """Replaces each secret value with [secret]: the environment's, those in Claude Code's settings, and `also`."""
    return Masker(also)(content)


class Masker:
    """Does what `mask` does, for many texts. It reads the environment once, which takes longer than masking one."""

    def __init__(self, also: Iterable[str] = ()) -> None:
        self._spellings = _spellings(tuple(os.environ.items()), frozenset(also))

    def __call__(self, content: AnyStr) -> AnyStr:
        for spelling in self._spellings:
            if isinstance(content, str):
                content = content.replace(spelling, MASK)
            else:
                for encoding in ("utf-8", "utf-16-le") if b"\0" in content else ("utf-8",):  # PowerShell writes UTF-16
                    content = content.replace(spelling.encode(encoding, "replace"), MASK.encode(encoding))
        return content


@lru_cache(maxsize=8)
def _spellings(environment: tuple[tuple[str, str], ...], also: frozenset[str]) -> list[str]:
    """Each value as it is, and as JSON, a URL and base64 would write it. Longest first, since one may hold another."""
    variables = (*environment, *_claude_variables())
    values = {part for name, value in variables for part in _secret_parts(name, value)}
    # A password that is short, or an everyday word, is masked only after its name, as `env` prints it.
    weak = (f"{name}={value}" for name, value in variables if "PASS" in name and value and value not in values)
    values.update(pair for pair in weak if _is_secret_name(pair.partition("=")[0]))
    spellings = set()
    for value in values | also:
        raw = value.encode("utf-8", "replace")
        spellings |= {value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], quote(raw, safe="")}
        spellings.add(base64.b64encode(raw[: len(raw) // 3 * 3]).decode())
    return sorted((each for each in spellings if len(each) >= _SHORTEST), key=len, reverse=True)


def _claude_variables() -> list[tuple[str, str]]:
    """The `env` of the user's Claude Code settings, which reaches each run."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        variables = json.loads(Path(folder, "settings.json").read_bytes())["env"]
        return [(name, str(value)) for name, value in variables.items()]
    return []


def _secret_parts(name: str, value: str) -> Iterator[str]:
    """What is secret in one variable: all of it, the password in a URL, or a parameter such as `token=`."""
    value = value.strip()
    if len(value) < _SHORTEST:
        return
    yield from _url_passwords(value)
    if _KNOWN_PREFIX.fullmatch(value) or (_is_secret_name(name) and _looks_secret(value)):
        yield value
        yield from (word for word in value.split() if len(word) >= 20 and _looks_secret(word))  # "Bearer X", or PEM
        if value.startswith("{"):
            yield from values_in(value.encode("utf-8", "replace"))
    for key, part in _PARAMETER.findall(value):
        if _is_secret_name(key) and _looks_secret(part):
            yield part.strip()


def _url_passwords(text: str) -> Iterator[str]:
    """An everyday word, as in postgres:postgres@, is masked only together with its user's name."""
    for login, password in _URL_PASSWORD.findall(text):
        yield from (password, unquote(password)) if _looks_secret(password) else (login,)


def _is_secret_name(name: str) -> bool:
    shouted = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).upper()
    return bool(_SECRET_NAME.search(shouted)) and not _NAME_OF_A_SETTING.search(shouted)


def _looks_secret(value: str) -> bool:
    """Whether a value could not turn up in honest text, as a word, a small number or a path could."""
    is_path = _PATH.fullmatch(value) or (os.path.isabs(value) and os.path.exists(value))
    return len(value) >= _SHORTEST and not _WORDS.fullmatch(value) and not is_path
