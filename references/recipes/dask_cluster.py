"""Runs a bench on a Dask cluster: `--executor references/recipes/dask_cluster.py:executor`.

Set DASK_SCHEDULER_ADDRESS. Each worker needs the agent and its login, but neither Skill Bench nor a shared disk.
"""

import os
import shutil
import tempfile
from concurrent.futures import Executor
from pathlib import Path

from distributed import Client

import skill_bench


def executor() -> Executor:
    client = Client(os.environ["DASK_SCHEDULER_ADDRESS"])
    package = Path(skill_bench.__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        client.upload_file(shutil.make_archive(str(Path(folder, package.name)), "zip", package.parent, package.name))
    # Repeats of a case are equal tasks, which Dask would otherwise do once and count several times.
    cluster: Executor = client.get_executor(pure=False)
    return cluster
