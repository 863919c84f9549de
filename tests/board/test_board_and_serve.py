import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote
from urllib.request import ProxyHandler, build_opener
from xml.etree import ElementTree

import pytest

from benchkit import answer_all, approve, ask, cases, cli, make_skill, write
from board_kit import FAULTS, enter, make_key, make_roster, play, write_skill
from scripted_agent import wait_for
from skill_bench.lint.review import review

BENCH = Path(__file__).resolve().parents[2] / "scripts/bench.py"
COUNTS = {"keen": [8, 7, 8], "plain": [2, 4, 3], "without_skill": [2, 3, 2]}
NAME = "Plain <b>&|\u6f22"


@pytest.fixture
def roster(tmp_path):
    write_skill(tmp_path / "p", "plain-survey")
    return make_roster(tmp_path, "keen", {"id": "plain", "name": NAME, "install": "folder", "repo": "p"})


@pytest.fixture
def played(tmp_path, roster):
    return play(enter(make_key(tmp_path), roster), COUNTS)


def test_the_board_gives_medians_verdicts_and_the_panels_marks(played):
    iteration, board = played
    keen = board["entrants"][0]
    assert [(row["id"], row["verdict"]) for row in board["entrants"]] == [
        ("keen", "beats"),
        ("plain", "tie"),
        ("without_skill", "baseline"),
    ]
    assert (board["out_of"], board["unmeasured"]) == (95, [{"case": 1, "item": "turns"}])
    assert (keen["composite"], keen["spread"], keen["cost"]) == (90, {"low": 82.5, "high": 90}, None)
    assert keen["runs"][0]["panel"] == {"order": {"evidence": 7, "strategy": 8, "practicality": 10}}
    assert "order 8 (7 to 10)" in (iteration / "board.md").read_text("utf-8")
    assert str(iteration.parent.parent) not in (iteration / "board.json").read_text("utf-8")


def test_every_link_leads_somewhere_and_names_stay_text(played):
    iteration, _ = played
    page, markdown = ((iteration / f"board.{form}").read_text("utf-8") for form in ("html", "md"))
    links = re.findall(r'href="([^"#]*)#?([^"]*)"', page)
    assert len({anchor for file, anchor in links if file == "report.html" and anchor}) == 9
    for file, anchor in links:
        assert (f'id="{anchor}"' if anchor else f"<{file.rpartition('.')[2]}") in (
            iteration / (file or "board.html")
        ).read_text("utf-8")
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", markdown):
        heading = "## Runs of " + anchor.removeprefix("runs-of-")
        assert (iteration / unquote(file)).is_file() if file else heading in markdown
    assert "<b>&" not in page + markdown
    texts = ElementTree.parse(iteration / "badges/plain.svg").iterfind(".//{*}text")
    assert [text.text for text in texts] == [f"house-survey: {NAME}", "52.5/95, tied with the baseline"]


def test_earlier_boards_are_kept_and_another_key_is_marked(tmp_path, roster, played):
    first, before = played
    cli("board", first)
    assert not (first / "board-1.json").exists()
    cli(
        "overrule",
        first,
        "--case",
        1,
        "--arm",
        "keen",
        "--run",
        1,
        "--item",
        "roof",
        "--verdict",
        "fail",
        "--reason",
        "x",
    )
    assert "1 verdict overruled" in cli("board", first).out
    assert json.loads((first / "board-1.json").read_bytes())["entrants"] == before["entrants"]
    second, after = play(enter(make_key(tmp_path, FAULTS[:7]), roster), COUNTS)
    assert after["key"] != before["key"]
    assert (second / "board.md").read_text("utf-8").count("different, so its scores cannot be compared") == 2
    assert after["flags"] == []


def test_the_report_of_a_board_claims_no_ranking(played):
    said = cli("report", played[0]).out
    assert "claim no ranking" in said
    assert said.rstrip().endswith(f"board {played[0]}")


