"""How a set is split and questioned."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

from wherenext.errors import InputError, unknown
from wherenext.history.rules import Rules
from wherenext.models.settings import Settings, setting
from wherenext.recommender.request import texts

_DEEPEST = 10_000
_NO_RULES = {"min_visitors": 0, "hide_homes": False}
PROTOCOLS: dict[str, dict[str, Any]] = {
    "replay": {},
    "sts": {"train_share": 0.7, **_NO_RULES},
    "slots": {"train_share": 0.7, "ks": (5, 10, 20), **_NO_RULES},
    "trajectory": _NO_RULES,
}
_ONLY_FOR = {
    "timed": ("replay", "trajectory", "sts"),
    "new_only": ("replay", "trajectory"),
    "strangers": ("replay",),
    "min_trajectory": ("trajectory",),
    "slot_hours": ("slots",),
}


class Protocol(Settings):
    name: str = "replay"
    part: Literal["val", "test"] = setting(default="test", help="The part that is asked about.")
    train_share: float = setting(default=0.8, gt=0, le=0.99, help="The share for training.")
    ks: tuple[int, ...] = setting(default=(1, 5, 10, 20), help="The list lengths to report.")
    depth: int = setting(default=100, ge=1, le=_DEEPEST, help="How many places are asked for.")
    seed: int = setting(default=0, ge=0, le=2**32, help="Of the split, the models and the draws.")
    repeats: int | None = setting(default=None, ge=1, le=100, help="Seeds to average over.")
    max_questions: int | None = setting(default=None, ge=1, help="Ask a draw of so many.")
    timed: bool = setting(default=True, help="Tell the model the time of the check-in.")
    new_only: bool = setting(default=False, help="Ask only about first visits to eligible places.")
    strangers: bool = setting(default=True, help="Ask about a user's very first check-in too.")
    min_trajectory: int = setting(default=1, ge=1, help="The shortest trajectory asked about.")
    slot_hours: Literal[1, 2, 3, 4, 6, 8, 12, 24] = setting(default=1, help="Hours in a slot.")
    by_history: bool = setting(default=False, help="Also report by places in a user's history.")
    min_visitors: int = setting(default=2, ge=0, help="As in fit.")
    hide_homes: bool = setting(default=True, help="As in fit.")
    private_categories: tuple[str, ...] = setting(default=(), help="As in fit.")

    @classmethod
    def of(cls, name: str, options: Mapping[str, Any]) -> Self:
        """A protocol's own defaults under these options. None stands for the default."""
        if not isinstance(name, str) or name not in PROTOCOLS:
            raise unknown("protocol", name, PROTOCOLS)
        given = {key: value for key, value in options.items() if value is not None}
        if "name" in given:
            raise InputError("name is not an option. Choose with protocol=.")
        if "private_categories" in given:  # as in `fit`, a comma is part of a name
            given["private_categories"] = texts("private_categories", given["private_categories"])
        protocol = cls.parse(PROTOCOLS[name] | given | {"name": name})
        for key, takers in _ONLY_FOR.items():
            if name not in takers and getattr(protocol, key) != getattr(cls, key):
                raise InputError(f"{key} is an option of {' and '.join(takers)}, not of {name}.")
        if name == "slots" and "depth" not in given:  # none of its figures reads further down
            protocol = replace(protocol, depth=min(max((1, *protocol.ks)), _DEEPEST))
        if not protocol.ks or not all(1 <= k <= protocol.depth for k in protocol.ks):
            raise InputError(f"ks must be list lengths from 1 to the depth, {protocol.depth}.")
        return protocol

    @property
    def rules(self) -> Rules:
        return Rules(self.min_visitors, self.hide_homes, self.private_categories)

    @property
    def usual_k(self) -> int:
        """The list length of coverage and of headline figures: the nearest to ten."""
        return min(self.ks, key=lambda k: abs(k - 10))

    @property
    def headline(self) -> str:
        return f"rec@{self.usual_k}" if self.name == "slots" else "mrr"
