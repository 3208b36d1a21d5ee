"""One query's list on integer ids."""

from dataclasses import dataclass

import numpy as np

from wherenext.arrays import Bools, Floats, Ints
from wherenext.compiled import compiled
from wherenext.data.distance import km, point_of
from wherenext.models.eligibility import NO_PLACES, Filter, contains
from wherenext.models.query import Query
from wherenext.models.scorer import Scorer, Scores
from wherenext.recommender.fallback import Fallback
from wherenext.recommender.ranking import best

Explanation = tuple[str, dict[str, float]]


@dataclass(slots=True)
class Answer:
    places: Ints
    scores: Floats
    distances: Floats
    visited: Bools
    fallback: Bools
    explanations: list[Explanation] | None


def consult(scorer: Scorer, query: Query, eligible: Filter) -> Scores | None:
    if query.n and (query.user >= 0 or scorer.serves_strangers):
        return scorer.score(query, eligible)
    return None


def answer(scorer: Scorer, query: Query, eligible: Filter, given: Scores | None) -> Answer:
    """The list from what `consult` has given, filled up by the fallback where it is short."""
    places, scores, explanations = _ranked(scorer, query, eligible, given, query.n)
    own = len(places)
    if own < query.n:
        rest = eligible._replace(excluded=np.union1d(eligible.excluded, places))
        fallback = Fallback(scorer.history, None, scorer.seed)
        more, more_scores, more_explanations = _ranked(
            fallback, query, rest, fallback.score(query, rest), query.n - own
        )
        if own:  # the two scales have nothing in common, and scores must not rise down the list
            more_scores = np.full(len(more), min(0.0, scores[-1]))
        places, scores = np.append(places, more), np.append(scores, more_scores)
        explanations += more_explanations
    distances = np.empty(len(places))
    visited, fell_back = np.empty(len(places), np.bool_), np.ones(len(places), np.bool_)
    if query.user >= 0:
        fell_back[:own] = False
    _locate(eligible, places, distances, visited)
    return Answer(
        places, scores, distances, visited, fell_back, explanations if query.explain else None
    )


def _ranked(
    scorer: Scorer, query: Query, eligible: Filter, scores: Scores | None, n: int
) -> tuple[Ints, Floats, list[Explanation]]:
    if scores is None:
        return NO_PLACES, np.zeros(0), []
    positions = best(scores, eligible, n, scorer.history.places.ids.keys, scorer.seed)
    places = positions if scores.places is None else np.asarray(scores.places)[positions]
    values = np.asarray(scores.values)[positions].astype(np.float64, copy=False)
    explanations = []
    if query.explain:
        given = scores.terms or {"score": scores.values}
        for place, position in zip(places.tolist(), positions.tolist(), strict=True):
            terms = {
                name: float(np.asarray(term)[position] if np.ndim(term) else term)
                for name, term in given.items()
            }
            explanations.append((scorer.reason(query, place, terms), terms))
    return places.astype(np.int32, copy=False), values, explanations


@compiled(allocates=False)
def _locate(eligible: Filter, places: Ints, distances: Floats, visited: Bools) -> None:
    for index in range(len(places)):
        distances[index] = km(eligible.centre, point_of(eligible.points, places[index]))
        visited[index] = contains(eligible.own, places[index])
