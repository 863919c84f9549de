"""Gathers from an iteration what one case's graders are shown, scrubbed, and writes it out as a packet."""

import base64
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from ..checks.shared import produced
from ..formats.documents import decode
from ..grading.calls import SkillLoading, show_calls
from ..grading.graders import LENSES
from ..grading.packet_text import PacketText
from ..grading.parts import ANSWER_LIMIT, CONTROLS_LIMIT, INPUTS, INPUTS_LIMIT, MAX_FILES, RENDERED, Shown, Size
from ..grading.scrub import Scrubber, commands_in, graded_wording
from ..grading.showing import Files, secret_masker, show
from ..model import Answer, Case, Example, Item, RunResult
from ..workspace import files, packet_folders
from ..workspace.iteration import Iteration
from ..workspace.layout import Packet, new_id


class PacketContents:
    """One case's answers, inputs and controls as graders see them. All are scrubbed by the same rules."""

    def __init__(self, iteration: Iteration, case: Case, results: Sequence[RunResult]) -> None:
        self.iteration, self.case = iteration, case
        self._arms = {result.result_dir: iteration.arm(result.arm) for result in results}
        self._skills = {skill for arm in iteration.manifest.arms for skill in arm.skills}
        self._input_files: Files = {each.name: each.read for each in case.inputs}

    def answer(self, result_dir: str, hints: Mapping[str, str]) -> Shown:
        """A run's text, files and tool calls. `hints` has code's reason for each item that it left to a grader."""
        answer, scrub = self._answers[result_dir], self._run_scrubber(result_dir)
        own = self._run_files(result_dir)
        shown = show(answer.text, own, ANSWER_LIMIT, scrub, self._targets(answer, list(hints), own))
        if answer.trace.tool_calls is not None:
            calls, left_out = show_calls(answer.trace.tool_calls, self._loading, [*self._input_files, *own], scrub)
            cut = (f"{left_out:,} tool calls after the first {len(calls) // 2}",) * bool(left_out)
            shown = replace(shown, calls=calls, cut=shown.cut + cut)
        deleted = tuple(map(scrub, answer.trace.deleted[:MAX_FILES]))
        return replace(shown, hints={item: scrub(hint) for item, hint in hints.items()}, deleted=deleted)

    def figures(self, result_dir: str, item_ids: Sequence[str]) -> Shown:
        """Only where these items' figures may stand: the run's text, and the files that the items name."""
        answer, available = self._answers[result_dir], self._available_files(result_dir)
        targets = self._targets(answer, item_ids, available)
        named = {name: available[name] for names in targets.values() for name in names}
        shown = show(answer.text, named, ANSWER_LIMIT, self._run_scrubber(result_dir), targets)
        return replace(shown, figures_only=True)

    def controls(self, indexes: Sequence[int]) -> dict[int, Shown]:
        """These of the case's examples, which share one limit on their attachments."""
        shown, room = {}, CONTROLS_LIMIT
        for index in indexes:
            example = self.case.examples[index]
            shown[index] = show(example.answer, _example_files(example), room, self._scrub)
            used = shown[index].size
            room = Size(room.chars, room.pages - used.pages, room.bytes - used.bytes)
        return shown

    @cached_property
    def inputs(self) -> Shown:
        return show("", self._input_files, INPUTS_LIMIT, self._mask)

    def write(self, packet: Packet, shown: Mapping[str, Shown]) -> None:
        """Writes the packet's text and attachments into its folder. `shown` is by label."""
        case, answers = self.case, {entry.label: shown[entry.label] for entry in packet.entries}
        items = [item for item in case.items if item.id in packet.items]
        figures_only = any(each.figures_only for each in answers.values())
        text = PacketText(
            request=[self._mask(turn) for turn in (case.prompt, *case.replies)],
            ground_truth="" if figures_only else self._ground_truth(),
            items=[
                replace(item, text=self._mask(_figure_asked(item) if figures_only else item.text)) for item in items
            ],
            inputs=shown.get(INPUTS, Shown("")),
            answers=answers,
            asked={entry.label: entry.items for entry in packet.entries},
            tag=new_id()[:6],
            lens=packet.grader if packet.grader in LENSES else "",
            figure_rules=_figure_rules() if figures_only else "",
        )
        sources = {INPUTS: self._input_files}
        for entry in packet.entries:
            if entry.example is not None:
                sources[entry.label] = _example_files(case.examples[entry.example])
            elif answers[entry.label].attachments:
                sources[entry.label] = self._available_files(entry.result_dir)
        attachments = {
            name: sources[label][attachment.source]()
            for label, each in shown.items()
            for name, attachment in each.attached(label).items()
        }
        packet_folders.write(self.iteration, packet, str(text), attachments)

    def _ground_truth(self) -> str:
        truths = [
            f"- {item.spec.get('label', item.id)}: {item.truth.value:.12g}" for item in self.case.items if item.truth
        ]
        return "\n".join([self._scrub(self.case.ground_truth), *truths]).strip()

    def _targets(self, answer: Answer, item_ids: Sequence[str], available: Files) -> dict[str, list[str]]:
        """The files that each item with an `in` is about. That may be an input which the run left as it was."""
        targets = {}
        for item in self.case.items:
            if item.id in item_ids and (glob := item.spec.get("in")):
                given = produced.untouched(self.case, answer, glob)
                untouched = [given.name] if given and given.name in available else []
                targets[item.id] = produced.matching(produced.for_glob(self.case, answer, glob), glob) or untouched
        return targets

    def _run_files(self, result_dir: str) -> Files:
        """The pictures rendered from a run's work, then the files that it made or changed."""
        folder = self.iteration.path / result_dir
        pictures = sorted(folder.glob(f"{RENDERED}/**/*"), key=lambda path: (len(str(path)), path))  # 2 before 10
        rendered = {path.relative_to(folder).as_posix(): path for path in pictures if path.is_file()}
        return {name: path.read_bytes for name, path in {**rendered, **self._answers[result_dir].files}.items()}

    def _available_files(self, result_dir: str) -> Files:
        return {**self._input_files, **self._run_files(result_dir)}

    def _scrub(self, text: str) -> str:
        return self._scrubber.for_run("", self._hidden_folders)(self._mask(text))

    def _run_scrubber(self, result_dir: str) -> Callable[[str], str]:
        scrub = self._scrubber.for_run(self.iteration.record(result_dir).workdir, self._hidden_folders)
        return lambda text: scrub(self._mask(text))

    @property
    def _hidden_folders(self) -> list[str]:
        sources = (arm.source for arm in self.iteration.manifest.arms)
        return [str(self.iteration.root), *filter(os.path.isabs, sources)]

    @cached_property
    def _answers(self) -> dict[str, Answer]:
        return {result_dir: self.iteration.answer(result_dir) for result_dir in self._arms}

    @cached_property
    def _skill_files(self) -> Files:
        found = (each for arm in self.iteration.manifest.arms for each in self.iteration.skill_files(arm.name).items())
        return {name: path.read_bytes for name, path in found}

    @cached_property
    def _mask(self) -> Callable[[str], str]:
        return secret_masker([self._input_files, self._skill_files, *map(self._run_files, self._arms)])

    @cached_property
    def _scrubber(self) -> Scrubber:
        unaided = (self._answers[result_dir].text for result_dir, arm in self._arms.items() if not arm.skills)
        return Scrubber(
            self._skill_files,
            keep=f"{graded_wording(self.case, self._skills)}\n{commands_in(unaided)}",
            arms=(*self._skills, *(arm.name for arm in self.iteration.manifest.arms if arm.skills)),
            made=(name for answer in self._answers.values() for name in answer.files),
        )

    @cached_property
    def _loading(self) -> SkillLoading:
        pages = (decode(read()) for name, read in self._skill_files.items() if name.endswith(".md"))
        return SkillLoading(self._skills, pages)


def _example_files(example: Example) -> Files:
    texts: Files = {name: partial(files.encoded, text) for name, text in example.files.items()}
    return {**texts, **{name: partial(base64.b64decode, text) for name, text in example.binary_files.items()}}


def _figure_rules() -> str:
    from ..checks import number  # slow to import, and only a packet of figures needs it

    return number.HOW_TO_READ


def _figure_asked(item: Item) -> str:
    """What a figure's reader is asked for. The item's own text may state the true value, so it is not used."""
    from ..checks import number

    return number.describe(item) + (f" (in the file {item.spec['in']})" if item.spec.get("in") else "")
