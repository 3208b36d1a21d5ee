"""Cells as ids, numbers, flags, positions and categories, whatever type they arrive in."""

import polars as pl

from wherenext.data.ids import EXACT_FLOATS
from wherenext.data.limits import LONGEST_ID
from wherenext.data.sources.records import UNREADABLE

NO_VALUE = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "\\N", "-"]
NO_CATEGORY = [*NO_VALUE, "dummy", "[]"]
CATEGORY_LITERAL = "[{"

_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai"), True)
_FLAGS |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "falsch", "faux"), False)
_NUMBER = r"([+-]?[0-9]+(?:\.[0-9]*)?(?:[eE][+-]?[0-9]+)?)"
_PAIR = rf"(?i)^(point\s*)?[\[(]?\s*{_NUMBER}(?:\s*[,;]\s*|\s+){_NUMBER}\s*[\])]?$"

Faults = dict[str, pl.Series]
"""For each reason, the rows that it makes unusable. A row counts under its first."""


def cells(batch: pl.DataFrame, role: str) -> pl.Series:
    """A role's column, all null where the table has none."""
    if role in batch.columns:
        return batch[role]
    return pl.Series(role, [None], pl.String).new_from_index(0, batch.height)


def texts(column: pl.Series) -> pl.Series:
    """As text, with 42.0 as 42."""
    if column.dtype.is_float():
        whole = (column == column.floor()) & (column.abs() < EXACT_FLOATS)
        digits = column.cast(pl.Int64, strict=False).cast(pl.String)
        return digits.zip_with(whole.fill_null(False), column.cast(pl.String))
    if column.dtype == pl.Duration:
        column = column.dt.total_nanoseconds()
    return column.cast(pl.String, strict=False)


def ids(column: pl.Series, kind: str) -> tuple[pl.Series, Faults]:
    text = texts(column)
    bad = text.str.len_bytes() > LONGEST_ID
    if bad.any():
        bad = text.str.len_chars() > LONGEST_ID
    if column.dtype.is_float():
        # Past these sizes, two ids may have become one float.
        exact = EXACT_FLOATS if column.dtype == pl.Float64 else 2**24
        bad = (column != column.floor()) | (column.abs() >= exact)
    elif not (column.dtype in (pl.String, pl.Date) or column.dtype.is_numeric()):
        bad = column.is_not_null()
    return text, {
        f"no {kind}": text.is_null(),
        f"a {kind} id that is no whole number or text of up to {LONGEST_ID} characters": bad,
    }


def is_stated(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_not_null()
    return ~column.str.strip_chars().is_in(NO_VALUE).fill_null(True)


def numbers(column: pl.Series) -> pl.Series:
    """Finite numbers, else null. A comma is a decimal mark."""
    if column.dtype != pl.String and not column.dtype.is_numeric():
        return column.clear(len(column)).to_physical().cast(pl.Float64)
    values = column.cast(pl.Float64, strict=False)
    if values.null_count() > column.null_count():
        plain = texts(column).str.strip_chars().str.replace_many([",", "\u2212"], [".", "-"])
        values = plain.cast(pl.Float64, strict=False)
    return only(values, values.is_finite())


def flags(column: pl.Series, role: str) -> tuple[pl.Series, Faults]:
    words = texts(column).str.strip_chars().str.to_lowercase()
    values = words.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
    return values, {f"{role} neither true nor false": values.is_null() & is_stated(column)}


def only(column: pl.Series, keep: pl.Series) -> pl.Series:
    """Null in place of the other values."""
    if keep.all() and not keep.has_nulls():
        return column
    return column.zip_with(keep.fill_null(False), column.clear(len(column)))


def positions(batch: pl.DataFrame) -> tuple[pl.Series, pl.Series, Faults]:
    """Latitudes and longitudes. Both are null for a row that states neither, or states (0, 0)."""
    north, east = cells(batch, "lat"), cells(batch, "lon")
    pair = next((role for role in ("lat_lon", "lon_lat") if role in batch.columns), None)
    if pair and "lat" not in batch.columns:
        north = east = batch[pair]
        point, first, second = (
            texts(north).str.strip_chars().str.extract_groups(_PAIR).struct.unnest()
        )
        lon_first = point.is_not_null() | (pair == "lon_lat")
        lat = numbers(second.zip_with(lon_first, first))
        lon = numbers(first.zip_with(lon_first, second))
    else:
        lat, lon = _degrees(north, "N", "S"), _degrees(east, "E", "W")
    faults = {
        "a latitude beyond 90 (are lat and lon swapped?)": lat.abs() > 90,
        "a longitude beyond 180": lon.abs() > 180,
    }
    known = (lat != 0) | (lon != 0)
    if lat.has_nulls() or lon.has_nulls():
        known &= lat.is_not_null() & lon.is_not_null()
        unreadable = (lat.is_null() & is_stated(north)) | (lon.is_null() & is_stated(east))
        faults["coordinates that are not numbers"] = unreadable
        faults["only one of its two coordinates"] = lat.is_null() != lon.is_null()
    return only(lat, known).alias("lat"), only(lon, known).alias("lon"), faults


def _degrees(column: pl.Series, ahead: str, behind: str) -> pl.Series:
    values = numbers(column)
    if values.null_count() == column.null_count() or column.dtype != pl.String:
        return values
    marked = column.str.replace(rf"^([0-9.,]+)\s*°?\s*{behind}$", "-$1")
    return numbers(marked.str.replace(rf"^([0-9.,]+)\s*°?\s*{ahead}$|°$", "$1"))


def descriptions(batch: pl.DataFrame) -> list[pl.Series]:
    """The columns category, category_id and name."""
    category, category_id, name = (
        _label(cells(batch, role), nothing)
        for role, nothing in (("category", NO_CATEGORY), ("category_id", NO_VALUE), ("name", [""]))
    )
    if (literal := category.str.starts_with(CATEGORY_LITERAL)).any():
        # Gowalla's: [{'url': '/categories/89', 'name': 'Craftsman'}]
        category_id = category_id.fill_null(
            only(category.str.extract(r"/categories/(\d+)"), literal)
        )
        inner = (
            category.str.extract(r"""name['"]: *u?('[^']*'|"[^"]*")""").str.slice(1).str.head(-1)
        )
        category = _label(inner.zip_with(literal.fill_null(False), category), NO_CATEGORY)
    return [category.alias("category"), category_id.alias("category_id"), name.alias("name")]


def _label(column: pl.Series, nothing: list[str]) -> pl.Series:
    column = texts(column)
    if column.null_count() == len(column):
        return column
    return only(column, ~column.is_in([*nothing, UNREADABLE]).fill_null(False))
