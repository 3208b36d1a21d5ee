"""Non-negative factorisation of user by slot by place, by multiplicative updates.

With `C = n / (1 + n)` and weights of 1 on the cells with check-ins and `empty` on the rest:

    loss = sum of weight * (C - <U[user, slot], L[place]>)^2 + user * |U|^2 + place * |L|^2
           + smoothing * sum of cosine(C[user, slot], C[user, slot - 1]) * |U[slot] - U[slot - 1]|^2

A user's slot with no check-in has the best vector 0, so only the other slots are held.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled
from wherenext.gp.threads import one_thread
from wherenext.models.parts.factorisation import Cells

_LEAST = 1e-6


class Penalties(NamedTuple):
    user: float
    place: float
    smoothing: float
    empty: float


class SlotFactors:
    def __init__(
        self,
        cells: Cells,
        shape: tuple[int, int, int],
        factors: int,
        penalties: Penalties,
        seed: int,
    ) -> None:
        """The cells' rows are `user * slots + slot`."""
        self.shape, self.penalties = shape, penalties
        _, n_slots, n_places = shape
        self.held, row = np.unique(cells.row, return_inverse=True)
        count = len(self.held)
        self.visits = csr_array(
            (cells.times / (1 + cells.times), (row, cells.column)), shape=(count, n_places)
        )
        self._cells = row, cells.column

        slot_before = self.held - self.held % n_slots + (self.held - 1) % n_slots
        before = np.searchsorted(self.held, slot_before).clip(max=count - 1)
        lengths = np.sqrt((self.visits * self.visits).sum(axis=1))
        cosine = (self.visits * self.visits[before]).sum(axis=1) / (lengths * lengths[before])
        cosine[(self.held[before] != slot_before) | (n_slots == 1)] = 0
        links = csr_array((cosine, (np.arange(count), before)), shape=(count, count))
        links.eliminate_zeros()
        self.pulls = penalties.smoothing * (links + links.T)

        random = np.random.default_rng(seed)
        self.user, self.place = random.random((count, factors)), random.random((n_places, factors))

    def improve(self) -> None:
        for vectors, halves in ((self.user, self.user_halves), (self.place, self.place_halves)):
            with one_thread:
                up, down = halves()
            vectors *= np.sqrt(up / np.maximum(down, _LEAST))

    def user_halves(self) -> tuple[Floats, Floats]:
        """Two non-negative arrays, such that the loss's gradient is twice (second - first)."""
        user, place, penalties = self.user, self.place, self.penalties
        down = self._fitted() @ place + penalties.empty * user @ (place.T @ place)
        down += (penalties.user + self.pulls.sum(axis=1))[:, None] * user
        return self.visits @ place + self.pulls @ user, down

    def place_halves(self) -> tuple[Floats, Floats]:
        user, place, penalties = self.user, self.place, self.penalties
        down = self._fitted().T @ user + penalties.empty * place @ (user.T @ user)
        return np.asarray(self.visits.T @ user), down + penalties.place * place

    def by_user(self) -> Floats:
        n_users, n_slots, _ = self.shape
        vectors = np.zeros((n_users * n_slots, self.user.shape[1]), np.float32)
        vectors[self.held] = self.user
        return vectors.reshape(n_users, n_slots, -1)

    def _fitted(self) -> "csr_array[np.float64]":
        """The products on the cells with check-ins, at the weight that they have over the rest."""
        fitted = self.visits.copy()
        fitted.data[:] = (1 - self.penalties.empty) * _products(self.user, self.place, *self._cells)
        return fitted


@compiled(reorder=True)
def _products(left: Floats, right: Floats, rows: Ints, columns: Ints) -> Floats:
    products = np.empty(len(rows))
    for cell in range(len(rows)):
        total = 0.0
        for factor in range(left.shape[1]):
            total += left[rows[cell], factor] * right[columns[cell], factor]
        products[cell] = total
    return products
