"""What is done differently on Windows, with its behaviour imitated so that any system can test it."""

import io
import os
import sys
from types import SimpleNamespace
from unittest import mock

import pytest

from skill_bench import commands
from skill_bench.runners import agent_command
from skill_bench.views import text
from skill_bench.workspace import files


def test_a_write_outlasts_a_reader_that_has_the_file_open(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BUSY_PAUSES", (0, 0))
    with mock.patch("os.replace", wraps=os.replace, side_effect=[PermissionError, PermissionError, mock.DEFAULT]):
        files.write(tmp_path / "plan.json", "new")
    with mock.patch("os.replace", side_effect=PermissionError(13, "Denied")), pytest.raises(PermissionError):
        files.write(tmp_path / "plan.json", "newer")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("plan.json", b"new")]


def test_a_path_in_a_next_step_survives_every_windows_shell(monkeypatch):
    monkeypatch.setattr(text, "os", SimpleNamespace(name="nt"))
    assert text.command("check", r"C:\work\iteration-1", "R&D").endswith(r' check "C:\work\iteration-1" "R&D"')


def test_an_agents_command_keeps_its_backslashes_and_takes_either_quote(monkeypatch):
    monkeypatch.setattr(agent_command, "os", SimpleNamespace(name="nt", path=os.path))
    line = r"""agent C:\in\#1 'C:\my files\' --name="a b" """
    assert agent_command.parse(line, "--agent-command") == agent_command.Command(
        ("agent", r"C:\in\#1", "C:\\my files\\", "--name=a b")
    )


def test_a_pipe_gets_utf_8(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    with mock.patch.multiple(sys, platform="win32", stdout=pipe, stderr=pipe):
        commands.main(["José李"])
    assert "José李".encode() in pipe.buffer.getvalue()
