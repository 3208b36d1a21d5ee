"""STS with a whole distribution over distance, smoothed categories, and a chance of staying put."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled
from wherenext.data.distance import Point, km, point_of
from wherenext.executor import Executor
from wherenext.gp.kernel import NOISE, SIGNAL, WEIGHTS
from wherenext.models.eligibility import Filter, make_filter
from wherenext.models.parameters import Parameters, Shape, not_negative
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import setting
from wherenext.models.sts import log_distance, reasons, staying
from wherenext.models.sts.base import ProcessScorer, ProcessSettings
from wherenext.models.sts.log_distance import FLOOR_KM, inputs_and_targets, log_density, to_km
from wherenext.models.sts.moves import Moves, moves_of, next_move, origin_of, visits_of
from wherenext.models.sts.smoothing import smoothed_shares

T_90 = 1.943  # for Student's t with `log_distance.TAIL` degrees of freedom
USUAL_SHARE = 0.25  # the category share at which the chance of staying is the user's plain rate
KERNEL_SIZE = WEIGHTS + log_distance.N_INPUTS


class StsPlusSettings(ProcessSettings):
    shrinkage: float = setting(
        default=2.0,
        help="How firmly a user's log hyperparameters are held to the population's.",
        ge=0,
        le=1e6,
        search=(0.1, 30),
        log=True,
    )
    category_prior: float = setting(
        default=2.0,
        help="How many of the user's check-ins everyone's category shares are worth.",
        ge=1e-6,
        le=1e6,
        search=(0.1, 30),
        log=True,
    )
    crowding: float = setting(
        default=0.8,
        help="How far a category's places divide its share between them: 0 not at all, 1 fully.",
        ge=0,
        le=1,
        search=(0, 1),
    )


class StsPlus(ProcessScorer):
    """Places by how likely their distance and category are at this time; it counts no visits."""

    name = "sts-plus"
    source = "The future work of the STS paper"
    needs = "times, positions; categories if there are any"
    fits_on_cluster = True
    gives_probabilities = True
    settings: StsPlusSettings
    settings_type = StsPlusSettings
    shapes: ClassVar[Mapping[str, Shape]] = {
        "users": Shape(np.float64, "users", KERNEL_SIZE, check=not_negative),
        "population": Shape(np.float64, KERNEL_SIZE, check=not_negative),
        "stay_rates": Shape(np.float64, staying.N_BANDS + 1),
    }

    def fit(self, executor: Executor) -> Parameters:
        from wherenext.models.sts.fit_plus import fit_kernels  # loads LAPACK

        settings = self.settings
        return fit_kernels(self.history, settings.shrinkage, settings.exact_limit, executor)

    def score(self, query: Query, eligible: Filter) -> Scores:
        history, points = self.history, self.history.places.points
        visits = visits_of(history, query.user, query.recent)
        moves = moves_of(visits, points)
        mean, variance = self._predict(query, moves)
        shares = smoothed_shares(
            *(self.kinds(visits.place), visits.local, self._top, self.hourly_kinds),
            *(self.settings.category_prior, query),
        )
        # Chances are spread over all that the user may be offered, so a filter changes no score.
        places = make_filter(history, eligible.own).places()
        kms, density = _densities(origin_of(query, visits, points), points, places, mean, variance)
        at_a_place = query.sets_out and query.is_at_place(history)
        here = places == (query.place if at_a_place else -1)
        density[here] = 0
        kinds = self.kinds(places)
        nearness = density * self._per_density(kinds, density, shares)[kinds]

        stay = self._stay_chance(query, moves, shares) if here.any() else 0.0
        values = (1 - stay) * shares[kinds] * nearness
        values[here] = stay
        if not query.explain:
            return Scores(values, places)
        interval = (to_km(mean + t * math.sqrt(variance)) for t in (0, -T_90, T_90))
        terms = {"distance_km": kms, "distance_score": nearness, "category_share": shares[kinds]}
        return Scores(
            values,
            places,
            terms={**reasons.prediction_terms(*interval), **terms, "stay_chance": stay},
        )

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        parts = [reasons.distance_reason(terms, query.sets_out)]
        if place == query.place and terms["stay_chance"]:
            chance = reasons.percent(terms["stay_chance"])
            parts = [f"you are here now, and the chance of staying is {chance}"]
        if kind := self.kind_name(place):
            visits = "your expected visits" + ("" if query.hour is None else " around this time")
            parts.append(reasons.share_reason(kind, terms["category_share"], visits))
        return "; ".join(parts)

    def profile(self, user: int) -> dict[str, Any]:
        kernel = self.parameters_of(user)
        moves = moves_of(visits_of(self.history, user), self.history.places.points)
        inputs, targets = inputs_and_targets(moves)
        return {
            "typical_displacement_km": to_km(log_distance.predict_untimed(kernel, targets)[0]),
            "stay_chance": staying.stay_chance(moves, None, self.parameters["stay_rates"]),
            "weights": {
                name: kernel.item(WEIGHTS + row) for name, row in log_distance.ROWS.items()
            },
            "signal": kernel.item(SIGNAL),
            "noise": kernel.item(NOISE),
            "log_likelihood": self.posterior(user, kernel, inputs, targets).log_likelihood(),
        }

    @cached_property
    def _top(self) -> Ints:
        return self.kinds_at_level(1)

    def _predict(self, query: Query, moves: Moves) -> tuple[float, float]:
        kernel, ahead = self.parameters_of(query.user), next_move(query)
        inputs, targets = inputs_and_targets(moves)
        if ahead is None:
            return log_distance.predict_untimed(kernel, targets)
        posterior = self.posterior(query.user, kernel, inputs, targets)
        return posterior.predict(inputs_and_targets(ahead)[0][:, 0])

    def _per_density(self, kinds: Ints, density: Floats, shares: Floats) -> Floats:
        """For each kind, the factor on density that makes the chances of all moves sum to 1."""
        # Rounding hides the order of the sum, which is the order in which places arrived.
        totals = np.bincount(kinds, density, len(shares)).astype(np.float32).astype(np.float64)
        present, factors = totals > 0, np.zeros(len(shares))
        factors[present] = totals[present] ** -self.settings.crowding
        return factors / (math.fsum((shares * factors * totals)[present].tolist()) or 1.0)

    def _stay_chance(self, query: Query, moves: Moves, shares: Floats) -> float:
        rate = staying.stay_chance(moves, query.gap, self.parameters["stay_rates"])
        if not self.has_categories:
            return rate
        suited = rate * shares.item(self.kinds(np.array([query.place]))[0]) / USUAL_SHARE
        return suited / (suited + 1 - rate)


@compiled
def _densities(
    origin: Point, points: Floats, places: Ints, mean: float, variance: float
) -> tuple[Floats, Floats]:
    kms, density = np.empty(len(places)), np.empty(len(places))
    for index in range(len(places)):
        away = kms[index] = km(origin, point_of(points, places[index]))
        # Places thin out with distance, so fewer of them share a far ring than its area suggests.
        density[index] = math.exp(log_density(away, mean, variance)) * math.sqrt(away + FLOOR_KM)
    return kms, density
