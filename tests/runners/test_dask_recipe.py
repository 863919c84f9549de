"""The shipped recipe, on a real scheduler and two worker processes that do not have Skill Bench installed."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

import scripted_agent as agent
from benchkit import approve, cases, make_skill, write
from skill_bench.workspace.iteration import Iteration

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def start(tmp_path, api):
    """Starts Python processes, and ends them after the test."""
    with ExitStack() as stack:

        def python(*words, **options):
            process = stack.enter_context(subprocess.Popen([sys.executable, *map(str, words)], cwd=tmp_path, **options))
            stack.callback(process.kill)
            return process

        yield python
        write(tmp_path / "log/release", "")


@pytest.mark.skipif(os.name == "nt", reason="sends signals")
def test_a_worker_killed_midway_loses_no_run_and_doubles_none(tmp_path, start):
    pytest.importorskip("distributed", reason="Dask distributed is not installed")
    card, log = tmp_path / "scheduler.json", tmp_path / "log"
    start("-m", "distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", card)
    one_thread = ("--no-nanny", "--nthreads", 1, "--scheduler-file", card)
    workers = [start("-m", "distributed.cli.dask_worker", *LOOPBACK, *one_thread) for _ in range(2)]
    iteration = approve(make_skill(tmp_path, cases(2, files=[{"path": "in.csv", "content": "1"}])))
    agent.wait_for(lambda: card.exists() and card.read_text("utf-8").endswith("}"))
    env = {**os.environ, "DASK_SCHEDULER_ADDRESS": json.loads(card.read_text("utf-8"))["address"]}

    bench = start(
        *(ROOT / "scripts/bench.py", "run", iteration, "--json", "--jobs", 12),
        *("--executor", f"{ROOT / 'references/recipes/dask_cluster.py'}:executor"),
        *("--agent-command", agent.command(log, "print('Start', number); number == 4 and hold()")),
        env=env,
        stdout=subprocess.PIPE,
    )
    agent.wait_for(lambda: (log / "0004.json").exists() or bench.poll() is not None)
    doomed = json.loads((log / "0004.json").read_text("utf-8"))["parent"]
    next(worker for worker in workers if worker.pid == doomed).send_signal(signal.SIGKILL)
    report = json.loads(bench.communicate(timeout=120)[0])

    assert [(arm["runs"], arm["score"]) for arm in report["arms"].values()] == [(6, 1), (6, 0.5)]
    stored = Iteration(iteration)
    firsts = Counter(stored.answer(run.result_dir).text.splitlines()[0] for run in stored.plan())
    assert (len(firsts), firsts["Start 4"]) == (12, 0)  # twelve answers from twelve starts
    starts = agent.starts(log)
    assert {each["parent"] for each in starts} == {worker.pid for worker in workers}
    assert all("in.csv" in each["found"] and str(iteration.parent) not in each["folder"] for each in starts)
