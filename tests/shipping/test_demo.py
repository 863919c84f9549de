import json

from benchkit import ask, cli
from conftest import ROOT


def test_the_demo_goes_from_bugs_found_to_a_passed_rebench(tmp_path):
    result = ask("demo", "--workspace", tmp_path / "w")
    assert [bug["status"] for bug in result["bugs"]] == ["observed", "reproduced", "masked", "masked"]
    assert (result["readiness"], result["rebench"]["new"]["readiness"]) == ("not_ready", "ready")
    assert result["rebench"]["verdict"] == "pass" and result["flags"] == []
    recorded = json.loads((ROOT / "fixtures/demo/bench.json").read_bytes())["runs"]
    for place, run in recorded.items():
        assert (tmp_path / "w/iteration-1" / place / "outputs/answer.md").read_bytes().decode() == run["answer"]


def test_the_demo_says_what_it_is_and_can_be_repeated(tmp_path):
    for _ in range(2):
        said = cli("demo", "--workspace", tmp_path / "w").out
        assert "recordings of real sub-agents" in said and "worked round it" in said and "held 3 of 3" in said
    assert said.splitlines()[-2].endswith("report.html")


def test_the_recorded_board_is_rebuilt_offline(tmp_path):
    said = cli("demo", "--board", "--workspace", tmp_path / "w").out
    assert "No entrant is shown to beat the baseline" in said and "Composite, of 95" in said
    assert [figure in said for figure in ("88.7", "87.4", "86.2")] == [True] * 3
    assert len(list((tmp_path / "w/iteration-1/badges").glob("*.svg"))) == 3
