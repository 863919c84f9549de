"""Which of an iteration's probes have run, and what they did. Running them is in probes.py."""

from ..model import Case
from ..workspace import codec
from ..workspace.iteration import Iteration
from .records import ProbeResult


def pending(iteration: Iteration) -> list[Case]:
    """The probes that have not run."""
    done = {result.id for result in _stored(iteration)}
    return [probe for probe in iteration.suite.probes if probe.id not in done and iteration.has_subject]


def results(iteration: Iteration) -> list[ProbeResult]:
    """One result for each probe of the set, in its order."""
    stored = {result.id: result for result in _stored(iteration)}
    return [
        stored.get(str(probe.id)) or ProbeResult(str(probe.id), "error", "It has not run yet.", probe.command)
        for probe in iteration.suite.probes
    ]


def _stored(iteration: Iteration) -> list[ProbeResult]:
    path = iteration.view("probes.json")
    return codec.load(path, list[ProbeResult], "Remove it, and the probes will run again") if path.exists() else []


def store(iteration: Iteration, result: ProbeResult) -> None:
    with iteration.locked():
        others = [each for each in _stored(iteration) if each.id != result.id]
        codec.save(iteration.view("probes.json"), [*others, result])
