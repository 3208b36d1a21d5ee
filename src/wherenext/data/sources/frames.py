"""Tables with typed columns: Polars, pandas and Arrow frames."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import polars as pl

from wherenext.data.sources.records import ID_ROLES, column_of
from wherenext.data.sources.table import BATCH_ROWS, Table, numbered
from wherenext.data.units import DAY
from wherenext.errors import InputError

_PER_DAY = {"day": 1, "ms": DAY // 1000, "us": DAY, "ns": DAY * 1000}
_FAR_DAYS = 700_000


def polars_table(name: str, frame: pl.DataFrame) -> Table:
    def batches(wanted: Mapping[str, int], start: int) -> Iterator[pl.DataFrame]:
        for first in range(0, frame.height, BATCH_ROWS):
            rows = frame.slice(first, BATCH_ROWS)
            yield typed_batch({role: rows.to_series(at) for role, at in wanted.items()}, first)

    return Table(name, "a frame", [frame.columns], batches, named=True, unit="row")


def pandas_table(name: str, frame: Any) -> Table:
    indexes = [level for level in frame.index.names if level is not None]
    frame = frame.reset_index([level for level in indexes if level not in frame.columns])

    def convert(role: str, column: Any) -> pl.Series:
        zone = str(getattr(column.dtype, "tz", "UTC"))
        if column.dtype in (object, "category") or zone != "UTC" or not find_spec("pyarrow"):
            return column_of(role, column.tolist())
        with library_errors(name):
            return pl.Series(role, column)

    def batches(wanted: Mapping[str, int], start: int) -> Iterator[pl.DataFrame]:
        for first in range(0, len(frame), BATCH_ROWS):
            rows = frame.iloc[first : first + BATCH_ROWS]
            yield typed_batch(
                {role: convert(role, rows.iloc[:, at]) for role, at in wanted.items()}, first
            )

    names = [str(column) for column in frame.columns]
    return Table(name, "a frame", [names], batches, named=True, unit="row")


@contextmanager
def library_errors(name: str) -> Iterator[None]:
    """A parser of a binary format reports damage in many ways, a panic among them."""
    try:
        yield
    except InputError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        raise InputError(
            f"Cannot read {name}: it is damaged, cut short or of a kind that is not supported "
            f"({str(error).partition(chr(10))[0]!r:.200}). Save it again, or as CSV."
        ) from None


def typed_batch(columns: Mapping[str, pl.Series], first: int) -> pl.DataFrame:
    def plain(role: str, column: pl.Series) -> pl.Series:
        dtype = column.dtype
        if isinstance(dtype, pl.String | pl.Categorical | pl.Enum | pl.Null):
            text = column.cast(pl.String)
            if role in ID_ROLES and (is_blank := text.str.contains(r"^\s*$")).any():
                return text.zip_with(~is_blank, text.clear(len(text)))
            return text
        if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
            with library_errors("a column"):
                values = (column.cast(pl.String) if dtype == pl.Binary else column).to_list()
            return column_of(role, values)
        if isinstance(dtype, pl.Date | pl.Datetime):  # Polars cannot spell what lies far outside
            per_day = _PER_DAY[getattr(dtype, "time_unit", "day")]
            days = min(_FAR_DAYS, (2**63 - 1) // per_day - 2)
            return column.to_physical().clip(-days * per_day, days * per_day).cast(dtype)
        return column.fill_nan(None) if dtype.is_float() else column

    return numbered(pl.DataFrame({r: plain(r, column) for r, column in columns.items()}), first + 1)
