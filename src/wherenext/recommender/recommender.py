"""A fitted model, as callers see it."""

import heapq
import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from wherenext.arrays import Bools, Floats
from wherenext.data.checkins import Checkins
from wherenext.data.ids import as_id
from wherenext.data.moments import parse_moment
from wherenext.errors import InputError
from wherenext.executor import Cluster, make_executor
from wherenext.history.history import History
from wherenext.history.places import Flag
from wherenext.models.eligibility import ANY_CATEGORY, Filter
from wherenext.models.parameters import erased
from wherenext.models.query import Horizon, Query
from wherenext.models.scorer import Scorer
from wherenext.recommender import summary
from wherenext.recommender.answers import Answer, answer, consult
from wherenext.recommender.batches import Numbered, Travelling, answer_all, answer_some
from wherenext.recommender.frames import to_frame
from wherenext.recommender.instants import from_ticks
from wherenext.recommender.lock import ReadWriteLock
from wherenext.recommender.request import (
    Request,
    check_names,
    parse_request,
    parse_requests,
    texts,
)
from wherenext.recommender.resolve import category_mask, resolve_filter, resolve_query
from wherenext.store.model_file import Saved, save_model

Id = str | int
Moment = datetime | str
_MOST_MASKS = 256
MOST_STEPS = 1000


