"""`batch`: send runs and packets to the Message Batches API, and collect what has come back."""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from ..engine import batches, tasks
from ..engine.loop import drive
from ..engine.state import Job
from ..formats.secrets import is_secret_file
from ..report.report_text import flag_lines
from ..runners import batch, batch_api
from ..runners.progress import ProgressLine
from ..views.text import command, plural
from ..workspace.iteration import Iteration
from . import PENDING, Reply, report
from .options import positive

POLL_SECONDS = 30


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("iteration", type=Path, metavar="ITER")
    add("--model", metavar="M", help="the full id of the model for runs")
    add("--grader-model", action="append", default=[], metavar="M", help="for grading; repeat it for several graders")
    add("--max-tokens", type=positive(int), default=batch.DEFAULT_MAX_TOKENS, metavar="N", help="a reply (%(default)s)")
    add("--wait", action="store_true", help="poll until nothing is out; with --yes, go on to the report")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--yes", action="store_true", help="send what is pending; without it, there is only an estimate")
    either("--cancel", action="store_true", help="cancel the batches that are out")


def execute(args: argparse.Namespace) -> Reply:
    iteration, say = Iteration(args.iteration), ProgressLine(sys.stderr).say
    tasks.model_for(iteration, args.model)
    for line in flag_lines(tasks.route_notes(iteration, batch.NAME)):
        say(line)
    inputs = {each.name for case in iteration.suite.cases for each in case.inputs}
    if withheld := sorted(filter(is_secret_file, inputs)):
        say(f"Withheld from every batch, as secret: {', '.join(withheld)}")
    sender = _Sender(iteration, args, say)
    while True:
        with tasks.run_lock(iteration, say):  # not held between polls, so that --cancel can get in
            if not _collect(iteration, say, cancel=args.cancel):
                drive(iteration, sender, args.grader_model or (None,))
                if sender.unsent and sender.unsent.noun == "inspection":  # the report does not wait for it
                    step = f"to have it inspected, {_estimated(iteration, sender.unsent, args).data['next']}"
                    return report.reply(iteration, step=step)
                if sender.unsent:
                    return _estimated(iteration, sender.unsent, args)
                if not batches.out(iteration):
                    return report.reply(iteration)
            if not args.wait:
                return _still_out(batches.out(iteration), _again(iteration, args))
        time.sleep(POLL_SECONDS)


@dataclass
class _Sender:
    """Sends jobs as a batch, if the user has said yes to them. Their results come in a later round."""

    iteration: Iteration
    args: argparse.Namespace
    say: Callable[[str], None]
    sent_last: Sequence[str] = ()
    unsent: Optional[batches.Draft] = None

    def __call__(self, jobs: Sequence[Job]) -> bool:
        iteration, args = self.iteration, self.args
        model, grader_model = tasks.model_for(iteration, args.model), next(iter(args.grader_model), None)
        draft = batches.draft(iteration, jobs, model, grader_model, args.max_tokens)
        if not args.yes or set(draft.keys) & set(self.sent_last):  # what was cancelled or expired needs a new yes
            self.unsent = draft
        else:
            self.say(_estimate(draft, args.max_tokens))
            batches.send(iteration, batch_api.from_environment(), draft)
            self.sent_last = draft.keys
        return False


def _collect(iteration: Iteration, say: Callable[[str], None], *, cancel: bool) -> bool:
    """Takes in the batches that have ended, and says whether any is still out. With none out, no key is needed."""
    if batches.out(iteration):
        client = batch_api.from_environment()
        if cancel:
            batches.cancel(iteration, client)
        batches.collect(iteration, client, say)
    return bool(batches.out(iteration))


def _estimate(draft: batches.Draft, max_tokens: int) -> str:
    return (
        f"{plural(len(draft.requests), draft.noun)}: about {draft.input_tokens:,} tokens in, and at most "
        f"{len(draft.requests) * max_tokens:,} out, at half the model's usual price."
    )


def _again(iteration: Iteration, args: argparse.Namespace, *more: str) -> str:
    """This command with the options that shape its requests. They are not stored, so each next step repeats them."""
    given = [("--model", args.model), *(("--grader-model", model) for model in args.grader_model)]
    given.append(("--max-tokens", args.max_tokens != batch.DEFAULT_MAX_TOKENS and args.max_tokens))
    return command("batch", iteration.path, *(word for pair in given if pair[1] for word in pair), *more)


def _estimated(iteration: Iteration, draft: batches.Draft, args: argparse.Namespace) -> Reply:
    missing = [draft.missing_option, "MODEL_ID"] if draft.missing_option else []
    step = _again(iteration, args, *missing, "--yes")
    later = " Grading and the inspection come after, as batches of their own." if draft.noun == "run" else ""
    estimate = {
        "requests": len(draft.requests),
        "input_tokens": draft.input_tokens,
        "max_output_tokens": len(draft.requests) * args.max_tokens,
    }
    text = f"Not sent: {_estimate(draft, args.max_tokens)}{later}\nNext: once the user says yes to this, {step}"
    return Reply(text, {"estimate": estimate, "batches": [], "next": step}, PENDING)


def _still_out(ledger: Sequence[batches.Sent], step: str) -> Reply:
    unconfirmed = "A batch that the API never confirmed, and that is being looked for"
    lines = [f"{sent.id or unconfirmed}: {plural(len(sent.custom_ids), 'request')} out" for sent in ledger]
    listed = [{"id": sent.id or None, "requests": len(sent.custom_ids)} for sent in ledger]
    text = "\n".join([*lines, f"Next: most batches end within an hour; then {step}"])
    return Reply(text, {"estimate": None, "batches": listed, "next": step}, PENDING)
