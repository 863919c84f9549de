"""The adapter for the Message Batches API. A ledger lists what is out, so that nothing is paid for twice."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Optional

from ..errors import BenchError
from ..formats.documents import document_text
from ..model import Case
from ..runners import batch
from ..runners.batch_api import ApiError, Batch, Client
from ..runners.transcript import Event
from ..views.text import command, plural
from ..workspace import codec
from ..workspace.iteration import Iteration
from ..workspace.layout import Run, new_id
from . import tasks
from .state import Job, noun_for, state
from .submit import submit

SETTLE_SECONDS = 1800  # a batch that is not listed this long after it was sent was never made
_CLOCK_SKEW_SECONDS = 86_400


@dataclass(frozen=True)
class Sent:
    """A batch that is out. Until the API confirms it, `id` is empty, and only its custom ids can identify it."""

    custom_ids: tuple[str, ...]
    time: float
    id: str = ""


@dataclass(frozen=True)
class Draft:
    """What would be sent next: the open runs, or else the pending packets, or else the inspections."""

    noun: str
    model: Optional[str]  # of the runs
    keys: Sequence[str]  # they change once a run or packet has had a try
    requests: Sequence[batch.Request]
    missing_option: str  # the one that must name a model before it can be sent, if any

    @property
    def input_tokens(self) -> int:
        return sum(request.input_tokens for request in self.requests)


def out(iteration: Iteration) -> list[Sent]:
    path = iteration.view("batch.json")
    remedy = "Remove it only once the API's console shows no batch of yours in progress"
    return codec.load(path, list[Sent], remedy) if path.exists() else []


def refuse_if_any_is_out(iteration: Iteration) -> None:
    if out(iteration):
        step = command("batch", iteration.path)
        raise BenchError(f"{iteration.path} has work out in a batch. Collect it with {step}, or add --cancel to that.")


def draft(
    iteration: Iteration, jobs: Sequence[Job], model: Optional[str], grader_model: Optional[str], max_tokens: int
) -> Draft:
    """The requests for jobs of one kind."""
    runs = [job for job in jobs if isinstance(job, Run)]
    _refuse_what_needs_an_agent(iteration, [iteration.case(case) for case in dict.fromkeys(run.case for run in runs)])
    work = {_key(job): tasks.task_for(iteration, job, grader_model or model) for job in jobs}
    if runs:
        work = {key: replace(task, model=model) for key, task in work.items()}
    stamp = new_id()
    requests = [batch.request(f"{stamp}_{key}", task, max_tokens) for key, task in work.items()]
    missing = "" if all(task.model for task in work.values()) else "--model" if runs else "--grader-model"
    return Draft(noun_for(jobs[0]), model, list(work), requests, missing)


def send(iteration: Iteration, client: Client, drafted: Draft) -> None:
    """Sends a draft. Each batch enters the ledger first, so neither a kill nor a lost reply can have it sent again."""
    if drafted.missing_option:
        raise BenchError(f"The Batches API has no default model. Give a model's full id with {drafted.missing_option}.")
    if drafted.noun == "run":
        tasks.record_model(iteration, drafted.model)
    for part in batch.split(drafted.requests):
        earlier, sent = out(iteration), Sent(tuple(request.id for request in part), time.time())
        _save(iteration, [*earlier, sent])
        try:
            made = client.create([request.encoded for request in part])
        except ApiError as error:
            if not error.refused:
                raise BenchError(f"{error} The batch may exist: it will be looked for, and not sent again.") from None
            _save(iteration, earlier)
            raise
        _save(iteration, [*earlier, replace(sent, id=made.id)])


def collect(iteration: Iteration, client: Client, say: Callable[[str], None]) -> None:
    """Submits the results of each batch that has ended. What expired or was cancelled is simply pending again."""
    _confirm(iteration, client, SETTLE_SECONDS)
    for sent in out(iteration):
        if sent.id and client.poll(sent.id).ended:
            lines = client.results(sent.id)
            if not set(sent.custom_ids) <= set(lines):
                raise BenchError(f"The results of {sent.id} arrived incomplete. Repeat the command.")
            halt = _submit_all(iteration, lines, say)
            _strike(iteration, sent)
            if halt:
                remedy = "Check the model's id, --max-tokens, and the key's rights and credit"
                raise BenchError(f"{halt.rstrip('.')}. {remedy}, then repeat the command.")


def cancel(iteration: Iteration, client: Client) -> None:
    """Cancels the batches that are out.

    A cancelled batch stays in the ledger, since what it had finished is billed and can be collected. One that only
    looks like ours is never cancelled.
    """
    _confirm(iteration, client, 0)
    for sent in out(iteration):
        try:
            if sent.id and not client.poll(sent.id).ended:
                client.cancel(sent.id)
            elif sent.id:
                client.results(sent.id)  # the API keeps them for 29 days, and the batch for longer
        except ApiError as error:
            if error.status != 404:
                raise
            _strike(iteration, sent)


def _confirm(iteration: Iteration, client: Client, settle_seconds: float) -> None:
    """Looks for the batches whose create got no answer. Custom ids show only in results, so proof awaits the end."""
    ledger = out(iteration)
    for sent in [each for each in ledger if not each.id]:
        known = {each.id for each in ledger}
        listed = client.created_since(sent.time - _CLOCK_SKEW_SECONDS)
        alike = [each for each in listed if each.requests == len(sent.custom_ids) and each.id not in known]
        ours = _proven(client, alike, sent)
        if ours or (all(each.ended for each in alike) and time.time() - sent.time >= settle_seconds):
            ledger = [each for each in ledger if each != sent] + ([replace(sent, id=ours.id)] if ours else [])
            _save(iteration, ledger)


def _proven(client: Client, alike: Sequence[Batch], sent: Sent) -> Optional[Batch]:
    return next((each for each in alike if each.ended and sent.custom_ids[0] in client.results(each.id)), None)


def _submit_all(iteration: Iteration, lines: Mapping[str, Event], say: Callable[[str], None]) -> str:
    """Submits a batch's results. Returns the problem, if any, that makes another try pointless."""
    if not any(map(iteration.is_recorded, iteration.plan())) and (refusal := batch.common_refusal(lines.values())):
        return refusal
    mishaps: Counter[str] = Counter()
    jobs, halt = {_key(job): job for job in state(iteration).jobs}, ""
    for custom_id, line in lines.items():
        key, result = custom_id.partition("_")[2], batch.result(line)
        if result is None or result.status == "fault":
            mishaps[result.problem if result else "expired or cancelled, and not billed"] += 1
        if result and result.status == "halt":
            halt = result.problem
        elif result and key in jobs:
            submit(iteration, jobs[key], result)
    for problem, count in mishaps.most_common(5):
        say(f"{plural(count, 'request')}: {problem}")
    return halt


