"""`status`: what is pending."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..engine import prompts
from ..engine.state import state
from ..workspace import files
from ..workspace.iteration import Iteration
from ..workspace.layout import isolate_from_git
from . import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    parser.add_argument("--workflow", action="store_true", help="write a script that starts every job in one call")


def execute(args: Namespace) -> Reply:
    now = state(Iteration(args.iteration))
    if now.runs and now.iteration.uses_folders:
        isolate_from_git(now.iteration.root)
    if not (args.workflow and prompts.prompts(now)):
        return Reply(prompts.as_text(now), prompts.as_data(now) | ({"workflow": None} if args.workflow else {}))
    script = now.iteration.view("workflow.js")
    files.write(script, prompts.as_workflow(now))
    step = f"call the Workflow tool with scriptPath {script}; when it has ended, {now.afterwards}"
    return Reply(f"Next: {step}", {**prompts.as_data(now), "workflow": str(script), "next": step})
