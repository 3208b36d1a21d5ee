"""The settings of `orient`."""

from typing import Literal

from wherenext.models.orient.familiar import DELTA, EPSILON, Rule
from wherenext.models.parts.influences import UsgSettings
from wherenext.models.parts.slots import slot_hours_setting
from wherenext.models.settings import setting


class Options(UsgSettings):
    """The inherited settings are those of the visiting score, which weights the orientation."""

    alpha: float = setting(
        default=0.2, ge=0, le=1, search=(0, 1), help="weight of the spatial score"
    )
    orientation: Literal["mixture", "affinity", "none"] = setting(
        default="mixture",
        search=["mixture", "affinity", "none"],
        help="how the user's orientation enters the spatial score",
    )
    weighted: bool = setting(
        default=True, search=[True, False], help="weight the orientation by the visiting score"
    )
    tfidf: bool = setting(
        default=False, help="in the weighted orientation, count a rare label of a place for more"
    )
    rule: Literal["and", "or"] = setting(
        default="and", search=["and", "or"], help="whether a familiar place needs both thresholds"
    )
    epsilon: int = setting(
        default=EPSILON, ge=1, le=10**9, search=(2, 30), help="check-ins that make a place familiar"
    )
    delta: float = setting(
        default=DELTA,
        ge=0,
        le=1,
        search=(0.02, 0.4),
        help="share of a user's days that makes a place familiar",
    )
    beta: float = setting(
        default=0.5, ge=0, le=1, search=(0, 1), help="weight of everyone's moves against one's own"
    )
    radius_km: float = setting(
        default=0.1,
        ge=0,
        le=10,
        search=(0, 0.3),
        help="a place carries the categories within this distance; 0 for its own alone",
    )
    max_gap_hours: float | None = setting(
        default=None, gt=0, le=10**6, help="check-ins further apart than this are no move"
    )
    slot_hours: int = slot_hours_setting()
    weekends: bool = setting(
        default=True, search=[True, False], help="give Saturday and Sunday slots of their own"
    )

    @property
    def familiar_rule(self) -> Rule:
        return Rule(self.epsilon, self.delta, self.rule == "or")
