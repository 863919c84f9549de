"""Starts an iteration's inspection, and takes in what its inspectors write."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Optional

from ..errors import BenchError
from ..model import WITH_SKILL, RunResult
from ..workspace import files
from ..workspace.iteration import Iteration, sha
from ..workspace.layout import new_id
from ..workspace.results import collect
from . import findings, history, inspection_state, material, probe_state, probes
from .assessment import gather
from .causes import failed_items
from .inspection_state import TRIES, Inspection, InspectionJob, InspectionPart, job
from .inspection_text import render
from .subject import Subject


def start(iteration: Iteration, *, force: bool = False) -> list[InspectionJob]:
    """Runs any pending probes, writes each missing file for an inspector, and returns the jobs that wait.

    Call it once the bench's runs are in and graded. `force` sets aside an inspection that exists.
    """
    if not iteration.has_subject:
        return []
    probes.run_pending(iteration)
    with iteration.locked():
        stored = None if force else inspection_state.load(iteration)
        if stored is None:
            results = collect(iteration)
            stored = (None if force else _reusable(iteration, results)) or _planned(iteration, results)
            inspection_state.save(iteration, stored)
        _write(iteration, [part for part in stored.parts if part.is_open and not job(iteration, part).file.is_file()])
        return inspection_state.pending(iteration)


def take_in(iteration: Iteration) -> list[str]:
    """Verifies each waiting submission, stores what is sound, and returns the reasons for what it refused."""
    refusals = []
    with iteration.locked():
        stored = inspection_state.load(iteration)
        for part in stored.parts if stored else ():
            if part.is_open and job(iteration, part).findings.is_file():
                refusals += _take(iteration, part)
    return refusals


def _shares(iteration: Iteration, results: Sequence[RunResult]) -> tuple[list[list[material.Block]], list[str]]:
    runs = material.run_blocks(iteration, material.shown_runs(iteration, results))
    return material.share_out(material.skill_blocks(Subject(iteration)), runs)


def _planned(iteration: Iteration, results: Sequence[RunResult]) -> Inspection:
    shares, unread = _shares(iteration, results)
    return Inspection(
        inspection_state.answers(iteration), tuple(InspectionPart(new_id()) for _ in shares), tuple(unread)
    )


def _reusable(iteration: Iteration, results: Sequence[RunResult]) -> Optional[Inspection]:
    """The last iteration's inspection, if all that has happened since is that probes were added and none crashed."""
    earlier = history.before(iteration)
    with suppress(BenchError):  # a damaged iteration has nothing to give
        if earlier and inspection_state.is_done(last := Iteration(earlier[-1])):
            stored, now = inspection_state.load(last), probe_state.results(iteration)
            before = {(probe.id, probe.command, probe.verdict) for probe in probe_state.results(last)}
            if (
                stored
                and stored.answers == inspection_state.answers(iteration)
                and last.arm(WITH_SKILL).digest == iteration.arm(WITH_SKILL).digest
                and not any(part.unverified for part in stored.parts)
                and before < {(probe.id, probe.command, probe.verdict) for probe in now}
                and not any(probe.crashed and (probe.id, probe.command, probe.verdict) not in before for probe in now)
                and failed_items(collect(last)).keys() == failed_items(results).keys()
            ):
                return stored
    return None


def _write(iteration: Iteration, parts: Sequence[InspectionPart]) -> None:
    if parts:
        results = collect(iteration)
        causes = gather(iteration, results)
        shares = dict(zip((part.id for part in causes.inspection.parts), _shares(iteration, results)[0]))
        for part in parts:
            text = render(causes, part, shares.get(part.id, ()), history.dismissals(iteration))
            files.write(job(iteration, part).file, text)


def _take(iteration: Iteration, part: InspectionPart) -> list[str]:
    path, results = job(iteration, part).findings, collect(iteration)
    stat = path.stat()
    submission = path.read_bytes() if stat.st_size <= findings.MAX_BYTES else None
    seen = f"{stat.st_mtime_ns}:{sha(submission or b'')[:16]}"
    if seen == part.last_seen:  # a kill came between counting it and setting it aside
        path.unlink()
        return []
    causes = gather(iteration, results)
    stored = causes.inspection
    try:
        if submission is None:
            raise findings.FindingRefused(f"the findings are over the limit of {findings.MAX_BYTES:,} bytes")
        files.write(iteration.path / "inspection" / f"{part.id}.try-{len(part.refusals) + 1}.json", submission)
        sound = findings.Verified(findings.parse(submission), causes, material.shown_runs(iteration, results))
    except findings.FindingRefused as refusal:
        problems = [str(refusal)]
    else:
        problems, part = sound.problems, part._replace(is_read=True)
        stored = stored._replace(
            findings=(*stored.findings, *sound.findings),
            fixes=(*stored.fixes, *sound.fixes),
            unrelated=(*stored.unrelated, *sound.unrelated),
        )
    refusals = ["; ".join(problems[:20]) + f"; and {len(problems) - 20} more" * (len(problems) > 20)] * bool(problems)
    part = part._replace(refusals=(*part.refusals, *refusals), last_seen=seen)
    is_open = bool(problems) and len(part.refusals) < TRIES
    part = part._replace(is_open=is_open, unverified=bool(problems) and not is_open)
    inspection_state.save(iteration, _with(stored, part))
    gather(iteration, results)
    if is_open:
        _write(iteration, [part])
        path.unlink()
    return refusals


def _with(inspection: Inspection, part: InspectionPart) -> Inspection:
    return inspection._replace(parts=tuple(part if each.id == part.id else each for each in inspection.parts))
