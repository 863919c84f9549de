import random

from skill_bench.grading.jobs import JOB_CHARS, JOB_PACKETS, PendingPacket, group_into_jobs


def test_a_usual_bench_needs_one_grader_and_two_if_figures_are_left():
    graded = [PendingPacket(f"g{case}", 20_000, case) for case in range(6)]
    figures = [PendingPacket(f"f{case}", 15_000, case) for case in range(6)]
    assert [len(group_into_jobs(packets)) for packets in ([], graded, graded + figures)] == [0, 1, 2]


def test_a_case_that_was_split_costs_no_third_grader():
    sizes = [(1, 71), (2, 68), (2, 39), (3, 16), (4, 15), (5, 69), (6, 10)]
    assert len(group_into_jobs(PendingPacket(str(n), size * 1000, case) for n, (case, size) in enumerate(sizes))) == 2


def test_every_packet_is_in_one_job_within_the_caps_and_apart_from_its_case():
    rng = random.Random(3)
    for _ in range(100):
        packets = {
            str(n): PendingPacket(str(n), rng.choice([10, 50_000, 200_000]), rng.randrange(20), rng.choice([None, "m"]))
            for n in range(rng.randrange(60))
        }
        jobs = [[packets[name] for name in job] for job in group_into_jobs(packets.values())]
        assert sorted(each.id for job in jobs for each in job) == sorted(packets)
        for job in jobs:
            assert len(job) == 1 or sum(each.size for each in job) <= JOB_CHARS
            assert len({each.case for each in job}) == len(job) <= JOB_PACKETS
            assert len({each.model for each in job}) == 1
