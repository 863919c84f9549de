"""Many source files in one plain text file, and an importer that reads modules from it.

An upload to claude.ai may hold 200 files, fewer than Skill Bench has. So `package` joins the engine's modules in
bundle.txt, and stores this file beside it as the package's __init__.py. It must therefore import no module of ours.
"""

import os
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType
from typing import Optional

FILE = "bundle.txt"

_PREFACE = b"The files that an upload cannot hold one by one, unchanged. `bench.py install` writes them out again.\n"
_DIVIDER = b"\n#### file: "


def pack(contents: Mapping[str, bytes]) -> bytes:
    return _DIVIDER.join([_PREFACE, *(name.encode() + b"\n" + content for name, content in contents.items())])


def unpack(text: bytes) -> dict[str, bytes]:
    entries = (entry.partition(b"\n") for entry in text.split(_DIVIDER)[1:])
    return {name.decode(): content for name, _, content in entries}


class _Loader(SourceFileLoader):
    """A module keeps the path that it would have as a file, so that tracebacks and child processes are as usual."""

    def __init__(self, name: str, path: str, source: bytes, files: Mapping[str, bytes]) -> None:
        super().__init__(name, path)
        self._source, self._files = source, files

    def get_data(self, path: str) -> bytes:
        """A bundled file that is no module, such as the pages' style sheet."""
        return self._files[path] if path in self._files else super().get_data(path)

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._source, self.path, "exec", dont_inherit=True)

    def get_source(self, fullname: str) -> str:
        return self._source.decode()


class _Finder:
    def __init__(self, scripts: str, sources: Mapping[str, bytes]) -> None:
        self._scripts, self._sources = scripts, sources
        self._by_path = {os.path.join(scripts, *name.split("/")[1:]): data for name, data in sources.items()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> Optional[ModuleSpec]:
        stem = name.replace(".", "/")
        for file, is_package in ((f"{stem}/__init__.py", True), (f"{stem}.py", False)):
            if (source := self._sources.get(f"scripts/{file}")) is not None:
                origin = os.path.join(self._scripts, *file.split("/"))
                spec = ModuleSpec(
                    name, _Loader(name, origin, source, self._by_path), origin=origin, is_package=is_package
                )
                spec.has_location = True
                return spec
        return None


def _stand_in_for_the_package() -> None:
    """Reads through this file's own loader, which also works once the Dask recipe has zipped the package."""
    folder = os.path.dirname(__file__)
    sources = unpack(globals()["__loader__"].get_data(os.path.join(folder, FILE)))
    sys.meta_path.insert(0, _Finder(os.path.dirname(folder), sources))
    exec(sources[f"scripts/{__name__}/__init__.py"], globals())


if __name__ == "skill_bench":
    _stand_in_for_the_package()
