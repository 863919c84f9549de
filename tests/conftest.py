import os
from pathlib import Path
from unittest import mock

import pytest

from scripted_api import ScriptedApi, claude_bin

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture
def shared_data():
    """Third-party test data, which is kept beside the checkout and never in it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside test data is not beside this checkout")
    return folder


@pytest.fixture
def api(tmp_path):
    """A scripted API. The environment is emptied of all else, so that no real key or setting can be used."""
    (tmp_path / "home").mkdir()
    with ScriptedApi() as server, mock.patch.dict(os.environ, server.environment(tmp_path / "home"), clear=True):
        yield server


@pytest.fixture
def claude_api(api):
    """The same, for a test that drives the real Claude Code against it."""
    if not claude_bin():
        pytest.skip("CLAUDE_BIN does not name the `claude` that npm's @anthropic-ai/claude-code installs")
    return api


@pytest.fixture(autouse=True)
def away_from_home(tmp_path_factory, monkeypatch):
    """No test sees the developer's skills, and none has the checkout as the host's folder."""
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.chdir(home)
