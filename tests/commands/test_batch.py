import pytest

import scripted_agent as agent
from benchkit import LATE, approve, ask, cases, cli, make_skill, write
from scripted_api import EXPIRE, KEY, fail, in_order, say
from skill_bench.bugs.inspection_text import SYSTEM_PROMPT
from skill_bench.commands import batch as batch_command
from skill_bench.engine import batches
from skill_bench.runners import batch, batch_api
from skill_bench.workspace.iteration import Iteration


def model(request):
    if request.body.get("system") == SYSTEM_PROMPT:
        return say('{"bugs": []}')
    grading = "# Grading packet" in request.text
    return say(agent.grades(request.text) if grading else agent.answer("Count the parcels" in request.text))


@pytest.fixture
def iteration(tmp_path, api, monkeypatch):
    monkeypatch.setattr(batch_command, "POLL_SECONDS", 0)
    api.script = model
    return approve(make_skill(tmp_path, cases(1)), "--model", "m-1")


def scores(report):
    return [arm["score"] for arm in report["arms"].values()]


def test_an_estimate_needs_no_key_and_sends_nothing(iteration, api, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    estimate = ask("batch", iteration, "--max-tokens", 100, "--wait", expect=3)["estimate"]
    assert (estimate["requests"], estimate["max_output_tokens"], api.creates) == (6, 600, 0)
    assert estimate["input_tokens"] > 0


def test_each_stage_waits_for_its_own_go(tmp_path, api):
    api.script, api.hold_batches = model, True
    iteration = approve(make_skill(tmp_path, cases(1, expectations=[LATE])))
    assert ask("batch", iteration, expect=3)["next"].endswith("--model MODEL_ID --yes")
    assert "--model" in cli("batch", iteration, "--yes", expect=2).err
    sent = ask("batch", iteration, "--yes", "--model", "m-1", expect=3)["batches"]
    assert ask("batch", iteration, "--yes", expect=3)["batches"] == sent
    assert "out in a batch" in cli("run", iteration, "--agent-command", "no-such-agent", expect=2).err

    api.hold_batches = False
    assert (ask("batch", iteration, expect=3)["estimate"]["requests"], api.creates) == (1, 1)
    cli("batch", iteration, "--yes", expect=3)
    assert scores(ask("batch", iteration)) == [1, pytest.approx(1 / 3, abs=0.001)]
    assert "system prompt, without tools" in (iteration / "report.md").read_text("utf-8")
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_errored_expired_and_truncated_requests_across_split_batches(iteration, api, monkeypatch):
    monkeypatch.setattr(batch, "MAX_REQUESTS", 4)
    mishaps = [fail(500), EXPIRE]
    api.script = lambda request: mishaps.pop() if mishaps else say(model(request).blocks[0]["text"], "max_tokens")
    assert ask("batch", iteration, "--yes", "--wait", expect=3)["estimate"]["requests"] == 2
    assert scores(ask("batch", iteration, "--yes", "--wait")) == [1, 0.5]
    assert [len(made.requests) for made in api.batches.values()] == [4, 2, 2, 1]  # the last is the inspection
    stored = Iteration(iteration)
    assert sum(len(run.faults) for run in stored.plan()) == 1
    assert {stored.record(run.result_dir).trace.ending for run in stored.plan()} == {"truncated"}


def test_one_sitting_gives_each_run_two_tries_and_no_more(iteration, api):
    api.script = in_order(fail(500))
    done = cli("batch", iteration, "--yes", "--wait", "--json", expect=1)
    assert scores(done.data) == [None, None]
    assert done.err.count("6 requests: the API answered api_error: scripted 500") == 2
    assert [len(made.requests) for made in api.batches.values()] == [6, 6, 1]  # the last is the inspection


def test_a_mistyped_model_uses_up_no_try_and_can_be_corrected(iteration, api):
    api.script = lambda request: model(request) if request.body["model"] == "m-2" else fail(404)
    assert "model's id" in cli("batch", iteration, "--yes", "--wait", expect=2).err
    assert scores(ask("batch", iteration, "--yes", "--wait", "--model", "m-2")) == [1, 0.5]
    assert "is a bench of m-2" in cli("batch", iteration, "--model", "m-3", expect=2).err


def test_an_option_that_the_api_refuses_uses_up_no_try(iteration, api):
    api.script = lambda request: model(request) if request.body["max_tokens"] < 9000 else fail(400, "max_tokens > 8192")
    assert "every request: max_tokens > 8192" in cli("batch", iteration, "--yes", "--wait", expect=2).err
    assert [run.faults for run in Iteration(iteration).plan()] == [()] * 6
    assert scores(ask("batch", iteration, "--yes", "--wait", "--max-tokens", 8000)) == [1, 0.5]


def test_a_request_that_alone_is_invalid_ends_as_an_error(iteration, api):
    api.script = lambda request: model(request) if "system" not in request.body else fail(400, "too long")
    assert scores(ask("batch", iteration, "--yes", "--wait", expect=1)) == [None, 0.5]


def test_a_batch_whose_results_have_lapsed_can_be_given_up(iteration, api):
    cli("batch", iteration, "--yes", expect=3)
    api.results_lapsed = True
    assert "add --cancel" in cli("batch", iteration, expect=2).err
    assert ask("batch", iteration, "--cancel", expect=3)["estimate"]["requests"] == 6


def test_a_batch_whose_reply_was_lost_is_found_among_others_and_not_sent_again(iteration, api):
    api.create_faults, api.hold_batches = ["reply lost"], True
    assert "not sent again" in cli("batch", iteration, "--yes", expect=2).err
    others = [batch.request(f"other{n}", batch.Task("Hi", model="m"), 1).encoded for n in range(6)]
    batch_api.from_environment().create(others)
    assert ask("batch", iteration, "--yes", expect=3)["batches"] == [{"id": None, "requests": 6}]
    cli("batch", iteration, "--cancel", expect=3)
    assert not any(made.cancelled for made in api.batches.values())

    api.hold_batches = False
    for made in api.batches.values():
        made.advance()
    assert (scores(ask("batch", iteration)), api.creates) == ([1, 0.5], 2)


@pytest.mark.parametrize("fault", ["request lost", 500])
def test_an_unanswered_create_is_repeated_only_once_it_is_known_to_have_failed(iteration, api, monkeypatch, fault):
    api.create_faults = [fault]
    cli("batch", iteration, "--yes", expect=2)
    cli("batch", iteration, "--yes", expect=3)
    assert api.creates == 1
    monkeypatch.setattr(batches, "SETTLE_SECONDS", 0)
    assert (scores(ask("batch", iteration, "--yes", "--wait")), api.creates) == ([1, 0.5], 3)  # with the inspection


def test_a_refused_create_can_be_repeated_at_once(iteration, api):
    api.create_faults = [429]
    cli("batch", iteration, "--yes", expect=2)
    assert scores(ask("batch", iteration, "--yes", "--wait")) == [1, 0.5]


@pytest.mark.parametrize("still_there", [True, False])
def test_cancelled_runs_are_pending_again(iteration, api, still_there):
    api.hold_batches = True
    cli("batch", iteration, "--yes", expect=3)
    if not still_there:
        api.batches.clear()
    assert ask("batch", iteration, "--cancel", expect=3)["estimate"]["requests"] == 6
    assert [run.faults for run in Iteration(iteration).plan()] == [()] * 6


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"tools": ["Bash"]}, "has tools"),
        ({"replies": ["Yes"]}, "has replies"),
        ({"checks": [{"id": "made", "type": "file", "path": "*.csv"}]}, "the check made"),
        ({"files": ["evals/logo.png"]}, "logo.png, which is not text"),
    ],
)
def test_a_case_that_needs_an_agent_is_refused_up_front(tmp_path, api, fields, words):
    write(tmp_path / "parcel-notes/evals/logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    iteration = approve(make_skill(tmp_path, cases(1, **fields)), "--model", "m-1")
    assert words in cli("batch", iteration, "--yes", expect=2).err
    assert api.creates == 0


def test_the_next_step_keeps_the_chosen_options_while_a_batch_is_out(iteration, api):
    api.hold_batches = True
    chosen = "--grader-model a --grader-model b --max-tokens 100"
    assert ask("batch", iteration, *chosen.split(), "--yes", expect=3)["next"].endswith(chosen)
