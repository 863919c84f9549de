"""Masks someone else's secrets. Their values are not in our environment, so they are found by their shape."""

import re
from collections.abc import Callable, Iterable, Iterator

from ..formats.secrets import MASK, MAX_FILE_BYTES, mask, values_in

# Where one of these matches, its group is a secret, and is masked wherever else it stands.
_SHAPES = re.compile(
    r"(?<![A-Za-z0-9])((?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|hf_|npm_"
    r"|pypi-|shp(?:at|ss)_|dop_v1_|ya29\.|SG\.)(?=[\w.-]{0,200}[\dA-Z])[\w-]{16,}(?:\.[\w-]{16,})*)"
    r"|\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"
    r"|(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
    r"|\b(?:[Bb]earer|Basic|Token) +((?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{11,}[\w=])"
    r"|(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})"
    r"|[?&](?i:sig|signature|x-amz-signature|(?:access_|api_?)?(?:key|token))=([\w%.~+/=-]{12,})"
    r"|(?i:key|token|secret)s?(?: is| was)?[ :=`'\"*]{1,6}"
    r"((?=[\w+/=-]{0,200}\d)(?=[\w+/=-]{0,200}[A-Za-z])[\w+/=-]{20,})"
)
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----).*?(?=-----END|\Z)", re.S)
# A password may be short or a word, so it is masked where it is introduced. After "is" it needs a digit or a sign.
_PASSWORD = re.compile(
    r"""((?:pass(?:word|wd|phrase)|_pwd|_pass)["'`*]{0,2}"""
    r"""(?:[ \t]?[=:][ \t]*|(?: is|) (?=\S{0,40}[\d!@#%&_]))["'`*]{0,2}"""
    r"""|\bcurl\b[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,80}:)"""
    r"""((?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')|[^\s"'`]*[^\s"'`.,;)*])""",
    re.I,
)
_RANDOM = re.compile(r"(?<![\w+/-])[\w+/-]{32,128}(?![\w+/-])")
_RANDOM_STEPS = re.compile(r"(?=[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z])")
_CODE = re.compile(
    r"[A-Za-z_][\w.]*[(\[].*|[a-z_]+(\.[A-Za-z_]+)+[;)]*|[a-z_]+_[a-z_]+|str|string|None|null|\$\W?[A-Z_]+\W?"
)


def masker(texts: Iterable[str]) -> Callable[[str], str]:
    """A function that masks every secret that shows in any of `texts`, even where it later stands by itself."""
    values = frozenset(value for text in texts for value in _values(text))

    def masked(text: str) -> str:
        text = mask(_PRIVATE_KEY.sub(rf"\1\n{MASK}\n", text), values)
        return _PASSWORD.sub(lambda found: found[0] if _CODE.fullmatch(found[2]) else found[1] + MASK, text)

    return masked


def _values(text: str) -> Iterator[str]:
    yield from (group for groups in _SHAPES.findall(text) for group in groups if group)
    yield from filter(_is_random, _RANDOM.findall(text))
    named = [password for _, password in _PASSWORD.findall(text) if not password.isalpha()]
    for start in range(0, len(text), MAX_FILE_BYTES // 8):  # in overlapping parts that values_in reads whole
        named += values_in(text[start : start + MAX_FILE_BYTES // 4].encode("utf-8", "replace"))
    yield from (value.strip("`").rstrip(".`") for value in named if not _CODE.fullmatch(value))


def _is_random(word: str) -> bool:
    """Whether it mixes capitals, small letters and digits as no name or path does. A hash or a UUID has one case."""
    has_all = all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return has_all and len(_RANDOM_STEPS.findall(word)) >= len(word) / 4
