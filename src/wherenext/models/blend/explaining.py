"""What each group of signals adds to a score, and the same in words."""

from collections.abc import Mapping

import numpy as np

from wherenext.arrays import Floats
from wherenext.data.distance import km
from wherenext.data.units import DAY, HOUR
from wherenext.history.history import History
from wherenext.history.times import weekday_of
from wherenext.models import wording
from wherenext.models.blend.heads import Head
from wherenext.models.blend.pad import POOL
from wherenext.models.blend.pipeline import FIRST_CUT, ROWS
from wherenext.models.query import Query

_IN_FIRST_CUT = {
    "votes": [POOL.vote],
    "habit": [POOL.visits, POOL.fade],
    "crowd": [POOL.moved, POOL.covisit, POOL.outing],
    "taste": [POOL.alike],
    "company": [POOL.company],
    "space": [POOL.here_km, POOL.home_km, POOL.area],
    "place": [POOL.visitors, POOL.checkins, POOL.at_hour, POOL.idle],
    "category": [POOL.kind_share, POOL.kind_hour],
}
_WORTH_SAYING = 0.15
_PARTS_OF_DAY = ("nights", "mornings", "afternoons", "evenings")


def to_terms(head: Head, inputs: Floats, rough: Floats, chances: Floats) -> dict[str, Floats]:
    """Terms that sum to the log of the score. `average` is that of a candidate with mean signals.

    `rough` holds the first cut's inputs, through which its share is traced back to the groups.
    Its rows go on past those of `inputs`, to the places that the first cut alone has scored.
    """
    ranked, rest = len(inputs), len(rough) - len(inputs)
    usual, usual_rough = (t[:ranked].mean(axis=0, dtype=np.float64) for t in (inputs, rough))
    usual[FIRST_CUT] = head.cut(usual_rough)
    slopes = head.ranker.slopes(inputs, usual)
    parts = np.pad(slopes * (inputs - usual), ((0, rest), (0, 0)))
    terms = {group: parts[:, rows].sum(axis=1) for group, rows in ROWS.items()}
    heeded = np.append(slopes[:, FIRST_CUT], np.ones(rest))[:, None]
    parts = heeded * head.cut.slopes(rough, usual_rough) * (rough - usual_rough)
    for group, rows in _IN_FIRST_CUT.items():
        terms[group] += parts[:, rows].sum(axis=1)
    return terms | {"average": np.log(chances) - sum(terms.values())}


def to_reason(history: History, query: Query, place: int, terms: Mapping[str, float]) -> str:
    """The two groups that add most, where the log bears their phrase out; then the distance."""
    facts = _phrases(history, query, place)
    strongest = sorted(facts, key=lambda group: -terms[group])
    said = [group for group in strongest if terms[group] > _WORTH_SAYING] or strongest[:1]
    parts = list(dict.fromkeys(facts[group] for group in said))[:2]
    if query.located and query.horizon == "next":
        away = km(query.point, tuple(history.places.points[place].tolist()))
        parts.append(
            "you are here now" if place == query.place else f"{wording.distance(away)} away"
        )
    return "; ".join(parts)


def _phrases(history: History, query: Query, place: int) -> dict[str, str]:
    index, places = history.index, history.places
    rows = history.rows_of(query.user) if query.user >= 0 else query.recent.place[:0]
    trail = np.append(index.place[rows], query.recent.place)
    there = trail == place
    local = np.append(index.local[rows], query.recent.local)[there]
    visitors = index.user[index.firsts_by_place.of(place)]
    others = visitors[visitors != query.user]
    facts = {"place": f"visited by {wording.people(len(visitors))}"}
    if there.any():
        facts["votes"] = facts["habit"] = f"you have been here {wording.times(there.sum())}"
        if (trail[:-1][there[1:]] == query.place).any() and query.horizon == "next":
            facts["moves"] = "you have come here from where you are"
        if habit := _usual_time(history, query, local):
            facts["hour"] = facts["votes"] = habit
    if any(np.isin(history.places_of(other), trail[~there]).any() for other in others[-50:]):
        facts["taste"] = facts["temporal_cf"] = "people who share your places come here"
    if query.place >= 0 and query.horizon == "next":
        before = index.previous[index.by_place.of(place)]
        before = before[(before >= 0) & (index.user[before] != query.user)]
        if place != query.place and (index.place[before] == query.place).any():
            facts["crowd"] = "others go on here from where you are"
            facts["arrivals"] = facts["crowd"]
    if query.user >= 0:
        start, friends = history.friends
        if np.isin(friends[start[query.user] : start[query.user + 1]], others).any():
            facts["company"] = "friends of yours come here"
    category = places.category[place]
    if category >= 0 and (places.category[trail[~there]] == category).any():
        facts["category"] = (
            f"you go to other places of this kind ({history.categories.names[category]})"
        )
    elsewhere = places.points[trail[~there]] - places.points[place]
    if (np.square(elsewhere).sum(axis=1) < 0.5**2).any():
        facts["space"] = "close to places where you go"
    return facts


def _usual_time(history: History, query: Query, local: np.ndarray) -> str | None:
    if query.hour is None:
        return None
    part = int(query.hour) // 6
    alike = local % DAY // (6 * HOUR) == part
    if query.weekday is not None and query.horizon == "next":
        weekend = query.weekday > 4
        if (alike & ((weekday_of.py_func(local) > 4) == weekend)).sum() > 1:  # type: ignore[attr-defined]
            return f"you come here on {'weekend' if weekend else 'weekday'} {_PARTS_OF_DAY[part]}"
    return f"you come here on {_PARTS_OF_DAY[part]} like this" if alike.sum() > 1 else None
