"""What a Python module does, apart from how it is written."""

import ast
from typing import Optional


def essence(source: bytes, function: Optional[str] = None) -> str:
    """The module's syntax tree as text, without comments, layout or docstrings.

    With `function`, definitions that it never reaches are left out too, so that adding a second check to a
    module does not look like a change to the first. Source that does not parse stands for itself.
    """
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return repr(source)
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, ast.FunctionDef, ast.ClassDef)) and ast.get_docstring(node) is not None:
            del node.body[0]
    return "\n".join(ast.dump(node) for node in (_reached(tree.body, function) if function else tree.body))


def _reached(statements: list[ast.stmt], function: str) -> list[ast.stmt]:
    names = {function}
    while True:
        kept = [node for node in statements if not (bound := _defines(node)) or bound & names]
        used = {part.id for node in kept for part in ast.walk(node) if isinstance(part, ast.Name)}
        if used & {"globals", "eval", "exec"}:  # then any name may be reached
            return statements
        if used <= names:
            return kept
        names |= used


def _defines(node: ast.stmt) -> set[str]:
    """The names bound by a statement that only defines. Any other statement may matter, and gives none."""
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and not node.decorator_list:
        return {node.name}
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return {(alias.asname or alias.name).split(".")[0] for alias in node.names} - {"*"}
    if isinstance(node, ast.Assign) and all(isinstance(target, ast.Name) for target in node.targets):
        return {ast.unparse(target) for target in node.targets}
    return set()
