"""A rename that is done by search and replace must not reach the words that users read."""

import ast
import re
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"


def texts(tree):
    """A module's string literals, less its docstrings and type annotations."""
    nodes = list(ast.walk(tree))
    hints = [getattr(node, key, None) for node in nodes for key in ("annotation", "returns")]
    unread = {inner for hint in hints if hint for inner in ast.walk(hint)}
    unread.update(node.value for node in nodes if isinstance(node, ast.Expr))
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in unread)
    return [node.value for node in constants if isinstance(node.value, str)]


def test_no_message_holds_the_name_of_a_class():
    trees = [ast.parse(path.read_text("utf-8")) for path in SCRIPTS.rglob("*.py")]
    classes = {node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}
    names = {name for name in classes if re.search("[a-z][A-Z]", name)}
    assert names
    assert [text for tree in trees for text in texts(tree) if names.intersection(re.findall(r"\w+", text))] == []
