"""Cases about code and process: a starting state, the folder as the run left it, and pictures rendered from it."""

import base64
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from benchkit import answer_all, approve, ask, cases, cli, make_skill, write
from scripted_api import in_order, say, use
from skill_bench import checks
from skill_bench.formats import tree_archive
from skill_bench.model import Answer, Case, Item, ToolCall, Trace
from skill_bench.workspace.iteration import Iteration

FILES = [
    {"path": "cart.py", "content": "TOTAL = 1\n"},
    {"path": "test_cart.py", "content": "import cart\nassert cart.TOTAL == 2\nprint('11 passed')\n"},
]
SETUP = [["git", "init", "-q"], ["git", "add", "-A"], ["git", "commit", "-qm", "planted"]]
TESTS = {"id": "tests", "type": "command", "run": [sys.executable, "test_cart.py"], "contains": "11 passed"}
SCOPE = {"id": "scope", "type": "changes", "only": ["cart.py"]}
COMMITTED = {"id": "committed", "type": "command", "run": ["git", "log", "--format=%s"], "pattern": "fixed\nplanted"}
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
WORK = """
import os, subprocess
def work(has_skill):
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
    if has_skill:
        open("cart.py", "w").write("TOTAL = 2\\n")
        subprocess.check_call("git -c user.name=a -c user.email=a@example.com commit -qam fixed".split())
    else:
        os.remove("test_cart.py")
    print("Done.")
work(os.path.isdir(".skills"))
"""
TOUCH_HOME = """
import os, pathlib
for home in (pathlib.Path.home(), pathlib.Path(os.environ["XDG_CONFIG_HOME"])):
    (home / "touched").touch()
    assert not (home / ".mine").exists()
"""


def shop(tmp_path, *items, **fields):
    return make_skill(tmp_path, cases(1, **{"files": FILES, "setup": SETUP, "checks": list(items), **fields}))


def verdicts(path):
    iteration = Iteration(Path(path))
    records = {run.arm: iteration.record(run.result_dir) for run in iteration.plan()}
    return [[outcome.verdict for outcome in records[arm].outcomes] for arm in ("with_skill", "without_skill")]


def by_sub_agents(skill):
    iteration = approve(skill, "--runs", 1)
    answer_all(iteration, lambda run: subprocess.check_output([sys.executable, "-c", WORK], cwd=run["folder"]))
    cli("check", iteration)
    return iteration


def by_a_command(skill):
    iteration = approve(skill, "--runs", 1, "--runner", "command")
    cli("run", iteration, "--agent-command", shlex.join([sys.executable, "-c", WORK]), expect=None)
    return iteration


@pytest.mark.parametrize("route", [by_sub_agents, by_a_command])
def test_checks_see_the_folder_and_history_as_the_run_left_them(tmp_path, route):
    skill = shop(
        tmp_path, TESTS, SCOPE, COMMITTED, {"id": "mine", "type": "python", "module": "evals/m.py", "function": "f"}
    )
    write(
        skill / "evals/m.py",
        "def f(answer, tree, deleted):\n    return (tree / 'test_cart.py').exists() and not deleted",
    )
    assert verdicts(route(skill)) == [["pass"] * 4, ["fail"] * 4]


def test_claude_code_starts_from_the_history_and_hands_its_own_back(claude_api, tmp_path):
    fix = "git status -s; echo 'TOTAL = 2' > cart.py; git add -A; git -c user.name=a -c user.email=a@b commit -m fixed"
    claude_api.script = in_order(use("Bash", command=fix), say("Done."))
    iteration = approve(shop(tmp_path, TESTS, SCOPE, COMMITTED), "--runs", 1, "--runner", "claude")
    cli("run", iteration, expect=None)
    assert verdicts(iteration) == [["pass"] * 3] * 2
    assert sum("1 file changed" in request.text for request in claude_api.requests if request.tools) == 2


def test_a_stored_run_is_rescored_with_its_history(tmp_path):
    by_sub_agents(shop(tmp_path, SCOPE))
    assert verdicts(approve(shop(tmp_path, COMMITTED), "--runs", 1)) == [["pass"], ["fail"]]


def test_every_run_starts_from_one_history(tmp_path):
    runs = ask("status", approve(shop(tmp_path, SCOPE), "--runs", 2))["runs"]
    assert len({subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=run["folder"]) for run in runs}) == 1


def test_a_setup_that_fails_approves_nothing(tmp_path):
    skill = shop(tmp_path, SCOPE, setup=[["git", "log"]])
    refusal = cli("approve", skill, "--workspace", tmp_path / "work", expect=2).err
    assert "`git log` in its setup failed" in refusal
    assert not list(tmp_path.glob("work/*iteration*"))


def test_one_answer_is_checked_with_its_outputs_and_transcript(tmp_path):
    skill = shop(tmp_path, TESTS, {"id": "ran", "type": "tool", "name": "Bash"})
    write(tmp_path / "out/cart.py", "TOTAL = 2\n")
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {}}
    log = write(tmp_path / "log.jsonl", json.dumps({"type": "assistant", "message": {"content": [call]}}))
    words = ("check", skill / "evals/evals.json", "--case", 1, "--answer", write(tmp_path / "a.md", "Done."))
    found = ask(*words, "--outputs", tmp_path / "out", "--transcript", log)["outcomes"]
    assert [each["verdict"] for each in found] == ["pass", "pass"]
    assert "holds no message" in cli(*words, "--transcript", tmp_path / "a.md", expect=2).err


