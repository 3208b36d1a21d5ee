from typing import Any, ClassVar

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.data.checkins import Clock
from wherenext.data.units import HOUR
from wherenext.executor import Executor
from wherenext.history.times import weekday_of
from wherenext.models import wording
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts import bpr, learned
from wherenext.models.parts.learned import Learned, summed
from wherenext.models.parts.sampling import other_places
from wherenext.models.parts.sessions import moves, usual_origins
from wherenext.models.parts.vectors import mean_of
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import Settings

_PART_OF_HOUR = np.array([3] * 3 + [0] * 3 + [1] * 5 + [2] * 4 + [3] * 9)
_MONTHS, _IN_MONTH = 12, 8
_CLOSE_HOURS, _LEAST_WEIGHT = 4.0, 0.5


class StellarSettings(Settings):
    factors: int = learned.factors_of(64)
    epochs: int = learned.epochs_of(30)
    rate: float = learned.rate_of(0.06)
    decay: float = learned.decay_of(0.02)
    negatives: int = learned.negatives_of(5)
    spread: float = learned.spread_of(0.1)
    unvisited_negatives: bool = learned.unvisited_negatives_of(False)
    transition: bool = learned.switch("the current place")
    time: bool = learned.switch("the month, kind of day and part of the day")


class Stellar(Learned):
    """Non-negative factors for a place's fit with the user, the current place and the time."""

    name = "stellar"
    source = "after Zhao, Zhao, Yang, Lyu and King, AAAI 2016"
    needs = "order, time"
    settings_type = StellarSettings
    presets: ClassVar = {
        "paper": {
            "factors": 40,
            "epochs": 50,
            "rate": 0.01,
            "decay": 0.001,
            "unvisited_negatives": True,
        }
    }
    shapes: ClassVar = {
        "user": Shape(np.float32, "users", "factors"),
        "time": Shape(np.float32, _MONTHS * _IN_MONTH, "factors"),
        "any_time": Shape(np.float32, "factors"),
        "place": Shape(np.float32, 3, "places", "factors"),
    }
    phrases = wording.OF_TERMS
    serves_strangers = True

    def fit(self, executor: Executor) -> Parameters:
        history, index, settings = self.history, self.history.index, self.settings
        rows, before = moves(index)
        users, stamps = index.user[rows], time_stamps(index.local[rows], history.clock)
        weights = settings.transition * closeness(index.utc[rows] - index.utc[before])
        terms = [
            bpr.Term(history.n_users, users),
            bpr.Term(history.n_places, index.place[before], weights, tied=True),
            bpr.Term(_MONTHS * _IN_MONTH, stamps, float(settings.time)),
        ]
        negatives = other_places(history, users, settings.unvisited_negatives)
        targets = index.place[rows]
        (user, _, time), place = bpr.train(
            terms, targets, negatives, history.n_places, settings, self.seed, non_negative=True
        )
        return {"user": user, "place": place, **_filled(time, stamps)}

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        user, origin = self.row("user", query.user), self._origin(query)
        if user is None and origin is None:
            return None
        contexts = {"taste": user, "transition": origin, "time": self._time(query)}
        return summed(learned.products(contexts, self.parameters["place"]))

    def _origin(self, query: Query) -> Floats | None:
        places, gap = usual_origins(self.history, query.user), None
        if query.horizon == "next":
            places, gap = np.array([query.place]), query.gap
        origin = mean_of(self.parameters["place"][1], places)
        if origin is None or not self.settings.transition:
            return None
        return origin * np.float32(_LEAST_WEIGHT if gap is None else closeness(gap))

    def _time(self, query: Query) -> Floats | None:
        if not self.settings.time:
            return None
        if not query.timed:
            return self.parameters["any_time"]
        return self.row("time", time_stamps(np.array([query.local]), self.history.clock).item())


def closeness(gap: Any) -> Any:
    """The weight of the last place: 1 for four hours, then falling towards a half."""
    return _LEAST_WEIGHT + 2 / np.maximum(gap / HOUR, _CLOSE_HOURS)


def time_stamps(local: Ints, clock: Clock) -> Ints:
    """By month, weekend and part of the day, as far as the data has them."""
    month = local.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64) % _MONTHS
    day = _IN_MONTH * month + 4 * (weekday_of(local) >= 5)
    stamps: Ints = clock.calendar * day + clock.time_of_day * _PART_OF_HOUR[local // HOUR % 24]
    return stamps


def _filled(time: Floats, stamps: Ints) -> Parameters:
    """A stamp that training never saw takes the mean of the other months, or else of all."""
    counts = np.bincount(stamps, minlength=len(time))
    any_time = (counts @ time / max(1, len(stamps))).astype(np.float32)
    for stamp in np.flatnonzero(counts == 0):
        alike = slice(stamp % _IN_MONTH, None, _IN_MONTH)
        seen = time[alike][counts[alike] > 0]
        time[stamp] = seen.mean(axis=0) if len(seen) else any_time
    return {"time": time, "any_time": any_time}
