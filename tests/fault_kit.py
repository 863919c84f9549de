"""Commands in a forked child whose every effect an audit hook sees, and a scripted host that sees a bench through."""

import errno
import json
import os
import shutil
import sys
import tempfile
import traceback
from dataclasses import asdict
from pathlib import Path

import pytest

import benchkit
from benchkit import BOASTFUL, LATE, RIGHT, WRONG, Done, ask, cases, cli, grades_for, make_skill, write
from skill_bench.workspace.layout import iterations

KILLED, CRASHED = 137, 70
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks a child, to hook it and kill it")

FIX = {**benchkit.FIX, "new": "Leave out returns.", "guard": [{"case": 2, "item": "tone", "risk": "Boasts"}]}
OVERRULE = (
    "--case",
    2,
    "--arm",
    "without_skill",
    "--run",
    1,
    "--item",
    "e1",
    "--verdict",
    "pass",
    "--reason",
    "Implied",
)


class Child:
    """One command, started at once. `hook` is an audit hook, which can never be removed: hence the fork."""

    def __init__(self, words, hook=None):
        self._reply = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `wait`)
        self._pid = os.fork()
        if self._pid:
            return
        try:
            if hook:
                sys.dont_write_bytecode = True
                sys.addaudithook(hook)
            done = cli(*words, expect=None)
        except BaseException:
            done = Done(CRASHED, "", traceback.format_exc())
        try:
            os.write(self._reply.fileno(), json.dumps(asdict(done)).encode())
        finally:
            os._exit(0)

    def wait(self):
        os.waitpid(self._pid, 0)
        with self._reply as reply:
            reply.seek(0)
            text = reply.read()
        done = Done(**json.loads(text)) if text else Done(KILLED, "", "")
        assert done.code != CRASHED, done.err
        return done


def written_path(event, args):
    """The path that an audited event creates or changes, if any."""
    if event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(args[0], int):
        return os.fsdecode(args[0])
    if event in ("os.mkdir", "os.chmod", "os.truncate", "os.utime") and not isinstance(args[0], int):
        return os.fsdecode(args[0])
    return os.fsdecode(args[1]) if event in ("os.rename", "os.link", "os.symlink") else None


def on_write(action):
    """A hook that calls `action(number, event, args)` before each write, counting from 1."""
    count, busy = 0, False

    def hook(event, args):
        nonlocal count, busy
        if not busy and written_path(event, args) not in (None, os.devnull):
            count, busy = count + 1, True
            try:
                action(count, event, args)
            finally:
                busy = False

    return hook


def count_writes(words):
    with tempfile.TemporaryFile() as tally:
        done = Child(words, on_write(lambda *_: os.write(tally.fileno(), b"."))).wait()
        return done, tally.tell()


def kill_at(point):
    """A file that is being opened is left as a kill just after that would leave it: created, or emptied."""

    def action(number, event, args):
        if number == point:
            try:
                if event == "open":
                    os.open(args[0], args[2])
            finally:
                os._exit(KILLED)

    return on_write(action)


def fill_disk_at(point):
    def action(number, event, args):
        if number >= point:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), written_path(event, args))

    return on_write(action)


class Snapshot:
    """A folder as it is now. It is put back at the same path, since a bench records where its skill lies."""

    def __init__(self, folder, store):
        self.folder, self._copy = folder, Path(tempfile.mkdtemp(dir=store), "copy")
        shutil.copytree(folder, self._copy)

    def restore(self):
        shutil.rmtree(self.folder)
        shutil.copytree(self._copy, self.folder)


def small_skill(folder, **fields):
    files = [{"path": "depot.csv", "content": "parcels\n412\n"}]
    return make_skill(folder, cases(2, **{"expectations": [LATE], "files": files, **fields}))


def approval(skill):
    return ("approve", skill / "evals/evals.json", "--workspace", skill.parent / "work", "--runs", 2)


def latest(skill):
    return iterations(skill.parent / "work")[-1]


def scripted(run):
    """The skill miscounts case 1 until it is fixed, and then boasts in one run of case 2."""
    page = Path(run["folder"], ".skills/parcel-notes/SKILL.md")
    if run["arm"] == "without_skill":
        return f"{WRONG} Take {run['run']}."
    fixed = FIX["new"] in page.read_text("utf-8")
    slip = BOASTFUL if (run["case"], run["run"]) == (2, 1) else RIGHT
    return f"{slip if fixed else WRONG if run['case'] == 1 else RIGHT} Some parcels were late. Take {run['run']}."


class Host:
    """Does what each command says is next, and counts the sub-agents that it starts."""

    def __init__(self, answer=scripted):
        self.answer = answer
        self.runs = self.packets = 0

    def do_run(self, run):
        assert Path(run["prompt"].partition(" in ")[2]).read_text("utf-8").startswith("# Task")
        assert Path(run["folder"]).is_dir()
        write(Path(run["folder"], "tally.txt"), "412\n")
        write(Path(run["folder"], "answer.md"), self.answer(run))
        self.runs += 1

    def do_packet(self, packet):
        write(Path(packet["grades"]), {"grades": grades_for(packet)})
        self.packets += 1

    def do_jobs(self, step, iteration):
        kinds = {
            "sub-agent": ("runs", self.do_run),
            "grader": ("packets", self.do_packet),
            "inspector": ("inspections", self.do_inspection),
        }
        for agent, (key, do) in kinds.items():
            for job in ask("status", iteration)[key] if f"fresh {agent}" in step else ():
                do(job)

    def do_inspection(self, job):
        write(Path(job["findings"]), {"bugs": []})

    def finish(self, iteration):
        """Returns the reply of `report`, or of the first command that stops with an error."""
        done = cli("status", iteration, "--json", expect=None)
        for _ in range(16):
            if done.code == 2 or "arms" in done.data:
                return done
            step = done.data.get("next")
            if step is None:
                done = cli("status", iteration, "--json", expect=None)
                continue
            self.do_jobs(step, iteration)
            verb = next(
                verb for verb in ("check", "blind", "inspect", "report") if f" {verb} " in step.rpartition(";")[2]
            )
            done = cli(verb, iteration, "--json", expect=None)
        raise AssertionError(f"the commands go round in a circle: {done.out}")


def essence(report):
    """What must be the same however a bench came to its end."""
    return {
        "scores": {name: (arm["runs"], arm["score"], arm["errors"]) for name, arm in report["arms"].items()},
        "overrules": [(each["item"], each["verdict"], each["was"]) for each in report["overrules"]],
        **{key: report[key] for key in ("lift", "cases", "failures", "unscored")},
    }


def first_bench(skill):
    """A finished bench with an overrule."""
    iteration = Path(ask(*approval(skill))["iteration"])
    Host().finish(iteration)
    cli("overrule", iteration, *OVERRULE)
    cli("report", iteration)
    return iteration


def apply_fix(skill):
    page = skill / "SKILL.md"
    write(page, page.read_text("utf-8").replace(FIX["old"], FIX["new"]))
