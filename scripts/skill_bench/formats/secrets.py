"""Keeps secrets out of what is stored or sent on: the environment's values, and files such as .env."""

import os
import re
from pathlib import PurePosixPath
from typing import AnyStr

_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL", re.I)
_SECRET_FILE = re.compile(
    r"\.env(?!\.(example|sample|template)$)(\..*)?|.*\.(env|pem|key)|\.(netrc|npmrc|pypirc)", re.I
)
_SHORTEST = 8  # a shorter value, such as "true", would be masked in honest text


def is_secret_file(name: str) -> bool:
    """Whether a file of this name usually holds credentials."""
    return bool(_SECRET_FILE.fullmatch(PurePosixPath(name).name))


def mask(content: AnyStr) -> AnyStr:
    """The content with each secret value of the environment replaced by [secret]."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST and _SECRET_VARIABLE.search(name):
            if isinstance(content, str):
                content = content.replace(value, "[secret]")
            else:
                content = content.replace(os.fsencode(value), b"[secret]")
    return content
