"""A model plays the user, through the real Claude Code against a scripted API."""

from scripted_api import fail, in_order, say
from skill_bench.runners import claude, conversation
from skill_bench.runners.protocol import File, Task

PERSON = "A clerk who knows that the depot is North."
SKILL = {"count": {"SKILL.md": File(b"---\nname: count\ndescription: d\ndisable-model-invocation: true\n---\nGo.")}}


def two_models(user):
    assistant = in_order(say("Which year?"), say("Which depot?"), say("It was 7."))
    return lambda request: assistant(request) if request.tools else user(request)


def test_the_user_is_played_after_the_fixed_replies_until_satisfied(claude_api):
    claude_api.script = two_models(lambda request: say("[DONE]" if "It was 7." in request.text else "/clear North"))
    result = claude.run(Task("Total?", skills=SKILL, replies=("2024",), user=PERSON))
    said = [line for line in result.files["conversation.md"].decode().splitlines() if line[:1] not in "#"]
    assert said == ["Total?", "Which year?", "2024", "Which depot?", " /clear North", "It was 7."]
    assert (result.status, result.text, result.trace.tokens, result.flags) == ("answered", "It was 7.", 3150, ())
    assert result.user_cost > 0
    assert all((PERSON in request.text) != bool(request.tools) for request in claude_api.requests)
    assert not any("/count" in request.text for request in claude_api.requests if not request.tools)


def test_a_user_who_is_never_satisfied_meets_a_limit(claude_api, monkeypatch):
    monkeypatch.setattr(conversation, "MAX_PLAYED_TURNS", 1)
    claude_api.script = two_models(lambda request: say("Go on."))
    result = claude.run(Task("Total?", user=PERSON))
    assert (result.status, result.text) == ("answered", "Which depot?")
    assert [flag.code for flag in result.flags] == ["user-limit"]


def test_a_user_who_cannot_be_played_is_no_fault_of_the_skills(claude_api, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
    claude_api.script = two_models(lambda request: fail(500))
    result = claude.run(Task("Total?", user=PERSON))
    assert (result.status, result.problem.startswith("the model that plays the user failed")) == ("fault", True)
