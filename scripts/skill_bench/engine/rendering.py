"""Runs a case's `render` command on what a run made, and keeps the pictures for graders."""

import shutil
from pathlib import Path

from ..checks.shared.final_tree import final_tree
from ..grading.attachments import attachment_kind
from ..model import Answer, Case, Flag
from ..views.text import short_command
from ..workspace import files, folders

TIMEOUT_SECONDS = 300
MAX_PICTURES = 60
NOT_RENDERED = "not-rendered"


def render(case: Case, answer: Answer, target: Path) -> list[Flag]:
    """Stores in `target` each picture or PDF that the command makes or changes. A flag says why if there is none."""
    shutil.rmtree(target, ignore_errors=True)
    with final_tree(case, answer) as tree:
        before = {name: entry.stat(follow_symlinks=False).st_mtime_ns for name, entry in folders.walk(str(tree.folder))}
        ran = tree.run(case.render, TIMEOUT_SECONDS)
        made = folders.gather(tree.folder, Case(case.id, ""), {}).produced
        fresh = (name for name in made if before.get(name) != (tree.folder / name).lstat().st_mtime_ns)
        pictures = sorted((name for name in fresh if attachment_kind(made[name])), key=lambda name: (len(name), name))
    for name in pictures[:MAX_PICTURES]:
        files.write(target / name, made[name])
    if len(pictures) > MAX_PICTURES:
        return [Flag(NOT_RENDERED, f"only the first {MAX_PICTURES} of {len(pictures):,} rendered pictures were kept")]
    if pictures:
        return []
    why = ran.problem or " ".join(ran.stderr.split())[-200:] or f"it exited with {ran.exit_status}"
    return [Flag(NOT_RENDERED, f"`{short_command(case.render)}` made no picture: {why}")]
