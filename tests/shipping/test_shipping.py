"""Each way of installing Skill Bench, used from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest

import seo_judge.model
import skill_bench
from benchkit import ask, cli, make_skill, write
from scripted_api import claude_bin
from skill_bench.commands import VERBS
from skill_bench.shipping import shipped
from skill_bench.shipping.installing import RECEIPT

ROOT = Path(__file__).resolve().parents[2]


class Copy(NamedTuple):
    """An installed Skill Bench: its two commands, and the folder that holds its SKILL.md."""

    bench: list
    seo: list
    root: Path


def run(*command):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", env=env, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_skill(root):
    """-S hides site-packages, so only the standard library can be imported."""
    return Copy(*([sys.executable, "-S", root / "scripts" / name] for name in ("bench.py", "seo.py")), root)


def from_install(folder):
    return as_skill(Path(ask("install", "--to", folder)["folder"]))


def from_zip(folder):
    cli("package", "--out", folder / "skill.zip")
    with zipfile.ZipFile(folder / "skill.zip") as archive:
        archive.extractall(folder)
    return as_skill(folder / "skill-bench")


def from_wheel(folder):
    pytest.importorskip("hatchling", reason="hatchling, which builds the wheel, is not installed")
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    run(*pip, "wheel", "--no-index", "--no-build-isolation", "--wheel-dir", folder, ROOT)
    run(sys.executable, "-m", "venv", folder / "venv")
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "python", *pip[1:], "install", "--no-index", *folder.glob("*.whl"))
    (data,) = folder.glob("venv/[Ll]ib/**/skill_bench/data")
    return Copy([programs / "skill-bench"], [programs / "seo-judge"], data)


@pytest.fixture(scope="module", params=[from_install, from_zip, from_wheel])
def copy(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("with space"))


def test_it_runs_the_demo(copy, tmp_path):
    run(*copy.bench, "demo", "--workspace", tmp_path / "work")
    assert list(tmp_path.rglob("report.html"))


def test_every_verb_loads(copy):
    assert [verb for verb in VERBS if "--json" not in run(*copy.bench, verb, "--help")] == []


def test_a_python_check_runs_and_may_import_seo_judge(copy, tmp_path):
    check = {"type": "python", "module": "evals/mine.py", "function": "titled"}
    skill = make_skill(tmp_path, [{"id": 1, "prompt": "Name it.", "checks": [check]}])
    write(skill / "evals/mine.py", "import seo_judge.judge\ndef titled(answer):\n    return True, seo_judge.__file__\n")
    words = ["check", skill / "evals/evals.json", "--case", 1, "--answer", write(tmp_path / "answer.md", "Parcels")]
    (outcome,) = json.loads(run(*copy.bench, *words, "--json"))["outcomes"]
    assert outcome["verdict"] == "pass"
    assert ROOT not in Path(outcome["evidence"]).parents


def test_it_scores_a_page(copy):
    page = copy.root / "fixtures/page-audit/fine/page.html"
    assert json.loads(run(*copy.seo, "extract_meta", page, "--offline"))["title"]


def test_it_installs_and_packages_the_same_files_as_the_checkout(copy, tmp_path):
    run(*copy.bench, "install", "--to", tmp_path)
    folder = tmp_path / "skill-bench"
    placed = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    del placed[RECEIPT]
    assert placed == shipped.contents()
    run(*copy.bench, "package", "--out", tmp_path / "theirs.zip")
    cli("package", "--out", tmp_path / "ours.zip")
    assert (tmp_path / "theirs.zip").read_bytes() == (tmp_path / "ours.zip").read_bytes()


def test_it_passes_its_own_audit(copy):
    run(*copy.bench, "audit", copy.root)


def test_every_link_in_its_manual_leads_to_a_file(copy):
    pages = [copy.root / "SKILL.md", *copy.root.glob("references/*.md")]
    prose = {page: re.sub(r"(?s)(`+).*?\1", "", page.read_text("utf-8")) for page in pages}
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([^):#]+)[)#]", prose[page])]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_the_checkout_passes_its_own_audit():
    cli("audit", ROOT)


def test_there_is_one_version():
    plugin = json.loads((ROOT / ".claude-plugin/plugin.json").read_text("utf-8"))
    assert {plugin["version"], seo_judge.model.VERSION, cli("--version").out.strip()} == {skill_bench.__version__}


def test_the_plugin_installs_with_the_real_cli_and_runs_the_demo(claude_api, tmp_path):
    source = from_install(tmp_path / "source").root
    shutil.copy(ROOT / ".claude-plugin/marketplace.json", source / ".claude-plugin")
    run(claude_bin(), "plugin", "marketplace", "add", source)
    run(claude_bin(), "plugin", "install", "skill-bench@skill-bench")
    plugins = json.loads(run(claude_bin(), "plugin", "list", "--json"))
    (plugin,) = (each for each in plugins if each["id"] == "skill-bench@skill-bench")
    run(*as_skill(Path(plugin["installPath"])).bench, "demo", "--workspace", tmp_path / "work")
    assert list(tmp_path.rglob("report.html"))

    start = json.loads(run(claude_bin(), "-p", "Hello", "--output-format", "stream-json", "--verbose").splitlines()[0])
    assert "skill-bench:skill-bench" in start["skills"]
    assert {"skill-bench:runner", "skill-bench:grader"} <= set(start["agents"])
