"""Rows as Python objects: a list of dicts, JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, time
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wherenext.data import limits
from wherenext.data.ids import id_or_none, is_unicode
from wherenext.data.sources.streams import BLOCK_BYTES, File, decoded, text_blocks, too_large
from wherenext.data.sources.table import FAULT, LINE, Table, check_width
from wherenext.errors import InputError

ID_ROLES = {"user", "place", "friend", "id", "parent", "category_id"}
LIST_ROLES = {"categories", "exclude"}
UNREADABLE = "?" * (limits.LONGEST_ID + 1)
"""Stands for a value of the wrong kind: it is no id, time, number or flag."""

Numbered = Sequence[tuple[int, Any]]
_BLANK: dict[str, Any] = {}


def records_table(name: str, records: Sequence[Any], form: str = "a list of rows") -> Table:
    """A row may also be a sequence, whose columns are named 1, 2 and so on."""
    rows = [dict(enumerate(row, 1)) if isinstance(row, list | tuple) else row for row in records]
    return _table(name, form, "row", lambda: [list(enumerate(rows, 1))])


def is_json_lines(file: File) -> bool:
    path = file.content
    return isinstance(path, Path) and bool(
        {".jsonl", ".ndjson"} & {*map(str.lower, path.suffixes[-2:])}
    )


def json_table(file: File, encoding: str) -> Table:
    start = next(decoded(file, encoding, 2 * limits.LONGEST_LINE), "").lstrip()
    first, _, rest = start.partition("\n")
    row = _loads(first)
    if is_json_lines(file) or (isinstance(row, dict) and (rest.strip() or _rows_in(row) is None)):
        return _table(file.name, "JSON Lines", "line", lambda: _json_lines(file, encoding))
    document = json_document(file, encoding)
    rows = _rows_in(document)
    return records_table(file.name, [document] if rows is None else rows, "JSON")


def json_document(file: File, encoding: str) -> Any:
    pieces, size = [], 0
    for piece in decoded(file, encoding, BLOCK_BYTES):
        pieces.append(piece)
        if (size := size + len(piece)) > limits.LARGEST_HELD:
            raise too_large(file.name)
    try:
        return json.loads("".join(pieces))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is not valid JSON ({error}). Give an array of objects, or one object "
            "on each line."
        ) from None


def column_of(role: str, values: Iterable[Any]) -> pl.Series:
    """Python values of any mix of types, as the text that a file would hold."""
    convert: Callable[[Any], str | None] = _id_text if role in ID_ROLES else _text
    if role in LIST_ROLES or role == "recent":
        convert = _list_text if role in LIST_ROLES else _visits_text
    return pl.Series(role, [convert(value) for value in values], pl.String)


def visit_pairs(value: Any) -> list[list[str | None]] | None:
    """The place and time of each of a query's recent visits, as text. None if it is no list."""
    if not isinstance(value, list | tuple | np.ndarray):
        return None
    visits = [(v.get("place"), v.get("time")) if isinstance(v, Mapping) else v for v in value]
    if not all(isinstance(v, list | tuple | np.ndarray) and len(v) == 2 for v in visits):
        return None
    return [[_id_text(place), _text(time)] for place, time in visits]


def _table(name: str, form: str, unit: str, read: Callable[[], Iterable[Numbered]]) -> Table:
    keys: dict[Any, None] = {}
    is_empty = True
    for rows in read():
        is_empty &= not rows
        for _, row in rows:
            if isinstance(row, Mapping) and not row.keys() <= keys.keys():
                keys.update(dict.fromkeys(row))
                check_width(name, len(keys))
    names = list(keys)
    if not names and not is_empty:
        raise InputError(f"No {unit} of {name} has a field. Give each as an object, or dict.")

    def batches(wanted: Mapping[str, int], start: int) -> Iterator[pl.DataFrame]:
        for rows in read():
            cells = [row if isinstance(row, Mapping) else _BLANK for _, row in rows]
            faults = ["not an object with fields" if row is _BLANK else None for row in cells]
            columns = [
                column_of(role, (row.get(names[column]) for row in cells))
                for role, column in wanted.items()
            ]
            lines = pl.Series(LINE, [line for line, _ in rows], pl.Int64)
            yield pl.DataFrame([*columns, lines, pl.Series(FAULT, faults, pl.String)])

    return Table(name, form, [[_text(key) or "" for key in names]], batches, named=True, unit=unit)


def _json_lines(file: File, encoding: str) -> Iterator[Numbered]:
    first = 1
    for block in text_blocks(file, encoding):
        lines = block.removesuffix("\n").split("\n")
        yield [(number, _loads(line)) for number, line in enumerate(lines, first) if line.strip()]
        first += len(lines)


def _loads(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _rows_in(document: Any) -> list[Any] | None:
    """An array, the one array of objects in an object, or GeoJSON's features."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    if document.get("type") == "FeatureCollection" and isinstance(document.get("features"), list):
        return [_from_feature(feature) for feature in document["features"]]
    arrays = [
        value
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict) and "categor" not in key
    ]
    return arrays[0] if len(arrays) == 1 else None


def _from_feature(feature: Any) -> dict[str, Any] | None:
    match feature:
        case {"properties": dict(row), "geometry": {"coordinates": [lon, lat, *_]}}:
            position = {} if {"lat", "latitude"} & row.keys() else {"lat": lat, "lon": lon}
            return ({"id": feature["id"]} if "id" in feature else {}) | position | row
        case {"properties": dict(row)}:
            return row
    return None


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating | np.datetime64):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _id_text(value: Any) -> str | None:
    if _is_missing(value) or (isinstance(value, str) and not value.strip()):
        return None
    return id_or_none(value) or UNREADABLE


def _list_text(value: Any) -> str | None:
    if isinstance(value, list | tuple | set | np.ndarray):
        return json.dumps([_id_text(item) for item in value])
    return _text(value)


def _visits_text(value: Any) -> str | None:
    if not isinstance(value, list | tuple | np.ndarray):
        return _text(value)
    pairs = visit_pairs(value)
    return UNREADABLE if pairs is None else json.dumps(pairs)


def _text(value: Any, depth: int = 0) -> str | None:
    if isinstance(value, str):
        return str(value) if is_unicode(value) else value.encode(errors="replace").decode()
    if _is_missing(value):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, np.datetime64):
        return str(value.astype("M8[us]"))
    if isinstance(value, Real) and not isinstance(value, bool | float | np.floating):
        return id_or_none(value) or UNREADABLE
    if isinstance(value, list | tuple | np.ndarray) and depth < 2:
        if len(value) == 2 and all(isinstance(item, Real) for item in value):
            return f"{_text(value[0])},{_text(value[1])}"
        return _text(value[0], depth + 1) if len(value) else None
    if isinstance(value, Mapping) and depth < 2:
        return _text(value.get("name"), depth + 1)
    return UNREADABLE if depth == 2 else str(value)
