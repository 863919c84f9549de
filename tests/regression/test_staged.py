import pytest

from skill_bench.regression import staged
from skill_bench.regression.staged import RunsNeeded
from skill_bench.scoring.counts import PassCount


@pytest.mark.parametrize(
    ("old", "new", "step"),
    [
        ((3, 3), (2, 3), RunsNeeded(0, 3)),
        ((3, 3), (5, 6), "cleared"),
        ((3, 3), (1, 3), RunsNeeded(3, 7)),
        ((3, 3), (3, 6), RunsNeeded(3, 4)),
        ((6, 6), (2, 10), "confirmed"),
        ((0, 6), (0, 10), "cleared"),
        ((1, 6), (0, 10), RunsNeeded(2, 6)),
        ((0, 0), (2, 6), RunsNeeded(6, 4)),
        ((6, 6), (6, 10), RunsNeeded(2, 6)),
        ((8, 8), (12, 16), "cleared"),
        ((8, 8), (11, 16), RunsNeeded(7, 14)),
        ((12, 15), (21, 30), "cleared"),
        ((12, 15), (20, 30), RunsNeeded(21, 6)),
        ((35, 36), (26, 36), "confirmed"),
        ((33, 36), (26, 36), "watch"),
        ((100, 100), (85, 100), "confirmed"),
    ],
)
def test_steps(old, new, step):
    assert staged.weigh(PassCount(*old), PassCount(*new)) == step


def test_every_request_adds_a_run_and_none_passes_the_cap():
    most = staged.STAGES[-1][1]
    counts = [PassCount(passes, runs) for runs in (*range(13), 20, most, most + 1) for passes in range(runs + 1)]
    for old in counts:
        for new in counts:
            step = staged.weigh(old, new)
            if isinstance(step, RunsNeeded):
                assert step.old or step.new
                assert old.of + step.old <= max(old.of, most) and new.of + step.new <= max(new.of, most)


@pytest.mark.parametrize(
    ("old", "new", "fails"), [(10, 10, False), (10, 9, True), (9, 8, False), (7, 3, True), (4, 0, True), (1, 0, False)]
)
def test_strict_rule(old, new, fails):
    assert staged.newly_fails(PassCount(old, 10), PassCount(new, 10)) is fails


def test_a_rare_bug_needs_more_clean_runs():
    assert staged.chance_of_luck(PassCount(2, 3), 3) == pytest.approx(8 / 27)
    assert [staged.runs_to_trust_fix(PassCount(passes, 3)) for passes in range(3)] == [3, 3, 8]
    assert staged.runs_to_trust_fix(PassCount(99, 100)) == staged.MOST_FIX_RUNS
