"""The rules in references/architecture.md, held against the source."""

import ast
import re

import pytest

from conftest import ROOT

PACKAGE = ROOT / "scripts/skill_bench"
PAGE = (ROOT / "references/architecture.md").read_text("utf-8")
LAYERS = [*re.findall(r"^\| `(\w+)/` \|", PAGE, re.M), "model", "errors"]


def imported(path):
    """Each import's module as a list of names, relative ones resolved."""
    package = list(path.relative_to(ROOT / "scripts").parent.parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            yield from ([*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


def test_the_page_lists_every_package():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS[:-2])


@pytest.mark.parametrize("layer", LAYERS[:-2])
def test_imports_point_down(layer):
    above = LAYERS[: LAYERS.index(layer)]
    upward = [
        f"{path.name} imports {'.'.join(names)}"
        for path in (PACKAGE / layer).rglob("*.py")
        for names in imported(path)
        if names[0] == "seo_judge" or (names[0] == "skill_bench" and names[1] in above)
    ]
    assert upward == []


def test_seo_judge_stands_alone():
    names = {names[0] for path in (ROOT / "scripts/seo_judge").rglob("*.py") for names in imported(path)}
    assert "seo_judge" in names and "skill_bench" not in names


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py"))
    names = [node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert {name for name in names if names.count(name) > 1 and not name.startswith("_")} == set()
