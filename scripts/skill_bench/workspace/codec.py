"""Typed records to and from JSON files.

A record is a dataclass or a named tuple. Reading checks every value against its annotation, so a damaged
file gives a message and never a wrong figure. A key that a file lacks takes the field's default, which
is how a later release adds a field without a migration.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePath
from typing import Any, Callable, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from ..errors import BenchError
from . import files

START_ANEW = "Restore it from a copy, or approve a new iteration"

T = TypeVar("T")
_Decoder = Callable[[Any], Any]
_SCALARS = frozenset((str, int, float, bool, type(None)))

as_json = json.JSONEncoder(check_circular=False).encode  # records hold no cycles, and looking for one is slow


def save(path: files.Location, record: object, *, sync: bool = False) -> None:
    files.write(path, as_json(plain(record)), sync=sync)


def load(path: files.Location, kind: type[T], remedy: str = START_ANEW) -> T:
    return parse(path, read(path, remedy), kind, remedy)


def read(path: files.Location, remedy: str = START_ANEW) -> bytes:
    try:
        return files.read(path)
    except FileNotFoundError:
        raise BenchError(f"{path} is missing. {remedy}.") from None


def parse(path: files.Location, content: bytes, kind: type[T], remedy: str = START_ANEW) -> T:
    try:
        return decode(json.loads(content), kind)
    except (ValueError, TypeError, RecursionError) as error:
        raise BenchError(f"{path} is damaged ({error}). {remedy}.") from None


def decode(value: object, kind: type[T]) -> T:
    """Raises TypeError where the value does not fit."""
    hashable: Any = kind
    record: T = _decoder(hashable)(value)
    return record


def plain(value: Any) -> Any:
    """A record as the lists and objects that JSON holds."""
    if type(value) in _SCALARS:
        return value
    if hasattr(value, "__dataclass_fields__"):
        value = vars(value)
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, (list, tuple)):
        return [plain(member) for member in value]
    elif isinstance(value, PurePath):
        return value.as_posix()
    if _SCALARS.issuperset(map(type, value.values())):  # as most are, such as every outcome
        return dict(value)
    return {key: member if type(member) in _SCALARS else plain(member) for key, member in value.items()}


@cache
def _decoder(kind: Any) -> _Decoder:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda value: value
    if kind is Path:
        return Path
    if kind in _SCALARS:
        return _one_of(kind, int) if kind is float else _one_of(kind)
    if origin is Literal:
        return lambda value: value if value in arguments else _unfit(value)
    if origin is Union:
        return _union(arguments)
    if origin in (tuple, list):
        member, listed = _decoder(arguments[0]), _one_of(list)
        return lambda value: origin(map(member, listed(value)))
    if origin in (dict, Mapping):
        entry, mapped = _decoder(arguments[1]), _one_of(dict)
        return lambda value: {key: entry(each) for key, each in mapped(value).items()}
    return _record(kind)


def _union(arguments: tuple[Any, ...]) -> _Decoder:
    """A union is either Optional or a choice among scalars."""
    kinds = [kind for kind in arguments if kind is not type(None)]
    inner = _decoder(kinds[0]) if len(kinds) == 1 else _one_of(*kinds)
    return inner if len(kinds) == len(arguments) else lambda value: None if value is None else inner(value)


def _record(kind: Any) -> _Decoder:
    """Most values are scalars of a type that their field allows outright, and these skip its decoder."""
    hints = get_type_hints(kind)
    fields = {name: _decoder(hint) for name, hint in hints.items()}
    outright = {
        name: _SCALARS.intersection(get_args(hint) if get_origin(hint) is Union else [hint])
        for name, hint in hints.items()
    }
    mapped = _one_of(dict)
    whole = len(fields) if hasattr(kind, "__dataclass_fields__") and not hasattr(kind, "__post_init__") else None

    def record(value: Any) -> Any:
        given = mapped(value)
        members = {
            key: given[key] if type(given[key]) in allowed else fields[key](given[key])
            for key, allowed in outright.items()
            if key in given
        }
        if len(members) != whole:
            return kind(**members)
        made = object.__new__(kind)  # as pickle does it: a frozen dataclass's __init__ is slow
        vars(made).update(members)
        return made

    return record


def _one_of(*kinds: type) -> _Decoder:
    return lambda value: value if type(value) in kinds else _unfit(value)


def _unfit(value: object) -> None:
    raise TypeError(f"unexpected value {repr(value)[:40]}")
