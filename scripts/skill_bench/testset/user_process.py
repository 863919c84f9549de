"""The child's half of `user_code.call`: loads the module, calls the function and writes down what happened."""

import faulthandler
import inspect
import json
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

_GRACE_SECONDS = 5


class _Misuse(Exception):
    """The function cannot be called as the set asks, or its result cannot be sent back."""


def main(scratch: str) -> None:
    folder = Path(scratch)
    path, name, positional, offered, timeout = pickle.loads((folder / "request").read_bytes())
    faulthandler.dump_traceback_later(timeout + _GRACE_SECONDS, exit=True)  # in case the parent was killed
    try:
        value = _call(_function(_load(Path(path)), name), positional, offered)
        reply = json.dumps({"value": value}, default=_plain)
    except _Misuse as error:
        reply = json.dumps({"error": str(error)})
    except BaseException as error:  # sys.exit() too
        reply = json.dumps({"error": _account(error, Path(path).parent)})
    (folder / "reply").write_text(reply, encoding="utf-8")
    os._exit(0)  # a thread that the code left running must not hold up its result


def _load(path: Path) -> ModuleType:
    sys.path.insert(0, str(path.parent))
    name = path.stem if path.stem not in sys.modules else f"user_{path.stem}"
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    sys.argv = [str(path)]
    loader.exec_module(module)
    return module


def _function(module: ModuleType, name: str) -> Callable[..., object]:
    function: Callable[..., object] = getattr(module, name, None)  # type: ignore[assignment]
    if not callable(function):
        defined = ", ".join(key for key, value in vars(module).items() if inspect.isfunction(value))
        raise _Misuse(f"does not exist. The module's functions: {defined or 'none'}.")
    return function


def _call(function: Callable[..., object], positional: Sequence[object], offered: Mapping[str, object]) -> object:
    signature = inspect.signature(function)
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())
    try:
        filled = signature.bind_partial(*positional).arguments
        asked = {
            key: offered[key] for key in offered if key not in filled and (takes_all or key in signature.parameters)
        }
        signature.bind(*positional, **asked)
    except TypeError as error:
        given = f"It is given {len(positional)} by position, and may ask by name for: {', '.join(offered) or 'nothing'}"
        raise _Misuse(f"has the wrong parameters ({error}). {given}.") from None
    return function(*positional, **asked)


def _plain(value: Any) -> object:
    """A value from numpy, pandas, decimal or fractions as one that JSON can hold."""
    if getattr(value, "ndim", None) == 0:
        return value.item()
    if hasattr(value, "as_integer_ratio"):
        return float(value)
    raise _Misuse(f"returned a {type(value).__name__}; return plain values such as True, 0.5 or a string.")


def _account(error: BaseException, folder: Path) -> str:
    """The error, and the last line of the author's own code on the way to it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if folder in Path(frame.filename).parents]
    location = f" at line {frames[-1].lineno} of {Path(frames[-1].filename).name}" if frames else ""
    message = str(error)[:500]
    return f"raised {type(error).__name__}{location}" + (f": {message}" if message else ".")
