"""Doing all that an iteration has pending: runs, then packets, through a pool."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional, Protocol

from ..errors import BenchError
from ..lint.review import Review
from ..lint.route import agent_settings
from ..model import Flag
from ..runners import claude, command, scratch
from ..runners.pool import Job, Pool, Progress, open_executor
from ..runners.protocol import DEFAULT_TIMEOUT, Files, Result, Runner, Task
from ..runners.site import serving
from ..workspace import files, freezing, watch
from ..workspace.folders import gather
from ..workspace.iteration import Iteration
from ..workspace.layout import RUN_TRIES, Packet, Run, iterations
from . import batches, packing, run_setup, schedule, tasks
from .approval import Settings
from .arms import Install
from .subagents import take_in
from .verdicts import take_in_grades


@dataclass(frozen=True)
class Options:
    agent: Optional[command.Command] = None  # None is Claude Code
    grader: Optional[command.Command] = None
    model: Optional[str] = None
    grader_models: Sequence[Optional[str]] = (None,)
    jobs: int = 4
    timeout: float = DEFAULT_TIMEOUT
    max_turns: Optional[int] = None
    budget: Optional[float] = None
    executor: Optional[str] = None


@dataclass(frozen=True)
class Spending:
    dollars: Optional[float]
    stopped: str  # why work was left undone, if any was


class Watcher(Protocol):
    def say(self, line: str) -> None: ...

    def show(self, noun: str, progress: Progress) -> None: ...


def work(iteration: Iteration, options: Options, watcher: Watcher) -> Spending:
    with tasks.run_lock(iteration, watcher.say), open_executor(options.executor, options.jobs) as executor:
        batches.refuse_if_any_is_out(iteration)
        pool = Pool(executor, options.jobs, options.budget)
        _do_runs(iteration, options, pool, watcher)
        if not iteration.open_runs():
            _do_packets(iteration, options, pool, watcher)
        return Spending(pool.spent, pool.stopped)


def resumable_iteration(reviewed: Review, installs: Sequence[Install], settings: Settings) -> Optional[Iteration]:
    """The workspace's latest iteration, if it is this very bench cut short. Approving anew would pay for it again."""
    title = next(iter(installs[0].files)).partition("/")[0]
    for path in iterations(settings.workspace or freezing.default_workspace(title))[-1:]:
        with suppress(BenchError), tempfile.TemporaryDirectory() as draft:
            latest = Iteration(path)
            old = latest.manifest
            same_route = (old.runs, old.runner, old.model) == (settings.runs, settings.runner, settings.model)
            if same_route and not latest.view("report.json").exists():
                new = freezing.freeze(
                    Path(draft), old, reviewed.suite, {each.arm.name: each.files for each in installs}
                )
                return latest if new.manifest == old else None
    return None


def _do_runs(iteration: Iteration, options: Options, pool: Pool, watcher: Watcher) -> None:
    for run in iteration.open_runs():
        if _start_mark(iteration, run).exists():  # killed: its agent may even be at work there still
            schedule.restart(iteration, run)
    take_in(iteration, {})
    runs = sorted(iteration.open_runs(), key=lambda run: len(run.faults))  # so a lasting outage takes no last tries
    if not runs:
        return
    _refuse_a_forgotten_command(iteration, options)
    tasks.record_model(iteration, tasks.model_for(iteration, options.model))
    with iteration.locked():
        watch.start(iteration)
    with _runner_for(iteration, options) as runner:
        jobs = [_RunJob(iteration, run, runner, options, watcher.say) for run in runs]
        pool.work(jobs, lambda progress: watcher.show("run", progress))
    with iteration.locked():
        watch.update(iteration)


def _do_packets(iteration: Iteration, options: Options, pool: Pool, watcher: Watcher) -> None:
    take_in_grades(iteration)
    packing.blind(iteration, packing.Options(models=options.grader_models))
    packets = [packet for packet in iteration.packets() if packet.state == "pending"]
    jobs: list[Job] = [
        _PacketJob(iteration, each, options.grader or claude.run, options, watcher.say) for each in packets
    ]
    if jobs:
        pool.work(jobs, lambda progress: watcher.show("packet", progress))


