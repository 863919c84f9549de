"""Each kind of workspace file is cut short or removed. The bench ends as before, if need be by the remedy it names."""

import re
import shutil
from pathlib import Path

import pytest

import scripted_agent as agent
from benchkit import WRONG, ask, cli, write
from fault_kit import FIX, OVERRULE, Host, Snapshot, approval, essence, first_bench, latest, small_skill

PLACE = "eval-02-2/with_skill/run-1"


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def one_of_each_kind(workspace):
    kinds = {}
    for path in sorted(path for path in workspace.rglob("*") if path.is_file()):
        kinds.setdefault(re.sub(r"[0-9a-f]{10}|\d+|with(out)?_skill", "", str(path.relative_to(workspace))), path)
    return list(kinds.values())


def follow(message, damaged, skill):
    """Does what an error says, as a user with no backup would."""
    assert damaged.name in message or str(damaged.parent) in message
    if moved := re.search(r"Move (\S+) out of the workspace", message):
        shutil.rmtree(moved[1])
    elif "Remove it" in message:
        damaged.unlink(missing_ok=True)
    elif "blind --force" in message:
        for grades in (skill.parent / "work/packets").glob("*/grades.json"):
            grades.unlink()
        cli("blind", latest(skill), "--force")
    elif "`overrule`" in message:
        damaged.unlink(missing_ok=True)
        cli("overrule", latest(skill), *OVERRULE)
    else:
        assert re.search("approve a new iteration", message), message
        cli(*approval(skill))


def mended(skill, damaged):
    """The report, the host that got it, and whether that took a new iteration."""
    host, iteration = Host(), latest(skill)
    for _ in range(3):
        done = host.finish(latest(skill))
        if done.code != 2:
            return essence(done.data), host, latest(skill) != iteration
        follow(done.err, damaged, skill)
    raise AssertionError(f"the remedy does not work: {done.err}")


@pytest.mark.parametrize("damage", [cut, Path.unlink])
def test_a_finished_bench_keeps_its_answers_and_grades(tmp_path, damage):
    skill = small_skill(tmp_path / "scene")
    iteration = first_bench(skill)
    write(iteration / "brief.json", {"fixes": [FIX]})
    cli("brief", iteration)
    cli("board", iteration)
    whole, before = essence(ask("report", iteration)), Snapshot(skill.parent, tmp_path)
    for path in one_of_each_kind(iteration.parent):
        before.restore()
        damage(path)
        ending, host, anew = mended(skill, path)
        if anew:  # what was approved, or the map of runs and packets, cannot be made up again
            assert re.search(r"(iteration|set|plan|packets)\.json|/(inputs|skill)/", path.as_posix())
            assert ending["scores"]["with_skill"] == whole["scores"]["with_skill"], path
            continue
        assert (ending, host.runs, host.packets) == (whole, 0, 0), path
        if path.name.startswith("brief.verified") and path.exists():
            follow(cli("brief", iteration, expect=2).err, path, skill)
        if path.name != "brief.json":
            cli("brief", iteration)
        cli("board", iteration)
        assert ask(*approval(skill))["reused"] == {"without_skill": 4}, path


@pytest.mark.parametrize("damage", [cut, Path.unlink])
def test_a_bench_that_awaits_grades_ends_the_same(tmp_path, damage):
    skill = small_skill(tmp_path / "scene")
    cli(*approval(skill))
    host, iteration = Host(), latest(skill)
    for run in ask("status", iteration)["runs"]:
        host.do_run(run)
    cli("check", iteration)
    packets = ask("blind", iteration)["packets"]
    host.do_packet(packets[0])
    before = Snapshot(skill.parent, tmp_path)
    whole = essence(host.finish(iteration).data)
    stored = [*(iteration / "grading").glob("*.shown.json"), *(Path(each["file"]) for each in packets)]
    for path in (*stored, Path(packets[0]["grades"]), iteration / PLACE / "run.json"):
        before.restore()
        damage(path)
        ending, host, anew = mended(skill, path)
        assert (ending, host.runs, anew) == (whole, 0, False), path


def test_a_pending_run_gets_its_lost_task_or_folder_back(tmp_path):
    skill = small_skill(tmp_path)
    cli(*approval(skill))
    first, second, *_ = ask("status", latest(skill))["runs"]
    Path(f"{first['folder']}.md").unlink()
    shutil.rmtree(second["folder"])
    host = Host()
    assert (host.finish(latest(skill)).data["arms"]["with_skill"]["runs"], host.runs) == (4, 8)


@pytest.fixture
def unattended(tmp_path):
    """A bench whose recorded answers are their only copies."""
    skill, stand_in = small_skill(tmp_path), agent.command(tmp_path / "log")
    cli(*approval(skill)[:-1], 1)
    cli("run", latest(skill), "--agent-command", stand_in, "--grader-command", stand_in)
    return latest(skill)


def test_an_only_copy_outlives_its_record(unattended):
    whole, host = essence(ask("report", unattended)), Host()
    (unattended / PLACE / "run.json").unlink()
    report = host.finish(unattended).data
    assert (essence(report), host.runs, host.packets) == (whole, 0, 0)
    assert [flag["code"] for flag in report["flags"]] == ["record-lost"]


def test_verdicts_on_a_lost_answer_never_pass_to_its_replacement(unattended):
    cli(
        "overrule",
        unattended,
        "--case",
        2,
        "--run",
        1,
        "--item",
        "count",
        "--verdict",
        "pass_with_note",
        "--reason",
        "OK",
    )
    shutil.rmtree(unattended / PLACE)
    report = Host(lambda run: WRONG).finish(unattended).data
    assert sorted((each["case"], each["item"]) for each in report["failures"]) == [(2, "count"), (2, "e1")]
    assert report["overrules"] == []


def test_nor_to_an_answer_that_was_rewritten_in_its_folder(tmp_path):
    iteration = first_bench(small_skill(tmp_path))
    for answer in (tmp_path / "work/runs").glob("*/answer.md"):
        write(answer, WRONG)
    (iteration / PLACE / "run.json").unlink()
    assert (2, "e1") in [(each["case"], each["item"]) for each in Host().finish(iteration).data["failures"]]
