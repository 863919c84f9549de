"""What skills cost in context. It is reported beside a score, and is never part of one."""

from dataclasses import dataclass
from pathlib import Path

from .frontmatter import SKILL_FILE, read_page, read_skill
from .snapshot import listing, require_skills

CHARACTERS_PER_TOKEN = 4
LIGHT_UP_TO, MEDIUM_UP_TO = 280, 1_000


@dataclass(frozen=True)
class SkillCost:
    name: str
    description: str
    path: str
    resident_tokens: int
    activation_tokens: int
    bundle_tokens: int
    problems: tuple[str, ...]


@dataclass(frozen=True)
class Footprint:
    skills: tuple[SkillCost, ...]
    skill_count: int
    resident_tokens: int  # names and descriptions: paid in every conversation
    activation_tokens_max: int  # the largest body: paid when that skill fires
    bundle_tokens: int  # all Markdown: paid if the agent reads every page
    footprint_band: str


def tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def band(resident_tokens: int) -> str:
    if resident_tokens <= LIGHT_UP_TO:
        return "light"
    return "medium" if resident_tokens <= MEDIUM_UP_TO else "heavy"


def measure(path: Path) -> Footprint:
    """The footprint of one skill, a collection or a plugin."""
    costs = [_cost(folder) for folder in require_skills(path)]
    resident = sum(cost.resident_tokens for cost in costs)
    return Footprint(
        skills=tuple(costs),
        skill_count=len(costs),
        resident_tokens=resident,
        activation_tokens_max=max(cost.activation_tokens for cost in costs),
        bundle_tokens=sum(cost.bundle_tokens for cost in costs),
        footprint_band=band(resident),
    )


def _cost(folder: Path) -> SkillCost:
    skill = read_skill(folder)
    files = {**listing(folder).files, SKILL_FILE: folder / SKILL_FILE}  # which counts even when it is a link
    pages = [path for name, path in files.items() if name.lower().endswith((".md", ".markdown"))]
    return SkillCost(
        name=skill.name,
        description=skill.description,
        path=str(folder),
        resident_tokens=tokens(skill.name + skill.description),
        activation_tokens=tokens(skill.body),
        bundle_tokens=sum(tokens(read_page(page)) for page in pages),
        problems=tuple(problem.message for problem in skill.problems),
    )
