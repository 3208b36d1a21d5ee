"""Everyone's moves between kinds: P^T G P, where G counts the moves between places.

Where kinds are few, that table is kept. Without categories it would be places by places, so a
query multiplies one vector through its factors instead, and visits only what lies nearby.
"""

from functools import cached_property

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled
from wherenext.history.history import History
from wherenext.history.lists import Lists
from wherenext.models.orient.carrying import Surroundings, carried_sum, positions, to_kinds
from wherenext.models.orient.moves import LANES, Moves, Onward, Steps
from wherenext.models.orient.settings import Options
from wherenext.models.orient.venues import Venues
from wherenext.prefetch import AHEAD, prefetch

CELLS_A_ROW = 1.0
"""The table is kept if a lane of it has at most so many cells for each check-in."""
_RESIDUE = 1e-10  # what rounding may leave of moves taken out; one move adds 1e-8 at least


class Transitions:
    def __init__(self, history: History, settings: Options) -> None:
        self._history = history
        self.venues, self.moves = Venues(history, settings.radius_km), Moves(history, settings)
        self.table: Floats | None = None
        """By the kind left, the lane, and the kind reached."""
        self._tabulate()

    @cached_property
    def leaving(self) -> Floats:
        """The table's row sums, by lane and kind. Where there is no move they are exactly 0."""
        venues = self.venues.surroundings
        return np.array([to_kinds(venues, lane.copy()) for lane in self.moves.departures.T])

    def reached(self, worths: Floats) -> Floats:
        """What each kind receives, given a move's worth by its lane and the kind it leaves."""
        if self.table is not None:
            left = np.flatnonzero(worths.any(axis=0))
            reached: Floats = np.einsum("lk,klm->m", worths[:, left], self.table[left])
            return reached
        by_place = self._history.index.by_place
        return _walk(self.venues.surroundings, by_place, self.moves.onward, worths)

    def follow(self, users: Ints) -> None:
        vars(self).pop("leaving", None)
        before = self.venues.surroundings
        self.venues.follow()
        after, rows = self.venues.surroundings, self._history.index.by_user.of_all(users)
        if after is not before:
            self._resize(before, after)
        if self.table is None:
            self.moves.relabel(rows)
            self._tabulate()
            return
        touched = rows if after is before else self._with_moves_near_new_places(rows, before)
        old = self.moves.steps(touched)
        self.moves.relabel(rows)
        new = self.moves.steps(touched)
        if after is before:
            changed = (old.target != new.target) | (old.lane != new.lane)
            old, new = old.take(changed), new.take(changed)
        _add_steps(before, old, -1.0, self.table)
        _add_steps(after, new, 1.0, self.table)

    def _is_worth_a_table(self) -> bool:
        return len(self.venues.surroundings.per_carrier) ** 2 <= CELLS_A_ROW * self._history.n_rows

    def _tabulate(self) -> None:
        if self._is_worth_a_table():
            venues, index = self.venues.surroundings, self._history.index
            self.table = np.zeros((len(venues.per_carrier), LANES, len(venues.per_carrier)))
            rows = index.by_place.of_all(np.arange(len(venues.kind)))
            _add_steps(venues, self.moves.steps(rows), 1.0, self.table)

    def _resize(self, before: Surroundings, after: Surroundings) -> None:
        """Make room for new kinds. A new category renumbers the others, which ends the table."""
        renumbered = (after.kind[: len(before.kind)] != before.kind).any()
        if self.table is None or renumbered or not self._is_worth_a_table():
            self.table = None
        elif more := len(after.per_carrier) - len(before.per_carrier):
            self.table = np.pad(self.table, [(0, more), (0, 0), (0, more)])

    def _with_moves_near_new_places(self, rows: Ints, before: Surroundings) -> Ints:
        """A new place changes the kinds of its neighbours, and so every move from or to them."""
        index, sizes = self._history.index, before.carried.size
        neighbours = np.flatnonzero(self.venues.surroundings.carried.size[: len(sizes)] != sizes)
        there = index.by_place.of_all(neighbours)
        earlier = index.previous[there]
        rows = np.unique(np.concatenate([rows, there, earlier[earlier >= 0]]))
        return rows[index.place[rows].argsort(kind="stable")]


@compiled
def _add_steps(venues: Surroundings, steps: Steps, amount: float, table: Floats) -> None:
    """Steps that leave one place share most of the work, if they follow each other."""
    carried, n_kinds = venues.carried, len(table)
    cells = table.reshape(n_kinds, -1)
    reached, filled = np.zeros(LANES * n_kinds), np.empty(LANES * n_kinds + 1, np.uint32)
    count, last = 0, len(steps.origin) - 1
    for step in range(last + 1):
        prefetch(carried.start, steps.target[min(step + 2 * AHEAD, last)])
        prefetch(carried.size, steps.target[min(step + 2 * AHEAD, last)])
        prefetch(carried.items, carried.start[steps.target[min(step + AHEAD, last)]])
        origin, target = steps.origin[step], steps.target[step]
        if target >= 0:
            first, share = steps.lane[step] * n_kinds, 1 / carried.size[target]
            for at in positions(carried, target):
                cell = filled[count] = np.uint32(first + carried.items[at])
                count += reached[cell] == 0
                reached[cell] += share
        if count and (step == last or steps.origin[step + 1] != origin):
            share = amount * venues.per_venue[origin]
            for at in positions(carried, origin):
                kind = np.uint32(carried.items[at])
                for one in range(count):
                    total = cells[kind, filled[one]] + share * reached[filled[one]]
                    cells[kind, filled[one]] = total if total > _RESIDUE else 0.0
            for one in range(count):
                reached[filled[one]] = 0.0
            count = 0


@compiled
def _walk(venues: Surroundings, by_place: Lists, onward: Onward, worths: Floats) -> Floats:
    """`reached` without a table: along the moves from each place that carries a kind of worth."""
    carries = np.zeros(len(venues.kind), np.bool_)
    for venue in range(len(carries)):
        kind = np.uint32(venues.kind[venue])
        if worths[0, kind] + worths[1, kind]:
            for at in positions(venues.around, venue):
                carries[np.uint32(venues.around.items[at])] = True
    flow = np.zeros(len(carries) + 1)  # the target -1 reaches the spare entry
    for place in range(len(carries)):
        if carries[place]:
            sums = carried_sum(venues, place, worths[0]), carried_sum(venues, place, worths[1])
            for at in positions(by_place, place):
                row = np.uint32(by_place.items[at])
                flow[onward.target[row]] += sums[onward.lane[row]] * venues.per_venue[place]
    return to_kinds(venues, flow[:-1])
