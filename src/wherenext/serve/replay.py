"""Bringing a model up to date with the log."""

import json
from collections import Counter
from typing import Any

from wherenext.recommender import Recommender
from wherenext.serve import entries
from wherenext.serve.entries import CHECKIN, DELETION, Record
from wherenext.serve.log import WriteLog


def position(model: Recommender, log: WriteLog) -> int:
    """How much of this log the model holds. A file that has never met it holds none."""
    return int(model.bookmark.get("logs", {}).get(log.id, 0))


def catch_up(model: Recommender, log: WriteLog) -> None:
    for rows in log.pages(position(model, log)):
        _Replay(model, rows).run()
        # Other logs' positions stay, in case the file goes back to one of them.
        model.bookmark["logs"] = model.bookmark.get("logs", {}) | {log.id: rows[-1].position}


def people(model: Recommender) -> dict[str, str]:
    """Everyone whom the model knows, by the digest of their id."""
    log = model.scorer.history.log
    return {entries.digest(i): i for i in (*log.users.texts, *log.friends.people.texts) if i}


class _Replay:
    """The effect of taking rows one by one, in as few changes to the model as will give it.

    Forgetting rebuilds the model's indexes, so it is put off until a row depends on it.
    """

    def __init__(self, model: Recommender, rows: list[Any]) -> None:
        self.model, self.rows = model, rows
        self.checkins: list[Record] = []
        self.places: list[Record] = []
        self.leaving: set[str] = set()
        self.leaving_visitors: Counter[str] = Counter()

    def run(self) -> None:
        # A deletion took the user's earlier rows from the log, so only the model can hold any.
        known = people(self.model) if any(row.kind == DELETION for row in self.rows) else {}
        for row in self.rows:
            if row.kind != DELETION:
                self._take(row.kind, json.loads(row.body))
            elif user := known.get(row.owner):
                self.leaving.add(user)
                if self.model.knows(user):
                    self.leaving_visitors.update(set(self.model.checkins_of(user)["place"]))
        self._flush()

    def _take(self, kind: str, body: Record) -> None:
        if self.leaving and (body.get("user") in self.leaving or self._would_go(body["place"])):
            self._flush()
        (self.checkins if kind == CHECKIN else self.places).append(body)

    def _would_go(self, place: str) -> bool:
        history, leaving = self.model.scorer.history, self.leaving_visitors[place]
        return leaving > 0 and leaving >= history.visitors[history.places.ids.find(place)]

    def _flush(self) -> None:
        if self.checkins or self.places:
            # Not `update_places`, which would refuse a place that has since been forgotten.
            self.model.observe(entries.to_checkins(self.checkins, self.places))
        if self.leaving:
            self.model.forget(self.leaving)
        self.checkins, self.places = [], []
        self.leaving, self.leaving_visitors = set(), Counter()
