"""The adapter for Claude Code and for commands: does jobs through a pool of runners."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Optional, Protocol

from ..errors import BenchError
from ..lint.route import agent_settings
from ..model import Flag
from ..processes.temporary import clear_abandoned, temporary_folder
from ..runners import agent_command, claude, scratch
from ..runners.pool import Pool, Progress, open_executor
from ..runners.protocol import DEFAULT_TIMEOUT, Files, Result, Runner, Task
from ..runners.site import serving
from ..workspace import watch
from ..workspace.iteration import Iteration
from ..workspace.layout import RUN_TRIES, Packet, Run
from . import batches, run_setup, tasks
from .loop import drive
from .state import Job, State, noun_for
from .submit import submit


@dataclass(frozen=True)
class Options:
    agent: Optional[agent_command.Command] = None  # None is Claude Code
    grader: Optional[agent_command.Command] = None
    inspector: Optional[agent_command.Command] = None
    model: Optional[str] = None
    grader_models: Sequence[Optional[str]] = (None,)
    jobs: int = 4
    timeout: float = DEFAULT_TIMEOUT
    max_turns: Optional[int] = None
    budget: Optional[float] = None
    executor: Optional[str] = None

    @property
    def inspects(self) -> bool:
        """Whether to inspect: always with Claude Code, and with another agent only if an inspector is named.

        Whoever benches another agent may have no Claude Code.
        """
        return self.agent is None or self.inspector is not None


class Watcher(Protocol):
    def say(self, line: str) -> None: ...

    def show(self, noun: str, progress: Progress) -> None: ...


def work(iteration: Iteration, options: Options, watcher: Watcher, pool: Pool, *, inspect: bool = True) -> State:
    """Does all that an iteration has pending. `pool.stopped` says why anything is left."""

    def adapter(jobs: Sequence[Job]) -> bool:
        reader = (options.grader if isinstance(jobs[0], Packet) else options.inspector) or claude.run
        with _running(iteration, options) if isinstance(jobs[0], Run) else nullcontext(reader) as runner:
            # First tries go first, so that a lasting outage takes no run's last.
            ordered = sorted(jobs, key=lambda job: len(job.faults) if isinstance(job, Run) else 0)
            queued = [_PoolJob(iteration, job, runner, options, watcher.say) for job in ordered]
            pool.work(queued, lambda progress: watcher.show(noun_for(jobs[0]), progress))
        return not pool.stopped and not any(each.is_stuck for each in queued)

    with tasks.run_lock(iteration, watcher.say):
        clear_abandoned()
        batches.refuse_if_any_is_out(iteration)
        left = drive(iteration, adapter, options.grader_models, inspect=False)
        if not (inspect and left.is_scored and left.is_inspection_due and options.inspects):
            return left
        try:
            return drive(iteration, adapter, options.grader_models)
        except BenchError as error:  # the bench is paid for, and its report says that it was not inspected
            watcher.say(f"No inspection: {error}")
            return left


@contextmanager
def open_pool(options: Options) -> Iterator[Pool]:
    """Opens the one pool, and so the one budget, for all that a command does."""
    with open_executor(options.executor, options.jobs) as executor:
        yield Pool(executor, options.jobs, options.budget)


@dataclass
class _PoolJob:
    """A job as the pool handles it: turned into a task at the last moment, and its result submitted."""

    iteration: Iteration
    job: Job
    runner: Runner
    options: Options
    say: Callable[[str], None]
    faults: int = 0

    @property
    def is_stuck(self) -> bool:
        """Whether a grader or an inspector has used up its tries.

        Their faults are not stored, so the job stays pending and would be tried for ever.
        """
        return not isinstance(self.job, Run) and self.faults >= RUN_TRIES

    def task(self) -> Optional[Task]:
        iteration, job, options = self.iteration, self.job, self.options
        if not tasks.is_open(iteration, job):  # another command took it in
            return None
        task = tasks.task_for(iteration, job, options.grader_models[0])
        limits = [limit for limit in (task.max_turns, options.max_turns) if limit and isinstance(job, Run)]
        return replace(task, max_turns=min(limits, default=None), timeout=options.timeout)

    def submit(self, result: Result) -> bool:
        if (
            isinstance(self.job, Run)
            and self.options.agent
            and (ignored := agent_settings(self.iteration.case(self.job.case)))
        ):
            flag = Flag("not-honoured", f"a command cannot honour the case's {', '.join(ignored)}")
            result = replace(result, flags=(*result.flags, flag))
        self.job, is_pending, problem = submit(self.iteration, self.job, result)
        self.faults += result.status == "fault"
        if problem:
            self.say(f"{tasks.name_of(self.job)}: {problem}")
        return is_pending and not self.is_stuck


@contextmanager
def _running(iteration: Iteration, options: Options) -> Iterator[Runner]:
    """The runner for runs, with the site served and stray writes watched while they last."""
    _refuse_a_forgotten_command(iteration, options)
    tasks.record_model(iteration, tasks.model_for(iteration, options.model))
    with iteration.locked():
        watch.start(iteration)
    with _runner_for(iteration, options) as runner:
        yield runner
    with iteration.locked():
        watch.update(iteration)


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
                folder = stack.enter_context(temporary_folder())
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


def _refuse_a_forgotten_command(iteration: Iteration, options: Options) -> None:
    """Refuses a restart without --agent-command, which would finish the bench with another agent."""
    records = (iteration.record(run.result_dir) for run in iteration.plan() if iteration.is_recorded(run))
    runners = (each.trace.runner for each in records if not each.reused_from)
    so_far = next(filter(None, runners), iteration.manifest.runner)
    if options.agent is None and so_far == agent_command.NAME:
        raise BenchError(f"{iteration.path} is a bench of another agent. Give its --agent-command again.")
