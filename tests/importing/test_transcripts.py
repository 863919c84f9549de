"""Drafting a case from a Claude Code transcript. The secrets are made up, and split so that no scanner takes them."""

import json
from pathlib import Path

import pytest

from benchkit import RIGHT, WRONG, ask, cases, cli, make_skill, write
from skill_bench.importing.secret_shapes import masker

PROJECT = "/Users/someone/depot"
NOISE = "q7Zr2LmX9vKd4TnB8wYs"


def user(content, **fields):
    return {"type": "user", "cwd": PROJECT, "message": {"role": "user", "content": content}, **fields}


def model(text):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def call(name, result="", **given):
    key = f"{name}{given}"
    use = {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": key, "name": name, "input": given}]}}
    return use, user([{"type": "tool_result", "tool_use_id": key, "content": result}])


@pytest.fixture
def draft(tmp_path, monkeypatch):
    skill = make_skill(tmp_path, cases(1))
    monkeypatch.chdir(tmp_path)

    def drafted(events, *options, expect=0):
        path = write(tmp_path / "session.jsonl", "\n".join(map(json.dumps, events)))
        done = cli("import", path, "--skill", skill, "--json", *options, expect=expect)
        return done.err if expect else done.data

    return drafted


def test_a_failure_becomes_a_case_that_validates(draft, tmp_path):
    command = "<command-message>x</command-message><command-name>/parcel-notes</command-name>"
    done = draft(
        [
            user("<command-name>/model</command-name>"),
            user("<local-command-stdout>Set</local-command-stdout>"),
            user(f"{command}\n<command-args>Count {PROJECT}/week.csv</command-args>"),
            user("The skill's own text", isMeta=True),
            *call("Read", "     1\tday,parcels\n     2\tMon,412\n", file_path=f"{PROJECT}/week.csv"),
            *call("Read", "1\tA rule", file_path=f"{PROJECT}/.claude/skills/parcel-notes/rules.md"),
            *call("Read", "7\tpart", file_path=f"{PROJECT}/long.csv", offset=7),
            *call("Write", file_path=f"{PROJECT}/out.md", content="Total 90"),
            *call("Edit", file_path=f"{PROJECT}/out.md", old_string="90", new_string="900"),
            model(WRONG),
        ],
        "--expect",
        "Says 412",
    )
    case = done["case"]
    assert case["prompt"] == "Count week.csv"
    assert case["files"] == [{"path": "week.csv", "content": "day,parcels\nMon,412\n"}]
    assert case["examples"] == [{"answer": WRONG, "fails": ["e1"], "files": {"out.md": "Total 900"}}]
    assert [reason.split(":")[0] for reason in done["left_out"]] == ["long.csv"]
    shown = ask("validate", done["draft"], "--skill", tmp_path / "parcel-notes")
    assert shown["errors"] == [] and shown["cases"][0]["items"][0]["text"] == "Says 412"


def test_the_failing_turn_can_be_chosen(draft):
    events = [user("How many?"), model(WRONG), user("No, leave out returns."), model(RIGHT), user("Thanks")]
    assert draft(events)["case"]["replies"] == ["No, leave out returns."]
    first = draft(events, "--turn", 1)
    assert "replies" not in first["case"] and first["case"]["examples"][0]["answer"] == WRONG
    assert ask("validate", first["draft"])["errors"] == []
    assert "2 turns" in draft(events, "--turn", 3, expect=2)


def test_a_stream_needs_its_prompt_and_other_files_are_refused(draft):
    assert "--prompt" in draft([model(WRONG)], expect=2)
    assert draft([model(WRONG)], "--prompt", "How many?")["case"]["prompt"] == "How many?"
    assert "not a Claude Code transcript" in draft([{"evals": []}], expect=2)


def test_no_file_is_replaced(draft, tmp_path):
    events, own = [user("How many?"), model(WRONG)], tmp_path / "parcel-notes/evals/evals.json"
    before = own.read_bytes()
    assert "never replaces" in draft(events, "--out", own, expect=2) and own.read_bytes() == before
    edited = write(Path(draft(events)["draft"]), "my edits")
    assert "never replaces" in draft(events, expect=2) and edited.read_text() == "my edits"


def test_a_secret_seen_anywhere_is_masked_everywhere(draft):
    events = [
        user("Why does plum-tree-81 fail? See /Users/someone/notes"),
        *call("Read", "1\tDB_PASSWORD=plum-tree-81", file_path=f"{PROJECT}/.env"),
        model("plum-tree-81 has expired."),
    ]
    done = draft(events)
    text = Path(done["draft"]).read_text("utf-8") + json.dumps(done)
    assert "plum-tree" not in text and "someone" not in text and "files" not in done["case"]


@pytest.mark.parametrize(
    "before, secret",
    [
        ("use ", "sk-" + "ant-api03-" + NOISE),
        ("use ", "ghp" + "_" + NOISE),
        ("id ", "AKIA" + "Q7ZR2LMX9VKD4TNB"),
        ("", "eyJ" + f"{NOISE}.{NOISE}.{NOISE}"),
        ("Authorization: Bearer ", "abcdef0123456789"),
        ("postgres://app:", "s3cr3t-pw@"),
        ("my password is ", "hunter2"),
        ('{"password": "', 'two words"'),
        ("curl -s -u admin:", "letmein"),
        ("the API key is `", "0123456789abcdef0123456789abcdef"),
        ("export STRIPE_SECRET=", "abcd1234efgh"),
        ("try ", NOISE + NOISE[::-1]),
        ("-----BEGIN RSA " + "PRIVATE KEY-----\n", "MIIEow\nabc"),
    ],
)
def test_secrets_are_known_by_their_shape(before, secret):
    text = f"{before}{secret} now"
    masked = masker([text])(text)
    assert "[secret]" in masked and secret[:6] not in masked


@pytest.mark.parametrize(
    "text",
    [
        "commit 3fa9c2e81b7d4a6f9e0c5d2b8a7f1e4c6d9b0a35 and 123e4567-e89b-12d3-a456-426614174000",
        "The password is wrong. Basic authentication needs a task-management-dashboard-page.",
        'api_key = os.environ["API_KEY"]\npassword = form.password\nmax_tokens: 4096',
        "src/components/AnalyticsSidebar2/UserProfileCard",
    ],
)
def test_honest_text_stays(text):
    assert masker([text])(text) == text
