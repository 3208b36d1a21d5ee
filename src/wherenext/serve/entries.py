"""What the log holds: check-ins, changes to places, and deletions of users."""

import hashlib
import json
from typing import Any, NamedTuple

import polars as pl

from wherenext.data.checkins import PLACE_SCHEMA, ROW_SCHEMA, Checkins

CHECKIN, PLACE, DELETION = "checkin", "place", "deletion"
Record = dict[str, Any]
_TIMES = ("time", "utc")


class Entry(NamedTuple):
    kind: str
    key: str
    """The same for an entry that is sent again."""
    owner: str | None
    """A digest of the user's id, which is all that a deletion keeps of them."""
    body: str
    """A JSON object, which can spell any character. Times are microseconds since 1970."""


class Deletion(NamedTuple):
    """One apart from its log: of whom, and where it was first written."""

    owner: str
    log: str
    position: int


def digest(*parts: str | int) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def of_checkins(checkins: Checkins) -> list[Entry]:
    columns = map(checkins.rows.get_column, ROW_SCHEMA)
    cells = [c.to_numpy().view("i8").tolist() if c.name in _TIMES else c.to_list() for c in columns]
    entries = []
    for values in zip(*cells, strict=True):
        row = dict(zip(ROW_SCHEMA, values, strict=True))
        key = digest(CHECKIN, row["user"], row["place"], row["utc"])
        entries.append(Entry(CHECKIN, key, digest(row["user"]), _body(row)))
    return entries


def of_places(table: pl.DataFrame) -> list[Entry]:
    bodies = map(_body, table.select(PLACE_SCHEMA.names()).iter_rows(named=True))
    return [Entry(PLACE, digest(PLACE, body), None, body) for body in bodies]


def of_deletion(user: str) -> Entry:
    return Entry(DELETION, digest(DELETION, user), digest(user), "{}")


def of_inherited(deletion: Deletion) -> Entry:
    body = _body({"log": deletion.log, "position": deletion.position})
    return Entry(DELETION, digest(DELETION, *deletion), deletion.owner, body)


def to_checkins(checkins: list[Record], changes: list[Record]) -> Checkins:
    """The bodies of entries as one batch for `observe`."""
    rows = pl.DataFrame(checkins, ROW_SCHEMA)
    if not changes:
        return Checkins(rows)
    places: dict[str, Record] = {}
    for change in changes:
        # A category's name and id are stated together, so either one replaces both.
        relabelled = "category" in change or "category_id" in change
        blank = dict.fromkeys(("category", "category_id") if relabelled else ())
        places[change["place"]] = places.get(change["place"], {}) | blank | change
    return Checkins(rows, pl.DataFrame(list(places.values()), PLACE_SCHEMA))


def _body(row: Record) -> str:
    stated = {name: value for name, value in row.items() if value is not None}
    return json.dumps(stated, separators=(",", ":"))
