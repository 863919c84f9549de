"""Skill Bench's own files, whether it runs from a checkout, from a wheel or from the upload zip."""

from pathlib import Path

from ..errors import BenchError
from ..workspace import files
from ..workspace.folders import walk
from . import bundle

NAME = "skill-bench"
ENGINE = "scripts/skill_bench"

_PACKAGE = Path(__file__).resolve().parents[1]
_WHEEL_DATA = _PACKAGE / "data"  # pyproject.toml puts these there:
_BESIDE_THE_CODE = (
    "SKILL.md",
    ".claude-plugin/plugin.json",
    "references",
    "fixtures",
    "scripts/bench.py",
    "scripts/seo.py",
)


def root() -> Path:
    """The folder that holds SKILL.md, references/ and fixtures/."""
    return _WHEEL_DATA if _WHEEL_DATA.is_dir() else _PACKAGE.parents[1]


def contents() -> dict[str, bytes]:
    """Every file of the skill by its name in a checkout: the same from all three. Tests and evals/ are not shipped."""
    paths = {
        **_paths(ENGINE, _PACKAGE),
        **_paths("scripts/seo_judge", _PACKAGE.parent / "seo_judge"),
    }
    paths = {name: path for name, path in paths.items() if not path.is_relative_to(_WHEEL_DATA)}
    for name in _BESIDE_THE_CODE:
        paths.update(_paths(name, root() / name))
    found = {name: path.read_bytes() for name, path in paths.items()}
    found.update(bundle.unpack(found.pop(f"{ENGINE}/{bundle.FILE}", b"")))
    if "SKILL.md" not in found:
        raise BenchError(f"{root()}: this copy of Skill Bench has lost its SKILL.md. Install it again.")
    return dict(sorted(found.items()))


def fixture(name: str, target: Path) -> Path:
    """Copies fixtures/NAME to `target`, with the SKILL.md files that the upload zip keeps in its bundle."""
    prefix = f"fixtures/{name}/"
    wanted = {path.removeprefix(prefix): content for path, content in contents().items() if path.startswith(prefix)}
    if not wanted:
        raise BenchError(f"{root() / prefix}: this copy of Skill Bench has lost that fixture. Install it again.")
    for path, content in wanted.items():
        files.write(target / path, content)
    return target


def _paths(name: str, path: Path) -> dict[str, Path]:
    if path.is_dir():
        return {inner: Path(entry) for inner, entry in walk(str(path), f"{name}/")}
    return {name: path} if path.is_file() else {}
