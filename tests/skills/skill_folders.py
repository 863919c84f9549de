"""Builds skills on disk for the tests beside it."""

import pytest


def make_skill(folder, body="Sum the ledger.", files=None, header=None):
    header = header or f"name: {folder.name}\ndescription: Sums a ledger."
    for name, text in {"SKILL.md": f"---\n{header}\n---\n{body}", **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode("utf-8"))
    return folder


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this system does not let the tests make links")
