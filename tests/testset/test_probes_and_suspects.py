import base64
import sys

import pytest

from set_kit import PLAIN_CASE, codes, make_skill, messages, review_case, review_set, write
from skill_bench.commands import main
from skill_bench.skills.locate import find_wording, line_of

TOTAL = {"id": "total", "type": "number", "label": "total", "truth": {"csv": "a.csv", "sum": "n"}}
PROBE = {"id": "sum", "command": [sys.executable, "a.py"], "files": [{"path": "a.csv", "content": "n\n700\n35\n"}]}
SUSPECT = {"title": "Bold is lost", "severity": "major", "file": "SKILL.md", "wording": "grand total\r\n in bold"}
PNG = b"\x89PNG\r\n\x1a\n\0\0"


def review_with(folder, **keys):
    return review_set(folder, {"evals": [PLAIN_CASE], **keys})


def test_a_probe_loads_with_its_true_values(tmp_path):
    found = review_with(
        tmp_path,
        probes=[{**PROBE, "checks": [TOTAL], "exit": 2, "timeout": 5}, {"command": ["ls"], "setup": [["pwd"]]}],
    )
    first, second = found.suite.probes
    assert not found.errors
    assert (first.items[0].truth.value, first.exit_status, first.timeout) == (735, 2, 5)
    assert (second.id, second.exit_status, second.timeout, second.setup) == ("p2", 0, None, (("pwd",),))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"command": "python3 a.py"}, "list of words"),
        ({"command": None}, "no 'command'"),
        ({"command": []}, "program's name"),
        ({"command": ["a"] * 1001}, "limit is 1,000 words"),
        ({"expectations": ["Is polite"]}, "needs a grader"),
        ({"checks": [{"type": "claims"}]}, "needs a grader"),
        ({"checks": [{"type": "tool", "name": "Bash"}]}, "needs a transcript"),
        ({"checks": [{"type": "regex", "pattern": "("}]}, "pattern"),
        ({"exit": 256}, "0 to 255"),
        ({"exit": True}, "0 to 255"),
        ({"exits": 1}, "Did you mean 'exit'"),
        ({"env": {"A=B": "c"}}, "variable's name"),
        ({"env": {"A": True}}, "text in quotes"),
        ({"stdin": ["a"]}, "must be text"),
        ({"timeout": 601}, "limit is 600"),
        ({"files": ["gone.csv"]}, "gone.csv"),
    ],
)
def test_a_faulty_probe_is_refused_by_name(tmp_path, keys, said):
    (error,) = review_with(tmp_path, probes=[{**PROBE, **keys}]).errors
    assert error.message.startswith("probe sum: ") and said in error.message


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["ls", "|", "wc"], "no-shell"),
        (["python3 a.py"], "no-shell"),
        (["no-such-program-here"], "missing-program"),
        ([sys.executable, "{SKILL}/scripts/gone.py"], "missing-program"),
    ],
)
def test_a_command_that_would_not_work_is_pointed_out(tmp_path, command, code):
    assert code in codes(review_with(tmp_path, probes=[{"command": command}]).warnings)


def test_wording_is_found_across_white_space_and_nothing_else(tmp_path):
    text = "One\r\n\r\n  two\tthree\rfour five\n"
    assert [line_of(words, text) for words in ("ne two", "three four", "ive", "Two", " ")] == [1, 3, 4, None, None]
    write(tmp_path / "outside.md", "words")
    skill = make_skill(tmp_path, None)
    assert [find_wording(skill, name, "words") for name in ("../outside.md", "gone.md", "\0", ".")] == [None] * 4


def test_a_suspect_needs_a_test_unless_it_is_minor(tmp_path):
    aims = [{}, {"severity": "minor"}, {"probe": "sum"}, {"case": "1"}]
    found = review_with(tmp_path, probes=[PROBE], suspects=[{**SUSPECT, **aim} for aim in aims])
    assert [(each.probe, each.case) for each in found.suite.suspects[2:]] == [("sum", None), ("", 1)]
    assert len(messages(found, "untested-suspect")) == 1


def test_a_suspect_whose_wording_is_gone_is_dropped_with_a_word(tmp_path):
    found = review_with(tmp_path, suspects=[{**SUSPECT, "wording": "Grand Total"}, {**SUSPECT, "file": "gone.py"}])
    assert (found.suite.suspects, found.errors, len(messages(found, "suspect-gone"))) == ((), (), 2)


@pytest.mark.parametrize(
    "keys", [{"severity": "high"}, {"wording": " "}, {"probe": "x"}, {"case": [1, 9]}, {"file": "../a"}]
)
def test_a_faulty_suspect_is_refused(tmp_path, keys):
    (error,) = review_with(tmp_path, suspects=[{**SUSPECT, **keys}]).errors
    assert error.message.startswith("suspect 1: ")


def test_validate_shows_every_command_and_runs_none(tmp_path, capsys):
    def touch(name):
        return [sys.executable, "-c", f"open({str(tmp_path / name)!r}, 'w')\n"]

    case = {**PLAIN_CASE, "setup": [touch("setup")], "render": touch("render"), "user": "Ann, who knows the rate"}
    document = {"evals": [case], "probes": [{"id": "sum", "command": touch("probe")}], "suspects": [SUSPECT]}
    skill = make_skill(tmp_path, document)
    assert main(["validate", str(skill), "--run-code"]) == 0
    text = capsys.readouterr().out
    consent = text.partition("Approval lets this code run")[2]
    for name in ("setup", "render", "probe"):
        assert f"    | {touch(name)[2]}" in consent and not (tmp_path / name).exists()
    assert "Bold is lost (major, SKILL.md:5)" in text and "a model also plays the user" in text


@pytest.mark.parametrize("keys", [{"setup": [["git", "init"], "git add"]}, {"render": "convert a"}, {"user": True}])
def test_faulty_setup_render_and_user_are_refused(tmp_path, keys):
    assert review_case(tmp_path, **keys).errors


def test_another_tool_s_prose_under_setup_still_loads(tmp_path):
    found = review_case(tmp_path, setup="The user has a repository")
    assert not found.errors and "unsupported" in codes(found.warnings)


@pytest.mark.parametrize("given", [{"path": "evals/good.png"}, {"base64": base64.b64encode(PNG).decode()}])
def test_an_example_may_hold_a_binary_file(tmp_path, given):
    keys = {"checks": [{"type": "file", "path": "*.png"}], "examples": [{"answer": "", "files": {"a/b.png": given}}]}
    found = review_case(tmp_path, {"evals/good.png": PNG}, **keys)
    assert not found.errors and "example-undecided" not in codes(found.warnings)
    assert base64.b64decode(found.suite.cases[0].examples[0].binary_files["a/b.png"]) == PNG


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"base64": "?"}, "bad-example"),
        (7, "bad-example"),
        ({"path": "no"}, "missing-file"),
        ({"path": "big"}, "too-large"),
    ],
)
def test_a_faulty_example_file_is_refused(tmp_path, given, code):
    found = review_case(tmp_path, {"big": bytes(10 * 2**20 + 1)}, examples=[{"answer": "", "files": {"a.png": given}}])
    assert codes(found.errors) == [code]


def test_a_question_has_a_panel_key_only_if_it_asks(tmp_path):
    found = review_case(tmp_path, expectations=[], questions=["Clear?", {"text": "Wise?", "panel": True}])
    assert [item.spec.get("panel") for item in found.suite.cases[0].items] == [None, True]
