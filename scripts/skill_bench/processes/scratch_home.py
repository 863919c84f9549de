"""An empty home folder for a command, so that it neither reads the user's settings nor writes among them."""

import os
import shutil
import site
from collections.abc import Mapping
from pathlib import Path

from ..formats.secrets import Masker

_XDG = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    "XDG_CACHE_HOME": ".cache",
}
_WINDOWS = {"USERPROFILE": "", "APPDATA": "AppData/Roaming", "LOCALAPPDATA": "AppData/Local"}
# Where a tool looks for what the user has installed, unless its variable says otherwise. The first that exists is used.
_INSTALLED = {
    "PYENV_ROOT": ["{HOME}/.pyenv"],
    "RBENV_ROOT": ["{HOME}/.rbenv"],
    "NODENV_ROOT": ["{HOME}/.nodenv"],
    "GOENV_ROOT": ["{HOME}/.goenv"],
    "ASDF_DATA_DIR": ["{HOME}/.asdf"],
    "NVM_DIR": ["{HOME}/.nvm"],
    "VOLTA_HOME": ["{HOME}/.volta"],
    "RUSTUP_HOME": ["{HOME}/.rustup"],
    "CARGO_HOME": ["{HOME}/.cargo"],
    "GOPATH": ["{HOME}/go"],
    "MISE_DATA_DIR": ["{XDG_DATA_HOME}/mise"],
    "MISE_CONFIG_DIR": ["{XDG_CONFIG_HOME}/mise"],
    "UV_PYTHON_INSTALL_DIR": ["{XDG_DATA_HOME}/uv/python"],
    "UV_CACHE_DIR": ["{XDG_CACHE_HOME}/uv"],
    "PUPPETEER_CACHE_DIR": ["{HOME}/.cache/puppeteer"],
    "PLAYWRIGHT_BROWSERS_PATH": [
        "{XDG_CACHE_HOME}/ms-playwright",
        "{HOME}/Library/Caches/ms-playwright",
        "{HOME}/AppData/Local/ms-playwright",
    ],
}
_OWN_SETTINGS = ("GIT_CONFIG_GLOBAL", "CLAUDE_CONFIG_DIR", "ZDOTDIR")  # each would lead back to the real home
_GIT_IDENTITY = "[user]\nname = Test\nemail = test@example.invalid\n"  # without one, `git commit` fails


def isolated_environment(home: Path) -> dict[str, str]:
    """The environment of a set's commands: ours less its secrets, with `home` as a new home folder."""
    mask = Masker()
    env = {name: value for name, value in os.environ.items() if mask(value) == value}
    return {**_with_scratch_home(env, home), "PYTHONIOENCODING": "utf-8"}


def _with_scratch_home(env: Mapping[str, str], home: Path) -> dict[str, str]:
    """Makes the folder `home`, and returns `env` pointed at it. Installed packages and toolchains are still found."""
    real = Path(os.path.expanduser("~"))
    folders = {"HOME": str(real), **{name: env.get(name) or str(real / below) for name, below in _XDG.items()}}
    installed = {"PYTHONUSERBASE": site.getuserbase()}
    for name, paths in _INSTALLED.items():
        if found := next(filter(os.path.isdir, (path.format_map(folders) for path in paths)), None):
            installed[name] = found
    moved = {
        name: home / below for name, below in {"HOME": "", **_XDG, **(_WINDOWS if os.name == "nt" else {})}.items()
    }
    for folder in moved.values():
        folder.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(_GIT_IDENTITY, encoding="utf-8")
    if os.path.isfile(real / ".tool-versions"):  # asdf and mise read the default versions from it
        shutil.copy(real / ".tool-versions", home)
    kept = {name: value for name, value in env.items() if name not in _OWN_SETTINGS}
    return {**installed, **kept, **{name: str(folder) for name, folder in moved.items()}}
