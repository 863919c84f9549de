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
_STORED_AS = {"result_dir": "place", "entries": "seats", "leaks": "tells"}  # the fields that a file spells otherwise
_SCALARS = frozenset((str, int, float, bool, type(None)))


def save(path: files.Location, record: object, *, sync: bool = False) -> None:
    files.write(path, json.dumps(plain(record)), sync=sync)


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
    """Turns a JSON value into a `kind`. Raises TypeError where it does not fit."""
    hashable: Any = kind
    record: T = _decoder(hashable)(value)
    return record


def plain(value: Any) -> Any:
    """A record as the lists and objects that JSON holds."""
    if type(value) in _SCALARS:
        return value
    if hasattr(value, "__dataclass_fields__") or hasattr(value, "_asdict"):
        fields = value._asdict() if isinstance(value, tuple) else vars(value)  # type: ignore[attr-defined]
        if _SCALARS.issuperset(map(type, fields.values())) and _STORED_AS.keys().isdisjoint(fields):
            return dict(fields)  # as most are, such as outcomes
        return {_STORED_AS.get(name, name): plain(member) for name, member in fields.items()}
    if isinstance(value, (list, tuple)):
        return [plain(member) for member in value]
    if isinstance(value, PurePath):
        return value.as_posix()
    return {key: plain(member) for key, member in value.items()}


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
    """The decoder for an Optional, or for a choice among scalars."""
    kinds = [kind for kind in arguments if kind is not type(None)]
    inner = _decoder(kinds[0]) if len(kinds) == 1 else _one_of(*kinds)
    return inner if len(kinds) == len(arguments) else lambda value: None if value is None else inner(value)


def _record(kind: Any) -> _Decoder:
    hints = get_type_hints(kind)
    fields = [(name, _STORED_AS.get(name, name), _scalars_of(hint), _decoder(hint)) for name, hint in hints.items()]
    mapped = _one_of(dict)

    def record(value: Any) -> Any:
        given, members = mapped(value), {}
        for name, key, scalars, decoder in fields:
            if key in given:  # most members are plainly of their type, and are spared a call
                member = given[key]
                members[name] = member if type(member) in scalars else decoder(member)
        return kind(**members)

    return record


def _scalars_of(kind: Any) -> frozenset[object]:
    """The types of the JSON values that fit `kind` just as they are."""
    return _SCALARS.intersection(get_args(kind) if get_origin(kind) is Union else [kind])


def _one_of(*kinds: type) -> _Decoder:
    return lambda value: value if type(value) in kinds else _unfit(value)


def _unfit(value: object) -> None:
    raise TypeError(f"unexpected value {repr(value)[:40]}")
