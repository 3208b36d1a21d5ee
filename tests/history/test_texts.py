import numpy as np
import polars as pl
import pytest

from wherenext.history import distinct
from wherenext.history.texts import Texts


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
@pytest.mark.parametrize("collide", [False, True])
def test_long_columns_are_numbered_as_short_ones_are(monkeypatch, collide, dtype):
    if collide:
        true = pl.Series.hash
        monkeypatch.setattr(
            pl.Series, "hash", lambda s, seed: true(s, seed) % (7 if seed < 1 else 2**62)
        )
    assert len(distinct.distinct_texts(pl.Series([*"abcdefghij"]))[0]) == 10
    random, texts, expected = np.random.default_rng(0), Texts(["z", "", "é5"]), ["z", "", "é5"]
    for size in 3000, 40, 2000, 600:
        pool = [None, "", "z", *(f"{start}{n}" for start in "aéZ" for n in range(size // 10))]
        values = [pool[at] for at in random.integers(len(pool), size=size)]
        expected += sorted(set(values) - {None, *expected})
        numbers = texts.number(pl.Series(values, dtype=dtype))
        assert texts.texts == expected
        assert numbers.tolist() == [expected.index(value) if value else -1 for value in values]
