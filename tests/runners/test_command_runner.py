import os
import pickle
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from skill_bench.errors import BenchError
from skill_bench.processes import child
from skill_bench.processes.execute import execute
from skill_bench.runners import agent_command
from skill_bench.runners.protocol import File, Task

posix_only = pytest.mark.skipif(os.name == "nt", reason="uses links and signals")


def python(code):
    return agent_command.Command((sys.executable, "-X", "utf8", "-c", f"import os, subprocess, sys, time\n{code}"))


def test_a_task_carries_its_files_in_and_a_result_carries_them_out():
    agent = python(
        "skills = os.environ['SKILL_BENCH_SKILL'].split(os.pathsep)\n"
        "print(sys.stdin.read(), *(open(skill + '/SKILL.md').read() for skill in skills), end='')\n"
        "os.mkdir('out'); open('out/new.bin', 'wb').write(bytes([0, 255])); open('edited.txt', 'a').write('!')"
    )
    inputs = {"kept.txt": File(b"k"), "edited.txt": File(b"e")}
    task = Task("Größe?", inputs, {"a": {"SKILL.md": File(b"A")}, "b": {"SKILL.md": File(b"B")}})
    agent, task = pickle.loads(pickle.dumps((agent, task)))
    result = pickle.loads(pickle.dumps(agent(task)))
    assert (result.status, result.text, result.flags) == ("answered", "Größe? A B", ())
    assert result.files == {"edited.txt": b"e!", "out/new.bin": b"\x00\xff"}
    assert not Path(result.workdir).exists()


def test_a_file_added_to_the_skill_is_flagged_and_is_no_product():
    agent = python("open(os.environ['SKILL_BENCH_SKILL'] + '/notes.md', 'w'); print('ok')")
    result = agent(Task("Go", skills={"a": {"SKILL.md": File(b"A")}}))
    assert (result.files, [flag.code for flag in result.flags]) == ({}, ["added-to-skill"])


@posix_only
def test_a_link_out_of_the_folder_and_a_pipe_are_not_read(tmp_path):
    (tmp_path / "key").write_text("secret", encoding="utf-8")
    result = python(f"os.symlink({str(tmp_path / 'key')!r}, 'link'); os.mkfifo('pipe'); print('ok')")(Task("Go"))
    assert (result.files, [flag.code for flag in result.flags]) == ({}, ["unsafe-output"] * 2)


def test_colours_are_no_part_of_an_answer():
    assert python("print('Total: \\033[1;32m412\\033[0m', end='')")(Task("Go")).text == "Total: 412"


def test_an_agent_need_not_read_a_long_prompt():
    assert python("print('ok', end='')")(Task("x" * 3_000_000)).text == "ok"


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("print('half'); sys.exit('out of memory')", "the command exited with status 1: out of memory"),
        ("print('Log in first'); sys.exit(2)", "the command exited with status 2: Log in first"),
        ("sys.exit('\\033[31mNo key.\\033[0m\\nBye')", "the command exited with status 1: No key. Bye"),
        ("print()", "the command printed nothing and made no file"),
        ("while True: print('x' * 999)", "it printed more than 100,000 bytes"),
    ],
)
def test_faults(monkeypatch, code, problem):
    monkeypatch.setattr(child, "MAX_OUTPUT_BYTES", 100_000)
    result = python(code)(Task("Go"))
    assert (result.status, result.problem) == ("fault", problem)


@posix_only
@pytest.mark.parametrize(
    ("ending", "timeout", "status"), [("print(1)", 60, "answered"), ("time.sleep(99)", 3, "fault")]
)
@pytest.mark.parametrize("detach", ["0", "os.setsid()"] if sys.platform == "linux" else ["0"])
def test_what_an_agent_started_ends_with_it(monkeypatch, ending, timeout, status, detach):
    monkeypatch.setattr(child, "GRACE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        agent = python(
            "import signal, socket; signal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
            f"line = socket.create_connection({server.getsockname()})\n"
            f"ready, tell = os.pipe()\nif os.fork() == 0: {detach}; os.write(tell, b'1'); time.sleep(99)\n"
            f"os.read(ready, 1); {ending}"
        )
        assert agent(Task("Go", timeout=timeout)).status == status
        server.settimeout(20)
        with server.accept()[0] as line:
            line.settimeout(20)
            assert line.recv(1) == b""  # both holders of the other end are gone


@posix_only
def test_a_daemon_that_holds_the_pipes_does_not_cost_the_last_line(monkeypatch):
    monkeypatch.setattr(child, "GRACE_SECONDS", 1)
    agent = python("print(subprocess.Popen(['sleep', '99'], cwd='/', start_new_session=True).pid, end='')")
    result = agent(Task("Go"))
    assert result.status == "answered"
    os.kill(int(result.text), signal.SIGKILL)


def test_the_users_own_process_in_the_folder_is_left_alone(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], cwd=tmp_path, stdin=subprocess.PIPE) as own:
        execute([sys.executable, "-c", "pass"], tmp_path, 60)
        own.communicate(b"\n")
    assert own.returncode == 0


def test_lines_are_whole_however_they_arrive(tmp_path, monkeypatch):
    monkeypatch.setattr(child, "_CHUNK_BYTES", 3)
    argv = python("os.write(1, b'first line\\n\\na\\nb\\nlast')").argv
    with child.Child(argv, tmp_path, os.environ, 60) as process:
        assert list(process.lines()) == [b"first line\n", b"\n", b"a\n", b"b\n", b"last"]


def test_a_hang_is_a_timeout():
    result = python("time.sleep(99)")(Task("Go", timeout=0.2))
    assert (result.status, result.trace.ending) == ("fault", "timeout")


def test_a_grader_finds_the_pictures_in_its_folder():
    result = python("print(os.listdir(), end='')")(Task("Grade", system="Grade.", attachments={"A-1.png": b"x"}))
    assert (result.text, result.files) == ("['A-1.png']", {})


def test_a_missing_program_halts():
    assert agent_command.parse("no-such-agent --go", "--agent-command")(Task("Go")).status == "halt"


def test_words_that_name_files_here_survive_the_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my agent.py").write_text("import sys; print(*sys.argv[1:], sep='|', end='')", encoding="utf-8")
    (tmp_path / "exec").mkdir()
    (tmp_path / "in.csv").touch()
    (tmp_path / "a.toml").touch()
    line = f'"{sys.executable}" "my agent.py" exec ./exec . $HOME --config=a.toml in.csv'
    result = agent_command.parse(line, "--agent-command")(Task("Go", {"in.csv": File(b"")}))
    config = f"--config={tmp_path / 'a.toml'}"
    assert result.text.split("|") == ["exec", str(tmp_path / "exec"), ".", "$HOME", config, "in.csv"]
    assert agent_command.parse("bin/agent", "--agent-command").argv == (str(tmp_path / "bin/agent"),)


@pytest.mark.parametrize("line", ["", "  ", 'agent "unclosed'])
def test_a_malformed_command_is_refused(line):
    with pytest.raises(BenchError, match="--agent-command"):
        agent_command.parse(line, "--agent-command")
