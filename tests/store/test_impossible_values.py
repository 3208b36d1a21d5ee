"""Files whose checksum is right, and whose values would crash or hang a scorer."""

import numpy as np
import pytest

import wherenext as wn
from wherenext.store import container


def twice(array):
    array[1] = array[0]


def filled(value):
    return lambda array: array.fill(value)


@pytest.mark.parametrize(
    ("model", "entry", "spoil"),
    [
        ("popular", "friends", twice),
        ("popular", "friends", filled(1)),
        ("popular", "people", twice),
        ("popular", "users", twice),
        ("sts", "parameters/users", filled(-1)),
        ("sts-plus", "parameters/population", filled(-1)),
        ("tensor-rank", "parameters/kind_of_place", filled(-1)),
        ("poi2vec", "parameters/parent", filled(0)),
        ("trm", "parameters/topic_time", filled(0)),
        ("trm", "parameters/topic_time", filled(1e308)),
    ],
)
def test_an_impossible_value_is_refused(tmp_path, model, entry, spoil):
    path = tmp_path / "model.wn"
    wn.fit(wn.generate_city(8, 60, 200), model, workers=1).save(path)
    wn.load(path)
    manifest, arrays = container.decode(np.fromfile(path, np.uint8), "")
    spoil((manifest | arrays)[entry])
    path.write_bytes(b"".join(container.encode(manifest, arrays)))
    with pytest.raises(wn.InputError, match="damaged"):
        wn.load(path)
