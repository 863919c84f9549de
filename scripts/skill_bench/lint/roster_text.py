"""Entrants, as the user sees them before approval and after it."""

import shlex
from collections.abc import Iterator

from ..model import Arm
from ..runners.installers import commands
from ..testset.roster import FOLDER, NONE, Roster
from ..views.text import one_line

_DIGEST_SHOWN = 12


def consent_lines(roster: Roster) -> Iterator[str]:
    """Lists each entrant and the commands that install it. None is cut short, since the user consents to them."""
    yield f"Entrants: {roster.path}"
    for entrant in roster.entrants:
        what = {NONE: "the baseline: nothing is installed", FOLDER: f"copied from {entrant.source}"}
        yield f"  {entrant.id} ({one_line(entrant.name, 80)}): {what.get(entrant.install, 'approval runs')}"
        yield from (f"      {shlex.join(argv)}" for argv in commands(entrant))
    if any(argv[0] == "npx" for entrant in roster.entrants for argv in commands(entrant)):
        yield "npx runs the package's own code with your rights. Its scratch folder and HOME are no sandbox."


def consent_data(roster: Roster) -> list[dict[str, object]]:
    return [
        {"id": each.id, "name": each.name, "install": each.install, "source": each.source, "commands": commands(each)}
        for each in roster.entrants
    ]


def pinned(arm: Arm) -> str:
    """What identifies the version that ran."""
    return ", ".join(filter(None, (arm.pin, arm.digest and f"files {arm.digest[:_DIGEST_SHOWN]}")))
