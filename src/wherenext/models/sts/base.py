"""What both STS models keep: each user's conditioned process, and everyone's category counts."""

from functools import cached_property

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.data.units import HOUR
from wherenext.gp.posterior import EXACT_LIMIT, Posterior
from wherenext.history.history import Change
from wherenext.models.cache import BoundedCache
from wherenext.models.scorer import Scorer
from wherenext.models.settings import Settings, setting


class ProcessSettings(Settings):
    exact_limit: int = setting(
        default=EXACT_LIMIT,
        help="The most moves of one user that are solved exactly; more are approximated.",
        ge=16,
        le=4096,
    )


class ProcessScorer(Scorer):
    settings: ProcessSettings

    def parameters_of(self, user: int) -> Floats:
        """The population's for a user who came after the fit, or had too few moves."""
        rows = self.parameters["users"]
        return (
            rows[user] if user < len(rows) and rows[user].any() else self.parameters["population"]
        )

    def posterior(self, user: int, kernel: Floats, inputs: Floats, targets: Floats) -> Posterior:
        """The user's process given these moves. Each new one adds a row to their factor."""
        limit = self.settings.exact_limit
        # Taken out of the cache, so that no other thread extends it at the same moment.
        last = self._posteriors.pop(user)
        current = (
            last.given(inputs, targets) if last else Posterior.of(kernel, inputs, targets, limit)
        )
        self._posteriors.put(user, current)
        return current

    @cached_property
    def _posteriors(self) -> BoundedCache[int, Posterior]:
        return BoundedCache(lambda posterior: posterior.nbytes)

    @cached_property
    def kind_of_category(self) -> Ints:
        """What each category counts as. The last entry is for places without one."""
        return np.arange(len(self.history.categories) + 1, dtype=np.int32)

    @property
    def has_categories(self) -> bool:
        return bool(self.history.places.category.max() >= 0)

    def kinds_at_level(self, level: int) -> Ints:
        tree = self.history.categories
        return tree.at_level(level) % (len(tree) + 1)

    def kinds(self, places: Ints | slice = slice(None)) -> Ints:
        return self.kind_of_category[self.history.places.category[places]]

    def kind_name(self, place: int) -> str | None:
        kind = self.kind_of_category[self.history.places.category[place]]
        names = self.history.categories.names
        return names[kind] if kind < len(names) else None

    @cached_property
    def hourly_kinds(self) -> Ints:
        """Everyone's check-ins by local hour and kind."""
        counts = np.zeros((24, len(self.kind_of_category)), np.int64)
        self._count(counts, slice(None))
        return counts

    def after_observe(self, change: Change) -> None:
        if len(self.kind_of_category) != len(self.history.categories) + 1:
            self.drop_caches()
        elif self.has_cached("hourly_kinds"):
            self._count(self.hourly_kinds, change.rows)

    def _count(self, counts: Ints, rows: Ints | slice) -> None:
        index = self.history.index
        cells = index.local[rows] // HOUR % 24 * counts.shape[1] + self.kinds(index.place[rows])
        np.add.at(counts.reshape(-1), cells, 1)
