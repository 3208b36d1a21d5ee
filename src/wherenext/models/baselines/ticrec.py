from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wherenext.arrays import Bools, Floats, Ints
from wherenext.compiled import compiled
from wherenext.data.units import DAY
from wherenext.history.index import Index
from wherenext.history.times import weekday_of
from wherenext.models.baselines import igslr
from wherenext.models.eligibility import Filter
from wherenext.models.parts.counts import count_cosines, squared_lengths
from wherenext.models.parts.day_density import QUARTERS, bandwidth_levels, shares_between
from wherenext.models.parts.neighbours import NO_CAP, Neighbours, clear, latest
from wherenext.models.parts.slots import slot_hours_setting
from wherenext.models.query import Query
from wherenext.models.scorer import Scores


class Options(igslr.Options):
    slot_hours: int = slot_hours_setting()


class Samples(NamedTuple):
    """The weighted times that speak for each place. The places that have none share row 0."""

    row_of: Ints
    histograms: Floats
    counts: Ints


class Ticrec(igslr.Igslr):
    """iGSLR, times a density of the hours at which like users and like places are visited."""

    name = "ticrec"
    source = "Zhang and Chow, IEEE Transactions on Services Computing 2016"
    needs = "time of day, coordinates; friends if any"
    settings_type = Options
    settings: Options

    def score(self, query: Query, eligible: Filter) -> Scores:
        base, hours = super().score(query, eligible), self.settings.slot_hours
        if query.hour is None or hours == 24:
            return base
        weekend = None if query.weekday is None else query.weekday >= 5
        samples, levels = self.remember(self._samples, query.user, weekend)
        first = int(query.hour) // hours * hours
        shares = shares_between(samples.histograms, levels, first, min(first + hours, 24))
        share = shares[samples.row_of[base.places]]
        terms = {**(base.terms or {}), "slot_share": share}
        return Scores(base.values * share, base.places, base.second, terms)

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        reason = super().reason(query, place, terms)
        if "slot_share" in terms:
            reason += f"; {terms['slot_share']:.0%} of your visits would fall at this time of day"
        return reason

    @cached_property
    def _place_lengths(self) -> Floats:
        index = self.history.index
        return squared_lengths(index.by_place, index.user, self.history.n_users)

    def _samples(self, user: int, weekend: bool | None) -> tuple[Samples, Floats]:
        history, alike = self.history, self.remember(self.alike, user)
        # Places like the user's have a visitor in common with one, so these cover both kinds.
        reached = self.remember(self.votes_of_alike, user) > 0
        reached[history.places_of(user)] = True
        size = int(reached.sum()) + 1
        samples = Samples(
            reached.cumsum() * reached, np.zeros((size, QUARTERS), np.float32), np.zeros(size, int)
        )
        days = np.array([weekend in (None, day >= 5) for day in range(7)])
        _add_like_users(history.index, days, *alike, samples)

        rows = history.rows_of(user)
        rows = rows[np.argsort(history.index.tie[rows], kind="stable")]  # together by place
        scratch = np.zeros(history.n_users), Neighbours.among(history.n_places)
        _add_like_places(history.index, days, rows, self._place_lengths, *scratch, samples)
        return samples, bandwidth_levels(samples.histograms, samples.counts)


@compiled(inline=True, allocates=False)
def _add(samples: Samples, place: int, local: int, weight: float) -> None:
    row = samples.row_of[place]
    samples.histograms[row, local % DAY // (DAY // QUARTERS)] += weight
    samples.counts[row] += 1


@compiled(allocates=False)
def _add_like_users(
    index: Index, days: Bools, near: Neighbours, count: int, samples: Samples
) -> None:
    """The times at which others were at each place."""
    for neighbour in range(count):
        other = near.users[neighbour]
        for at in latest(index.by_user, other, NO_CAP):
            row = index.by_user.items[at]
            if days[weekday_of(index.local[row])]:
                _add(samples, index.place[row], index.local[row], near.weight[other])


@compiled(allocates=False)
def _add_like_places(
    index: Index,
    days: Bools,
    rows: Ints,
    lengths: Floats,
    counts: Floats,
    near: Neighbours,
    samples: Samples,
) -> None:
    """The times at which the user was at other places."""
    sides = index.by_place, index.place, index.by_user, index.user
    place, found = -1, 0
    for row in rows:
        if days[weekday_of(index.local[row])]:
            if index.place[row] != place:
                clear(near, found)
                place = index.place[row] + 0  # 64 bits, for which the callee is compiled
                found = count_cosines(*sides, place, lengths, counts, near)
            for at in range(found):
                _add(samples, near.users[at], index.local[row], near.weight[near.users[at]])
