"""The scorer: category transitions by orientation, fused with temporal collaborative filtering."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from wherenext.arrays import Bools, Floats, Ints
from wherenext.data.distance import km_from
from wherenext.data.units import HOUR
from wherenext.executor import Executor
from wherenext.models.cache import BoundedCache
from wherenext.models.eligibility import Filter
from wherenext.models.orient.familiar import label_pairs, simple_orientation
from wherenext.models.orient.moves import Steps
from wherenext.models.orient.settings import Options
from wherenext.models.orient.spatial import next_places
from wherenext.models.orient.temporal import temporal_votes, temporal_weights
from wherenext.models.orient.transitions import Transitions
from wherenext.models.orient.weighted import Leanings, leanings, rarity, visiting_scores
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts.memory import MemoryBased
from wherenext.models.parts.power_law import exponent_of_pairs
from wherenext.models.parts.reasons import leading_terms
from wherenext.models.parts.scaling import minmax
from wherenext.models.parts.slots import Cells, Slots
from wherenext.models.query import Query
from wherenext.models.scorer import Scores


class Person(NamedTuple):
    """What all of a user's queries share."""

    orientation: float
    steps: Steps
    weights: Floats


class Orient(MemoryBased):
    """Moves between categories, by a user's leaning to familiar places, plus temporal CF."""

    name = "orient"
    source = "Chen et al., Complexity 2018"
    needs = "time of day, order, coordinates; categories and friends if any"
    settings_type = Options
    settings: Options
    presets: ClassVar = {"paper": {"alpha": 0.6}}
    shapes: ClassVar = {"exponent": Shape(np.float64, 1)}
    followers = ("transitions", "cells")

    def fit(self, executor: Executor) -> Parameters:
        for name in self.followers:
            getattr(self, name)  # built now, so that the first answer is as quick as the rest
        return {"exponent": np.array([exponent_of_pairs(self.history, self.settings.bin_km)])}

    def score(self, query: Query, eligible: Filter) -> Scores:
        person, alpha = self.remember(self._person, query.user), self.settings.alpha
        places = eligible.places()
        temporal = temporal_votes(self.cells, person.weights, self.cells.slots.asked(query))
        spatial = self._spatials.get((query.user, self._origin(query)), lambda k: self.spatial(*k))
        spatial, temporal = alpha * minmax(spatial, places), (1 - alpha) * minmax(temporal, places)
        terms = {"spatial": spatial, "temporal": temporal, "orientation": person.orientation}
        return Scores(spatial + temporal, places, terms=terms)  # type: ignore[arg-type]

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        start = "your places before this hour" if query.horizon == "someday" else "where you are"
        when = " at this time" if query.hour is not None else ""
        phrases = {
            "spatial": f"the kind of area that people go on to from {start}",
            "temporal": f"people with days like yours go here{when}",
        }
        return leading_terms(terms, phrases)

    def profile(self, user: int) -> dict[str, Any]:
        history, weighted = self.history, self._leanings(user)
        pairs = label_pairs(history, history.rows_of(user), self.settings.familiar_rule)
        columns = (column[pairs.familiar].tolist() for column in pairs[1:4])
        familiar = [
            {"place": history.places.ids.texts[place], "visits": visits, "days": days}
            for place, visits, days in zip(*columns, strict=True)
        ]
        return {
            "orientation": self.orientation(user),
            "simple_orientation": self._simple_orientation(user),
            "weighted_orientation": weighted.orientation,
            "familiar_leaning": weighted.familiar,
            "unfamiliar_leaning": weighted.unfamiliar,
            "familiar_places": sorted(familiar, key=lambda one: (-one["visits"], one["place"])),
        }

    def orientation(self, user: int) -> float:
        """From -1, for a user who only explores, to 1, for one who only returns."""
        if not self.settings.weighted:
            return self._simple_orientation(user)
        return min(max(self._leanings(user).orientation, -1.0), 1.0)

    def spatial(self, user: int, origin: int) -> Floats:
        """Every place's spatial score, before it is scaled."""
        entry, person = self.settings.orientation, self.remember(self._person, user)
        familiar_share = (1 + person.orientation) / 2 if entry == "mixture" else 0.0
        beta = self.settings.beta
        scores = next_places(self.transitions, person.steps, origin, familiar_share, beta)
        if entry == "affinity":
            scores *= 1 + person.orientation * self._place_orientations
        return scores

    @cached_property
    def transitions(self) -> Transitions:
        return Transitions(self.history, self.settings)

    @cached_property
    def cells(self) -> Cells:
        slots = Slots.on(self.history.clock, self.settings.slot_hours, self.settings.weekends)
        return Cells(self.history, slots)

    @cached_property
    def _spatials(self) -> BoundedCache[tuple[int, int], Floats]:
        """By user and origin, which a user's next slot often shares."""
        return BoundedCache(lambda scores: scores.nbytes)

    @property
    def _familiar(self) -> Bools:
        """The label of each row."""
        return self.transitions.moves.familiar

    @cached_property
    def _place_orientations(self) -> Floats:
        history = self.history
        familiar = np.bincount(history.index.place[self._familiar], minlength=history.n_places)
        return simple_orientation.py_func(familiar, history.checkins)  # type: ignore[attr-defined,no-any-return]

    @cached_property
    def _familiar_visitors(self) -> Ints:
        index = self.history.index
        return np.bincount(
            index.place[self._familiar & index.first], minlength=self.history.n_places
        )

    def _person(self, user: int) -> Person:
        orientation = 0.0 if self.settings.orientation == "none" else self.orientation(user)
        steps = self.transitions.moves.made(self.history.rows_of(user))
        return Person(orientation, steps, temporal_weights(self.cells, user))

    def _simple_orientation(self, user: int) -> float:
        familiar = self._familiar[self.history.rows_of(user)]
        return float(simple_orientation(int(familiar.sum()), len(familiar)))

    def _leanings(self, user: int) -> Leanings:
        history, settings = self.history, self.settings
        scores = visiting_scores(history, user, settings, self.parameters["exponent"][0])
        familiar = self._familiar[history.index.firsts_by_user.of(user)]
        if not settings.tfidf:
            return leanings(scores, familiar)
        own = history.places_of(user)
        strength = rarity(familiar, self._familiar_visitors[own], history.visitors[own])
        return leanings(scores, familiar, strength)

    def _origin(self, query: Query) -> int:
        """The place that the user moves on from."""
        places = self.history.places
        if query.sets_out:
            if query.is_at_place(self.history):
                return query.place
            distances = np.where(places.located, km_from(query.point, places.points), np.inf)
            nearest = np.flatnonzero(distances == distances.min())
            return int(nearest[places.ids.keys[nearest].argmin()])
        if query.hour is None and query.place >= 0:
            return query.place
        hours = self.cells.slots.hours
        start = 0 if query.hour is None else int(query.hour) // hours * hours
        return int(self.remember(self._places_before, query.user)[start])

    def _places_before(self, user: int) -> Ints:
        """For each hour, the place of the user's check-in whose hour most closely precedes it."""
        index, latest_first = self.history.index, self.history.rows_of(user)[::-1]
        earlier = (np.arange(24)[:, None] - 1 - index.local[latest_first] // HOUR) % 24
        places: Ints = index.place[latest_first[earlier.argmin(axis=1)]]
        return places