class Recommender:
    """Made by `fit` or `load`. Safe to call from several threads; changes are atomic."""

    def __init__(self, scorer: Scorer, notes: list[str], bookmark: dict[str, Any]) -> None:
        self.scorer = scorer
        self.notes = notes
        """What `fit` or `load` had to say."""
        self.bookmark = bookmark
        """Saved with the model, for a server to note how much of its log the model holds."""
        self._lock = ReadWriteLock()
        self._changing = threading.Lock()
        self._masks: dict[tuple[str, ...], Bools] = {}

    def __repr__(self) -> str:
        text = "<Recommender {model}: {checkins:,} check-ins, {users:,} users, {places:,} places>"
        return text.format_map(self.info())

    @property
    def name(self) -> str:
        return self.scorer.name

    @property
    def _history(self) -> History:
        return self.scorer.history

    def recommend(
        self,
        user: Id,
        at: Moment | None = None,
        n: int = 10,
        *,
        near: tuple[float, float] | None = None,
        within_km: float | None = None,
        categories: Iterable[str] | None = None,
        exclude: Iterable[Id] | None = None,
        new_only: bool = False,
        horizon: Horizon = "next",
        recent: Iterable[tuple[Id, Moment]] | None = None,
        explain: bool = False,
    ) -> pl.DataFrame:
        """The best `n` places for a user, best first.

        `at` with no zone is the user's local time; None means the next visit, whenever it comes.
        The user is at their last check-in by then, or the last of `recent`, or `near` (lat, lon).
        `horizon="someday"` asks what suits them at that hour, wherever they are now.
        """
        request = parse_request(
            *(user, at, n, near, within_km, categories, exclude, new_only, horizon, recent, explain)
        )
        with self._lock:
            return to_frame(self._history, [self._answer(request)[1]])

    def recommend_many(
        self, queries: Any, *, workers: int | None = None, cluster: Cluster = None, **defaults: Any
    ) -> pl.DataFrame:
        """Answer a frame of queries, whose columns are `recommend`'s arguments, `lat` and `lon`.

        Other keyword arguments stand for missing columns and cells. `query` is the row's number.
        `workers` threads, or the workers of a Dask `cluster`, share the queries. By default there
        are as many threads as will make it faster.
        """
        requests = list(parse_requests(_as_frame(queries), defaults))
        sparing = workers is None and cluster is None
        with make_executor(workers, cluster) as executor, self._lock:
            respond: Any = self._answer_some if cluster is None else Travelling(self.scorer)
            answers = answer_all(respond, requests, executor, sparing)
            numbers = np.repeat(np.arange(len(answers)), [len(one.places) for one in answers])
            users = pl.Series("user", [request.user for request in requests], pl.String)
            return to_frame(self._history, answers, pl.Series("query", numbers), users[numbers])

    def plan(self, user: Id, times: Sequence[Moment], n: int = 1, **options: Any) -> pl.DataFrame:
        """Successive visits: at each time the best `n` places, going on from the best.

        `options` are those of `recommend`; `near` is where the user sets out from.
        """
        check_names(options)
        if "at" in options or isinstance(times, str) or not isinstance(times, Iterable):
            raise InputError("A plan takes its times as one list.")
        moments = [parse_moment(time) for time in times]
        if len(moments) > MOST_STEPS:
            raise InputError(f"A plan has at most {MOST_STEPS:,} times.")
        request = parse_request(user, n=n, **options)
        answers, clocks, reached = [], [], None
        with self._lock:
            for moment in moments:
                query, step = self._answer(replace(request, at=moment))
                if reached is not None and query.utc < reached:
                    raise InputError("The times of a plan must be in order, the earliest first.")
                answers.append(step)
                clocks += [from_ticks(query.local)] * len(step.places)
                reached = query.utc
                if len(step.places):
                    visit = self._history.places.ids.texts[step.places[0]], moment
                    request = replace(request, near=None, recent=[*request.recent, visit])
            return to_frame(self._history, answers, pl.Series("at", clocks, pl.Datetime("us")))

    def read_checkins(self, source: Any, **options: Any) -> Checkins:
        """Check new check-ins as `observe` does, and change nothing. `options` are `read`'s."""
        if isinstance(source, Checkins) and not options:
            return source
        from wherenext.data.reader import read_more

        return read_more(source, self._history.clock, self._locate, **options)

    def observe(self, checkins: Any, **options: Any) -> int:
        """Count check-ins from the very next answer on. Returns how many were new."""
        with self._changing:
            batch = self.read_checkins(checkins, **options)
            with self._lock.writing():
                known = self._history.n_places
                change = self._history.add(batch, self.scorer.before_observe)
                if change.reshaped or self._history.n_places > known:
                    self._masks.clear()
                if change.reshaped:
                    self.scorer.drop_caches()
                elif len(change.rows) or self._history.n_places > known:
                    self.scorer.after_observe(change)
        return len(change.rows)

    def read_places(self, source: Any, **options: Any) -> pl.DataFrame:
        """Check a table of places as `update_places` does, and change nothing."""
        from wherenext.data.side_tables import read_places

        table = read_places(source, **options)
        unplaced = table.filter(pl.col("lat").is_null() | pl.col("lon").is_null())["place"]
        for place_id, lat in zip(unplaced, self._locate(unplaced.to_list())[0], strict=True):
            if np.isnan(lat):
                raise InputError(f"The place {place_id!r} is new, so it needs lat and lon.")
        return table

    def update_places(self, places: Any, **options: Any) -> int:
        """Add, correct or close places. A null leaves that field as it is. Returns how many."""
        with self._changing:
            table = self.read_places(places, **options)
            with self._lock.writing():
                if self._history.update_places(table):
                    self._masks.clear()
                    self.scorer.drop_caches()
        return table.height

    def forget(self, users: Id | Iterable[Id]) -> int:
        """Remove all that is held of a user, or of several. Returns how many check-ins went.

        What shared parameters learned from them fades only at the next `fit`.
        """
        ids = texts("users", users)
        with self._changing:
            old, before = self.scorer, self._history
            numbers = before.log.users.find_all(ids)
            if (numbers < 0).all() and (before.log.friends.people.find_all(ids) < 0).all():
                return 0
            # Built aside, so that readers wait only for the swap.
            after = before.without(ids)
            gone = np.flatnonzero(before.places.located & ~after.places.located)
            scorer = type(old)(after, old.settings, old.seed)
            scorer.parameters = erased(
                old.parameters, old.shapes, users=numbers[numbers >= 0], places=gone
            )
            with self._lock.writing():
                self.scorer = scorer
                self._masks.clear()
        return before.n_rows - after.n_rows

    def profile(self, user: Id) -> dict[str, Any]:
        """What the model knows of this user."""
        with self._lock:
            number = self._number(user)
            return summary.describe_user(self._history, number) | self.scorer.profile(number)

    def knows(self, user: Id) -> bool:
        with self._lock:
            return self._history.log.users.find(as_id(user)) >= 0

    def users(self, prefix: str = "", limit: int | None = None) -> list[str]:
        """Ids in alphabetical order."""
        with self._lock:
            found = [i for i in self._history.log.users.texts if i and i.startswith(prefix)]
        return sorted(found) if limit is None else heapq.nsmallest(limit, found)

    def checkins_of(self, user: Id) -> pl.DataFrame:
        """A user's check-ins in time order. One that states no name or category has its place's."""
        with self._lock:
            return summary.list_checkins(self._history, self._number(user))

    def to_checkins(self) -> Checkins:
        """All that the model has been given, to fit again with `fit_options`."""
        with self._lock:
            return self._history.log.to_checkins()

    def fit_options(self) -> dict[str, Any]:
        """The keyword arguments with which `fit` made this model."""
        scorer = self.scorer
        return scorer.settings.to_dict() | vars(self._history.log.rules) | {"seed": scorer.seed}  # type: ignore[no-any-return]

    def info(self) -> dict[str, Any]:
        """The model's name, options and counts, with the places that each rule hides."""
        with self._lock:
            counts = summary.describe_set(self._history)
        return {"model": self.name, "options": self.fit_options(), **counts}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file that only its owner can read, all at once or not at all."""
        with self._changing:
            save_model(Saved.of(self.scorer, self.bookmark), path)

    def _answer(self, request: Request) -> tuple[Query, Answer]:
        query, eligible = self._resolve(request)
        return query, answer(self.scorer, query, eligible, consult(self.scorer, query, eligible))

    def _answer_some(self, numbered: Numbered) -> dict[int, Answer]:
        return answer_some(self.scorer, self._resolve, numbered)

    def _resolve(self, request: Request) -> tuple[Query, Filter]:
        history = self._history
        query = resolve_query(history, request)
        return query, resolve_filter(history, request, query, self._mask(request.categories))

    def _mask(self, labels: tuple[str, ...] | None) -> Bools:
        if labels is None:
            return ANY_CATEGORY
        mask = self._masks.get(labels)
        if mask is None or len(mask) <= len(self._history.categories):
            if len(self._masks) >= _MOST_MASKS:
                self._masks.clear()
            mask = self._masks[labels] = category_mask(self._history, labels)
        return mask

    def _number(self, user: Id) -> int:
        number = self._history.log.users.find(as_id(user))
        if number < 0:
            raise InputError(f"The model has no check-in of the user {user!r}.")
        return number

    def _locate(self, ids: list[str]) -> tuple[Floats, Floats]:
        lat, lon = np.full((2, len(ids)), np.nan)
        with self._lock:
            places = self._history.places
            numbers = places.ids.find_all(ids)
            known = numbers >= 0
            known[known] = places.has(Flag.LOCATED, numbers[known])
            lat[known], lon[known] = places.lat[numbers[known]], places.lon[numbers[known]]
        return lat, lon


def _as_frame(queries: Any) -> pl.DataFrame:
    if isinstance(queries, pl.DataFrame):
        return queries
    from wherenext.data.side_tables import read_queries

    return read_queries(queries)