def _key(job: Job) -> str:
    """Names one try of a job, so that no result can be submitted twice. A run's id changes with each try."""
    return job.id if isinstance(job, Run) else f"{job.id}-{len(job.refusals)}"


def _refuse_what_needs_an_agent(iteration: Iteration, cases: Sequence[Case]) -> None:
    problems = [f"case {case.id} has {needs[0]}" for case in cases if (needs := _needs(case))]
    problems += ["the set has a site"] if cases and iteration.suite.site else []
    if problems:
        raise BenchError(
            f"A batch has no tools, files or later turns, but {'; '.join(problems[:5])}. "
            f"Use {command('run', iteration.path)} for this set's runs."
        )


def _needs(case: Case) -> list[str]:
    settings = {
        "tools": case.tools,
        "mcp servers": case.mcp,
        "replies": case.replies,
        "a user to play": case.user,
        "a setup": case.setup,
    }
    needs = [name for name, is_set in settings.items() if is_set]
    for item in case.items:
        if (
            item.type in ("tool", "command", "changes")
            or (item.type == "file" and not item.spec.get("absent"))
            or "in" in item.spec
        ):
            needs.append(f"the check {item.id}, which looks at tool calls or produced files")
    unreadable = (each.name for each in case.inputs if document_text(each.name, each.read()) is None)
    return needs + [f"the input {name}, which is not text" for name in unreadable]


def _strike(iteration: Iteration, sent: Sent) -> None:
    _save(iteration, [each for each in out(iteration) if each != sent])


def _save(iteration: Iteration, ledger: Sequence[Sent]) -> None:
    codec.save(iteration.view("batch.json"), ledger, sync=True)
