from typing import ClassVar, Literal

import numpy as np

from wherenext.arrays import Floats
from wherenext.executor import Executor
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts import learned
from wherenext.models.parts.factorisation import count_cells
from wherenext.models.parts.learned import Learned, summed
from wherenext.models.parts.slots import Slots, slot_hours_setting, slot_of
from wherenext.models.parts.vectors import dots
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import Settings, setting


def _penalty(default: float, text: str) -> float:
    return setting(default=default, help=text, ge=0, le=1e6, search=(0.01, 10), log=True)


class LrtSettings(Settings):
    factors: int = learned.factors_of(128)
    epochs: int = learned.epochs_of(30)
    slot_hours: int = slot_hours_setting()
    user_decay: float = _penalty(0.3, "L2 penalty on users' vectors (alpha).")
    place_decay: float = _penalty(0.3, "L2 penalty on places' vectors (beta).")
    smoothing: float = _penalty(1.0, "Pull between a user's vectors in adjoining slots (lambda).")
    empty_weight: float = setting(
        default=0.02,
        help="Weight of a cell with no check-in.",
        ge=0,
        le=1,
        search=(0.003, 1),
        log=True,
    )
    slot_share: float = setting(
        default=0.3,
        help="Weight of the asked slot, against the whole day's.",
        ge=0,
        le=1,
        search=(0, 1),
    )
    pooling: Literal["sum", "max", "vote"] = setting(
        default="sum",
        help="How slots make a whole day. In a vote, each nominates its top ten.",
    )


class Lrt(Learned):
    """A non-negative factorisation for each hour, with a user's adjoining hours held alike."""

    name = "lrt"
    source = "Gao, Tang, Hu and Liu, RecSys 2013"
    needs = "time of day"
    settings_type = LrtSettings
    presets: ClassVar = {
        "paper": {
            "factors": 10,
            "epochs": 30,
            "user_decay": 2.0,
            "place_decay": 2.0,
            "smoothing": 1.0,
            "empty_weight": 0.0,
            "slot_share": 0.0,
        }
    }
    shapes: ClassVar = {
        "user": Shape(np.float32, "users", "slots", "factors"),
        "place": Shape(np.float32, "places", "factors"),
    }
    phrases: ClassVar = {
        "this_hour": "it fits your taste at this hour",
        "all_day": "it fits your taste",
    }

    def fit(self, executor: Executor) -> Parameters:
        from wherenext.models.parts.slot_factors import Penalties, SlotFactors  # imports SciPy

        history, index = self.history, self.history.index
        settings, slots = self.settings, self._slots
        slot = slot_of.py_func(index.local, *slots)  # type: ignore[attr-defined]
        cells = count_cells(index.user.astype(np.int64) * slots.total + slot, index.place)
        shape = history.n_users, slots.total, history.n_places
        penalties = Penalties(
            settings.user_decay, settings.place_decay, settings.smoothing, settings.empty_weight
        )
        factors = SlotFactors(cells, shape, settings.factors, penalties, self.seed)
        for _ in learned.passes(settings.epochs):
            factors.improve()
        return {"user": factors.by_user(), "place": factors.place.astype(np.float32)}

    @property
    def _slots(self) -> Slots:
        return Slots.on(self.history.clock, self.settings.slot_hours, weekends=False)

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        user = self.row("user", query.user)
        if user is None or not user.any():
            return None
        slot, share = self._slots.asked(query), self.settings.slot_share
        if not (share and 0 <= slot < len(user) and user[slot].any()):
            return summed({"all_day": self._pooled(user, eligible)})
        this_hour = share * dots(self.parameters["place"], user[slot])
        return summed(
            {"this_hour": this_hour, "all_day": (1 - share) * self._pooled(user, eligible)}
        )

    def _pooled(self, user: Floats, eligible: Filter) -> Floats:
        """On the scale of one slot's scores."""
        place, pooling = self.parameters["place"], self.settings.pooling
        used = user[user.any(axis=1)]
        if pooling == "sum":
            return dots(place, used.mean(axis=0))
        values = np.array([dots(place, vector) for vector in used])
        if pooling == "max":
            return np.asarray(values.max(axis=0))
        standing = np.where(eligible.mask()[: len(place)], values, -1)
        nominated = np.argsort(-standing, axis=1, kind="stable")[:, :10]
        # The mean score, below 1, orders places with equal votes.
        mean = values.mean(axis=0)
        votes = np.bincount(nominated.ravel(), minlength=len(place))
        return np.asarray((votes + mean / (1 + mean)) / len(used))