@dataclass
class _RunJob:
    iteration: Iteration
    run: Run
    runner: Runner
    options: Options
    say: Callable[[str], None]

    def task(self) -> Optional[Task]:
        if self.iteration.is_recorded(self.run):  # by a `check` in the meantime
            return None
        task, options = run_setup.run_task(self.iteration, self.run), self.options
        limits = [limit for limit in (task.max_turns, options.max_turns) if limit]
        folder = self._clean_folder() if options.agent and not options.executor else None
        return replace(task, max_turns=min(limits, default=None), timeout=options.timeout, folder=folder)

    def file(self, result: Result) -> bool:
        ignored = agent_settings(self.iteration.case(self.run.case)) if self.options.agent else []
        if ignored:
            flag = Flag("not-honoured", f"a command cannot honour the case's {', '.join(ignored)}")
            result = replace(result, flags=(*result.flags, flag))
        run = self.run = tasks.file_run(self.iteration, self.run, result)
        if result.status == "fault":
            self.say(f"Case {run.case}, {run.arm}, run {run.run}, try {len(run.faults)}: {result.problem}")
        return not run.given_up and not self.iteration.is_recorded(run)

    def _clean_folder(self) -> Path:
        iteration, folder = self.iteration, self.iteration.folder(self.run)
        hashes = iteration.skill_hashes(self.run.arm)
        left = gather(folder, iteration.case(self.run.case), hashes) if folder.is_dir() else None
        if left is None or left.produced or left.flags or left.deleted:
            self.run = schedule.restart(iteration, self.run)
        files.write(_start_mark(iteration, self.run), "")
        return iteration.folder(self.run)


@dataclass
class _PacketJob:
    iteration: Iteration
    packet: Packet
    runner: Runner
    options: Options
    say: Callable[[str], None]
    faults: int = 0

    def task(self) -> Optional[Task]:
        if self.packet not in self.iteration.packets():  # graded or withdrawn in the meantime
            return None
        task = tasks.packet_task(self.iteration, self.packet, self.options.grader_models[0])
        return replace(task, timeout=self.options.timeout)

    def file(self, result: Result) -> bool:
        refused = len(self.packet.refusals)
        self.packet = tasks.file_grades(self.iteration, self.packet, result)
        for reason in self.packet.refusals[refused:]:
            self.say(f"Grades for case {self.packet.case} were refused: {reason}")
        if result.status == "fault":
            self.faults += 1
            self.say(f"Grading case {self.packet.case}, try {self.faults}: {result.problem}")
        return self.packet.state == "pending" and self.faults < RUN_TRIES


@dataclass(frozen=True)
class _AtSite:
    """A runner whose prompts name the site. With no `url` it carries the site, and serves it where it is run."""

    runner: Runner
    url: str = ""
    site: Optional[Files] = None

    def __call__(self, task: Task) -> Result:
        with ExitStack() as stack:
            url = self.url
            if self.site:
                folder = stack.enter_context(scratch.scratch())
                scratch.unpack(self.site, folder)
                url = stack.enter_context(serving(folder))
            prompt, *replies = (text.replace(run_setup.SITE_URL, url) for text in (task.prompt, *task.replies))
            return self.runner(replace(task, prompt=prompt, replies=tuple(replies)))


@contextmanager
def _runner_for(iteration: Iteration, options: Options) -> Iterator[Runner]:
    runner: Runner = options.agent or claude.run
    site = {each.name: each.path for each in iteration.suite.site if each.path}
    if not site:
        yield runner
    elif options.executor:  # another machine cannot reach this one's loopback
        yield _AtSite(runner, site=scratch.load(site))
    else:
        with ExitStack() as stack:
            try:
                url = stack.enter_context(serving(iteration.site_dir, iteration.manifest.site_port or 0))
            except BenchError:  # the port is taken, perhaps by `serve`
                url = stack.enter_context(serving(iteration.site_dir))
            yield _AtSite(runner, url)


def _start_mark(iteration: Iteration, run: Run) -> Path:
    return iteration.view(".started") / run.id


def _refuse_a_forgotten_command(iteration: Iteration, options: Options) -> None:
    """A restart without --agent-command would finish the bench with another agent, and at the user's cost."""
    filed = (iteration.record(run.result_dir) for run in iteration.plan() if iteration.is_recorded(run))
    runners = (each.trace.runner for each in filed if not each.reused_from)
    so_far = next(filter(None, runners), iteration.manifest.runner)
    if options.agent is None and so_far == command.NAME:
        raise BenchError(f"{iteration.path} is a bench of another agent. Give its --agent-command again.")
