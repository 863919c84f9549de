import json
import os
from pathlib import Path

import pytest

from benchkit import RIGHT, answer_all, approve, ask, cases, cli, make_skill, write


@pytest.fixture
def iteration(tmp_path):
    return approve(make_skill(tmp_path, cases(1)), "--runs", 2)


def first(iteration, arm="with_skill"):
    return next(run for run in ask("status", iteration)["runs"] if run["arm"] == arm)


def flags(iteration, code):
    return [flag["message"] for flag in ask("check", iteration, expect=None)["flags"] if flag["code"] == code]


def test_a_run_that_has_not_started_uses_up_no_try(iteration):
    before = ask("status", iteration)["runs"]
    for _ in range(3):
        cli("check", iteration, expect=3)
    assert ask("status", iteration)["runs"] == before


@pytest.mark.parametrize(
    "answer",
    [
        None,
        "BLOCKED: Bash",
        "`BLOCKED: Bash`",
        "**BLOCKED:** Bash\n\nIt was denied.",
        "BLOCKED: the shell",
        "**BLOCKED**: Bash, Write\nBoth denied.",
    ],
)
def test_a_failed_run_is_rerun_once_in_a_clean_folder_and_the_first_try_kept(iteration, answer):
    run = first(iteration)
    scrap = write(Path(run["folder"]) / "__pycache__/scrap", "x")
    if answer is not None:
        write(Path(run["folder"]) / "answer.md", answer)
    for _ in range(2):  # repeating the command is not a second failure
        cli("check", iteration, "--ran", run["id"], expect=3)
    again = first(iteration)
    assert again["run"] == run["run"] and again["folder"] != run["folder"] and scrap.exists()
    cli("check", iteration, "--blocked", again["id"], expect=3)
    assert len(answer_all(iteration)) == 3
    cli("check", iteration)
    arm = ask("report", iteration)["arms"]["with_skill"]
    assert (arm["runs"], arm["failed_runs"], arm["score"]) == (1, 1, 1)


def test_an_arm_with_no_valid_run_has_no_score(iteration):
    for _ in range(2):
        answer_all(iteration, lambda run: RIGHT if run["arm"] == "with_skill" else "BLOCKED: Bash")
        cli("check", iteration, expect=None)
    report = ask("report", iteration, expect=1)
    assert report["arms"]["without_skill"]["score"] is None and report["lift"] is None


def test_the_hosts_token_figure_is_labelled_and_unknown_stays_unknown(iteration):
    run = first(iteration)
    answer_all(iteration)
    cli("check", iteration)
    cli("check", iteration, "--ran", f"{run['id']},41.5")
    cli("check", iteration, "--ran", f"{run['id']},,1050")
    arms = ask("report", iteration)["arms"]
    assert [arms["with_skill"][key] for key in ("seconds", "tokens", "tokens_last_request_only")] == [41.5, 1050, True]
    assert arms["without_skill"]["tokens"] is None
    assert "1,050 (known for 1 of 2) (last request only)" in (iteration / "report.md").read_text("utf-8")


def transcript(run, command="ls"):
    events = [{"type": "user", "message": {"content": run["prompt"]}}]
    for n, block in enumerate([{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}, {}]):
        usage = {"input_tokens": 1000, "output_tokens": 50}
        events.append(
            {"type": "assistant", "message": {"id": f"m{n}", "model": "m", "content": [block], "usage": usage}}
        )
    return "\n".join(map(json.dumps, events))


def test_a_transcript_gives_the_true_total(iteration, tmp_path):
    runs = answer_all(iteration)
    write(tmp_path / "logs/a.jsonl", transcript(runs[0]))
    write(tmp_path / "logs/b.jsonl", transcript(runs[1], f"cat {runs[1]['folder']}.md {runs[1]['folder']}/x"))
    told = (f"{run['id']},,1050" for run in runs)
    cli("check", iteration, "--ran", *told, "--transcripts", tmp_path / "logs")
    arm = ask("report", iteration)["arms"]["with_skill"]
    assert (arm["tokens"], arm["tokens_last_request_only"]) == (2100, False)
    summary = json.loads((iteration / "benchmark.json").read_bytes())["run_summary"]
    assert summary["with_skill"]["tokens"]["mean"] == 2100
    assert flags(iteration, "touched-outside") == []


@pytest.mark.parametrize("told_by", ["transcript", "host"])
def test_a_denial_that_is_learnt_late_is_still_a_harness_error(iteration, tmp_path, told_by):
    run = answer_all(iteration)[0]
    cli("check", iteration)
    cli("overrule", iteration, "--case", 1, "--run", 1, "--item", "count", "--verdict", "fail", "--reason", "Guessed")
    denial = json.dumps({"type": "system", "subtype": "permission_denied", "tool_name": "Bash"})
    log = write(tmp_path / "a.jsonl", f"{transcript(run)}\n{denial}")
    told = ("--ran", f"{run['id']},,,{log}") if told_by == "transcript" else ("--blocked", run["id"])
    for _ in range(2):
        cli("check", iteration, *told, expect=3)
    assert run["id"] in (iteration / "faults" / run["id"] / "outputs/answer.md").read_text("utf-8")
    assert [(again["arm"], again["run"]) for again in answer_all(iteration)] == [("with_skill", 1)]
    cli("check", iteration)
    assert ask("report", iteration)["arms"]["with_skill"]["score"] == 1


