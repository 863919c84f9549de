"""Runs the tests, first setting up a virtual environment with pytest. Arguments go to pytest.

python3 tests/run.py [-k install] [tests/checks]

The environment is .venv, or the folder that TEST_VENV names. Paths are read from the top of the checkout.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REQUIREMENTS = ROOT / "tests" / "requirements.txt"


def prepared(venv: Path) -> Path:
    """The environment's Python. A copy of the requirements marks a finished set-up, so a later run needs no network."""
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    mark, wanted = venv / "test-requirements.txt", REQUIREMENTS.read_bytes()
    if python.is_file() and mark.is_file() and mark.read_bytes() == wanted:
        return python
    print(f"Setting up {venv}", flush=True)
    if not python.is_file():
        step(sys.executable, "-m", "venv", venv)
    step(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement", REQUIREMENTS)
    mark.write_bytes(wanted)
    return python


def step(*command: object) -> None:
    words = [str(word) for word in command]
    if subprocess.call(words):
        sys.exit(f"error: `{' '.join(words)}` failed. Put right what it says above, delete the environment and repeat.")


if __name__ == "__main__":
    interpreter = prepared(ROOT / (os.environ.get("TEST_VENV") or ".venv"))
    sys.exit(subprocess.call([str(interpreter), "-m", "pytest", *sys.argv[1:]], cwd=ROOT))
