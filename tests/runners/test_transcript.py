import json
import random

import pytest

from skill_bench.model import ToolCall, Trace
from skill_bench.runners.transcript import read


def lines(*events):
    return "\n".join(json.dumps(event, ensure_ascii=False) for event in events)


def model(number, *blocks, stop=None, output=50, at=None):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": output}
    message = {"id": f"m{number}", "model": "m-1", "content": list(blocks), "usage": usage, "stop_reason": stop}
    return {"type": "assistant", "message": message, "timestamp": at}


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


def text(words):
    return {"type": "text", "text": words}


def call(name, **arguments):
    return {"type": "tool_use", "id": name, "name": name, "input": arguments}


def failure(name):
    return [{"type": "tool_result", "tool_use_id": name, "is_error": True}]


SUB_AGENT = [
    user("Do /w/task.md", timestamp="2026-01-01T10:00:00.000Z"),
    model(1, text("Looking."), output=1),
    model(1, call("Read", file_path="/w/skill/greet/SKILL.md")),
    model(2, call("Bash", command="ls")),
    user(failure("Bash"), toolDenialKind="user-rejected"),
    model(3, text("Hello\u2028there."), stop="end_turn", at="2026-01-01T10:00:07.500Z"),
]


@pytest.mark.parametrize("respell", [str, lambda log: "\ufeff" + log.replace("\n", "\r\n") + '\r\n{"type": "assi'])
def test_a_sub_agents_tokens_cover_every_request_once(respell):
    transcript = read(respell(lines(*SUB_AGENT)), ["greet"])
    calls = (ToolCall("Read", {"file_path": "/w/skill/greet/SKILL.md"}), ToolCall("Bash", {"command": "ls"}, True))
    assert transcript.trace == Trace(
        model="m-1", seconds=7.5, tokens=3150, turns=3, ending="done", fired=True, tool_calls=calls
    )
    assert (transcript.prompt, transcript.answer) == ("Do /w/task.md", "Hello\u2028there.")
    assert transcript.denied == ("Bash",)


@pytest.mark.parametrize(
    ("events", "fired"),
    [
        ([model(1, call("Skill", skill="greet"))], True),
        ([model(1, call("Skill", skill="kit:greet"))], True),
        ([model(1, call("Bash", command="cat .claude/skills/greet/SKILL.md"))], True),
        ([model(1, call("Read", file_path="C:\\w\\greet\\SKILL.md"))], True),
        ([user("/greet Ann"), model(1, text("Hi"))], True),
        ([model(1, call("Skill", skill="greeting"))], False),
        ([model(1, call("Skill", skill="greet")), user(failure("Skill"))], False),
        ([user("greet Ann"), model(1, text("I could use the greet skill."))], False),
    ],
)
def test_firing(events, fired):
    assert read(lines(*events), ["other", "greet"]).trace.fired is fired


def test_firing_is_unknown_without_a_skill():
    assert read(lines(*SUB_AGENT), []).trace.fired is None


@pytest.mark.parametrize("junk", ["", "not json", "[1]\n7", '{"type": "assistant", "message": 3}', "[" * 100_000])
def test_what_is_no_transcript_leaves_all_unknown(junk):
    assert read(junk, ["greet"]).trace == Trace()


def test_a_stream_cut_short_has_no_token_total():
    trace = read(lines({**model(1, text("Hi"), output=1), "parent_tool_use_id": None}), []).trace
    assert (trace.tokens, trace.cost, trace.ending, trace.turns) == (None, None, None, 1)


def test_fields_of_any_shape_are_survived():
    rng = random.Random(1)

    def spoil(value):
        if rng.random() < 0.1:
            return rng.choice([None, 7, -1, "x", [], {}, [[]], {"a": []}, True, float("nan")])
        if isinstance(value, dict):
            return {key: spoil(part) for key, part in value.items()}
        return [spoil(part) for part in value] if isinstance(value, list) else value

    result = {"type": "result", "modelUsage": {"m": {"inputTokens": 5}}, "errors": ["e"], "is_error": True}
    for _ in range(300):
        tokens = read(lines(*map(spoil, [*SUB_AGENT, result])), ["greet"]).trace.tokens
        assert tokens is None or tokens >= 0


@pytest.mark.parametrize(
    ("name", "ending", "tokens", "answer", "error"),
    [
        ("success-skill-write", "done", 3150, "Wrote answer.md.", ""),
        ("subagent", "done", 5250, "Parent done.", ""),
        ("subagent-background", "done", 6300, "Parent done.", ""),
        ("permission-denied", "done", 6300, "done", ""),
        ("max-turns", "turn_limit", 2100, "", ""),
        ("max-budget", None, 22000, "", "Reached maximum budget"),
        ("overloaded", None, None, "", "API Error: 529"),
        ("auth-failure", None, None, "", "Failed to authenticate"),
        ("not-logged-in", None, None, "", "Not logged in"),
    ],
)
def test_captured_streams(shared_data, name, ending, tokens, answer, error):
    transcript = read((shared_data / f"claude-streams/{name}.jsonl").read_text(encoding="utf-8"), ["greet"])
    assert (transcript.trace.ending, transcript.trace.tokens, transcript.answer) == (ending, tokens, answer)
    assert transcript.error.startswith(error)
    assert bool(transcript.error) is bool(error)
    assert transcript.login_failed is (name in ("auth-failure", "not-logged-in"))
    assert transcript.over_budget is (name == "max-budget")
    assert transcript.denied == (("Write", "Bash", "Read") if name == "permission-denied" else ())
