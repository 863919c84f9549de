"""Rebuilds a run's folder as the run left it, for the checks and the `render` command that work in one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...formats import tree_archive
from ...formats.secrets import mask
from ...model import Answer, Case, Input
from ...processes.execute import Finished, execute
from ...processes.scratch_home import isolated_environment
from ...processes.temporary import temporary_folder
from ...testset.input_files import write_inputs
from .produced import CONVERSATION


class Tree(NamedTuple):
    folder: Path
    is_whole: bool  # False if some of what the run left was past a limit

    def run(self, words: Sequence[str], timeout: float) -> Finished:
        """Runs a command there, with a scratch home and no secret variable, since it runs what a model wrote."""
        ran = execute(words, self.folder, timeout, env=isolated_environment(self.folder.with_name("home")))
        stdout, stderr = (mask(text).replace(str(self.folder), ".") for text in (ran.stdout, ran.stderr))
        return replace(ran, stdout=stdout, stderr=stderr)


def made_or_changed(case: Case, answer: Answer) -> list[str]:
    """The run's produced files, less the record of a conversation, which is ours."""
    return [name for name in answer.files if name != CONVERSATION or not (case.replies or case.user)]


@contextmanager
def final_tree(case: Case, answer: Answer) -> Iterator[Tree]:
    """A temporary copy of the folder: the inputs that were not deleted, the produced files, and the git history."""
    gone = {*answer.trace.deleted, *answer.files}
    with temporary_folder() as folder:
        write_inputs([each for each in case.inputs if each.name not in gone], folder)
        write_inputs([Input(name, answer.files[name]) for name in made_or_changed(case, answer)], folder)
        archive = answer.folder and answer.folder / tree_archive.ARCHIVE
        yield Tree(folder, tree_archive.unpack(archive.read_bytes(), folder) if archive and archive.is_file() else True)
