import json
import os
import subprocess

import pytest

from skill_bench.errors import BenchError
from skill_bench.skills.frontmatter import read_skill, split


def page(header):
    return f"---\n{header}\n---\nBody\n".encode()


GOOD = page("description: fine")

# Each file, the description that its author meant, and the problem to report.
HEADERS = {
    "plain": (GOOD, "fine", None),
    "bom": (b"\xef\xbb\xbf" + GOOD, "fine", None),
    "crlf": (GOOD.replace(b"\n", b"\r\n"), "fine", None),
    "spaces-after-dashes": (GOOD.replace(b"---", b"---  "), "fine", None),
    "long-closing-line": (b"---\ndescription: fine\n----\nBody", "fine", None),
    "repeated-key": (page("description: x\ndescription: fine"), "fine", None),
    "closing-bracket": (page("description: fine\ntags: [\n  a,\n]"), "fine", None),
    "colon": (page("description: Use when: x"), "Use when: x", "header-invalid"),
    "at-sign": (page("description: @x y"), "@x y", "header-invalid"),
    "bold": (page("description: **x** y"), "**x** y", "header-invalid"),
    "two-hints": (page("description: fine\nargument-hint: [a] [b]"), "fine", "header-invalid"),
    "tab-indent": (page("description: fine\nmetadata:\n\ta: b"), "fine", "header-invalid"),
    "colon-then-more": (page("description: a: b\n  more"), "a: b more", "header-rejected"),
    "colon-at-end": (page("description: Use for:"), "Use for:", "header-rejected"),
    "nested-colon": (page("description: fine\nmetadata:\n  a: b: c"), "fine", "header-rejected"),
    "colon-beside-block": (page("description: |\n  fine\nother: a: b"), "fine", "header-rejected"),
    "text-after-quote": (page('description: "x" y'), '"x" y', "header-rejected"),
    "apostrophe": (page("description: 'it's'"), "'it's'", "header-rejected"),
    "bad-escape": (page('description: "\\d"'), '"\\d"', "header-rejected"),
    "unindented": (page("description: x\nmore"), "x more", "header-rejected"),
    "unindented-quote": (page('description: "x\nmore"'), "x more", "header-rejected"),
    "no-space": (page("name:a\ndescription: fine"), "fine", "header-rejected"),
    "dashes-in-quotes": (page('description: "a --- b"'), "a --- b", "header-rejected"),
    "a-list": (page("- a"), "", "header-rejected"),
    "blank-first-line": (b"\n" + GOOD, "fine", "header-rejected"),
    "utf-16": (GOOD.decode().encode("utf-16"), "fine", "header-rejected"),
    "bare-cr": (GOOD.replace(b"\n", b"\r"), "fine", "header-rejected"),
    "unclosed": (b"---\ndescription: fine\nBody\n", "", "header-rejected"),
    "no-header": (b"# Title\n", "", "header-rejected"),
    "dashes": (page("description: a --- b"), "a --- b", "header-cut"),
    "hash": (page("description: the #1 tool"), "the", "header-cut"),
    "windows-1252": ("---\ndescription: Köln\n---\n".encode("cp1252"), "Köln", "encoding"),
    "no-description": (page("name: a"), "", "no-description"),
    "description-is-a-list": (page("description: [a, b]"), "", "header-type"),
    "name-is-a-number": (page("name: 12\ndescription: fine"), "fine", "header-type"),
    "tools-is-a-number": (page("description: fine\nallowed-tools: 3"), "fine", "header-type"),
}


def skill_of(folder, data):
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_bytes(data)
    return read_skill(folder)


@pytest.mark.parametrize("name", HEADERS)
def test_reads_what_was_meant_and_names_the_problem(tmp_path, name):
    data, description, code = HEADERS[name]
    skill = skill_of(tmp_path / name, data)
    assert skill.description == description
    assert [problem.code for problem in skill.problems] == ([code] if code else [])


def test_a_problem_gives_the_line_of_the_file(tmp_path):
    (problem,) = skill_of(tmp_path / "s", page("name: s\ndescription: fine\nstray")).problems
    assert problem.is_error and "line 4" in problem.message


def test_name_falls_back_to_the_folder(tmp_path):
    assert skill_of(tmp_path / "ledger", GOOD).name == "ledger"


def test_a_folder_without_a_skill_is_bad_input(tmp_path):
    with pytest.raises(BenchError, match=r"no SKILL\.md"):
        read_skill(tmp_path)


def test_split_leaves_later_rules_in_the_body():
    assert split("---\r\na: 1\r\n---\r\nx\n---\ny") == ("a: 1\n", "x\n---\ny")
    assert split("x\n---\ny") == (None, "x\n---\ny")


def test_public_headers(tmp_path, shared_data):
    folder = shared_data / "frontmatter"
    for name, want in json.loads((folder / "expected.json").read_bytes()).items():
        skill = skill_of(tmp_path / name, (folder / name).read_bytes())
        assert (skill.name, skill.description) == (want["name"] or name, (want["description"] or "").strip())


@pytest.mark.skipif(not os.environ.get("CLAUDE_BIN"), reason="CLAUDE_BIN does not name a Claude Code to compare with")
def test_claude_code_rejects_the_same_headers(tmp_path):
    plugin = tmp_path / "plugin"
    skills = {name: skill_of(plugin / "skills" / name, data) for name, (data, _, _) in HEADERS.items()}
    (plugin / ".claude-plugin").mkdir()
    (plugin / ".claude-plugin/plugin.json").write_text('{"name": "probe"}', encoding="utf-8")
    done = subprocess.run(
        [os.environ["CLAUDE_BIN"], "plugin", "validate", str(plugin)],
        env={"HOME": str(tmp_path), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    reports = [report for report in done.stdout.split("Validating skill: ")[1:] if " frontmatter: " in report]
    theirs = {report.split("SKILL.md")[0].split(os.sep)[-2] for report in reports}
    ours = {name for name, skill in skills.items() if any(each.code == "header-rejected" for each in skill.problems)}
    assert theirs == ours
