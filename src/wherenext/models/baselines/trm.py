from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled
from wherenext.executor import Executor
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts.learned import Learned, switch
from wherenext.models.parts.plane import flattened
from wherenext.models.parts.topic_fitting import fit_topics
from wherenext.models.parts.topic_sampler import log_betas, log_normals, relative, share_of_day
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import Settings, setting


def _prior(default: float, text: str) -> float:
    search = default / 10, default * 10
    return setting(default=default, help=text, ge=1e-6, le=1e6, search=search, log=True)


class TrmSettings(Settings):
    topics: int = setting(default=200, help="Topics.", ge=1, le=500, search=[20, 40, 100, 200])
    regions: int = setting(default=30, help="Regions.", ge=1, le=200, search=[3, 10, 30, 60])
    sweeps: int = setting(default=60, help="Sweeps of the Gibbs sampler.", ge=1, le=2000)
    user_prior: float = _prior(0.5, "Check-ins' worth of prior on a user's topics and regions.")
    word_prior: float = _prior(0.01, "Prior on each word of a topic (beta).")
    place_prior: float = _prior(0.01, "Prior on each place of a topic in a region (tau).")
    time: bool = switch("the time of day")


class Trm(Learned):
    """A topic model: a check-in has a topic, with its words and hours, and a region of the map."""

    name = "trm"
    source = "after Yin, Cui, Zhou, Wang, Huang and Sadiq, ACM TOIS 2016"
    needs = "time of day, coordinates; categories if any"
    version = 2
    settings_type = TrmSettings
    presets: ClassVar = {
        "paper": {
            "topics": 40,
            "regions": 30,
            "sweeps": 200,
            "user_prior": 50.0,
            "word_prior": 0.01,
            "place_prior": 0.01,
        }
    }
    shapes: ClassVar = {
        "axes": Shape(np.float64, 3, 3),
        "user_topic": Shape(np.float64, "users", "topics"),
        "user_region": Shape(np.float64, "users", "regions"),
        "region_share": Shape(np.float64, "regions"),
        "topic_time": Shape(np.float64, "topics", 2, check=lambda b: (b > 0) & (b < 1e15)),
        "region_site": Shape(np.float64, "regions", 5),
        "kind_topic": Shape(np.float64, "kinds", "topics"),
        "kind_of_place": Shape(np.int32, "places", below="kinds"),
        "topic_region": Shape(np.float64, "topics", "regions"),
        # The cells of place, topic and region that have check-ins.
        "cell_place": Shape(np.int32, "cells", below="places", owner=True),
        "cell_topic": Shape(np.int32, "cells", below="topics"),
        "cell_region": Shape(np.int32, "cells", below="regions"),
        "cell_visits": Shape(np.int32, "cells"),
    }

    def fit(self, executor: Executor) -> Parameters:
        timed = self.settings.time and self.history.clock.time_of_day
        return fit_topics(self.history, self.settings, self.settings.sweeps, timed, self.seed)

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        learned, topics = self.parameters, self.row("user_topic", query.user)
        if topics is None:
            return None
        if query.hour is not None:
            time = share_of_day(np.array([query.hour]))
            topics = topics * relative(log_betas(time, learned["topic_time"]))[0]
        regions = learned["user_region"][query.user]
        if query.sets_out:
            here = flattened(np.array([query.point]), learned["axes"])
            regions = (
                learned["region_share"] * relative(log_normals(here, learned["region_site"]))[0]
            )
        regions = regions / regions.sum()
        weights = np.outer(topics / topics.sum(), regions) / learned["topic_region"]
        unseen = self.settings.place_prior * np.einsum("kt,tr->kr", learned["kind_topic"], weights)
        cells = tuple(learned[f"cell_{name}"] for name in ("place", "topic", "region", "visits"))
        kinds = learned["kind_of_place"], learned["kind_topic"]
        values = _mixture(self._siting, *kinds, weights, unseen, *cells)
        if not query.explain:
            return Scores(values)
        density = np.einsum("pr,r->p", self._siting, regions)
        terms = {"region": density, "topic": values / np.maximum(density, 1e-300)}
        return Scores(values, terms=terms)

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        when = "" if query.hour is None or not self.settings.time else " at this hour"
        where = "this part of the map" if query.sets_out else "your parts of the map"
        return f"it fits your interests{when}, for {where}"

    @cached_property
    def _siting(self) -> Floats:
        """Each region's density at each place."""
        points = self.history.places.points[: len(self.parameters["kind_of_place"])]
        flat = flattened(points, self.parameters["axes"])
        # The floor keeps far places in order, and their products clear of slow subnormal numbers.
        return np.exp(np.maximum(log_normals(flat, self.parameters["region_site"]), -200))


@compiled(reorder=True)
def _mixture(
    siting: Floats,
    kind: Ints,
    kind_topic: Floats,
    weights: Floats,
    unseen: Floats,
    places: Ints,
    topics: Ints,
    regions: Ints,
    visits: Ints,
) -> Floats:
    """The sum over topics and regions: the prior's part by kind, then the cells with check-ins."""
    values = np.empty(len(siting))
    for place in range(len(siting)):
        total = 0.0
        for region in range(siting.shape[1]):
            total += siting[place, region] * unseen[kind[place], region]
        values[place] = total
    for cell in range(len(places)):
        place, topic, region = places[cell], topics[cell], regions[cell]
        fit = weights[topic, region] * kind_topic[kind[place], topic] * siting[place, region]
        values[place] += visits[cell] * fit
    return values
