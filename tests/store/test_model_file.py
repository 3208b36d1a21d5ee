import os
import stat
from typing import ClassVar

import numpy as np
import pytest

import wherenext as wn
from wherenext.models.parameters import Shape
from wherenext.store import container

CITY = wn.generate_city(users=8, places=40, checkins=120)


class Counting(wn.Scorer):
    class Options(wn.Settings):
        step: int = wn.setting(default=1, help="What each user is worth.")

    settings_type = Options
    shapes: ClassVar = {"worth": Shape(np.float64, "users")}

    def fit(self, executor):
        return {"worth": np.full(self.history.n_users, float(self.settings.step * self.version))}

    def score(self, query, eligible):
        return wn.Scores(self.history.checkins * self.parameters["worth"][query.user])


class CountingAgain(Counting):
    name = "Counting"
    version = 2


@pytest.fixture
def path(tmp_path):
    wn.fit(CITY, Counting, step=3, seed=5, min_visitors=1).save(tmp_path / "city.wn")
    return tmp_path / "city.wn"


def rewrite(path, change):
    """Alter the contents under a checksum that holds."""
    manifest, arrays = container.decode(container.read_bytes(path), "")
    change(manifest, arrays)
    path.write_bytes(b"".join(container.encode(manifest, arrays)))


def test_everything_comes_back(path, tmp_path):
    model = wn.load(path, Counting)
    held = model.to_checkins()
    assert held.rows.equals(CITY.rows)
    assert held.places[:, :6].sort("place").equals(CITY.places[:, :6].sort("place"))
    assert held.categories.equals(CITY.categories)
    assert set(map(frozenset, held.friends.rows())) == set(map(frozenset, CITY.friends.rows()))
    assert held.clock == CITY.clock
    assert model.fit_options().items() >= {"step": 3, "seed": 5, "min_visitors": 1}.items()
    model.save(tmp_path / "again.wn")
    assert (tmp_path / "again.wn").read_bytes() == path.read_bytes()


def test_forgetting_zeroes_own_parameters(path):
    model = wn.load(path, Counting)
    model.forget("2")
    assert model.scorer.parameters["worth"].tolist() == [3, 0, 3, 3, 3, 3, 3, 3]


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_only_the_owner_can_read_it(path):
    path.chmod(0o644)
    wn.load(path, Counting).save(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_failed_save_leaves_the_old_file_alone(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before, model = path.read_bytes(), wn.load(path, Counting)
    model.forget("1")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(wn.InputError, match="No space left"):
        model.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("spoil", "verdict"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:5], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: b"user,place,time\n" * 9, "not a wherenext model"),
        (lambda data: data[:12] + b"\x63" + data[13:], "newer wherenext"),
        (lambda data: data + b"\n", "damaged"),
        (lambda data: data.replace(b"place-1", b"place-9"), "checksum"),
    ],
)
def test_a_bad_file_is_told_for_what_it_is(path, spoil, verdict):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(wn.InputError, match=verdict):
        wn.load(path, Counting)


def test_no_changed_byte_goes_unnoticed(path):
    data = path.read_bytes()
    for at in [*range(40), *range(40, len(data), 97), len(data) - 1]:
        path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        with pytest.raises(wn.InputError):
            wn.load(path, Counting)


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest, arrays: arrays["rows/place"].fill(40),
        lambda manifest, arrays: arrays["rows/user"].fill(-1),
        lambda manifest, arrays: arrays["rows/lat"].fill(np.nan),
        lambda manifest, arrays: arrays["categories/parent"].fill(3),
        lambda manifest, arrays: arrays["parameters/worth"].fill(np.inf),
        lambda manifest, arrays: arrays.update({"parameters/worth": np.zeros(9)}),
        lambda manifest, arrays: arrays.update({"rows/utc": arrays["rows/utc"][::-1]}),
        lambda manifest, arrays: arrays.pop("friends"),
        lambda manifest, arrays: manifest["users"].append(7),
        lambda manifest, arrays: manifest["clock"].update(timezone="Atlantis"),
    ],
)
def test_contents_that_do_not_fit_together_are_refused(path, change):
    rewrite(path, change)
    with pytest.raises(wn.InputError, match="damaged"):
        wn.load(path, Counting)


def test_a_file_cannot_name_code_to_run(path, tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit")
    rewrite(path, lambda manifest, _: manifest.update(model=f"{tmp_path / 'mine.py'}:Mine"))
    with pytest.raises(wn.InputError, match="not built in"):
        wn.load(path)


def test_a_missing_file_or_a_folder_is_a_mistake(tmp_path):
    for path in (tmp_path / "none.wn", tmp_path):
        with pytest.raises(wn.InputError, match="Cannot open"):
            wn.load(path)


def test_a_path_may_start_at_home_and_must_be_a_path(path, monkeypatch):
    monkeypatch.setenv("HOME", str(path.parent))
    model = wn.load("~/city.wn", Counting)
    model.save("~/again.wn")
    assert path.with_name("again.wn").exists()
    for wrong in (None, "a\0b"):
        for job in (wn.load, model.save):
            with pytest.raises(wn.InputError, match="not the path of a file"):
                job(wrong)


def test_outdated_parameters_are_fitted_again_and_newer_ones_refused(path, caplog):
    rewrite(path, lambda manifest, _: manifest["settings"].update(dropped_since=1))
    model = wn.load(path, CountingAgain)
    assert "fitted again" in caplog.text
    expected = wn.fit(CITY, CountingAgain, step=3, seed=5, min_visitors=1)
    assert model.recommend("1", n=40).equals(expected.recommend("1", n=40))
    model.save(path)
    with pytest.raises(wn.InputError, match="newer"):
        wn.load(path, Counting)
