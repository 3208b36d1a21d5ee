from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np

from wherenext.arrays import Bools, Floats, Ints
from wherenext.executor import Executor
from wherenext.models.baselines.fpmc import Fpmc, FpmcSettings
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts.learned import summed
from wherenext.models.parts.plane import axes_at_centre, flattened
from wherenext.models.parts.sampling import Negatives, every, sets_by
from wherenext.models.parts.sessions import moves
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import setting

_ROW = 1 << 32  # a square's number is its column plus its row times this
_AROUND = np.array([row * _ROW + column for row in (-1, 0, 1) for column in (-1, 0, 1)])


class FpmcLrSettings(FpmcSettings):
    square_km: float = setting(
        default=20.0, help="Side of a square.", ge=0.01, le=50_000, search=(1, 40), log=True
    )


class FpmcLr(Fpmc):
    """FPMC within a locality: the current square of the map and the eight around it."""

    name = "fpmc-lr"
    source = "after Cheng, Yang, Lyu and King, IJCAI 2013"
    needs = "order, coordinates"
    version = 2
    settings_type = FpmcLrSettings
    presets: ClassVar = {"paper": {**Fpmc.presets["paper"], "square_km": 40.0, "basket_hours": 6.0}}
    shapes: ClassVar = Fpmc.shapes | {"axes": Shape(np.float64, 3, 3)}

    def fit(self, executor: Executor) -> Parameters:
        index, points = self.history.index, self.history.places.points
        axes = axes_at_centre(points[self.history.places.located])
        squares = self._squares_of(points, axes)
        rows, before = moves(index)
        origins = squares[index.place[before]]
        local = _adjoining(squares[index.place[rows]], origins)
        reached, places = (squares[:, None] + _AROUND).ravel(), np.arange(len(squares))
        pool = sets_by(reached, places.repeat(len(_AROUND)), origins[local])
        # A place with no neighbour is set against the whole map.
        alone, end = pool.end - pool.start < 2, len(pool.items)
        pool.start[alone], pool.end[alone] = end, end + len(places)
        pool = pool._replace(items=np.append(pool.items, places).astype(np.int32))
        negatives = Negatives(pool, every(0, len(alone)))
        return self._train(rows[local], negatives) | {"axes": axes}

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        terms = self._terms(query)
        if terms and query.sets_out:
            here = self._squares_of(np.array(query.point), self.parameters["axes"])
            lift = 1 + sum(float(np.ptp(term)) for term in terms.values())
            terms["locality"] = np.where(_adjoining(self._squares, here), lift, 0.0)
        return summed(terms)

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        nearby = "in your part of the map; " if terms.get("locality") else ""
        return nearby + super().reason(query, place, terms)

    @cached_property
    def _squares(self) -> Ints:
        points = self.history.places.points[: len(self.parameters["origin"])]
        return self._squares_of(points, self.parameters["axes"])

    def _squares_of(self, points: Floats, axes: Floats) -> Ints:
        cells = np.floor(flattened(points, axes) / self.settings.square_km).astype(np.int64)
        squares: Ints = cells[..., 0] + cells[..., 1] * _ROW
        return squares


def _adjoining(squares: Ints, others: Ints) -> Bools:
    apart = np.abs(squares - others)
    adjoining: Bools = (apart <= 1) | (np.abs(apart - _ROW) <= 1)
    return adjoining
