import numpy as np
import pytest

import wherenext as wn
from wherenext.data.units import DAY, HOUR
from wherenext.models.blend.ledger import ENTRY, LANES
from wherenext.models.blend.world import KIND


@pytest.fixture(scope="module")
def world():
    """That of a model which met most check-ins late, in any order, and many at new places."""
    city = wn.generate_city(users=40, places=2500, checkins=3000, seed=5)
    rows = city.rows.sample(fraction=1, shuffle=True, seed=0)
    model = wn.fit(rows[:200], "blend", questions=0)
    model.recommend("1")
    for start in range(200, len(rows), 70):
        model.observe(rows[start : start + 70])
        assert model.scorer.has_cached("world")
    return model.scorer.world


def plain_entry(world, row):
    index = world.indexes
    local, utc, before = index.local[row], index.utc[row], index.previous[row]
    entry = [local % DAY / HOUR, utc // DAY, utc % DAY / HOUR, (local // DAY + 3) % 7]
    entry.append(index.first[row])
    if before < 0:
        return [*entry, 1e5, -1, 1e5, 1e5, 1e5]
    origin, gap = index.place[before], (utc - index.utc[before]) / HOUR + 0.02
    away = world.points[origin] - world.points[index.place[row]]
    return [*entry, np.log2(gap), world.kind[origin, KIND], *away]


def test_the_ledgers_follow_late_checkins(world):
    index = world.indexes
    for ledger, lists in (world.arrivals, index.by_place), (world.newcomers, index.firsts_by_place):
        held = np.concatenate([at + np.arange(n) for at, n in zip(*lists[:2], strict=True)])
        entries, rows = ledger[:, LANES + held], lists.items[held]
        assert np.array_equal(entries[ENTRY.user].copy().view(np.int32), index.user[rows])
        plain = np.array([plain_entry(world, row) for row in rows]).T
        np.testing.assert_allclose(entries[1:], plain[: len(ledger) - 1], atol=0.01)


def test_the_tree_holds_places_that_came_later(world):
    tree, visitors = world.tree, world.indexes.firsts_by_place.size
    assert len(visitors) > 200 + 512  # so it was both added to and rebuilt
    assert np.array_equal(tree.peaks[0, tree.leaf], visitors + 0.5)
    nodes = tree.leaf
    while nodes.any():
        nodes = (nodes - 1) // 8
        assert (tree.peaks[0, nodes] > visitors).all()
        assert (tree.boxes[nodes, :3] < world.points + 0.001).all()
        assert (tree.boxes[nodes, 3:] > world.points - 0.001).all()
