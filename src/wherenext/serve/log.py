"""The durable log of writes, which any number of servers share."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from wherenext.errors import InputError
from wherenext.serve import database
from wherenext.serve.entries import DELETION, PLACE, Deletion, Entry, of_inherited

SCHEMA_VERSION = 1
PAGE = 50_000
"""Rows read at a time. It must exceed the size of a request."""

_metadata = sa.MetaData()
HEAD = sa.Table(
    "wherenext_log",
    _metadata,
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("position", sa.BigInteger, nullable=False),
)
ENTRIES = sa.Table(
    "wherenext_entries",
    _metadata,
    sa.Column("position", sa.BigInteger, nullable=False, index=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, index=True),
    sa.Column("body", sa.Text, nullable=False),
)
_FLOOR = sa.bindparam("floor", type_=sa.BigInteger)
_COUNT = sa.bindparam("count", type_=sa.BigInteger)
_ADVANCE = (
    HEAD.update()
    .values(position=sa.case((HEAD.c.position > _FLOOR, HEAD.c.position), else_=_FLOOR) + _COUNT)
    .returning(HEAD.c.position)
)
_AFTER = (
    sa.select(ENTRIES.c.position, ENTRIES.c.kind, ENTRIES.c.owner, ENTRIES.c.body)
    .where(ENTRIES.c.position > sa.bindparam("after"))
    .order_by(ENTRIES.c.position)
    .limit(sa.bindparam("page"))
)
_INHERITED = 0
"""The position of deletions that come from other logs. It is before all that `pages` gives."""
_SETUP_LOCK = int.from_bytes(b"wherenxt")


class Unavailable(Exception):
    """The database cannot be read or written just now."""


class WriteLog:
    """The entries of one request share one position, and are committed together.

    A writer takes its position from a row that it keeps locked until it commits. So positions
    become visible in order, unlike a sequence's ids, and a reader can skip none. They also keep
    up with the clock, so that a database restored from a backup never hands one out twice.
    """

    def __init__(self, url: sa.URL, create: bool = True) -> None:
        self.title = database.describe(url)
        self._engine = database.connect(url, create)
        self._on_sqlite = url.drivername == "sqlite"
        insert: Any = sqlite.insert if self._on_sqlite else postgresql.insert
        self._insert = insert(ENTRIES).on_conflict_do_nothing().returning(ENTRIES.c.kind)
        try:
            self.id = self._open(create)
        except Unavailable as error:
            raise InputError(f"Cannot open the log at {self.title}: {error}") from None

    def append(self, requests: list[list[Entry]], reached: int = 0) -> list[int]:
        """Store all or none, beyond the position `reached`. Counts each request's new entries."""
        with self._transaction() as connection:
            step = {"floor": max(reached, time.time_ns() // 1000), "count": len(requests)}
            first = connection.execute(_ADVANCE, step).scalar_one() - len(requests) + 1
            counts = [self._add(connection, *request) for request in enumerate(requests, first)]
        if self._on_sqlite and any(entries[0].kind == DELETION for entries in requests):
            with suppress(Unavailable), self._transaction() as connection:
                # Old pages stay in the journal until they happen to be overwritten.
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return counts

    def pages(self, after: int) -> Iterator[list[Any]]:
        """Rows beyond a position, in order. No request is split between two pages."""
        while True:
            with self._transaction() as connection:
                rows = list(connection.execute(_AFTER, {"after": after, "page": PAGE}))
            if len(rows) < PAGE:
                yield from [rows] if rows else []
                return
            rows = [row for row in rows if row.position < rows[-1].position]
            after = rows[-1].position
            yield rows

    def deletions(self, up_to: int = 2**63 - 1) -> set[Deletion]:
        """Its own up to a position, and those that it has inherited."""
        query = ENTRIES.select().where(ENTRIES.c.position <= up_to, ENTRIES.c.kind == DELETION)
        with self._transaction() as connection:
            return {
                Deletion(row.owner, self.id, row.position)
                if row.position != _INHERITED
                else Deletion(row.owner, **json.loads(row.body))
                for row in connection.execute(query)
            }

    def inherit(self, deletions: set[Deletion]) -> set[Deletion]:
        """Keep those that come from other logs. Returns all that it has inherited."""
        known = self.deletions(_INHERITED)
        if new := {deletion for deletion in deletions - known if deletion.log != self.id}:
            rows = [{"position": _INHERITED, **of_inherited(one)._asdict()} for one in sorted(new)]
            with self._transaction() as connection:
                connection.execute(self._insert, rows)
        return known | new

    def close(self) -> None:
        self._engine.dispose()

    def _add(self, connection: sa.Connection, position: int, entries: list[Entry]) -> int:
        if deleted := [entry.owner for entry in entries if entry.kind == DELETION]:
            theirs = ENTRIES.c.owner.in_(deleted) & (ENTRIES.c.position != _INHERITED)
            connection.execute(ENTRIES.delete().where(theirs))
        # Closed, opened, closed: the last must count although it is a repeat.
        if restated := [entry.key for entry in entries if entry.kind == PLACE]:
            connection.execute(ENTRIES.delete().where(ENTRIES.c.key.in_(restated)))
        rows = [{"position": position, **entry._asdict()} for entry in entries]
        return len(connection.execute(self._insert, rows).all())

    def _open(self, create: bool) -> str:
        with self._transaction() as connection:
            if not sa.inspect(connection).has_table(HEAD.name):
                if not create:
                    raise InputError(f"There is no log of check-ins at {self.title}.")
                self._create(connection)
            version = connection.scalar(sa.select(HEAD.c.version))
            if version != SCHEMA_VERSION:
                raise InputError(
                    f"The log at {self.title} has schema version {version}, and this wherenext "
                    f"reads version {SCHEMA_VERSION}. Upgrade wherenext."
                )
            return str(connection.scalar(sa.select(HEAD.c.id)))

    def _create(self, connection: sa.Connection) -> None:
        """Several servers may find the database empty at once."""
        lock = f"SELECT pg_advisory_xact_lock({_SETUP_LOCK})"
        connection.exec_driver_sql("BEGIN IMMEDIATE" if self._on_sqlite else lock)
        _metadata.create_all(connection)
        if connection.scalar(sa.select(HEAD.c.id)) is None:
            head = {"version": SCHEMA_VERSION, "id": secrets.token_hex(16), "position": 0}
            connection.execute(HEAD.insert(), head)

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            # Only the first line: the details may quote a row.
            raise Unavailable(str(getattr(error, "orig", error)).partition("\n")[0]) from None
