"""Writing Skill Bench out: into a skills folder, or as a zip for upload."""

import io
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import BenchError
from ..formats.secrets import is_secret_file
from ..skills.format_rules import MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES
from ..skills.frontmatter import SKILL_FILE
from ..workspace import codec, files
from ..workspace.iteration import sha
from . import bundle, shipped

RECEIPT = ".installed.json"


@dataclass(frozen=True)
class InstalledHashes:
    """The hash of each version of each file that `install` has placed in a folder."""

    placed: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class InstallResult:
    folder: Path
    written: int
    left_over: tuple[str, ...]  # placed by an earlier version, and no longer shipped. `install` deletes nothing


def install(contents: Mapping[str, bytes], folder: Path) -> InstallResult:
    """Places or updates the skill. If any file in the way is not as `install` left it, nothing is written."""
    placed = _receipt(folder).placed
    due = {name: content for name, content in contents.items() if _is_due(folder, name, content, placed.get(name, ()))}
    if due:
        # The receipt goes first and knows both versions, so that an install that was cut short can be repeated.
        hashes = {name: tuple(sorted({*placed.get(name, ()), sha(content)})) for name, content in due.items()}
        codec.save(folder / RECEIPT, InstalledHashes({**placed, **hashes}), sync=True)
    for name in sorted(due, key=lambda name: name == SKILL_FILE):  # last, so that half a skill is not loaded
        files.write(folder / name, due[name])
    left_over = sorted(name for name in placed if name not in contents and (folder / name).exists())
    return InstallResult(folder, len(due), tuple(left_over))


def _receipt(folder: Path) -> InstalledHashes:
    remedy = "Move that folder away, or name another skills folder with --to"
    if (folder / RECEIPT).is_file():
        return codec.load(folder / RECEIPT, InstalledHashes, remedy)
    is_empty = folder.is_dir() and all(entry.name.startswith(files.TEMPORARY) for entry in folder.iterdir())
    if os.path.lexists(folder) and not is_empty:
        raise BenchError(f"{folder} is already there, and `install` did not place it. {remedy}.")
    return InstalledHashes({})


def _is_due(folder: Path, name: str, content: bytes, ours: tuple[str, ...]) -> bool:
    path = folder / name
    if os.path.realpath(path) != os.path.realpath(folder) + os.sep + os.path.normpath(name):
        raise BenchError(f"{path} is or lies behind a link, which `install` did not place. Move the link away.")
    if not path.exists():
        return True
    if path.is_file():
        present = path.read_bytes()
        if present == content or sha(present) in ours:
            return present != content
    raise BenchError(f"{path} is not as `install` left it, so nothing was changed. Move it away, then install again.")


def for_upload(contents: Mapping[str, bytes]) -> dict[str, bytes]:
    """Arranges the files to meet an upload's rules: the engine, dot-files and any other SKILL.md go into the bundle."""
    contents = {name: content for name, content in contents.items() if not is_secret_file(name)}
    bundled = {
        name: content
        for name, content in contents.items()
        if name.startswith(f"{shipped.ENGINE}/") or "/." in f"/{name}" or name.endswith(f"/{SKILL_FILE}")
    }
    upload = {name: content for name, content in contents.items() if name not in bundled}
    upload[f"{shipped.ENGINE}/__init__.py"] = contents[f"{shipped.ENGINE}/shipping/bundle.py"]
    upload[f"{shipped.ENGINE}/{bundle.FILE}"] = bundle.pack(bundled)
    size = sum(map(len, upload.values()))
    if len(upload) > MAX_UPLOAD_FILES or size > MAX_UPLOAD_BYTES:
        raise BenchError(
            f"{shipped.root()}: the zip would hold {len(upload):,} files and {size / 2**20:.1f} MB, past claude.ai's "
            f"{MAX_UPLOAD_FILES} files and {MAX_UPLOAD_BYTES // 2**20} MB. Move your own files out of this copy."
        )
    return upload


def write_zip(upload: Mapping[str, bytes], path: Path) -> None:
    """Writes the zip. Dates, order and modes are fixed, so that the same files give the same zip."""
    if os.path.lexists(path) and not _is_our_zip(path):
        raise BenchError(f"{path} is already there, and is no zip of Skill Bench. Name a new file with --out.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(upload.items()):
            entry = zipfile.ZipInfo(f"{shipped.NAME}/{name}")
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # a Unix file that all may read
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    files.write(path, buffer.getvalue())


def _is_our_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{shipped.NAME}/{shipped.ENGINE}/{bundle.FILE}" in archive.namelist()
    except zipfile.BadZipFile:
        return False
