"""Scoring one question: the pool, its likely places, their signals and the ranker."""

import math

import numpy as np

from wherenext.arrays import Array, Floats, Ints
from wherenext.compiled import compiled
from wherenext.models.blend import pipeline
from wherenext.models.blend.heads import Head
from wherenext.models.blend.lanes import WIDTH
from wherenext.models.blend.layers import run
from wherenext.models.blend.pad import PLACE, POOL, TALLY, Pad, asking
from wherenext.models.blend.world import World

MOST_RANKED = 254
_LEAST_CHANCE = 0.001


class Ready:
    """A head in the form that compiled code takes."""

    def __init__(self, head: Head) -> None:
        self.head = head
        self.voting, self.cutting, self.ranking = (network.packed() for network in head)


class Desk:
    """The space in which a pad's gathered pool is ranked."""

    def __init__(self, pad: Pad) -> None:
        self.pad, self.ranked, self.eligible = pad, 0, 0
        self.question = asking(pad)
        self.slots = np.zeros(pad.slots.shape[1], np.int32)
        """The eligible slots, beginning with those that the ranker sees."""
        columns = MOST_RANKED + pipeline.OUTCOMES + WIDTH
        self.signals = np.zeros((len(pipeline.NAMES), columns), np.float32)
        self.shared = np.zeros((pipeline.SHARED, 1), np.float32)
        self.logits = np.zeros(columns, np.float32)

    def shortlist(self, world: World) -> None:
        """Choose the places that the first cut finds likely, and work out their signals."""
        self.ranked, self.eligible = _choose(self.pad.now, self.pad.tally, self.slots)
        pipeline.describe(world, self.pad, self.slots[: self.ranked], self.signals, self.shared)

    def probabilities(self, ready: Ready, missed: float, unknown: float) -> Floats:
        """Of `places`. `missed` and `unknown` say how much of each outcome is in the running."""
        pad, chances = self.pad, np.empty(self.eligible)
        _rank(ready.ranking, self.signals, self.shared, self.ranked, pad.units, self.logits)
        _normalise(
            pad.now, pad.tally, self.slots, self.ranked, self.logits, missed, unknown, chances
        )
        return chances

    def places(self) -> Ints:
        places: Ints = self.pad.slots[PLACE].take(self.slots[: self.eligible])
        return places

    def rough_inputs(self) -> Floats:
        """What the first cut saw, one row for each of `places`."""
        return self.pad.inputs[: len(POOL), self.slots[: self.eligible]].T

    def inputs(self) -> Floats:
        """What the ranker saw, one row for each of the first `places`."""
        count = self.ranked
        return np.hstack([self.signals[:, :count].T, np.tile(self.shared.T, (count, 1))])


@compiled(allocates=False)
def _choose(nows: Array, tally: Floats, slots: Ints) -> tuple[int, int]:
    """Returns how many slots are for the ranker, and how many are eligible."""
    size, cut, odds = nows[0].slots, tally[TALLY.cut], tally[TALLY.spare]
    highest, total, eligible = np.float32(-np.inf), 0.0, 0
    for slot in range(size):
        highest = max(highest, cut[slot])
    for slot in range(size):
        odds[slot] = 0
        if tally[TALLY.eligible, slot]:
            odds[slot] = math.exp(cut[slot] - highest)
            total, eligible = total + odds[slot], eligible + 1
    # Where one place takes nearly all, the order of the others still matters.
    floor = max(1e-30, min(1.0, _LEAST_CHANCE * math.sqrt(total * max(total - 1, 0.0))))
    while floor < 1 and _count_from(odds[:size], floor) > MOST_RANKED:
        floor = min(1.0, 1.1 * floor)
    ranked, rest = 0, eligible
    for slot in range(size):
        if odds[slot] >= floor and ranked < MOST_RANKED:
            slots[ranked], ranked = slot, ranked + 1
        elif tally[TALLY.eligible, slot]:
            slots[rest - 1], rest = slot, rest - 1
    return ranked, eligible


@compiled(inline=True, allocates=False)
def _count_from(odds: Floats, floor: float) -> int:
    count = 0
    for at in range(len(odds)):
        count += odds[at] >= floor
    return count


@compiled(reorder=True, allocates=False)
def _rank(
    ranking: Floats, signals: Floats, shared: Floats, ranked: int, units: Floats, logits: Floats
) -> None:
    run(ranking, signals, shared[:, 0], ranked + pipeline.OUTCOMES, units, logits)


@compiled(allocates=False)
def _normalise(
    nows: Array,
    tally: Floats,
    slots: Ints,
    ranked: int,
    logits: Floats,
    missed: float,
    unknown: float,
    chances: Floats,
) -> None:
    odds, highest, floor = tally[TALLY.spare], -math.inf, math.inf
    for at in range(ranked):
        highest, floor = max(highest, logits[at]), min(floor, odds[slots[at]])
    # The rest of the pool is judged by the first cut, at the rate that the last chosen fetched.
    total = fine = rough = 0.0
    for at in range(ranked):
        chances[at] = math.exp(max(logits[at] - highest, -80.0))
        total += chances[at]
        if odds[slots[at]] < 3 * floor:
            fine, rough = fine + chances[at], rough + odds[slots[at]]
    for at in range(ranked, len(chances)):
        chances[at] = max(odds[slots[at]], 1e-35) * (fine / rough)
        total += chances[at]
    if not nows[0].exhausted:
        total += missed * math.exp(min(logits[ranked] - highest, 80.0))
    total += unknown * math.exp(min(logits[ranked + 1] - highest, 80.0))
    for at in range(len(chances)):
        chances[at] /= total
