"""The demos: recorded benches of the shipped fixtures, replayed from approval to their last page."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..board.entrants import approve_board
from ..brief import briefing
from ..brief.patch import edited
from ..engine import replay
from ..engine.approval import approve, installs_for
from ..engine.replay import Recording
from ..lint.review import review
from ..report import reporting
from ..testset.roster import read_roster
from ..workspace import files, freezing
from ..workspace.iteration import Iteration
from . import shipped


@dataclass(frozen=True)
class Replayed:
    recording: Recording
    iteration: Iteration


def bench_and_rebench(workspace: Path) -> tuple[Replayed, Replayed]:
    """Gives a copy of the demo skill a quick bench, makes the brief's changes to that copy, and benches it in full."""
    fixture = _copy("demo", workspace)
    skill = fixture / "support-digest"
    before = _bench(skill, fixture / "bench.json", workspace)
    files.write(before.iteration.view(briefing.SOURCE), (fixture / briefing.SOURCE).read_bytes())
    fixes = briefing.written_brief(before.iteration).defects
    briefing.advance(before.iteration)
    for name in {fix.file for fix in fixes}:
        text = (skill / name).read_bytes().decode("utf-8")
        files.write(skill / name, edited(text, [fix for fix in fixes if fix.file == name]))
    after = _bench(skill, fixture / "rebench.json", workspace)
    return before, after


def board(workspace: Path) -> Replayed:
    fixture = _copy("pivot-saas", workspace)
    recording = replay.load(fixture / "board.json")
    reviewed = review(fixture / "evals.json", None, run_code=True)
    settings = replace(recording.settings(workspace), reuse=False)
    approval, _ = approve_board(reviewed, read_roster(fixture / "skills.json"), settings)
    replay.replay(approval.iteration, recording)
    return Replayed(recording, approval.iteration)


def _copy(name: str, workspace: Path) -> Path:
    freezing.open_workspace(workspace)
    return shipped.fixture(name, workspace / "fixtures" / name)


def _bench(skill: Path, recorded: Path, workspace: Path) -> Replayed:
    recording, reviewed = replay.load(recorded), review(skill, None, run_code=True)
    settings = replace(recording.settings(workspace), reuse=False)
    iteration = approve(reviewed, installs_for(reviewed, settings), settings).iteration
    replay.replay(iteration, recording)
    reporting.finish(iteration)
    return Replayed(recording, iteration)
