"""The record of what was approved, which an iteration keeps in iteration.json."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Optional

from ..model import Arm, Flag, Section
from .layout import FORMAT


@dataclass(frozen=True)
class Manifest:
    """What was approved. `frozen` maps each frozen file to its hash; `tasks` each case to a hash of what a run gets."""

    created: str
    name: str
    set_path: str
    arms: tuple[Arm, ...]
    runs: int
    seed: int
    runner: Optional[str] = None
    model: Optional[str] = None
    smoke: bool = False
    quick: bool = False  # one run of each case with the skill, and no baseline
    partial: bool = False  # only the cases that --case named
    imported: str = ""  # the tool whose answers it holds, if they were made elsewhere
    sections: tuple[Section, ...] = ()  # what --ablate leaves out in turn. Each has an arm among `arms`
    site_port: Optional[int] = None
    warnings: tuple[Flag, ...] = ()
    frozen: Mapping[str, str] = field(default_factory=dict)
    tasks: Mapping[str, str] = field(default_factory=dict)
    format: int = FORMAT

    @property
    def bench_arms(self) -> list[Arm]:
        """Its arms, less those that lack one section."""
        ablated = {section.arm for section in self.sections}
        return [arm for arm in self.arms if arm.name not in ablated]
