"""Packs the parts of a folder that a list of its files would lose, so that the folder can be rebuilt elsewhere.

Those are the git history, installed packages, links, empty folders, and which files can be executed.
"""

import io
import os
import posixpath
import tarfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from .ignored_paths import IGNORED_NAMES
from .secrets import mask

ARCHIVE = ".tree.tar.gz"  # its name among a run's files
MAX_FILES, MAX_BYTES = 50_000, 200_000_000
_PACKED_WHOLE = frozenset({".git", "node_modules", ".venv"})
_INCOMPLETE = "incomplete"


def pack(folder: Path, *, leave_out: Collection[str] = (), is_whole: bool = True) -> bytes:
    """The archive. Past the limits it is cut short, and `unpack` says so."""
    members: list[tuple[tarfile.TarInfo, bytes]] = []
    room = MAX_BYTES
    for name, entry in _entries(str(folder), "", leave_out):
        member, content = tarfile.TarInfo(name), b""
        if entry.is_symlink():
            member.type, member.linkname = tarfile.SYMTYPE, os.readlink(entry)
        elif entry.is_dir():
            member.type = tarfile.DIRTYPE
        elif not entry.is_file():
            continue
        elif _is_packed_whole(name):
            room -= entry.stat().st_size
            content = mask(Path(entry).read_bytes()) if room >= 0 else b""
        if room < 0 or len(members) >= MAX_FILES:
            is_whole = False
            break
        member.size, member.mode = len(content), 0o755 if os.access(entry, os.X_OK) else 0o644
        members.append((member, content))
    buffer, headers = io.BytesIO(), {"comment": "" if is_whole else _INCOMPLETE}
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1, pax_headers=headers) as archive:
        for member, content in members:
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def unpack(data: bytes, folder: Path) -> bool:
    """Completes a folder that holds the plain files, and says whether it is whole. It writes through no link."""
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        links = []
        for member in (each for each in archive if _is_inside(each.name)):
            path = folder / member.name
            if member.issym():
                links.append((path, member.linkname))
            elif member.isdir():
                path.mkdir(parents=True, exist_ok=True)
            elif _is_packed_whole(member.name) and (source := archive.extractfile(member)):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(source.read())
            if member.isfile() and path.is_file():
                path.chmod(member.mode & 0o755)
        for path, target in links:
            with suppress(OSError):  # a system that has no links keeps the plain file
                if path.parent.resolve().is_relative_to(folder.resolve()):
                    os.symlink(target, draft := path.with_name(f"{path.name}.link"))
                    os.replace(draft, path)
        return archive.pax_headers.get("comment") != _INCOMPLETE


def _entries(folder: str, prefix: str, leave_out: Collection[str]) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    with os.scandir(folder) as entries:
        listed = sorted(entries, key=lambda entry: entry.name)
    for entry in listed:
        name = prefix + entry.name
        if name not in leave_out and (entry.name not in IGNORED_NAMES or _is_packed_whole(name)):
            yield name, entry
            if entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path, f"{name}/", leave_out)


def _is_packed_whole(name: str) -> bool:
    return not _PACKED_WHOLE.isdisjoint(name.split("/"))


def _is_inside(name: str) -> bool:
    return not os.path.isabs(name) and ".." not in posixpath.normpath(name.replace("\\", "/")).split("/")
