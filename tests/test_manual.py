"""The manual, held against the product."""

import re
import shlex
import subprocess
import sys

import pytest

from benchkit import LATE, ask, bench, cases, cli, make_skill
from conftest import ROOT
from skill_bench.commands import VERBS

PAGES = [
    ROOT / "README.md",
    ROOT / "SKILL.md",
    *sorted(ROOT.glob("references/*.md")),
    *ROOT.glob("fixtures/*/README.md"),
]
README, INTERFACE = ((ROOT / name).read_text("utf-8") for name in ("README.md", "references/interface.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in ROOT.glob("references/*.md") if f"(references/{page.name})" not in README] == []


@pytest.mark.parametrize("verb", VERBS)
def test_the_interface_page_lists_each_verbs_flags_and_no_others(verb):
    usage = cli(verb, "--help").out.split("\n\n")[0]
    (row,) = re.findall(rf"^\| \[?`{verb}\b[^|]*\|([^|]*)\|$", INTERFACE.split("## JSON keys")[0], re.M)
    assert set(re.findall(r"--[\w-]+", row)) == set(re.findall(r"--[\w-]+", usage)) - {"--json"}


def test_the_interface_page_names_each_key_of_a_report(tmp_path):
    report = ask("report", bench(make_skill(tmp_path, cases(1, expectations=[LATE]))))
    parts = [report, report["arms"]["with_skill"], report["lift"], report["cases"][0], report["grading"]]
    named = set(re.findall(r"\w+", " ".join(re.findall("`([^`]+)`", INTERFACE))))
    assert {key for part in [*parts, report["grading"]["spot_check"][0]] for key in part} - named == set()


def test_the_readmes_commands_run(tmp_path, monkeypatch):
    """All but the test command, which is running now, and `run`, which the tests with Claude Code cover."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    lines = [line for block in re.findall(r"```bash\n(.*?)```", README, re.S) for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True) for line in lines if "tests/run.py" not in line and " run " not in line
    ]
    assert len(commands) >= 4
    for program, *words in commands:
        assert program == "python3"
        words = [str(ROOT / "fixtures/demo/support-digest") if word == "path/to/skill" else word for word in words]
        done = subprocess.run([sys.executable, *words], cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, f"{words}: {done.stdout[-300:]}{done.stderr}"


def test_the_readme_quotes_what_the_demo_prints(tmp_path):
    printed = cli("demo", "--workspace", tmp_path / "demo").out
    quoted = re.search(r"```text\n(.*?)```", README, re.S)[1]
    for piece in re.split(r"\.\.\.|\n", quoted):
        assert piece.strip() in printed
        printed = printed[printed.index(piece.strip()) :]


def test_our_own_skill_passes_its_audit_and_is_light():
    assert ask("audit", ROOT)["skills"][0]["findings"] == []
    footprint = ask("footprint", ROOT)
    assert footprint["resident_tokens"] <= 120 and footprint["activation_tokens_max"] <= 2500


def test_our_own_set_validates():
    assert ask("validate", ROOT, "--run-code")["errors"] == []
