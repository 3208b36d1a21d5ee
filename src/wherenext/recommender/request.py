"""A caller's arguments, checked and in one form, before any model is consulted."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from inspect import signature
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
import polars as pl

from wherenext.data.ids import as_id
from wherenext.data.moments import parse_moment
from wherenext.errors import InputError, unknown
from wherenext.models.query import Horizon

T = TypeVar("T")
MOST_RECENT = 10_000


@dataclass(slots=True)
class Request:
    user: str
    at: datetime | None
    n: int
    near: tuple[float, float] | None
    within_km: float
    categories: tuple[str, ...] | None
    exclude: list[str]
    new_only: bool
    horizon: Horizon
    recent: list[tuple[str, datetime]]
    explain: bool


def parse_request(
    user: object,
    at: object = None,
    n: object = 10,
    near: object = None,
    within_km: object = None,
    categories: object = None,
    exclude: object = None,
    new_only: object = False,
    horizon: object = "next",
    recent: object = None,
    explain: object = False,
) -> Request:
    if horizon != "next" and horizon != "someday":
        raise unknown("horizon", horizon, ["next", "someday"])
    return Request(
        as_id(user),
        None if at is None else parse_moment(at),
        whole_number("n", n, least=1),
        None if near is None else _position(near),
        math.inf if within_km is None else _radius(within_km),
        None if categories is None else tuple(texts("categories", categories)) or None,
        [] if exclude is None else texts("exclude", exclude),
        truth("new_only", new_only),
        "next" if horizon == "next" else "someday",
        [] if recent is None else _visits(recent),
        truth("explain", explain),
    )


ARGUMENTS = tuple(signature(parse_request).parameters)


def check_names(names: Iterable[str], kind: str = "argument", also: Iterable[str] = ()) -> None:
    for name in names:
        if name not in ARGUMENTS and name not in also:
            raise unknown(kind, name, [*ARGUMENTS, *also])


def parse_requests(queries: pl.DataFrame, defaults: dict[str, Any]) -> Iterator[Request]:
    """One request for each row. A null cell takes the default."""
    check_names(defaults)
    check_names(queries.columns, "column of queries:", also=("lat", "lon"))
    if "user" not in queries.columns and queries.height:
        raise InputError("The queries need a column named user.")
    for number, row in enumerate(queries.iter_rows(named=True)):
        given = defaults | {name: value for name, value in row.items() if value is not None}
        if "lat" in given or "lon" in given:
            given["near"] = given.pop("lat", None), given.pop("lon", None)
        yield for_query(number, parse_request, given.pop("user", None), **given)


def for_query(number: int, step: Callable[..., T], /, *arguments: object, **named: object) -> T:
    """A step of one query in a batch. A refusal says which query it was."""
    try:
        return step(*arguments, **named)
    except InputError as error:
        raise InputError(f"Query {number}: {error}") from None


def whole_number(name: str, value: object, least: int) -> int:
    whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if not whole or not least <= (number := int(value)) < 2**63:  # type: ignore[call-overload]
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r:.100}.")
    return int(number)


def truth(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {value!r:.100}.")
    return bool(value)


def texts(name: str, values: object) -> list[str]:
    """A list of ids or labels; one alone stands for a list of one."""
    alone = isinstance(values, str | bytes) or not isinstance(values, Iterable)
    try:
        return [as_id(value) for value in ([values] if alone else values)]  # type: ignore[attr-defined]
    except InputError as error:
        raise InputError(f"In {name}: {error}") from None


def _radius(value: object) -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not value > 0:  # type: ignore[operator]
        raise InputError(f"within_km must be a number above 0, not {value!r:.100}.")
    return float(value) if value < 1e9 else math.inf


def _position(near: Any) -> tuple[float, float]:
    try:
        lat, lon = (float(value) for value in (() if isinstance(near, str) else near))
    except (TypeError, ValueError, OverflowError):
        raise InputError("A position needs two numbers: latitude, then longitude.") from None
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise InputError(
            "A latitude lies within ±90 and a longitude within ±180. Are the two swapped?"
        )
    return lat, lon


def _visits(recent: Any) -> list[tuple[str, datetime]]:
    try:
        pairs = [(v["place"], v["time"]) if isinstance(v, dict) else tuple(v) for v in recent]
        visits = [(as_id(place), parse_moment(time)) for place, time in pairs]
    except InputError as error:
        raise InputError(f"In recent: {error}") from None
    except (TypeError, ValueError, KeyError):
        raise InputError("recent must be a list of (place, time) pairs.") from None
    if len(visits) > MOST_RECENT:
        raise InputError(f"recent takes at most {MOST_RECENT:,} visits. Use observe for more.")
    return visits
