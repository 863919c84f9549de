"""Runs a test set's own Python in a child process, so that nothing it does can stop or garble the bench.

This contains accidents. It is no sandbox: the code has the user's rights, which is why it waits for approval.
"""

import ast
import contextlib
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..errors import BenchError

SECONDS = 30.0
MAX_REPLY_BYTES = 1_000_000

_PACKAGES = Path(__file__).resolve().parents[2]
_START = f"import sys; sys.path[0] = sys.argv[1]; from {__package__}.user_process import main; main(sys.argv[2])"


class UserCodeError(BenchError):
    """The set's code crashed, exited, overran, or returned what cannot be read."""


def call(
    module: Path, function: str, positional: Sequence[object], offered: Mapping[str, object], timeout: float = SECONDS
) -> object:
    """What `function` returns, as JSON values. It gets `positional`, and those of `offered` that it names."""
    where = f"{function}() in {module.name}"
    if not module.is_file():
        raise UserCodeError(f"{module} does not exist; correct the path of the module.")
    with _scratch() as folder:
        request = (str(module.resolve()), function, tuple(positional), dict(offered), timeout)
        (folder / "request").write_bytes(pickle.dumps(request))
        try:
            status = _run(folder, timeout)
        except subprocess.TimeoutExpired:
            raise UserCodeError(f"{where} was stopped after {timeout:g} seconds.") from None
        reply_file = folder / "reply"
        if not reply_file.is_file():
            raise UserCodeError(f"{where} ended its process (status {status}) instead of returning.")
        if reply_file.stat().st_size > MAX_REPLY_BYTES:
            raise UserCodeError(f"{where} returned more than {MAX_REPLY_BYTES:,} bytes.")
        reply = json.loads(reply_file.read_bytes())
    if "error" in reply:
        raise UserCodeError(f"{where} {reply['error']}")
    return reply["value"]


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    """A temporary folder whose removal may fail, as it does on Windows while a leftover process works in it."""
    folder = tempfile.mkdtemp(prefix="skill-bench-")
    try:
        yield Path(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _run(folder: Path, timeout: float) -> int:
    """Runs the call in a child process. It writes no __pycache__, and its prints are dropped to keep --json whole."""
    (folder / "work").mkdir()
    process = subprocess.Popen(
        [sys.executable, "-B", "-X", "utf8", "-c", _START, str(_PACKAGES), str(folder)],
        cwd=folder / "work",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return process.wait(timeout)
    finally:
        with contextlib.suppress(OSError):  # whatever the code started, too
            if sys.platform != "win32":
                os.killpg(process.pid, signal.SIGKILL)
            elif process.poll() is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        process.kill()
        process.wait()


def local_imports(module: Path) -> list[Path]:
    """The files beside or below `module` that it imports, directly or not. Nothing is run to find them."""
    found, waiting = {module}, [module]
    while waiting:
        for path in _imported_files(waiting.pop(), module.parent):
            if path not in found and path.is_file() and module.parent in path.parents:
                found.add(path)
                waiting.append(path)
    return sorted(found - {module})


def _imported_files(source: Path, root: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(source.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return  # calling it will report the fault, with its line
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _candidates(root, alias.name)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(source.parents):
            base = source.parents[node.level - 1] if node.level else root
            for alias in node.names:
                yield from _candidates(base, f"{node.module or ''}.{alias.name}")


def _candidates(base: Path, dotted_name: str) -> Iterator[Path]:
    for part in filter(str.isidentifier, dotted_name.split(".")):
        yield base / f"{part}.py"
        base = base / part
        yield base / "__init__.py"
