"""What requests hold. The recommender has the last word; these checks name the field."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    StrictInt,
    StrictStr,
    model_validator,
)

from wherenext.data.ids import as_id
from wherenext.data.limits import LONGEST_ID
from wherenext.data.moments import parse_moment
from wherenext.serve import limits


def _fixed_moment(value: object) -> datetime:
    if isinstance(value, str) and value.strip().lower() == "now":
        raise ValueError("Give the time itself: with now, a repeat would be a second check-in.")
    return parse_moment(value)


def _named_pair(value: object) -> object:
    if isinstance(value, list) and len(value) == 2:
        return {"place": value[0], "time": value[1]}
    return value


_IdText = Annotated[str, Field(min_length=1, max_length=LONGEST_ID)]
_TimeText = Annotated[str, Field(examples=["2013-02-18T12:30", "2013-02-18T17:30Z"])]
Id = Annotated[str, PlainValidator(lambda value: as_id(value), _IdText | int)]
Moment = Annotated[datetime, PlainValidator(lambda value: parse_moment(value), _TimeText | float)]
FixedMoment = Annotated[datetime, PlainValidator(_fixed_moment, _TimeText | float)]
Latitude = Annotated[float, Field(ge=-90, le=90, strict=True)]
Longitude = Annotated[float, Field(ge=-180, le=180, strict=True)]
Text = Annotated[StrictStr, Field(max_length=limits.LONGEST_TEXT)]
Count = Annotated[StrictInt, Field(ge=1, le=limits.MOST_N)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Positioned(Body):
    lat: Latitude | None = None
    lon: Longitude | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("Give both lat and lon, or neither.")
        return self


class Visit(Body):
    place: Id
    time: Moment


_Visit = Annotated[Visit, BeforeValidator(_named_pair, Visit | tuple[Id, Moment])]


class Question(Positioned):
    user: Id
    near: tuple[Latitude, Longitude] | None = None
    """Where the user is, if not at their last check-in. `lat` and `lon` may say it instead."""
    within_km: Annotated[float, Field(gt=0, strict=True)] | None = None
    categories: Annotated[list[Id], Field(max_length=limits.MOST_CATEGORIES)] | None = None
    """Each stands for itself and all below it in the tree."""
    exclude: Annotated[list[Id], Field(max_length=limits.MOST_LISTED)] | None = None
    new_only: StrictBool = False
    horizon: Literal["next", "someday"] = "next"
    recent: Annotated[list[_Visit], Field(max_length=limits.MOST_RECENT)] | None = None
    """Visits that count for this answer alone."""
    explain: StrictBool = False

    @model_validator(mode="after")
    def _one_position(self) -> Self:
        if self.lat is not None and self.lon is not None:
            if self.near:
                raise ValueError("Give near, or lat and lon, but not both.")
            self.near, self.lat, self.lon = (self.lat, self.lon), None, None
        return self

    def stated(self) -> dict[str, Any]:
        arguments = {name: value for name, value in vars(self).items() if value is not None}
        if self.recent:
            arguments["recent"] = [(visit.place, visit.time) for visit in self.recent]
        return arguments


class Query(Question):
    model_config = ConfigDict(json_schema_extra={"examples": [{"user": "1", "n": 5}]})

    at: Moment | None = None
    """Local time, or an instant with a zone, or "now". None means the next visit."""
    n: Count = 10

    def cells(self) -> dict[str, Any]:
        """Times are text, since one column may hold both local times and instants."""
        recent = [{"place": v.place, "time": v.time.isoformat()} for v in self.recent or ()]
        return vars(self) | {"at": self.at and self.at.isoformat(), "recent": recent}


_QUERY_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("user", "at", "horizon"), pl.String),
    "within_km": pl.Float64,
    **dict.fromkeys(("categories", "exclude"), pl.List(pl.String)),
    **dict.fromkeys(("new_only", "explain"), pl.Boolean),
    "n": pl.Int64,
    "near": pl.List(pl.Float64),
    "recent": pl.List(pl.Struct({"place": pl.String, "time": pl.String})),
}


class Queries(Body):
    queries: Annotated[list[Query], Field(max_length=limits.MOST_QUERIES)]

    @model_validator(mode="after")
    def _answer_fits(self) -> Self:
        if sum(query.n for query in self.queries) > limits.MOST_ANSWERED:
            raise ValueError(f"The queries' n may add up to {limits.MOST_ANSWERED:,} at most.")
        return self

    def to_frame(self) -> pl.DataFrame:
        return pl.DataFrame([query.cells() for query in self.queries], _QUERY_SCHEMA)


class Plan(Question):
    times: Annotated[list[Moment], Field(max_length=limits.MOST_TIMES)]
    n: Count = 1


class Place(Positioned):
    """A new place needs lat and lon. Of a known one, what is left out stays as it is."""

    place: Id
    category: Text | None = None
    category_id: Id | None = None
    name: Text | None = None


class Checkin(Place):
    """At a known place, it needs no lat and lon."""

    user: Id
    time: FixedMoment
    """Local time, or an instant with a zone."""


class Checkins(Body):
    checkins: Annotated[list[Checkin], Field(max_length=limits.MOST_WRITTEN)]


class PlaceChange(Place):
    public: StrictBool | None = None
    closed: StrictBool | None = None


class Places(Body):
    places: Annotated[list[PlaceChange], Field(max_length=limits.MOST_WRITTEN)]
