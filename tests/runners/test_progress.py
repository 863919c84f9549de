import io

import pytest

from skill_bench.runners.pool import Progress
from skill_bench.runners.progress import ProgressLine, describe


@pytest.mark.parametrize(
    ("progress", "line"),
    [
        (Progress(0, 36, None), "0 of 36 runs done"),
        (Progress(6, 36, 1.234), "6 of 36 runs done, $1.23 spent, about 5 min left"),
        (Progress(30, 36, None), "30 of 36 runs done, about 12 s left"),
        (Progress(36, 36, 0.0), "36 of 36 runs done, $0.00 spent"),
    ],
)
def test_the_line_gives_done_cost_and_time_left(progress, line):
    assert describe("run", progress, 60) == line


def test_an_agents_words_cannot_drive_the_terminal():
    stream = io.StringIO()
    ProgressLine(stream).say("failed:\n\x1b[2Jgone")
    assert stream.getvalue() == "failed: \ufffd[2Jgone\n"
