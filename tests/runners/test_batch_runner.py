import json
import socket

import pytest

from scripted_api import EXPIRE, KEY, fail, say, use
from skill_bench.errors import BenchError
from skill_bench.runners import batch, batch_api
from skill_bench.runners.protocol import File, Task

SCRIPT = {"ok": say("Fine."), "cut": say("So", "max_tokens"), "no": say("", "refusal"), "tool": use("x")}
SCRIPT |= {"bad": fail(500), "gone": EXPIRE, "model": fail(404)}


def requests(*prompts):
    return [batch.request(prompt, Task(prompt, model="m"), 100) for prompt in prompts]


def create(*prompts):
    return batch_api.from_environment().create([request.encoded for request in requests(*prompts)])


def test_the_skill_is_the_system_prompt_and_inputs_are_pasted():
    files = {"SKILL.md": b"---\nname: s\n---\nBe brief.", "references/r.md": b"Round up.", "scripts/x.py": b"pass"}
    skills = {"s": {name: File(data) for name, data in files.items()}}
    task = Task("Sum it.", {"q.csv": File("é,1".encode("utf-16"))}, skills, model="m")
    assert json.loads(batch.request("id", task, 100).encoded)["params"] == {
        "model": "m",
        "max_tokens": 100,
        "system": '<skill name="s">\nBe brief.\n\n<file name="references/r.md">\nRound up.\n</file>\n</skill>',
        "messages": [{"role": "user", "content": '<file name="q.csv">\né,1\n</file>\n\nSum it.'}],
    }
    assert "system" not in json.loads(requests("baseline")[0].encoded)["params"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 2), ("MAX_BYTES", 250)])
def test_batches_are_split_at_either_limit(monkeypatch, limit, value):
    monkeypatch.setattr(batch, limit, value)
    assert ["".join(one.id for one in part) for part in batch.split(requests(*"abcde"))] == ["ab", "cd", "e"]


def test_every_kind_of_result(api):
    api.script = lambda request: SCRIPT[request.body["messages"][0]["content"]]
    client, made = batch_api.from_environment(), create(*SCRIPT)
    assert (made.ended, client.poll(made.id).ended) == (False, True)
    results = {name: batch.result(line) for name, line in client.results(made.id).items()}
    assert {name: result and (result.status, result.trace.ending) for name, result in results.items()} == {
        "ok": ("answered", "done"),
        "cut": ("answered", "truncated"),
        "no": ("answered", "refusal"),
        "tool": ("fault", None),
        "bad": ("fault", None),
        "model": ("halt", None),
        "gone": None,
    }
    assert (results["ok"].text, results["ok"].trace.tokens, results["ok"].trace.cost) == ("Fine.", 1050, None)


@pytest.mark.parametrize(("fault", "refused"), [(400, True), (429, True), (500, False), ("reply lost", False)])
def test_a_create_is_sent_once_whatever_happens(api, fault, refused):
    api.create_faults = [fault]
    with pytest.raises(batch_api.ApiError) as raised:
        create("a")
    assert (raised.value.refused, api.creates) == (refused, 1)


def test_a_create_that_never_connected_had_no_effect():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(batch_api.ApiError) as raised:
            batch_api.Client(f"http://127.0.0.1:{deaf.getsockname()[1]}", KEY).create([b"{}"])
    assert raised.value.refused


@pytest.mark.parametrize("key", ["wrong-secret", "two-line\nsecret", "sécret", ""])
def test_a_bad_key_is_explained_and_never_shown(api, monkeypatch, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    with pytest.raises(BenchError, match="ANTHROPIC_API_KEY") as raised:
        create("a")
    assert "cret" not in str(raised.value)


def test_the_official_sdk_accepts_the_scripted_batch_routes(api):
    anthropic = pytest.importorskip("anthropic", reason="the anthropic SDK is not installed")
    api.script = lambda request: SCRIPT[request.body["messages"][0]["content"]]
    sdk = anthropic.Anthropic(api_key=KEY, base_url=api.url, max_retries=0, _strict_response_validation=True)
    batches, sent = sdk.messages.batches, [json.loads(request.encoded) for request in requests("ok", "bad", "gone")]

    first, second = batches.create(requests=sent), batches.create(requests=sent)
    assert (first.processing_status, first.request_counts.processing) == ("in_progress", 3)
    assert [each.id for each in batches.list()] == [second.id, first.id]
    assert batches.cancel(second.id).processing_status == "canceling"
    assert batches.retrieve(second.id).request_counts.canceled == 3
    results = {line.custom_id: line.result for line in batches.results(first.id)}
    assert results["ok"].message.content[0].text == "Fine."
    assert (results["bad"].error.error.type, results["gone"].type) == ("api_error", "expired")


def test_a_request_holds_pictures_and_no_secret():
    inputs = {"shop/.env": File(b"PAY_KEY=made-up-111222"), "app.py": File(b"key = 'made-up-111222'")}
    skills = {"a": {"SKILL.md": File(b"Go."), "node_modules/x/README.md": File(b"PACKAGE")}}
    sent = batch.request("a", Task("Go", inputs, skills, attachments={"A-1.png": b"x"}), 10).encoded
    assert [word in sent for word in (b"111222", b"PACKAGE", b"[withheld]", b"image/png")] == [False, False, True, True]
