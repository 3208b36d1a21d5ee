"""A few tidy check-ins, read in plain Python: the general reader's fixed cost would dwarf them.

Anything unusual or wrong is left to the general reader, which gives the same rows or the error.
"""

from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from wherenext.data.checkins import ROW_SCHEMA, Clock
from wherenext.data.ids import id_or_none
from wherenext.data.moments import plain_moment
from wherenext.data.rows import Locate
from wherenext.data.spellings import EARLIEST, LARGEST_OFFSET, LATEST, Written
from wherenext.data.units import MINUTE
from wherenext.data.values import CATEGORY_LITERAL, NO_CATEGORY
from wherenext.data.zones import EPOCH, MICROSECOND, offset_at, zone_at, zone_named

LARGEST_BATCH = 500
_NAMES = frozenset(ROW_SCHEMA)
_CARRIED = {"part": pl.String, "ask": pl.Boolean}
_LABELS = ("category", "category_id", "name")
_PLAIN_TYPES = (pl.String, pl.Categorical, pl.Enum, pl.Int64, pl.Float64, pl.Null)


class _Unusual(Exception):
    pass


def small_batch(source: Any, clock: Clock, locate: Locate) -> pl.DataFrame | None:
    try:
        columns = _columns(source, clock)
        users, places = _ids(columns["user"]), _ids(columns["place"])
        lats, lons = _positions(columns["lat"], columns["lon"], places, locate)
        zone = zone_named(clock.timezone) if clock.timezone else None
        times = [
            _times(*row, zone)
            for row in zip(columns["time"], columns["utc"], lats, lons, strict=True)
        ]
        labels = [_labels(columns[name]) for name in _LABELS]
    except _Unusual:
        return None
    firsts: dict[object, int] = {}
    for row, key in enumerate(zip(users, places, times, strict=True)):
        firsts.setdefault(key, row)
    local, utc = ([pair[side] for pair in times] for side in (0, 1))
    order = sorted(firsts.values(), key=utc.__getitem__)
    cells: list[list[Any]] = [users, places, local, utc, lats, lons, *labels]
    rows = [dict(zip(ROW_SCHEMA, row, strict=True)) for row in zip(*cells, strict=True)]
    frame = pl.DataFrame([rows[row] for row in order], ROW_SCHEMA)
    return frame.hstack([source[name][order] for name in _CARRIED if name in columns])


def _columns(source: Any, clock: Clock) -> Mapping[str, list[Any]]:
    if not (
        isinstance(source, pl.DataFrame | list)
        and len(source) <= LARGEST_BATCH
        and clock.time_of_day
    ):
        raise _Unusual
    if isinstance(source, list):
        if not all(type(row) is dict and row.keys() <= _NAMES for row in source):
            raise _Unusual
        return {name: [row.get(name) for row in source] for name in _NAMES}
    columns = {column.name: _cells(column) for column in source.get_columns()}
    return dict.fromkeys(_NAMES, [None] * source.height) | columns


def _cells(column: pl.Series) -> list[Any]:
    name, dtype = column.name, column.dtype
    if name in _CARRIED and dtype == _CARRIED[name] and not column.has_nulls():
        return []
    if name in ("time", "utc") and isinstance(dtype, pl.Datetime):
        if dtype.time_unit != "us" or dtype.time_zone not in (None, "UTC"):
            raise _Unusual
        offset = 0 if dtype.time_zone else None
        return [Written(wall, offset, True) for wall in _micros(column)]
    if name not in _NAMES or not isinstance(dtype, _PLAIN_TYPES):
        raise _Unusual
    return column.to_list()


def _micros(column: pl.Series) -> list[int]:
    if column.has_nulls():
        raise _Unusual
    micros: list[int] = column.to_numpy().view(np.int64).tolist()
    return micros


def _ids(cells: list[Any]) -> list[str]:
    ids = [text for text in map(id_or_none, cells) if text]
    if len(ids) < len(cells):
        raise _Unusual
    return ids


def _labels(cells: list[Any]) -> list[str | None]:
    for text in cells:
        is_text = isinstance(text, str) and id_or_none(text) is text
        if text is not None and (not is_text or text in NO_CATEGORY or CATEGORY_LITERAL in text):
            raise _Unusual
    return cells


def _positions(
    lats: list[Any], lons: list[Any], places: list[str], locate: Locate
) -> tuple[list[float], list[float]]:
    lats, lons = list(lats), list(lons)
    if lacking := [row for row in range(len(places)) if lats[row] is None and lons[row] is None]:
        found = (np.asarray(axis).tolist() for axis in locate([places[row] for row in lacking]))
        for row, lat, lon in zip(lacking, *found, strict=True):
            lats[row], lons[row] = lat, lon
    for lat, lon in zip(lats, lons, strict=True):
        is_numbers = type(lat) in (float, int) and type(lon) in (float, int)
        if not (is_numbers and abs(lat) <= 90 and abs(lon) <= 180 and (lat or lon)):
            raise _Unusual
    return list(map(float, lats)), list(map(float, lons))


def _times(time: Any, utc: Any, lat: float, lon: float, zone: ZoneInfo | None) -> tuple[int, int]:
    """The local time and the instant."""
    wall, offset = _written(time)
    if utc is not None:
        instant, own_offset = _written(utc)
        if offset is not None or own_offset or abs(wall - instant) > LARGEST_OFFSET:
            raise _Unusual
        return wall, instant
    if offset:
        return wall, wall - offset
    shift = offset_at(zone or zone_at(lat, lon), wall, local=offset is None)
    return (wall, wall - shift) if offset is None else (wall + shift, wall)


def _written(value: Any) -> tuple[int, int | None]:
    if type(value) is Written:
        wall, offset = value.wall, value.offset
    elif moment := plain_moment(value):
        ahead = moment.utcoffset()
        wall = ((moment.replace(tzinfo=None) if moment.tzinfo else moment) - EPOCH) // MICROSECOND
        offset = None if ahead is None else ahead // MICROSECOND
    else:
        raise _Unusual
    if not EARLIEST <= wall < LATEST or (offset or 0) % MINUTE or abs(offset or 0) > LARGEST_OFFSET:
        raise _Unusual
    return wall, offset
