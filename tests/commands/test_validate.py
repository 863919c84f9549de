import json
import shlex

import pytest

from set_kit import PLAIN_CASE, make_skill, write
from skill_bench.commands import main

TOTAL = {"id": "total", "type": "number", "label": "total", "truth": {"csv": "q3.csv", "sum": "amount"}}
TIDY = {"id": "tidy", "type": "regex", "pattern": "^# ", "text": "Is tidy"}


def validate(capsys, *words):
    code = main(["validate", *map(str, words)])
    printed = capsys.readouterr()
    return code, printed.out + printed.err


def test_the_text_shows_what_is_approved_then_the_cost_and_the_next_step(tmp_path, capsys):
    cases = [{**PLAIN_CASE, "files": ["q3.csv"], "checks": [TOTAL]}, {"prompt": "Tidy\x1b[2J it", "checks": [TIDY]}]
    code, text = validate(capsys, make_skill(tmp_path, cases, {"evals/q3.csv": "amount\n1000\n234\n"}), "--runs", 4)
    assert code == 0
    for part in ("prompt: How did we do?", "inputs: q3.csv", "true value 1,234: sum of amount over 2 of 2 rows"):
        assert part in text
    assert "checked as: Matches the pattern ^#" in text
    assert "\x1b" not in text
    *_, cost, problems = text.split("\n\n")
    assert problems.startswith("warning")
    next_step = problems.splitlines()[-1]
    assert (
        cost
        == "Cost: 16 runs (2 cases x 2 arms x 4), about 2 graders and 1 inspector: 19 sub-agents. Disk: about 1 MB."
    )
    assert next_step.startswith("Next:")
    assert " approve " in next_step
    assert next_step.endswith("--runs 4")


def test_it_lists_all_that_approval_would_let_run(tmp_path, capsys):
    check = {"type": "python", "module": "mine.py", "function": "ok"}
    case = {**PLAIN_CASE, "checks": [check], "mcp": {"books": {"command": "serve-books"}}}
    _, text = validate(capsys, make_skill(tmp_path, [case], {"mine.py": "from more import ok", "more.py": ""}))
    assert all(part in text for part in ("mine.py", "more.py", "serve-books", "--run-code"))


def test_a_readable_set_with_errors_exits_1_and_still_lists_its_cases(tmp_path, capsys):
    code, text = validate(capsys, make_skill(tmp_path, [{**PLAIN_CASE, "files": ["gone.csv"]}]), "--json")
    data = json.loads(text)
    assert (code, data["cases"][0]["items"][0]["id"]) == (1, "e1")
    assert [(error["code"], error["case"]) for error in data["errors"]] == [("missing-file", 1)]


@pytest.mark.parametrize("content", [b"", b"{'evals': ", b'{"evals": 3}', b"\xff\xd8\xff\xe0", b"7"])
def test_an_unreadable_set_exits_2(tmp_path, capsys, content):
    code, text = validate(capsys, write(tmp_path / "bad.json", content))
    assert (code, "bad.json" in text) == (2, True)


def test_bad_usage_exits_2(tmp_path, capsys):
    skill = make_skill(tmp_path / "in", [PLAIN_CASE])
    (skill / "scripts").mkdir(exist_ok=True)
    for words in (
        [tmp_path / "none"],
        [skill / "scripts"],
        [skill, "--runs", 0],
        [skill, "--skill", tmp_path / "none"],
    ):
        assert validate(capsys, *words)[0] == 2


def test_repeated_warnings_are_summarised_in_the_text_only(tmp_path, capsys):
    skill = make_skill(tmp_path, [{**PLAIN_CASE, "colour": "red"}] * 200)
    lines = [line for line in validate(capsys, skill)[1].splitlines() if line.startswith("warning")]
    assert len(lines) == 4
    assert "cases 1, 2, 3, 4, 5, 6 and 194 more: the key 'colour'" in lines[0]
    assert len(json.loads(validate(capsys, skill, "--json")[1])["warnings"]) == 401


