"""What an iteration is waiting for, and what comes next. No other module decides that."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Union

from ..bugs import inspection_state, probe_state
from ..bugs.inspection_state import InspectionJob
from ..errors import BenchError
from ..views.text import command, plural
from ..workspace.iteration import Iteration
from ..workspace.layout import ABLATE, BENCH, Packet, Run
from ..workspace.packet_folders import missing_attachments

Job = Union[Run, Packet, InspectionJob]  # work that waits for an agent

# In the loop's order. `run`, `grade` and `read` wait for agents; each of the others is a command.
Step = Literal["run", "check", "blind", "grade", "read", "inspect", "report"]
_AGENTS = {"run": "sub-agent", "grade": "grader", "read": "inspector"}


def noun_for(job: Job) -> str:
    return "run" if isinstance(job, Run) else "packet" if isinstance(job, Packet) else "inspection"


class State(NamedTuple):
    iteration: Iteration
    step: Step
    runs: Sequence[Run]  # still to be answered
    packets: Sequence[Packet]  # still to be graded
    inspections: Sequence[InspectionJob]  # still to be read
    is_inspection_due: bool  # it has not been started, or is not finished
    unscored: frozenset[str]  # the stages that still lack an answer or a grade
    is_ablation_due: bool = False  # the answers so far call for runs that are not yet in the plan

    @property
    def jobs(self) -> list[Job]:
        return [*self.runs, *self.packets, *self.inspections]

    @property
    def is_scored(self) -> bool:
        """Whether every answer and grade is in, so that the report can be written."""
        return not self.unscored

    @property
    def bench_is_scored(self) -> bool:
        """Whether every answer and grade is in, but for runs that confirm a regression or leave out a section."""
        return BENCH not in self.unscored

    @property
    def bar_is_scored(self) -> bool:
        """Whether every answer and grade that the regression bar reads is in."""
        return self.unscored <= {ABLATE}

    @property
    def next_step(self) -> str:
        """What the user or the host agent should do now, for the "Next:" line."""
        iteration, path = self.iteration, self.iteration.path
        if self.step == "run" and not iteration.uses_folders:
            runner = iteration.manifest.runner
            return command(
                "batch" if runner == "batch" else "run", path, *["--agent-command", "CMD"] * (runner == "command")
            )
        if self.step not in _AGENTS:
            return command(self.step, path)
        is_served = self.step == "run" and iteration.site_dir.is_dir()
        serve = f"unless the site is being served, {command('serve', path, '--detach')}; " * is_served
        if iteration.manifest.smoke:
            return f"{serve}do what each line says yourself; then {self.afterwards}"
        return f"{serve}start one fresh {_AGENTS[self.step]} on each line; when they have returned, {self.afterwards}"

    @property
    def first_step(self) -> str:
        """The next step just after approval. Probes come first, since a faulty one is cheapest to mend before a run."""
        if self.runs and (unrun := probe_state.pending(self.iteration)):
            check = command("check", self.iteration.path)
            return f"{check}, to try {plural(len(unrun), 'probe')} at no cost. Then {self.next_step}"
        return self.next_step

    @property
    def next_command(self) -> str:
        """The next step as one command, for a reply that lists no jobs. While any wait that is `status`."""
        return command("status", self.iteration.path) if self.jobs else self.next_step

    @property
    def afterwards(self) -> str:
        """The command that takes in the pending jobs' results."""
        return command("check" if self.runs else "inspect" if self.is_inspection_due else "report", self.iteration.path)


def state(iteration: Iteration) -> State:
    """Reads an iteration's state from its files, and changes none of them."""
    open_runs, packed = iteration.open_runs(), iteration.packed_results()
    runs = [run for run in open_runs if _awaits_an_agent(iteration, run, packed)]
    open_packets = [packet for packet in iteration.packets() if packet.state == "pending"]
    packets = [packet for packet in open_packets if not iteration.grades_file(packet).exists()]
    unscored = {run.stage for run in open_runs} | {packet.stage for packet in open_packets}
    unpacked = _stages_with_unpacked_items(iteration, skip={run.stage for run in open_runs})
    is_ablation_due = not open_runs and _is_ablation_due(iteration, is_graded=ABLATE not in unscored | unpacked)
    inspections = inspection_state.pending(iteration)
    is_inspection_due = (
        iteration.has_subject and not iteration.manifest.smoke and not inspection_state.is_done(iteration)
    )
    due: dict[Step, object] = {
        "run": runs,
        "check": open_runs or is_ablation_due or probe_state.pending(iteration),
        "blind": unpacked or any(_is_damaged(iteration, packet) for packet in packets),
        "grade": packets,
        "read": inspections,
        "inspect": is_inspection_due,
        "report": True,
    }
    step = next(step for step in due if due[step])
    stages = frozenset({*unscored, *unpacked, *[ABLATE] * is_ablation_due})
    return State(iteration, step, runs, packets, inspections, is_inspection_due, stages, is_ablation_due)


def _is_ablation_due(iteration: Iteration, *, is_graded: bool) -> bool:
    if not iteration.manifest.sections:
        return False
    from . import ablation  # slow to import, and only `--ablate` has a use for it

    return ablation.is_due(iteration, is_graded=is_graded)


def _awaits_an_agent(iteration: Iteration, run: Run, packed: set[str]) -> bool:
    """Whether an open run needs an agent. If it is answered, or has lost files, it needs `check` instead."""
    if iteration.has_answer(run) or iteration.has_stored_answer(run) or run.result_dir in packed:
        return False
    return iteration.is_laid_out(run) or not iteration.uses_folders


def _is_damaged(iteration: Iteration, packet: Packet) -> bool:
    try:
        return not iteration.is_whole(packet) or bool(missing_attachments(iteration, packet))
    except BenchError:  # the record of what it showed is damaged, which `blind --force` mends
        return True


def _stages_with_unpacked_items(iteration: Iteration, skip: set[str]) -> set[str]:
    """The stages in which code deferred an item that is in no packet, and that the user has not ruled on."""
    entries = (entry for packet in iteration.packets() for entry in packet.entries)
    handled = {(entry.result_dir, item) for entry in entries for item in entry.items}
    handled.update((overrule.result_dir, overrule.outcome.item) for overrule in iteration.overrules())
    stages: set[str] = set()
    for run in iteration.plan():
        if run.stage not in skip and run.stage not in stages and iteration.is_recorded(run):
            deferred = iteration.left_to_a_reader(run, iteration.record(run.result_dir).outcomes)
            if any((run.result_dir, item) not in handled for item in deferred):
                stages.add(run.stage)
    return stages
