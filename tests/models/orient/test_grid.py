import numpy as np
import pytest

from wherenext.data.distance import km_from, to_points
from wherenext.models.orient.grid import lists_within


@pytest.mark.parametrize("radius", [0.003, 0.1, 10.0])
@pytest.mark.parametrize(("lat", "lon"), [(0, 0), (40, -74), (-90, 0), (10, 180)])
def test_the_grid_finds_what_a_scan_finds(radius, lat, lon):
    random = np.random.default_rng(0)
    north, east = random.normal(0, radius / 50, (2, 300))
    points = to_points(lat + north, lon + east)
    places = np.flatnonzero(random.random(300) < 0.9).astype(np.int32)
    found = lists_within(points, places, radius, 300**2)
    for place, point in enumerate(points):
        near = places[km_from(tuple(point), points[places]) <= radius]
        assert sorted(found.of(place)) == (near.tolist() if place in places else [])
    pairs = int(found.size.sum())
    assert pairs > 2 * len(places)
    assert lists_within(points, places, radius, pairs) is not None
    assert lists_within(points, places, radius, pairs - 1) is None