def test_helper_scripts_and_commands_of_several_lines_are_shown_whole_and_once(tmp_path, capsys):
    files = [
        {"path": "drive.py", "content": "import deep\nif 1:\n    go()\x1b[2K\n"},
        "evals/deep.py",
        "evals/spare.sh",
    ]
    script = "for n in (1, 2):\n    print(n)"
    probes = [{"id": name, "command": ["python3", "-c", script, name]} for name in "ab"]
    probes.append({"id": "c", "command": ["python3", "drive.py"], "files": files, "env": {"TZ": "UTC"}, "stdin": "y"})
    case = {**PLAIN_CASE, "files": ["evals/build"], "setup": [["sh", "build"]]}
    on_disk = dict.fromkeys(("evals/deep.py", "evals/spare.sh", "evals/build"), "")
    skill = make_skill(tmp_path, {"evals": [case], "probes": probes}, on_disk)
    text = validate(capsys, skill)[1]
    assert text.count("for n in") == 1 and "    | for n in (1, 2):\n    |     print(n)\n" in text
    assert "probe c: TZ=UTC python3 drive.py <<< y" in text and "    |     go()\\x1b[2K\n" in text
    assert all(str((skill / name).resolve()) in text for name in on_disk)
    helpers = json.loads(validate(capsys, skill, "--json")[1])["helpers"]
    assert [each["name"] for each in helpers] == ["build", "drive.py", "deep.py"]


def test_errors_come_last_and_nothing_is_offered_for_approval(tmp_path, capsys):
    text = validate(capsys, make_skill(tmp_path, [{**PLAIN_CASE, "files": ["gone.csv"]}]))[1]
    assert text.splitlines()[-2].startswith("error [missing-file]") and "prompt:" not in text


def test_an_opening_that_scripts_share_is_shown_once(tmp_path, capsys):
    probes = [{"command": ["sh", "-c", f"set -e\ncd .\necho {word}"]} for word in ("one", "two")]
    text = validate(capsys, make_skill(tmp_path, {"evals": [PLAIN_CASE], "probes": probes}))[1]
    assert "    | echo one\n  <text 2> is the first 2 lines of <text 1>, then:\n    | echo two\n" in text


@pytest.mark.parametrize(
    ("command", "helpers"),
    [
        (["{SKILL}/scripts/total", "week.csv"], []),
        (["{SKILL}/scripts/lint", "sample.py"], []),
        (["python3", "{SKILL}/scripts/sample.py", "sample.py"], []),
        (["wc", "-l", "week.csv"], []),
        (["timeout", "5", "python3", "-u", "sample.py", "week.csv"], ["sample.py"]),
        (["uv", "run", "sample.py"], ["sample.py"]),
        (["python3", "-m", "sample"], ["sample.py"]),
    ],
)
def test_only_an_input_that_a_command_starts_is_a_helper(tmp_path, capsys, command, helpers):
    files = [{"path": "week.csv", "content": "a\n"}, {"path": "sample.py", "content": "x = 1\n"}]
    skill = make_skill(tmp_path, {"evals": [PLAIN_CASE], "probes": [{"command": command, "files": files}]})
    assert [each["name"] for each in json.loads(validate(capsys, skill, "--json")[1])["helpers"]] == helpers


def test_it_shows_what_comes_along_from_a_plugin_and_names_the_workspace(tmp_path, capsys, monkeypatch):
    write(tmp_path / "kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    write(tmp_path / "kit/skills/other/SKILL.md", "---\nname: other\ndescription: Does more.\n---\nHi.")
    text = validate(capsys, make_skill(tmp_path / "kit/skills", [PLAIN_CASE]))[1]
    assert "inside its plugin, kit" in text and "also has these skills: other" in text
    words = shlex.split(text.splitlines()[-1].partition(" approve ")[2])
    monkeypatch.chdir(tmp_path)  # where the default would be another
    assert main(["approve", *words]) == 0
    assert f"Approved {words[words.index('--workspace') + 1]}" in capsys.readouterr().out
