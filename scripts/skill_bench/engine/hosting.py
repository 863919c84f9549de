"""Hosting a site for runs that a host agent starts, or for a look at it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..lint.review import prepare
from ..runners.site import serving
from ..workspace import files
from ..workspace.iteration import Iteration
from .run_setup import write_task


@contextmanager
def iteration_site(iteration: Iteration, port: Optional[int]) -> Iterator[tuple[str, int]]:
    """Yields the frozen site's URL, and how many pending tasks were rewritten to name it."""
    approved = iteration.manifest.site_port
    if approved is None:
        raise BenchError(f"{iteration.path} has no site. Name its folder in the set's 'site', and approve again.")
    with serving(iteration.site_dir, approved if port is None else port) as url:
        bound = int(url.rpartition(":")[2])
        yield url, _move(iteration, bound) if bound != approved else 0


@contextmanager
def set_site(path: Path, port: Optional[int]) -> Iterator[tuple[str, int]]:
    """Serves a copy of the files that approval would freeze, so that a key among them is left out here too."""
    reviewed = prepare(path, None, run_code=False)
    if not reviewed.suite.site:
        faults = [problem.message for problem in reviewed.errors if problem.message.startswith("site")]
        raise BenchError(f"{reviewed.path}: " + (faults[0] if faults else "it has no site. Name a folder in 'site'."))
    with tempfile.TemporaryDirectory(prefix="skill-bench-") as folder:
        for page in reviewed.suite.site:
            files.write(Path(folder, page.name), page.read())
        with serving(Path(folder), port or 0) as url:
            yield url, 0


def _move(iteration: Iteration, port: int) -> int:
    with iteration.locked():
        current = Iteration(iteration.path)  # as it is now that we hold the lock
        current.save_manifest(replace(current.manifest, site_port=port))
        runs = [run for run in current.open_runs() if not current.has_answer(run)]
        for run in runs:
            write_task(current, run)
    return len(runs)
