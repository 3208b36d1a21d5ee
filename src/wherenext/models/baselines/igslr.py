from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Literal

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.data.distance import km_from
from wherenext.models.eligibility import Filter
from wherenext.models.parts.counts import count_cosines, squared_lengths
from wherenext.models.parts.density import mean_density
from wherenext.models.parts.influences import Voters
from wherenext.models.parts.memory import MemoryBased
from wherenext.models.parts.neighbours import Neighbours
from wherenext.models.parts.scaling import maxnorm
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import Settings, setting

_MARGIN_KM = 1.0  # so that the farthest friend, or the only one, keeps some weight


class Options(Settings):
    fusion: Literal["product", "sum"] = setting(
        default="product", search=["product", "sum"], help="how preference and geography combine"
    )
    friends: bool = setting(
        default=True,
        search=[True, False],
        help="take the preference from a user's friends, if any, and not from users like them",
    )
    geography_only: bool = setting(default=False, help="rank by the density of distances alone")


class Igslr(MemoryBased):
    """What friends or like-minded users visit, times the user's own density of distances."""

    name = "igslr"
    source = "Zhang and Chow, SIGSPATIAL 2013"
    needs = "coordinates; friends if any"
    settings_type = Options
    settings: Options

    def score(self, query: Query, eligible: Filter) -> Scores:
        places = eligible.places()
        geography = self.remember(self._geography, query.user)[places]
        if self.settings.geography_only:
            return Scores(geography, places, terms={"geography": geography})
        preference = maxnorm(self.remember(self._preference, query.user), places)
        product = self.settings.fusion == "product"
        values = preference * geography if product else (preference + geography) / 2
        return Scores(values, places, geography, {"preference": preference, "geography": geography})

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        if not terms.get("preference"):
            return "ranked by how its distances to your places fit the ones you travel"
        who = "your friends" if len(self._friends(query.user)) else "people like you"
        return f"{who} go here, weighed by how far you tend to travel"

    def alike(self, user: int) -> Voters:
        """Everyone, by the cosine of their counts of check-ins with the user's."""
        history, index = self.history, self.history.index
        near, scratch = Neighbours.among(history.n_users), np.zeros(history.n_places)
        sides = index.by_user, index.user, index.by_place, index.place
        return Voters(near, count_cosines(*sides, user, self._user_lengths, scratch, near))

    def votes_of_alike(self, user: int) -> Floats:
        return self.remember(self.alike, user).votes(self.history, self.history.index.by_user)

    @cached_property
    def _user_lengths(self) -> Floats:
        index = self.history.index
        return squared_lengths(index.by_user, index.place, self.history.n_places)

    def _geography(self, user: int) -> Floats:
        return mean_density(self.history.places.points, self.history.places_of(user))

    def _preference(self, user: int) -> Floats:
        history, friends = self.history, self._friends(user)
        if not len(friends):
            return self.remember(self.votes_of_alike, user)
        homes = history.places.points[[self._home(one) for one in (user, *friends)]]
        apart = km_from(tuple(homes[0]), homes[1:])
        near = Neighbours(np.zeros(history.n_users), friends)
        near.weight[friends] = 1 - apart / (apart.max() + _MARGIN_KM)
        return Voters(near, len(friends)).votes(history, history.index.by_user)

    def _friends(self, user: int) -> Ints:
        if not self.settings.friends:
            return np.zeros(0, np.int32)
        start, users = self.history.friends
        return users[start[user] : start[user + 1]].astype(np.int32)

    def _home(self, user: int) -> int:
        """The most visited place; of equals, the one first visited."""
        trail = self.history.index.place[self.history.rows_of(user)]
        visits: Counter[int] = Counter(trail.tolist())
        return max(visits, key=visits.__getitem__)
