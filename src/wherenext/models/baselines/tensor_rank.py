from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from wherenext.arrays import Array, Floats, Ints
from wherenext.data.checkins import Clock
from wherenext.data.distance import km_from
from wherenext.data.units import HOUR
from wherenext.executor import Executor
from wherenext.history.index import Index
from wherenext.history.times import weekday_of
from wherenext.models import wording
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts import bpr, learned
from wherenext.models.parts.factorisation import count_cells
from wherenext.models.parts.kinds import KIND_SHAPES, find_kinds, kind_name, kind_of, level_of
from wherenext.models.parts.learned import Learned, moves_on, summed
from wherenext.models.parts.sampling import any_other
from wherenext.models.parts.sessions import moves
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import Settings, setting

_SLOTS = 48
_HITS_ROUNDS, _SETTLED, _LEAST_AUTHORITY = 50, 1e-8, 1e-12


class TensorRankSettings(Settings):
    factors: int = learned.factors_of(32)
    epochs: int = learned.epochs_of(30)
    rate: float = learned.rate_of(0.02)
    decay: float = learned.decay_of(0.002)
    negatives: int = learned.negatives_of(5)
    spread: float = learned.spread_of(0.01)
    level: int = level_of(3)
    restart: float = setting(
        default=0.9,
        help="Share of authority that goes by check-ins in each round of HITS. With none, a place "
        "off its category's main cluster of users gets nothing.",
        ge=0,
        le=1,
        search=(0, 1),
    )
    transition: bool = learned.switch("the current category")
    time: bool = learned.switch("the hour and kind of day")
    distance: bool = learned.switch("the distance from the current position")


class TensorRank(Learned):
    """A tensor of user, time and last category ranks categories; HITS and distance, their places.

    Where the data has no categories, the tensor ranks the places themselves.
    """

    name = "tensor-rank"
    source = "after Li, Jiang, Hong and Liao, ACM TOIS 2017"
    needs = "order, time, coordinates; categories if any"
    settings_type = TensorRankSettings
    presets: ClassVar = {
        "paper": {"factors": 32, "epochs": 30, "rate": 0.01, "decay": 0.001, "restart": 0.0}
    }
    shapes: ClassVar = KIND_SHAPES | {
        "user": Shape(np.float32, "users", "factors"),
        "time": Shape(np.float32, _SLOTS, "factors"),
        "origin": Shape(np.float32, "kinds", "factors"),
        "kind": Shape(np.float32, 3, "kinds", "factors"),
        "authority": Shape(np.float64, "places"),
    }
    phrases = wording.OF_TERMS
    serves_strangers = True

    def fit(self, executor: Executor) -> Parameters:
        history, index, settings = self.history, self.history.index, self.settings
        kinds = find_kinds(history, settings.level)
        if len(kinds["category_of_kind"]) == 1:
            kinds["kind_of_place"] = np.arange(history.n_places, dtype=np.int32)
            kinds["category_of_kind"] = np.full(history.n_places, -1, np.int32)
            kinds["kind_of_category"][:] = -1
        kind, n_kinds = kinds["kind_of_place"], len(kinds["category_of_kind"])
        rows, before = moves(index)
        weights = settings.transition * fading(index.utc[rows] - index.utc[before])
        terms = [
            bpr.Term(history.n_users, index.user[rows]),
            bpr.Term(_SLOTS, _slots(index.local[rows], history.clock), float(settings.time)),
            bpr.Term(n_kinds, kind[index.place[before]], weights),
        ]
        targets, negatives = kind[index.place[rows]], any_other(n_kinds, len(rows))
        (user, time, origin), vectors = bpr.train(
            terms, targets, negatives, n_kinds, settings, self.seed
        )
        tensor = {"user": user, "time": time, "origin": origin, "kind": vectors}
        return kinds | tensor | {"authority": authorities(index, kind, settings.restart)}

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        terms, kind = self._tensor_terms(query), self.parameters["kind_of_place"]
        if not terms or not self._has_categories:
            return summed(terms)
        logits = sum(terms.values())
        chances = np.exp(logits - np.max(logits))
        weights = self.parameters["authority"] + _LEAST_AUTHORITY
        if self.settings.distance and query.sets_out:
            weights /= 1 + km_from(query.point, self.history.places.points[: len(kind)])
        chance, within = (chances / chances.sum())[kind], weights / np.bincount(kind, weights)[kind]
        return Scores(chance * within, terms={"category": chance, "within_category": within})

    @property
    def _has_categories(self) -> bool:
        return bool(self.parameters["category_of_kind"][-1] >= 0)

    def _tensor_terms(self, query: Query) -> dict[str, Floats]:
        user, time, origin = self.row("user", query.user), None, None
        if self.settings.transition and moves_on(query):
            origin = self.row("origin", kind_of(self.parameters, self.history, query.place))
        if user is None and origin is None:
            return {}
        if origin is not None:
            origin = origin * np.float32(fading(query.gap or 0))
        if self.settings.time and query.timed:
            time = self.row("time", _slots(np.array([query.local]), self.history.clock).item())
        contexts = {"taste": user, "time": time, "transition": origin}
        return learned.products(contexts, self.parameters["kind"])

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        if not self._has_categories:
            return super().reason(query, place, terms)
        name, share = kind_name(self.parameters, self.history, place), terms["within_category"]
        return f"{name} is a {terms['category']:.0%} chance for you, and {share:.0%} of it is here"


def fading(gap: Any) -> Any:
    """The weight of the last category, which halves in the first six hours."""
    return 1 / (1 + gap / (6 * HOUR))


def _slots(local: Ints, clock: Clock) -> Ints:
    weekend = clock.calendar & (weekday_of(local) >= 5)
    slots: Ints = 24 * weekend + clock.time_of_day * (local // HOUR % 24)
    return slots


def authorities(index: Index, kind: Ints, restart: float) -> Floats:
    """HITS between users and places, within each kind. A kind's authorities sum to 1."""
    user, place, times = count_cells(index.user, index.place)
    _, hub = np.unique(user * len(kind) + kind[place], return_inverse=True)

    def shares(weights: Array) -> Array:
        votes = np.bincount(place, weights, len(kind))
        return np.asarray(votes / np.maximum(np.bincount(kind, votes), 1e-300)[kind])

    authority = popularity = shares(times)
    for _ in range(_HITS_ROUNDS):
        last, hubs = authority, np.bincount(hub, times * authority[place])
        authority = restart * popularity + (1 - restart) * shares(times * hubs[hub])
        if np.abs(authority - last).max() < _SETTLED:
            break
    return authority
