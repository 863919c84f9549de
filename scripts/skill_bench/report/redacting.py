"""Says what must stay off the pages: the folders of the author's machine, and secrets."""

import sys
from contextlib import suppress
from pathlib import Path

from ..bugs.subject import secret_values
from ..views.redaction import Redactor
from ..workspace.iteration import Iteration


def redactor(*shown: Iteration) -> Redactor:
    """Names the folders of the author's machine that these iterations' texts may speak of, and masks their secrets."""
    folders = {sys.base_prefix: "PYTHON", sys.prefix: "PYTHON", str(Path(__file__).parents[3]): "SKILL_BENCH"}
    for iteration in shown:
        manifest = iteration.manifest
        folders[str(Path(manifest.set_path).parent)] = "SET"
        folders |= {arm.source: "SKILL" for arm in manifest.arms}
        folders[str(iteration.root)] = "WORKSPACE"
    with suppress(RuntimeError):  # it has none
        folders[str(Path.home())] = "~"
    return Redactor(folders, frozenset[str]().union(*map(secret_values, shown)))
