"""A table of queries, for `recommend_many`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from wherenext.data import values
from wherenext.data.columns import Found
from wherenext.data.date_order import DateOrder
from wherenext.data.ids import id_or_none
from wherenext.data.names import QUERIES
from wherenext.data.side_tables.opening import Request
from wherenext.data.sources.records import LIST_ROLES, visit_pairs
from wherenext.data.times import TimeColumn, with_date
from wherenext.data.units import MINUTE

_OTHER = "other:"
_VISITS = pl.List(pl.List(pl.String))


def query_table(request: Request, day_first: bool | None) -> pl.DataFrame:
    sources = list(request.find(QUERIES))
    order = DateOrder(day_first, partial(_all_texts, sources))
    batches = [pl.DataFrame(schema={"user": pl.String})]
    for found in sources:
        clean = partial(_clean, TimeColumn(order))
        batches += request.ledger.usable(_with_other_columns(found), QUERIES.kind, clean)
    return pl.concat(batches, how="diagonal_relaxed")


def _all_texts(sources: list[Found]) -> Iterator[pl.Series]:
    for found in sources:
        for batch in found.batches("at", "date"):
            yield values.texts(_at(batch)).str.strip_chars()


def _at(batch: pl.DataFrame) -> pl.Series:
    return with_date(*(batch.get_column(role, default=None) for role in ("date", "at")))


def _with_other_columns(found: Found) -> Found:
    others = {
        _OTHER + name: at
        for at, name in enumerate(found.header)
        if name and at not in found.roles.values() and name not in QUERIES.names
    }
    return replace(found, roles=found.roles | others)


def _clean(times: TimeColumn, batch: pl.DataFrame) -> tuple[pl.DataFrame, values.Faults]:
    user, faults = values.ids(batch["user"], "user")
    columns = {"user": user}
    if {"at", "date"} & set(batch.columns):
        cells = _at(batch)
        columns["at"] = _iso(cells, times)
        faults["a time that cannot be read"] = columns["at"].is_null() & values.is_stated(cells)
    if {"lat", "lon"} & set(batch.columns):
        columns["lat"], columns["lon"], off_map = values.positions(batch)
        faults |= off_map
        for role in ("lat", "lon"):  # someone may well ask about (0, 0)
            columns[role] = columns[role].fill_null(values.numbers(values.cells(batch, role)))
    for cells in batch:
        role = cells.name
        if role in ("n", "within_km"):
            number = values.numbers(cells)
            if role == "n":
                number = values.only(number, number == number.floor()).cast(pl.Int64, strict=False)
            faults[f"{role} not a valid number"] = number.is_null() & values.is_stated(cells)
            columns[role] = number
        elif role in ("new_only", "explain"):
            columns[role], unclear = values.flags(cells, role)
            faults |= unclear
        elif role in LIST_ROLES:
            lists = [_items(text) for text in values.texts(cells)]
            columns[role] = pl.Series(lists, dtype=pl.List(pl.String))
            faults[f"a list of {role} that cannot be read"] = columns[role].list.contains(None)
        elif role == "near":
            columns[role] = values.texts(cells).str.strip_chars("[]() ").str.split(",")
        elif role == "recent":
            columns[role] = pl.Series(
                [_visits(text) for text in values.texts(cells)], dtype=_VISITS
            )
            unreadable = columns[role].is_null() & values.is_stated(cells)
            faults["recent not a list of [place, time] pairs"] = unreadable
        elif role == "horizon":
            columns[role] = values.texts(cells).str.to_lowercase()
        elif role.startswith(_OTHER):
            columns[role.removeprefix(_OTHER)] = cells
    return pl.DataFrame(columns), faults


def _iso(cells: pl.Series, times: TimeColumn) -> pl.Series:
    """As text, because one column may hold local times, instants and "now"."""
    wall, offset = times.read(cells)
    minutes = offset.abs() // MINUTE
    hours, rest = (part.cast(pl.String).str.zfill(2) for part in (minutes // 60, minutes % 60))
    sign = (offset < 0).replace_strict({True: "-", False: "+"}, return_dtype=pl.String)
    text = wall.cast(pl.Datetime("us")).dt.to_string("%Y-%m-%dT%H:%M:%S%.f")
    text += (sign + hours + ":" + rest).fill_null("")
    if cells.dtype != pl.String:
        return text
    words = cells.str.strip_chars().str.to_lowercase()
    return text.fill_null(values.only(words, words == "now"))


def _visits(text: str | None) -> list[list[str | None]] | None:
    try:
        return visit_pairs(json.loads(text or ""))
    except (ValueError, RecursionError):
        return None


def _items(text: str | None) -> list[str | None] | None:
    """From a JSON array, or from items between `|`, `;` or commas."""
    if text is None or not text.strip():
        return None
    if text.startswith("["):
        try:
            return [id_or_none(item) for item in json.loads(text)]
        except (ValueError, RecursionError):
            return [item.strip(" '\"") for item in text.strip("[]").split(",")]
    mark = next((mark for mark in "|;" if mark in text), ",")
    return [item.strip() for item in text.split(mark) if item.strip()]
