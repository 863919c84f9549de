import random
from concurrent.futures import Executor, Future
from types import SimpleNamespace

import pytest

from skill_bench.errors import BenchError
from skill_bench.model import Trace
from skill_bench.runners.pool import MAX_FAULTS_IN_A_ROW, Pool, open_executor
from skill_bench.runners.protocol import Result, Task


class AtOnce(Executor):
    def submit(self, function, task):
        future = Future()
        try:
            future.set_result(function(task))
        except OSError as error:
            future.set_exception(error)
        return future


def work(runner, names, width=2, budget=None, submitted=None):
    submitted = [] if submitted is None else submitted

    def job(name):
        def submit(result):
            submitted.append((name, result.status))
            return result.status == "fault" and submitted.count((name, "fault")) < 2

        return SimpleNamespace(runner=runner, task=lambda: Task(name), submit=submit)

    pool = Pool(AtOnce(), width, budget)
    pool.work(map(job, names), lambda progress: None)
    return pool, submitted


def test_a_second_try_waits_for_the_others_and_an_exception_is_a_fault():
    def runner(task):
        if task.prompt == "a":
            raise OSError("disk full")
        return Result("answered", Trace())

    pool, submitted = work(runner, "abc", width=1)
    assert submitted == [("a", "fault"), ("b", "answered"), ("c", "answered"), ("a", "fault")]
    assert (pool.stopped, pool.spent) == ("", None)


def test_an_outage_stops_the_bench_before_it_uses_up_every_try():
    pool, submitted = work(lambda task: Result("fault", Trace()), map(str, range(100)), width=1)
    assert len(submitted) == len(set(submitted)) == MAX_FAULTS_IN_A_ROW
    assert "all failed" in pool.stopped


def test_second_tries_of_jobs_that_failed_among_working_ones_are_no_outage():
    pool, submitted = work(
        lambda task: Result(("fault", "answered")[int(task.prompt) % 2], Trace()), map(str, range(60))
    )
    assert (pool.stopped, len(submitted)) == ("", 90)


def test_a_halt_starts_nothing_more_and_keeps_what_had_arrived():
    submitted = []
    with pytest.raises(BenchError, match="Log in"):
        work(
            lambda task: Result("halt" if task.prompt == "a" else "answered", Trace(), problem="Log in."),
            "abcdef",
            width=3,
            submitted=submitted,
        )
    assert sorted(submitted) == [("b", "answered"), ("c", "answered")]


def test_an_executor_that_takes_no_more_work_is_explained():
    with open_executor(None, 1) as executor:
        pass
    with pytest.raises(BenchError, match="takes no more work: RuntimeError"):
        Pool(executor, 1, None).work([SimpleNamespace(runner=print, task=lambda: Task("a"))], print)


@pytest.mark.parametrize("seed", range(40))
def test_the_budget_holds(seed):
    rng = random.Random(seed)
    prices = {str(number): rng.uniform(0.05, 0.4) for number in range(20)}
    budget = rng.choice([0.01, 0.3, 1, 3, 50])

    def runner(task):
        price = prices[task.prompt]
        return Result("answered" if price <= task.budget else "over_budget", Trace(cost=min(price, task.budget)))

    pool, submitted = work(runner, prices, rng.randint(1, 8), budget)
    assert pool.spent <= budget + 1e-5
    assert len(set(submitted)) == len(submitted)
    assert {status for _, status in submitted} <= {"answered"}
    assert (len(submitted) == 20) == (budget == 50) == (not pool.stopped)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("nocolon", "module:function"),
        ("no_such_module:f", "No module named"),
        ("missing.py:f", "FileNotFoundError"),
        ("os:nothing", "no attribute"),
        ("os:getcwd", "returned a str"),
    ],
)
def test_a_bad_executor_is_explained(name, words):
    with pytest.raises(BenchError, match=words), open_executor(name, 1):
        pass