def test_a_board_waits_for_its_runs_and_refuses_a_smoke_test(tmp_path, roster):
    assert len(ask("board", enter(make_key(tmp_path), roster)["iteration"], expect=3)["runs"]) == 9
    assert "smoke test" in cli("board", approve(make_skill(tmp_path / "s", cases(1)), "--smoke"), expect=2).err


def test_a_key_without_a_rubric_gets_the_default_composite(tmp_path):
    document = json.loads(make_key(tmp_path, ["roof"]).read_bytes())
    document["evals"][0]["examples"] = [{"answer": "The roof is broken."}]
    found = review(write(tmp_path / "evals.json", document), None, run_code=False)
    assert not found.errors
    assert found.suite.rubric.groups == {"detection": 40, "trap_avoidance": 25, "judgment": 25, "execution": 10}
    assert {item.id: item.group for item in found.suite.cases[0].items} == {
        "roof": "detection",
        "lift": "trap_avoidance",
        "order": "judgment",
        "artifact": "execution",
        "turns": "execution",
    }
    document["evals"][0]["checks"][0]["group"] = "mine"
    assert not review(write(tmp_path / "evals.json", document), None, run_code=False).suite.rubric.groups


@contextmanager
def served(*words):
    with subprocess.Popen([sys.executable, BENCH, "serve", *words, "--json"], stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())
        finally:
            server.terminate()
    assert server.returncode == 0 or sys.platform == "win32"


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=10) as response:
        return response.read().decode()


def site_key(folder):
    write(folder / "key/site/about.html", "As approved.")
    case = {"prompt": "Look at {SITE_URL}.", "expectations": ["Looks"]}
    return write(folder / "key/evals.json", {"site": "site", "evals": [case]})


def test_serve_hosts_the_frozen_site_and_tells_pending_tasks_of_a_new_port(tmp_path, roster):
    key = site_key(tmp_path)
    approval = enter(key, roster)
    assert f"serve {approval['iteration']}" in approval["next"]
    write(tmp_path / "key/site/about.html", "Edited.")
    with served(approval["iteration"], "--port", "0") as site:
        assert (get(f"{site['url']}/about"), site["rewritten"]) == ("As approved.", 9)
        assert all(site["url"] in task.read_text("utf-8") for task in (tmp_path / "work/runs").glob("*.md"))
    with served(approval["iteration"]) as again, served(key) as today:
        assert (again["url"], again["rewritten"], get(f"{today['url']}/about")) == (site["url"], 0, "Edited.")


def test_a_detached_server_outlives_its_command_and_ends_with_the_last_run(tmp_path, roster):
    iteration = enter(site_key(tmp_path), roster)["iteration"]
    done = subprocess.run(
        [sys.executable, BENCH, "serve", iteration, "--detach", "--port", "0", "--json"],
        capture_output=True,
        check=True,
    )
    page = f"{json.loads(done.stdout)['url']}/about"

    def is_gone():
        try:
            return not get(page)
        except OSError:
            return True

    try:
        assert get(page) == "As approved."
        assert "port" in cli("serve", iteration, "--detach", expect=2).err.lower()
    finally:
        answer_all(iteration)
    wait_for(is_gone)


def test_serve_needs_a_site(tmp_path, roster):
    key = make_key(tmp_path)
    approval = enter(key, roster)
    assert "--detach" not in approval["next"]
    for target in (key, approval["iteration"]):
        assert "no site" in cli("serve", target, expect=2).err


def test_the_plot_does_not_draw_too_little_evidence_as_a_tie(tmp_path, roster):
    iteration, board = play(enter(make_key(tmp_path), roster, "--runs", 1), COUNTS)
    assert [row["verdict"] for row in board["entrants"]].count("unknown") == 2
    page = (iteration / "board.html").read_text("utf-8")
    assert page.count('class="track pass_with_note"') == 2 and "amber has too little evidence" in page
