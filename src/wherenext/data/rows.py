"""Batches of cells into rows of check-ins, and those rows into one ordered table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from wherenext.arrays import Floats
from wherenext.data import values
from wherenext.data.checkins import ROW_SCHEMA
from wherenext.data.local_time import TimeReader
from wherenext.data.units import SECOND

Locate = Callable[[list[str]], tuple[Floats, Floats]]
TEXT_COLUMNS = [name for name, dtype in ROW_SCHEMA.items() if dtype == pl.String]
_IDENTITY = ["user", "place", "time", "utc"]


@dataclass(frozen=True)
class KnownPlaces:
    """Where a row that lacks its position or description may find them."""

    table: pl.DataFrame
    locate: Locate | None

    def fill(self, rows: pl.DataFrame) -> pl.DataFrame:
        if self.table.height:
            ids, by_code = self._numbered
            codes = rows["place"].cast(ids.dtype).to_physical()
            own = by_code[values.only(codes, codes < by_code.height)]
            filled = [rows[name].fill_null(own[name]) for name in ("lat", "lon", "name")]
            bare = rows["category"].is_null() & rows["category_id"].is_null()
            filled += [own[name].zip_with(bare, rows[name]) for name in ("category", "category_id")]
            rows = rows.with_columns(filled)
        if self.locate is not None and rows["lat"].has_nulls():
            lacking = (rows["lat"].is_null() & rows["place"].is_not_null()).arg_true()
            position = self.locate(rows["place"][lacking].to_list())
            for name, found in zip(("lat", "lon"), position, strict=True):
                known = pl.Series(found, dtype=pl.Float64).fill_nan(None)
                rows = rows.with_columns(rows[name].clone().scatter(lacking, known))
        return rows

    @cached_property
    def _numbered(self) -> tuple[pl.Series, pl.DataFrame]:
        """The ids in a dictionary of their own, and the table in the order of its codes.

        The dictionary is built once, where a join or an Enum would build it for each batch.
        """
        ids = self.table["place"].cast(pl.Categorical(pl.Categories.random()))
        return ids, self.table.drop("place")[ids.to_physical().arg_sort()]


def clean_checkins(
    times: TimeReader, places: KnownPlaces, batch: pl.DataFrame
) -> tuple[pl.DataFrame, values.Faults]:
    user, faults = values.ids(batch["user"], "user")
    place, bad_places = values.ids(batch["place"], "place")
    if (layout := times.found.layout) and layout.no_place:
        bad_places["no place"] |= place == layout.no_place
    time, utc, bad_times = times.read(batch)
    lat, lon, off_map = values.positions(batch)
    rows = places.fill(
        pl.DataFrame([user, place, time, utc, lat, lon, *values.descriptions(batch)])
    )
    faults |= bad_places | bad_times | off_map
    if rows["lat"].has_nulls():
        nowhere = rows["lat"].is_null()
        at_zero = values.numbers(values.cells(batch, "lat")) == 0
        faults["the position (0, 0)"] = nowhere & at_zero
        faults["no coordinates, in the row or for its place"] = nowhere
    if "part" in batch.columns:
        rows = rows.with_columns(values.texts(batch["part"]))
    if "ask" in batch.columns:
        ask, unclear = values.flags(batch["ask"], "ask")
        rows, faults = rows.with_columns(ask.fill_null(False)), faults | unclear
    return rows, faults


def in_order(rows: pl.DataFrame) -> pl.DataFrame:
    """By instant, equal instants as they came, and each check-in once."""
    if rows.height < 2:
        return rows
    # Sorting numbers that hold a second and a row is five times as fast as sorting rows by key.
    bits = rows.height.bit_length()
    keys = rows["utc"].to_numpy() // SECOND
    keys <<= bits
    keys |= np.arange(rows.height, dtype=np.uint32)
    keys.sort()
    order = keys.astype(np.uint32) & np.uint32((1 << bits) - 1)
    keys >>= bits
    # Only rows that share their second with a neighbour can be repeats, or still out of order.
    same = np.concatenate([[False], keys[1:] == keys[:-1], [False]])
    tied = np.flatnonzero(same[1:] | same[:-1])
    close = rows[_IDENTITY][order[tied]].with_columns(row=order[tied])
    close = close.sort("utc", maintain_order=True)
    order[tied] = close["row"].to_numpy()
    is_first = close.select(pl.struct(_IDENTITY).is_first_distinct()).to_series().to_numpy()
    return rows[np.delete(order, tied[~is_first])]
