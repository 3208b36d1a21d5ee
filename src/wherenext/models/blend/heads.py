"""The networks of each task, and how they score before they have learned anything."""

from typing import Any, NamedTuple

import numpy as np

from wherenext.arrays import Floats
from wherenext.models.blend.network import Network
from wherenext.models.blend.pad import POOL
from wherenext.models.blend.pipeline import FIRST_CUT, MISSED, NAMES, SHARED, UNKNOWN
from wherenext.models.blend.signals.votes import GROUNDS
from wherenext.models.blend.trail import EVENT
from wherenext.models.parameters import Parameters


class Head(NamedTuple):
    """What answers one task: the next place with its time, or without, or a place for some day."""

    votes: Network
    cut: Network
    ranker: Network

    @classmethod
    def from_parameters(cls, parameters: Parameters, task: str) -> "Head":
        return cls(*(Network.from_parameters(parameters, f"{task}/{n}") for n in cls._fields))

    def to_parameters(self, task: str) -> Parameters:
        named = (net.to_parameters(f"{task}/{name}") for name, net in self._asdict().items())
        return {key: array for part in named for key, array in part.items()}


def _weights(rows: Any, **given: float) -> Floats:
    return np.array([given.get(name, 0) for name in rows._fields], np.float32)


def _prior() -> Head:
    """Rules of thumb on squashed signals: lately, at this hour, from here; near and popular."""
    votes = _weights(EVENT, steps=-0.4, hours_apart=-0.3, from_here=1, gaps_apart=-0.2, new_place=2)
    votes[EVENT.place_visits] = 0.1
    cut = _weights(POOL, vote=0.6, moved=0.2, covisit=0.2, alike=0.1, company=0.2, here_km=-0.4)
    cut += _weights(POOL, area=0.15, visitors=0.3, at_hour=0.2, outing=0.1)
    ranker = np.zeros(len(NAMES) + SHARED, np.float32)
    ranker[[FIRST_CUT, MISSED, UNKNOWN]] = 1, 3, 5
    return Head(
        Network.linear(votes, (48, GROUNDS)),
        Network.linear(cut, (16, 4)),
        Network.linear(ranker, (48, 16)),
    )


TASKS = ("next", "untimed", "someday")
PRIOR = _prior()
