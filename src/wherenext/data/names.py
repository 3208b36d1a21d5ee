"""The usual names of columns, for each role in each kind of table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product


def key_of(name: str) -> str:
    """A header without its letter case, spaces, punctuation or RecBole's `:type`."""
    return re.sub(r":(token|float)(_seq)?$|[\W_]", "", name.lower())


def _joined(*choices: str) -> frozenset[str]:
    """Every way of taking one word from each list. A `-` is no word."""
    return frozenset(map(key_of, map("".join, product(*(words.split() for words in choices)))))


@dataclass(frozen=True)
class Vocabulary:
    kind: str
    names: Mapping[str, frozenset[str]]
    needs: tuple[tuple[str, ...], ...]
    """A table needs one role of each group."""
    vague: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Names that count only where no column has a clear one."""


_PLACE = "place venue poi location loc spot business item"
_OF_PLACE = f"- {_PLACE} checkin geo gps"
_WHEN = "time datetime timestamp date"
_CATEGORY = "category cat categories"

_USER = _joined("user person member customer visitor", "- id no") | _joined("uid usrid entityid")
_PLACE_ID = _joined(_PLACE, "id key") | _joined("place venue poi spot fsqid fsqplaceid")
_POSITION = {
    "lat": _joined(_OF_PLACE, "lat latitude", "- deg degrees"),
    "lon": _joined(_OF_PLACE, "lon lng long longitude", "- deg degrees"),
    "lat_lon": _joined("lat latitude", "lon lng long longitude"),
    "lon_lat": _joined("lon lng long longitude", "lat latitude") | _joined("wkt"),
}
_DESCRIPTION = {
    "category": _joined(f"- {_PLACE}", _CATEGORY, "- name"),
    "category_id": _joined(f"- {_PLACE}", _CATEGORY, "id"),
    "name": _joined(_PLACE, "name title"),
}
_LOCAL = _joined("local", _WHEN, "- true") | _joined(_WHEN, "local")
_TIME = _joined("- checkin visit event", "time datetime timestamp") | _LOCAL - _joined("localdate")
_TIME |= _joined("created visited checkedin checkin", "at") | _joined("dateandtime timeofday")
_TIME |= _joined("unix epoch", "- time timestamp", "- s ms seconds")
_TIME |= _joined("timestamp time", "ms s unix epoch") | _joined("datetaken")
_UTC = _joined("utc gmt", "- time datetime timestamp")
_UTC |= _joined("time datetime timestamp checkintime createdat", "utc gmt")
_OFFSET = _joined("- utc gmt tz timezone", "offset", "- min mins minutes inminutes h hours seconds")

CHECKINS = Vocabulary(
    "check-ins",
    {
        "user": _USER,
        "place": _PLACE_ID,
        "time": _TIME,
        "utc": _UTC,
        "date": _joined("- checkin visit local utc", "date") | _joined("dateutc"),
        "offset": _OFFSET,
        **_POSITION,
        **_DESCRIPTION,
        "part": _joined("part"),
        "ask": _joined("ask"),
        "day_number": frozenset(),
    },
    needs=(("user",), ("place",), ("time", "utc", "date")),
    vague={
        "user": _joined("username who"),
        "place": _joined("location loc item business pid vid lid where"),
        "time": _joined("when at ts"),
        "date": _joined("day"),
        "offset": _joined("timezone tz"),
        "name": _joined("name"),
    },
)
PLACES = Vocabulary(
    "places",
    {
        "place": _PLACE_ID | _joined("geoid"),
        **_POSITION,
        **_DESCRIPTION,
        "public": _joined("- is", "public"),
        "closed": _joined("- is", "closed"),
    },
    needs=(("place",),),
    vague={"place": _joined("id location loc pid vid lid"), "name": _joined("name title")},
)
CATEGORIES = Vocabulary(
    "categories",
    {
        "id": _joined(f"- {_CATEGORY}", "id"),
        "name": _joined(f"- {_CATEGORY}", "name label"),
        "parent": _joined("parent", "- category", "- id"),
        "place": _PLACE_ID,
    },
    needs=(("name", "id"), ("parent", "place")),
    vague={"name": _joined("category child subcategory"), "parent": _joined("parentname")},
)
FRIENDS = Vocabulary(
    "friends",
    {
        "user": _USER | _joined("user userid uid id", "1 a") | _joined("user1id source from src"),
        "friend": _joined("friend", "- id")
        | _joined("user userid uid id", "2 b")
        | _joined("user2id fid target to dst"),
    },
    needs=(("user",), ("friend",)),
    vague={"user": _joined("sourceid follower"), "friend": _joined("targetid followee")},
)
_ARGUMENTS = "n near within_km categories exclude new_only horizon recent explain"
QUERIES = Vocabulary(
    "queries",
    {
        "user": _USER,
        "at": _joined("at when") | _TIME,
        "date": _joined("date"),
        "lat": _POSITION["lat"],
        "lon": _POSITION["lon"],
        **{role: _joined(role) for role in _ARGUMENTS.split()},
    },
    needs=(("user",),),
    vague={"categories": _joined("category")},
)