def test_rendered_pictures_reach_the_grader(tmp_path):
    draw = f"import base64; open('page.html'); open('shot.png', 'wb').write(base64.b64decode('{PICTURE}'))"
    skill = make_skill(tmp_path, cases(1, checks=[], expectations=["Looks grey"], render=[sys.executable, "-c", draw]))
    iteration = approve(skill, "--runs", 1)
    answer_all(
        iteration,
        lambda run: write(Path(run["folder"], f"{'page' * (run['arm'] == 'with_skill')}.html"), "") and "Made.",
    )
    assert [flag["code"] for flag in ask("check", iteration)["flags"]] == ["not-rendered"]
    [packet] = ask("blind", iteration)["packets"]
    assert [path.read_bytes() for path in Path(packet["file"]).parent.rglob("*.png")] == [base64.b64decode(PICTURE)]


@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ({"run": [sys.executable, "-c", "raise SystemExit(3)"], "exit": 3}, "pass"),
        ({"run": [sys.executable, "-c", "print('11 passed')"], "contains": "1 passed"}, "fail"),
        ({"run": [sys.executable, "-c", "while True: pass"], "timeout": 0.2}, "fail"),
        ({"run": ["./build.sh"]}, "fail"),
        ({"run": ["no-such-program"]}, "error"),
    ],
)
def test_a_commands_verdict(spec, verdict):
    assert checks.judge(Item("a", "command", spec=spec), Case(1, ""), Answer("")).verdict == verdict


@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ({"only": ["src/", "old.txt"]}, "pass"),
        ({"only": []}, "fail"),
        ({"only": "src/*", "must": "old.txt"}, "pass"),
        ({"must": ["src/*.py", "tests/"]}, "fail"),
        ({"never": "*.txt"}, "fail"),
        ({"never": "tests/"}, "pass"),
    ],
)
def test_which_files_may_change(spec, verdict):
    item, answer = Item("a", "changes", spec=spec), Answer("", {"src/a.py": Path()}, trace=Trace(deleted=("old.txt",)))
    assert (checks.problems(item), checks.judge(item, Case(1, ""), answer).verdict) == ([], verdict)


@pytest.mark.parametrize(
    ("calls", "verdict"),
    [
        (["tests/t.py", "$ pytest src/a.py 2>&1 | tail", "src/a.py"], "pass"),
        (["$ mkdir tests", "$ cat > tests/t.py <<EOF\nx\nEOF", "$ sed -i s/1/2/ src/a.py"], "pass"),
        (["$ echo x >> src/a.py", "tests/t.py"], "fail"),
        (["$ python3 fix.py", "tests/t.py"], "fail"),
        (["$ python3 one.py", "tests/t.py", "$ python3 two.py"], "deferred"),
        (["$ touch tests/t.py src/a.py"], "deferred"),
    ],
)
def test_the_order_of_changes_whichever_tool_made_them(calls, verdict):
    made = tuple(
        ToolCall("Bash", {"command": call[2:]}) if call[0] == "$" else ToolCall("Edit", {"file_path": f"/w/{call}"})
        for call in calls
    )
    item = Item("a", "tool", spec={"changed": "tests/", "before": {"changed": "src/"}})
    answer = Answer("", dict.fromkeys(("tests/t.py", "src/a.py"), Path()), trace=Trace(tool_calls=made))
    assert (checks.problems(item), checks.judge(item, Case(1, ""), answer).verdict) == ([], verdict)


@pytest.mark.skipif(sys.platform == "win32", reason="uses links and modes")
def test_an_archive_restores_links_modes_and_packages_or_says_that_it_is_cut(tmp_path, monkeypatch):
    old, new = tmp_path / "old", tmp_path / "new"
    write(old / "run.sh", "true").chmod(0o755)
    write(old / "node_modules/a/cli.js", "1")
    (old / "node_modules/cli").symlink_to("a/cli.js")
    write(new / "run.sh", "true")
    assert tree_archive.unpack(tree_archive.pack(old), new)
    assert ((new / "run.sh").stat().st_mode & 0o100, (new / "run.sh").read_text()) == (0o100, "true")
    assert (new / "node_modules/cli").resolve() == new / "node_modules/a/cli.js"
    monkeypatch.setattr(tree_archive, "MAX_BYTES", 0)
    assert not tree_archive.unpack(tree_archive.pack(old), new)


def test_setup_checks_and_render_neither_read_nor_write_the_users_home(tmp_path, monkeypatch):
    home = Path.home()
    write(home / ".mine", "settings")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    touch = [sys.executable, "-c", TOUCH_HOME]
    iteration = by_sub_agents(
        shop(tmp_path, {"id": "a", "type": "command", "run": touch}, setup=[*SETUP, touch], render=touch)
    )
    assert verdicts(iteration) == [["pass"]] * 2
    assert not (home / "touched").exists()


def test_a_failed_script_is_named_briefly_with_its_reason_first(tmp_path):
    script = "print('row ' * 300)\ndef total():\n    raise ValueError('the total is off')\ntotal()"
    skill = shop(tmp_path, {"type": "command", "run": ["python3", "-c", script], "text": "It adds up"}, setup=[])
    words = ("check", skill / "evals/evals.json", "--case", 1, "--answer", write(tmp_path / "a.md", "Done."))
    said = cli(*words, expect=1).out
    assert said.splitlines()[0].endswith(": It adds up")
    assert '`python3 -c <script of 4 lines>` exited with 1; wanted 0. It ended with "ValueError: the total is' in said
    assert "'\"'" not in said + cli("validate", skill).out


def test_a_setup_cannot_build_a_secret_into_the_starting_state(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "tok9Zx81Qw77Lm")
    approve(shop(tmp_path, SCOPE, setup=[[sys.executable, "-c", "import os; print(os.environ, file=open('e', 'w'))"]]))
    built = [path.read_text() for path in (tmp_path / "work").rglob("e")]
    assert built and not any("tok9Zx81Qw77Lm" in text for text in built)