def test_a_status_report_that_starts_like_the_marker_is_an_answer(iteration):
    answer_all(iteration, lambda run: f"BLOCKED: 3 tickets await review.\n\nDONE: {RIGHT}")
    assert ask("check", iteration)["taken_in"] == 4


@pytest.mark.parametrize("word", ["nobody", "{id},fast", "{id},-1", "{id},nan", "{id},1,1,missing.jsonl"])
def test_bad_usage_figures_are_refused(iteration, word):
    cli("check", iteration, "--ran", word.format(id=first(iteration)["id"]), expect=2)


@pytest.mark.parametrize(
    "place", ["work/stray.txt", "work/runs/stray.txt", "parcel-notes/stray.txt", "host/a/stray.txt"]
)
def test_a_write_outside_a_runs_folder_is_flagged(tmp_path, monkeypatch, place):
    monkeypatch.chdir(write(tmp_path / "host/notes.txt", "mine").parent)
    iteration = approve(make_skill(tmp_path, cases(1)))
    answer_all(iteration)
    write(tmp_path / place, "oops")
    (message,) = flags(iteration, "stray-write")
    assert str(tmp_path / place) in message
    cli("report", iteration)


def test_a_clean_bench_raises_no_flag(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    iteration = approve(make_skill(tmp_path, cases(2)))
    answer_all(iteration)
    assert ask("check", iteration)["flags"] == []


def test_identical_repeats_are_flagged(iteration):
    answer_all(iteration, lambda run: f"So:{' ' * run['run']}{RIGHT}")
    assert len(flags(iteration, "identical-repeats")) == 2


def test_only_made_or_changed_files_are_outputs(tmp_path):
    inputs = [{"path": "kept.txt", "content": "a"}, {"path": "edited.txt", "content": "a"}]
    iteration = approve(make_skill(tmp_path, cases(1, files=inputs)))
    for name in ("edited.txt", "out/new.txt", "node_modules/x.js"):
        write(Path(first(iteration)["folder"]) / name, "b")
    answer_all(iteration)
    cli("check", iteration)
    outputs = iteration / "eval-01-1/with_skill/run-1/outputs"
    assert sorted(path.name for path in outputs.rglob("*.*")) == ["answer.md", "edited.txt", "new.txt"]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and named pipes")
def test_links_and_pipes_in_outputs_lead_nowhere(iteration, tmp_path):
    secret = write(tmp_path / "private/secret.txt", "SECRET")
    folder = Path(first(iteration)["folder"])
    (folder / "file").symlink_to(secret)
    (folder / "folder").symlink_to(secret.parent)
    os.mkfifo(folder / "pipe")
    (Path(first(iteration, "without_skill")["folder"]) / "answer.md").symlink_to(secret)
    answer_all(iteration)
    assert len(flags(iteration, "unsafe-output")) == 3
    assert not any(b"SECRET" in path.read_bytes() for path in iteration.rglob("*") if path.is_file())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_answer_is_read_in_the_encoding_it_was_saved_in(iteration, encoding):
    answer_all(iteration, lambda run: f"Caf\u00e9.\r\n{RIGHT}\r\n".encode(encoding))
    cli("check", iteration)
    assert ask("report", iteration)["arms"]["with_skill"]["score"] == 1


def test_an_answer_edited_after_filing_is_noticed(iteration):
    answer_all(iteration)
    cli("check", iteration)
    write(iteration / "eval-01-1/without_skill/run-1/outputs/answer.md", RIGHT)
    assert "changed after it was recorded" in cli("report", iteration, expect=2).err


def test_one_answer_needs_no_workspace(tmp_path):
    checks = [{"id": "made", "type": "file", "path": "*.csv"}, {"id": "said", "type": "required", "terms": ["parcels"]}]
    skill = make_skill(
        tmp_path, cases(1, checks=checks, expectations=["Is polite"], files=[{"path": "in.csv", "content": "a"}])
    )
    words = ["check", skill / "evals/evals.json", "--case", 1, "--answer", write(tmp_path / "a.md", RIGHT)]
    outputs = write(tmp_path / "out/in.csv", "a").parent
    verdicts = {each["item"]: each["verdict"] for each in ask(*words, "--outputs", outputs, expect=1)["outcomes"]}
    assert verdicts == {"made": "fail", "said": "pass", "e1": "deferred"}
    write(outputs / "new.csv", "b")
    cli(*words, "--outputs", outputs)
    assert "has no case 7" in cli(*words, "--case", 7, expect=2).err


def test_one_answers_verdicts_come_with_the_warnings_that_may_explain_them(tmp_path):
    skill = make_skill(tmp_path, cases(2, checks=[{"type": "regex", "pattern": "zz", "absnet": True}]))
    words = ["check", skill / "evals/evals.json", "--case", 1, "--answer", write(tmp_path / "a.md", RIGHT)]
    assert "Did you mean 'absent'?" in cli(*words, expect=1).out
    assert [each["code"] for each in ask(*words, expect=1)["warnings"]] == ["ignored-key"]


def test_an_empty_answer_is_scored(iteration):
    answer_all(iteration, lambda run: "")
    cli("check", iteration)
    assert ask("report", iteration)["arms"]["with_skill"]["score"] == 0.5
