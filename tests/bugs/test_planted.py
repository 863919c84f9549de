"""Three model-written skills with six planted bugs each, and their real quick benches, replayed.

planted.json has each skill, the set that a host designed without the key, the key, and the first try's recording.
"""

import json
from pathlib import Path

import pytest

from benchkit import ask, write
from skill_bench.engine import replay
from skill_bench.engine.approval import approve, installs_for
from skill_bench.lint.review import review

PLANTED = json.loads(Path(__file__).with_name("planted.json").read_bytes())


@pytest.mark.parametrize(
    ("name", "proven"), [("timesheet-invoice", 6), ("release-notes-writer", 5), ("catering-recipe-scaler", 6)]
)
def test_the_report_names_every_planted_bug(tmp_path, name, proven):
    planted = PLANTED[name]
    for file, text in planted["files"].items():
        write(tmp_path / name / file, text)
    recording = replay.load(write(tmp_path / "recording.json", planted["recording"]))
    reviewed, settings = review(tmp_path / name, None, run_code=True), recording.settings(tmp_path / "work")
    iteration = approve(reviewed, installs_for(reviewed, settings), settings).iteration
    replay.replay(iteration, recording)
    reported = ask("report", iteration.path)["bugs"]

    def at_the_wording_of(bug):
        text = planted["files"][bug["file"]]
        first = text[: text.index(bug["old"])].count("\n") + 1
        lines = range(first, first + bug["old"].count("\n") + 1)
        return [each["status"] for each in reported if each["file"] == bug["file"] and each["line"] in lines]

    statuses = [at_the_wording_of(bug) for bug in planted["bugs"]]
    assert [bool(found) for found in statuses] == [True] * 6
    assert sum(bool({"observed", "reproduced", "masked"} & set(found)) for found in statuses) == proven
