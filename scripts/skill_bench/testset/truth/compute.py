"""True values: a number as given, an aggregate over a CSV, or what a Python function returns."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, Optional

from ...errors import BenchError
from ...formats.loose_json import is_comment
from ...model import Case, Input, Item, Truth
from .. import user_code
from ..fields import Fields, Log, did_you_mean, is_number
from ..input_files import PathProblem, Roots, write_inputs
from . import spreadsheet
from .aggregate import ALL_ROWS, OPERATIONS, Query, aggregate

_CSV_KEYS = frozenset({"csv", "where", "filter", "decimal", "totals", *OPERATIONS})
_PYTHON_KEYS = frozenset({"module", "function", "args"})


class Truths:
    """Resolves each item's `truth`. Many cases may ask the same of one file, so answers are kept."""

    def __init__(self, roots: Roots, *, run_code: bool) -> None:
        self._roots = roots
        self._run_code = run_code
        self._sheets: dict[tuple[Input, tuple[str, ...]], spreadsheet.CsvTable] = {}
        self._aggregates: dict[tuple[Input, str], tuple[Truth, list[str]]] = {}

    def resolved(self, case: Case, log: Log) -> Case:
        return replace(case, items=tuple(self._resolved(item, case, log.at(f"item {item.id}")) for item in case.items))

    def _resolved(self, item: Item, case: Case, log: Log) -> Item:
        if "truth" not in item.spec:
            return item
        try:
            return replace(item, truth=self._truth(item.spec["truth"], case, log))
        except OSError as error:
            log.error("bad-truth", f"{error.filename}: {error.strerror}. Put that right.")
        except PathProblem as problem:
            log.error(problem.code, str(problem))
        except BenchError as error:
            log.error("bad-truth", str(error))
        return item

    def _truth(self, spec: Any, case: Case, log: Log) -> Optional[Truth]:
        if is_number(spec):
            return Truth(float(spec), "given in the test set")
        if isinstance(spec, dict) and "csv" in spec:
            return self._from_csv(_strict(Fields(spec, log), _CSV_KEYS), case)
        if isinstance(spec, dict) and "module" in spec:
            return self._from_python(_strict(Fields(spec, log), _PYTHON_KEYS), case)
        raise BenchError(
            '\'truth\' must be a number, {"csv": FILE, "sum": COLUMN} or {"module": FILE, "function": NAME}.'
        )

    def _from_csv(self, fields: Fields, case: Case) -> Truth:
        query, file = _query(fields), self._csv_file(fields.text("csv"), case)
        key = (file, repr(query))
        try:
            if key not in self._aggregates:
                self._aggregates[key] = aggregate(self._sheet(file, query.columns), query, file.name)
        except BenchError as error:
            raise BenchError(f"{file.name}: {error}") from None
        truth, notes = self._aggregates[key]
        for note in notes:
            fields.log.warn("truth-note", f"{file.name}: {note}")
        return truth

    def _csv_file(self, written: str, case: Case) -> Input:
        """The CSV that a truth names: the case's input of that name, else the file at that path."""
        given = next((given for given in case.inputs if given.name == written), None)
        if given:
            return given
        path = self._roots.find_file(written)
        return next((given for given in case.inputs if given.path == path), Input(path.name, path))

    def _sheet(self, file: Input, columns: tuple[str, ...]) -> spreadsheet.CsvTable:
        if (file, columns) not in self._sheets:
            self._sheets[file, columns] = spreadsheet.read_sheet(file, columns)
        return self._sheets[file, columns]

    def _from_python(self, fields: Fields, case: Case) -> Optional[Truth]:
        written, function, args = fields.text("module"), fields.text("function"), fields.mapping("args")
        if not written or not function.isidentifier():
            raise BenchError("a Python truth needs 'module', a file's path, and 'function', a name in that file.")
        if not self._run_code or written not in case.modules:
            return None
        with tempfile.TemporaryDirectory(prefix="skill-bench-") as scratch:
            write_inputs(case.inputs, Path(scratch))
            offered = {"inputs": Path(scratch), "prompt": case.prompt, "args": args}
            value: Any = user_code.call(case.modules[written], function, (), offered)
        if not is_number(value):
            raise BenchError(f"{function}() in {written} returned {repr(value)[:60]}. It must return a number.")
        return Truth(float(value), f"{function}() in {written}")


def _strict(fields: Fields, known: frozenset[str]) -> Fields:
    """Refuses any key that a truth does not have, since ignoring a misspelt "where" would change the value."""
    for key in fields.values:
        if key not in known and not is_comment(key):
            raise BenchError(
                f"'truth' has no key {key!r}; it has {', '.join(sorted(known))}.{did_you_mean(key, known)}"
            )
    return fields


def _query(fields: Fields) -> Query:
    operations = [operation for operation in OPERATIONS if operation in fields.values]
    if len(operations) != 1:
        raise BenchError(f"a CSV truth needs exactly one of {', '.join(OPERATIONS)}, naming a column.")
    (operation,) = operations
    column = ALL_ROWS if fields.values[operation] is True else fields.text(operation)
    if not column or (column == ALL_ROWS and operation != "count"):
        raise BenchError(f"{operation!r} must name a column. Only 'count' also takes \"*\", for whole rows.")
    if "where" in fields.values and "filter" in fields.values:
        raise BenchError("'where' and 'filter' mean the same. Put every condition under 'where'.")
    where = fields.mapping("filter" if "filter" in fields.values else "where")
    query = Query(operation, column, where, fields.text("decimal"), fields.text("totals"))
    if query.decimal not in ("", ".", ",") or query.totals not in ("", "keep", "drop"):
        raise BenchError('\'decimal\' is "." or ",", and \'totals\' is "keep" or "drop".')
    return query
