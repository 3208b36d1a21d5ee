from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.data.distance import km_from
from wherenext.errors import InputError, require_extra
from wherenext.executor import Executor
from wherenext.models.cache import BoundedCache
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts import learned
from wherenext.models.parts.learned import Learned
from wherenext.models.parts.recurrent import Bins, advance
from wherenext.models.parts.vectors import dots
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import Settings, setting

_MOST_BINS = 10_000
_BLOCK = 2048


class Distance2PreSettings(Settings):
    factors: int = learned.factors_of(64)
    epochs: int = learned.epochs_of(10)
    rate: float = learned.rate_of(0.3)
    decay: float = learned.decay_of(0.01)
    negatives: int = learned.negatives_of(5)
    spread: float = learned.spread_of(0.1)
    unvisited_negatives: bool = learned.unvisited_negatives_of(False)
    optimiser: Literal["adagrad", "sgd"] = setting(default="adagrad", help="How to take a step.")
    window: int = setting(
        default=20, help="Check-ins that a gradient runs back through.", ge=1, le=100_000
    )
    batch: int = setting(default=64, help="Windows in a step.", ge=1, le=4096)
    bin_km: float = setting(
        default=0.1,
        help="Width of a bin of distance.",
        ge=0.001,
        le=20_000,
        search=[0.1, 0.25, 0.5],
    )
    most_km: float = setting(
        default=20.0, help="Longer moves share one bin.", gt=0, le=20_100, search=[5.0, 20.0, 40.0]
    )
    fusion: Literal["nonlinear", "linear"] = setting(
        default="linear",
        help="How the sequence's term and the distance's make a score.",
        search=["nonlinear", "linear"],
    )
    distance: bool = learned.switch("distances; without them it is a plain GRU")


class Walk(NamedTuple):
    """The network after a user's first rows."""

    steps: int
    last_row: int
    state: Floats
    total: Floats
    """Of the states so far."""


class Distance2Pre(Learned):
    """A GRU over a user's places and step lengths predicts the next place and how far it is."""

    name = "distance2pre"
    source = "Cui, Tang, Wu and Wang, PAKDD 2019"
    needs = "order, coordinates; the [neural] extra to fit"
    settings_type = Distance2PreSettings
    presets: ClassVar = {
        "paper": {
            "factors": 20,
            "epochs": 100,
            "rate": 0.01,
            "decay": 0.001,
            "negatives": 1,
            "spread": 0.5,
            "unvisited_negatives": True,
            "optimiser": "sgd",
            "window": 100_000,
            "batch": 1,
            "bin_km": 0.1,
            "most_km": 20.0,
            "fusion": "nonlinear",
        }
    }
    shapes: ClassVar = {
        "place": Shape(np.float32, "places", "factors"),
        "bin": Shape(np.float32, "bins", "factors"),
        # By gate (update, reset, candidate), then what it reads (place, bin, state).
        "gate": Shape(np.float32, 3, 3, "factors", "factors"),
        "gate_bias": Shape(np.float32, 3, "factors"),
        "reach": Shape(np.float32, "bins", "factors"),
        "reach_bias": Shape(np.float32, "bins"),
        "fusion": Shape(np.float32, 3, "factors"),
        "distance_weight": Shape(np.float32, 1),
    }
    phrases: ClassVar = {
        "sequence": "it follows on from where you have been",
        "distance": "it is about as far as you tend to go",
    }
    serves_strangers = True

    def fit(self, executor: Executor) -> Parameters:
        settings = self.settings
        if settings.most_km > _MOST_BINS * settings.bin_km:
            raise InputError(f"most_km may be at most {_MOST_BINS:,} times bin_km. Widen the bins.")
        require_extra("torch", "neural")
        from wherenext.models.parts.recurrent_training import train

        last = int(settings.most_km / settings.bin_km + 1e-9) if settings.distance else 0
        return train(self.history, Bins(settings.bin_km, last), settings, self.seed)

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        state, weights = self._state(query), self.parameters
        if state is None:
            return None
        sequence = dots(weights["place"], state)
        distance = np.zeros(len(sequence))
        if query.sets_out:
            liking = np.logaddexp(0, dots(weights["reach"], state) + weights["reach_bias"])
            liking[-1] = 0
            points = self.history.places.points[: len(sequence)]
            distance = liking[self._bins.of(km_from(query.point, points))]
        if self.settings.fusion == "linear":
            distance *= weights["distance_weight"]
            return Scores(sequence + distance, terms={"sequence": sequence, "distance": distance})
        values = _fused(weights["fusion"], sequence, distance)
        alone = _fused(weights["fusion"], sequence, 0 * distance) if query.explain else values
        return Scores(
            values, second=sequence, terms={"sequence": alone, "distance": values - alone}
        )

    @property
    def _bins(self) -> Bins:
        return Bins(self.settings.bin_km, len(self.parameters["bin"]) - 1)

    @cached_property
    def _walks(self) -> BoundedCache[int, Walk]:
        return BoundedCache(lambda walk: 300 + 2 * walk.state.nbytes)

    def _state(self, query: Query) -> Floats | None:
        """After the current check-in; for some day, the mean over all of the user's."""
        rows = self.history.rows_of(query.user) if query.user >= 0 else query.recent.place[:0]
        if query.horizon == "someday":
            return self._walk(query.user, rows).total / len(rows) if len(rows) else None
        if query.place < 0:
            return None
        walk = self._walk(query.user, rows[: query.past])
        return self._further(walk, query.recent.place)[0] if len(query.recent.place) else walk.state

    def _walk(self, user: int, rows: Ints) -> Walk:
        """Go on from the user's last walk, unless a late row has shifted the rows that it took."""
        walk = self._walks.pop(user)
        if walk is None or walk.steps > len(rows) or rows[walk.steps - 1] != walk.last_row:
            walk = Walk(0, -1, *np.zeros((2, self.settings.factors), np.float32))
        if walk.steps < len(rows):
            places = self.history.index.place[rows[walk.steps :]]
            walk = Walk(len(rows), int(rows[-1]), *self._further(walk, places))
        if walk.steps:
            self._walks.put(user, walk)
        return walk

    def _further(self, walk: Walk, places: Ints) -> tuple[Floats, Floats]:
        before = self.history.index.place[walk.last_row] if walk.steps else -1
        bins = self._bins.between(
            self.history.places.points, np.append(before, places[:-1]), places
        )
        state, total = walk.state.copy(), walk.total.copy()
        weights = (self.parameters[name] for name in ("place", "bin", "gate", "gate_bias"))
        advance(places, bins, state, total, *weights)
        return state, total


def _fused(fusion: Floats, sequence: Floats, distance: Floats) -> Floats:
    """In blocks that stay in the processor's cache."""
    values, both = np.empty(len(sequence)), np.stack([sequence, distance]).astype(np.float32)
    for start in range(0, len(values), _BLOCK):
        a, g = both[:, start : start + _BLOCK]
        hidden = np.tanh(fusion[1, :, None] * a + fusion[2, :, None] * g)
        values[start : start + _BLOCK] = np.einsum("f,fp->p", fusion[0], hidden)
    return values
