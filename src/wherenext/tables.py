"""Writing a frame as CSV, JSON, Parquet, GeoJSON, Markdown or LaTeX."""

import json
import os
import re
from collections.abc import Callable
from datetime import date, time
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import polars.selectors as cs

from wherenext.errors import InputError, unknown
from wherenext.files import replacing

SUFFIXES = {
    ".csv": "csv",
    ".json": "json",
    ".parquet": "parquet",
    ".geojson": "geojson",
    ".md": "markdown",
    ".tex": "latex",
}
FORMATS = tuple(SUFFIXES.values())

_TEXT = cs.string() | cs.categorical() | cs.enum()
# A spreadsheet runs a cell that starts so, even behind white space.
_FORMULA = r"^(\s*[=+\-@]|[\t\r\n])"
_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


class Rendered(NamedTuple):
    text: str
    escaped: bool = False
    """Some cell of a CSV got a leading apostrophe, to stay text in a spreadsheet."""


def render(frame: pl.DataFrame, format: str, raw: bool = False) -> Rendered:
    """The frame as text that ends with a line break. `raw` leaves CSV cells as they are."""
    if format == "csv":
        return _csv(frame, raw)
    if format == "parquet":
        raise InputError("Parquet is not text. Write it to a file, such as -o answers.parquet.")
    if format not in _WRITERS:
        raise unknown("format", format, FORMATS)
    return Rendered(_WRITERS[format](frame) + "\n")


def write(
    frame: pl.DataFrame,
    path: str | os.PathLike[str],
    format: str | None = None,
    raw: bool = False,
    private: bool = False,
) -> bool:
    """Write it all or nothing; if `private`, for its owner alone. True if a cell was escaped."""
    format = format or format_of(path)
    rendered = Rendered("") if format == "parquet" else render(frame, format, raw)
    with replacing(path, private) as file:
        if format == "parquet":
            frame.write_parquet(file)
        file.write(rendered.text.encode())
    return rendered.escaped


def format_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"Cannot tell a format from the name {str(path)!r}. "
            f"End it with one of {', '.join(SUFFIXES)}, or name the format."
        )
    return SUFFIXES[suffix]


def to_records(frame: pl.DataFrame) -> list[dict[str, Any]]:
    """The rows as values that JSON holds: times in ISO form, and None for NaN and infinity."""
    return [_plain(row) for row in frame.iter_rows(named=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if value - value == 0 else None
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _nested_text(cell: Any) -> str | None:
    return None if cell is None else _dump(_plain(cell))


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Nested cells become JSON text, and NaN an empty cell."""
    nested = [
        pl.Series(column.name, [_nested_text(cell) for cell in column.to_list()], pl.String)
        for column in frame
        if column.dtype.is_nested() or column.dtype == pl.Object
    ]
    return frame.with_columns(nested).with_columns(cs.float().fill_nan(None), _TEXT.cast(str))


def _csv(frame: pl.DataFrame, raw: bool) -> Rendered:
    frame, escaped = _flat(frame), False
    if not raw:
        names = {name: f"'{name}" for name in frame.columns if re.match(_FORMULA, name)}
        texts = frame.select(_TEXT).get_columns()
        risky = [column for column in texts if column.str.contains(_FORMULA).any()]
        frame = frame.with_columns(column.str.replace(_FORMULA, "'$1") for column in risky)
        frame, escaped = frame.rename(names), bool(risky or names)
    zoned = cs.datetime(time_zone="*").dt.to_string("%Y-%m-%dT%H:%M:%S%.f%:z")
    text = frame.with_columns(zoned).write_csv(datetime_format="%Y-%m-%dT%H:%M:%S%.f")
    return Rendered(text, escaped)


def _geojson(frame: pl.DataFrame) -> str:
    if not {"lat", "lon"} <= set(frame.columns):
        raise InputError("GeoJSON needs lat and lon, which this table lacks. Use csv or json.")
    features = []
    for row in to_records(frame):
        position = [row.pop("lon"), row.pop("lat")]
        point = None if None in position else {"type": "Point", "coordinates": position}
        features.append({"type": "Feature", "geometry": point, "properties": row})
    return _dump({"type": "FeatureCollection", "features": features})


def _cells(frame: pl.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    """The header and rows for a reader's eye: on one line each, with rounded numbers."""

    def show(value: Any) -> str:
        if isinstance(value, int | float):
            return f"{value:.4f}" if isinstance(value, float) else str(value)
        return "" if value is None else escape(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", _plain(value)))

    return [[show(value) for value in row] for row in [frame.columns, *_flat(frame).rows()]]


def _markdown(frame: pl.DataFrame) -> str:
    header, *rows = _cells(frame, lambda text: re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text))
    rule = ["---:" if dtype.is_numeric() else "---" for dtype in frame.dtypes]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _latex(frame: pl.DataFrame) -> str:
    cells = _cells(frame, lambda text: text.translate(str.maketrans(_LATEX)))
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    sides = "".join("r" if dtype.is_numeric() else "l" for dtype in frame.dtypes)
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}"])


_WRITERS: dict[str, Callable[[pl.DataFrame], str]] = {
    "json": lambda frame: _dump(to_records(frame)),
    "geojson": _geojson,
    "markdown": _markdown,
    "latex": _latex,
}
