import os
import subprocess
import sys
import tempfile

from conftest import ROOT
from skill_bench.processes.execute import execute
from skill_bench.processes.temporary import clear_abandoned, temporary_folder


def python(code):
    return [sys.executable, "-c", f"import sys, time\n{code}"]


def test_a_command_gives_its_status_and_both_streams(tmp_path):
    ran = execute(python("print(input(), end=''); sys.exit('Oh')"), tmp_path, 60, stdin="Hi\n")
    assert (ran.exit_status, ran.stdout, ran.stderr, ran.problem) == (1, "Hi", "Oh", "")


def test_one_that_hangs_or_is_missing_has_no_status(tmp_path):
    hung, missing = execute(python("time.sleep(99)"), tmp_path, 0.2), execute(["./no-such-program"], tmp_path, 60)
    assert [(each.exit_status, each.timed_out, each.started) for each in (hung, missing)] == [
        (None, True, True),
        (None, False, False),
    ]


def test_git_reaches_no_outer_repository_and_can_start_its_own(tmp_path, monkeypatch):
    execute(["git", "init"], tmp_path, 60)
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))
    (inner := tmp_path / "run").mkdir()
    assert "not a git repository" in execute(["git", "status"], inner, 60).stderr
    execute(["git", "init"], inner, 60)
    assert (inner / ".git").is_dir()


def test_only_the_folders_of_dead_commands_are_cleared(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "sbw-the-users-own").mkdir()
    dies = "import os\nfrom skill_bench.processes.temporary import *\nwith temporary_folder(): os._exit(0)"
    env = {**os.environ, "TMPDIR": str(tmp_path), "PYTHONPATH": str(ROOT / "scripts")}
    subprocess.run(python(dies), env=env, check=True)
    with temporary_folder() as live:
        assert clear_abandoned() == 1
        assert set(os.listdir(tmp_path)) == {"sbw-the-users-own", live.parent.name}
