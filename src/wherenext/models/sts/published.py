"""STS as published: a distance score times a category's share."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.data.distance import km_from
from wherenext.errors import InputError
from wherenext.executor import Executor
from wherenext.gp.kernel import NOISE, SIGNAL, WEIGHTS
from wherenext.gp.posterior import Posterior
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape, not_negative
from wherenext.models.query import Query, Visits
from wherenext.models.scorer import Scores
from wherenext.models.settings import setting
from wherenext.models.sts import reasons
from wherenext.models.sts.base import ProcessScorer, ProcessSettings
from wherenext.models.sts.cells import COUNTED, EVERYONE, cell_shares
from wherenext.models.sts.displacement import INPUTS, ROW_WIDTH, Process, metres
from wherenext.models.sts.moves import Moves, moves_of, next_move, origin_of, visits_of

Z_90 = 1.645


class StsSettings(ProcessSettings):
    root: float = setting(
        default=8.0,
        help="The distance score is the error in metres to the power of -1/root.",
        ge=0.1,
        le=1000,
        search=(1, 20),
    )
    inputs: tuple[Literal["hour", "weekday", "gap", "timestamp"], ...] = setting(
        default=("hour", "weekday", "gap", "timestamp"),
        help="The readings of time that predict the displacement; with none, it is the mean.",
    )
    category_level: Literal[1, 2] = setting(
        default=2, help="The depth in the category tree; 1 is the top.", search=[1, 2]
    )
    signals: Literal["both", "distance", "category"] = setting(
        default="both", help="Score by both signals, by distance alone or by category alone."
    )
    fusion: Literal["product", "sum"] = setting(
        default="product", help="How the two scores combine.", search=["product", "sum"]
    )
    distance_weight: float = setting(
        default=0.5, help="The distance score's part of a sum.", ge=0, le=1
    )
    optimizer: Literal["lbfgs", "sgd"] = setting(
        default="lbfgs", help="L-BFGS on standardised data, or the paper's gradient descent."
    )


class Sts(ProcessScorer):
    """Places at the distance that a Gaussian process predicts, in the categories of that hour."""

    name = "sts"
    source = "STS: Spatial-Temporal-Semantic Personalized Location Recommendation (2020)"
    needs = "times, positions; categories if there are any"
    fits_on_cluster = True
    settings: StsSettings
    settings_type = StsSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {"optimizer": "sgd"},
        "c1": {"category_level": 1},
        "c2": {"category_level": 2},
        "nc": {"signals": "distance"},
        "c": {"signals": "category"},
    }
    shapes: ClassVar[Mapping[str, Shape]] = {
        "users": Shape(np.float64, "users", ROW_WIDTH, check=not_negative),
        "population": Shape(np.float64, ROW_WIDTH, check=not_negative),
    }

    def fit(self, executor: Executor) -> Parameters:
        from wherenext.models.sts.fit_published import fit_processes  # loads LAPACK

        settings, clock = self.settings, self.history.clock
        if settings.signals == "category" and not self.has_categories:
            raise InputError("signals='category' needs categories, and these check-ins have none.")
        told = {"hour": clock.time_of_day, "weekday": clock.calendar, "timestamp": clock.calendar}
        used = np.array([name in settings.inputs and told.get(name, True) for name in INPUTS])
        return fit_processes(self.history, used, settings.optimizer, settings.exact_limit, executor)

    def score(self, query: Query, eligible: Filter) -> Scores:
        settings = self.settings
        visits = visits_of(self.history, query.user, query.recent)
        if settings.signals == "category":
            shares, terms = self._category_scores(query, visits)
            return Scores(shares, terms=terms)
        nearness, terms = self._distance_scores(query, visits)
        if settings.signals == "distance" or not self.has_categories:
            return Scores(nearness, terms=terms)
        shares, more_terms = self._category_scores(query, visits)
        if settings.fusion == "product":
            values = nearness * shares
        else:
            values = settings.distance_weight * nearness + (1 - settings.distance_weight) * shares
        return Scores(values, second=nearness, terms=terms | more_terms)

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        parts = []
        if "distance_score" in terms:
            parts.append(reasons.distance_reason(terms, query.sets_out))
        if "category_share" in terms:
            counted = COUNTED[int(terms["back_off"])]
            parts.append(
                reasons.share_reason(self.kind_name(place), terms["category_share"], counted)
            )
        return "; ".join(parts)

    def profile(self, user: int) -> dict[str, Any]:
        process = self._process(user)
        moves = moves_of(visits_of(self.history, user), self.history.places.points)
        return {
            "mean_displacement_km": process.mean / 1000,
            "scale_km": process.scale / 1000,
            "weights": dict(zip(INPUTS, process.kernel[WEIGHTS:].tolist(), strict=True)),
            "input_scales": dict(zip(INPUTS, process.units.tolist(), strict=True)),
            "signal": process.kernel.item(SIGNAL),
            "noise": process.kernel.item(NOISE),
            "log_likelihood": self._conditioned(user, process, moves).log_likelihood(),
        }

    @cached_property
    def kind_of_category(self) -> Ints:
        return self.kinds_at_level(self.settings.category_level)

    def _process(self, user: int) -> Process:
        return Process.from_row(self.parameters_of(user))

    def _conditioned(self, user: int, process: Process, moves: Moves) -> Posterior:
        return self.posterior(user, process.kernel, process.inputs(moves), process.targets(moves))

    def _predict(self, query: Query, moves: Moves) -> tuple[float, float]:
        """The mean and the standard deviation of the next displacement, in metres."""
        process, ahead = self._process(query.user), next_move(query)
        if ahead is None or not self.settings.inputs:
            return float(metres(moves).mean()) if len(moves.km) else process.mean, process.scale
        posterior = self._conditioned(query.user, process, moves)
        return process.in_metres(*posterior.predict(process.inputs(ahead)[:, 0]))

    def _distance_scores(self, query: Query, visits: Visits) -> tuple[Floats, dict[str, Any]]:
        points = self.history.places.points
        mean, deviation = self._predict(query, moves_of(visits, points))
        km = km_from(origin_of(query, visits, points), points)
        error = np.abs(km * 1000 - max(mean, 0))
        scores = np.maximum(error, 1) ** (-1 / self.settings.root)
        interval = ((mean + z * deviation) / 1000 for z in (0, -Z_90, Z_90))
        terms = {"distance_km": km, "distance_score": scores}
        return scores, reasons.prediction_terms(*interval) | terms

    def _category_scores(self, query: Query, visits: Visits) -> tuple[Floats, dict[str, Any]]:
        count = len(self.kind_of_category)
        kinds = self.kinds(visits.place)
        if (kinds < count - 1).any():
            shares, back_off = cell_shares(kinds, visits.local, count, query)
        else:
            everyone = self.hourly_kinds.sum(axis=0)
            shares, back_off = everyone / everyone.sum(), EVERYONE
        shares = shares[self.kinds()]
        return shares, {"category_share": shares, "back_off": back_off}
