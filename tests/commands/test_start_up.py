"""`status` is called after every wave of sub-agents, and nearly all of its time goes on imports."""

import subprocess
import sys

from benchkit import ask, cases, make_skill
from conftest import ROOT

LIST_MODULES = "import sys; from skill_bench.commands import main; main(sys.argv[1:]); print(*sys.modules)"


def test_status_loads_no_check_runner_or_report(tmp_path):
    iteration = ask("approve", make_skill(tmp_path, cases(2)), "--workspace", tmp_path / "work")["iteration"]
    command = [sys.executable, "-B", "-c", LIST_MODULES, "status", iteration]
    loaded = set(subprocess.check_output(command, cwd=ROOT / "scripts", text=True).splitlines()[-1].split())
    assert "skill_bench.engine.state" in loaded
    assert loaded.isdisjoint(f"skill_bench.{name}" for name in ("checks", "runners", "report", "scoring", "testset"))
