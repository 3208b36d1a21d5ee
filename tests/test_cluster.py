"""Work on a real Dask cluster gives what it gives here, whatever befalls the workers."""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.command import run
from support.dask_cluster import running_cluster

import wherenext as wn
from wherenext.cluster import client
from wherenext.evaluation import study, tune
from wherenext.executor import make_executor
from wherenext.progress import reporting

CITY = wn.generate_city(60)
QUICK = {"max_questions": 60}
QUERIES = pl.DataFrame(
    {
        "user": [str(number % 63) for number in range(450)],  # three are strangers
        "at": [datetime(2013, 2, 18) + timedelta(hours=number) for number in range(450)],
    }
)
OWN_MODEL = """
from functools import cached_property
import wherenext as wn

class Tilted(wn.Settings):
    tilt: float = wn.setting(default=1.0, help="")

class Northern(wn.Scorer):
    settings_type = Tilted

    @cached_property
    def lat(self):
        return self.history.places.lat * self.settings.tilt

    def score(self, query, eligible):
        return wn.Scores(self.lat)
"""


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), workers=2) as cluster:
        yield cluster


@pytest.fixture
def cluster(started, monkeypatch):
    monkeypatch.setattr(client, "CONNECT_SECONDS", 120)  # the machine may be busy
    started.grow_to(2)
    return started


@contextmanager
def spreading(cluster):
    """Checks that the workers ran tasks, and that they kept nothing afterwards."""

    def executed():
        return sum(
            cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values()
        )

    before = executed()
    yield
    assert executed() > before
    until(lambda: not cluster.client.who_has())  # lists every task, done or not


def until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def without_costs(figures):
    return figures.filter(pl.col("subset") != "cost")


@pytest.mark.parametrize("name", ["sts", "sts-plus", "ute-se"])
def test_a_fit_gives_the_same_file(cluster, name, tmp_path):
    wn.fit(CITY, name).save(tmp_path / "here.wn")
    with spreading(cluster):
        wn.fit(CITY, name, cluster=cluster.address).save(tmp_path / "there.wn")
    assert (tmp_path / "here.wn").read_bytes() == (tmp_path / "there.wn").read_bytes()


def test_a_fit_that_does_not_split_says_so(cluster):
    assert "ran on this machine" in wn.fit(CITY, "popular", cluster=cluster.address).notes[-1]


@pytest.mark.parametrize("name", ["blend", "sts", "orient"])
def test_a_batch_gets_the_same_answers_from_a_model_that_has_changed(cluster, name):
    model = wn.fit(CITY.with_rows(CITY.rows.gather_every(2)), name)
    model.observe(CITY.with_rows(CITY.rows.tail(500)))
    model.forget("7")
    ask = partial(model.recommend_many, QUERIES, n=5, explain=True)
    here = ask()
    with spreading(cluster):
        assert_frame_equal(ask(cluster=cluster.client), here, check_exact=True)
    assert_frame_equal(ask(workers=3), here, check_exact=True)


def test_a_wrong_query_is_refused_by_number_and_not_logged(cluster):
    queries = pl.DataFrame({"user": ["1", "2"], "categories": [None, "a private matter"]})
    with pytest.raises(wn.InputError, match="Query 1: Unknown category"):
        wn.fit(CITY, "popular").recommend_many(queries, cluster=cluster.address)
    assert "private matter" not in cluster.logs()


@pytest.mark.parametrize("protocol", ["replay", "slots"])
def test_evaluate_gives_the_same_figures_also_for_a_model_in_a_file(cluster, protocol, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_MODEL)
    models = ["orient", (f"{tmp_path}/mine.py:Northern", {"tilt": -1.0})]
    compare = partial(wn.evaluate, CITY, models, protocol, repeats=2, **QUICK)
    with spreading(cluster):
        there = compare(cluster=cluster.address)
    assert_frame_equal(without_costs(there), without_costs(compare()), check_exact=True)


def test_a_study_gives_the_same_findings_and_keeps_its_runs(cluster, tmp_path):
    find = partial(study, "time-inputs", CITY, **QUICK)
    with spreading(cluster):
        there = find(cluster=cluster.address, keep=tmp_path).to_frame()
    assert_frame_equal(without_costs(there), without_costs(find().to_frame()), check_exact=True)
    assert len(list(tmp_path.iterdir())) == there["model"].n_unique()


def test_tune_tries_the_same_settings(cluster):
    search = partial(tune, CITY, "orient", "slots", trials=6, **QUICK)
    with spreading(cluster):
        there = search(cluster=cluster.address)
    assert_frame_equal(there.trials, search().trials, check_exact=True)


def test_the_commands_take_a_cluster(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CITY.to_frame().write_csv("city.csv")
    QUERIES.write_csv("queries.csv")
    for command in (
        "fit city.csv --model sts -o city.wn",
        "recommend city.wn --queries queries.csv",
        "evaluate city.csv --models popular --max-questions 20",
        "tune city.csv --model orient --trials 1 --max-questions 20 -o tuned.json",
        "study time-inputs city.csv --max-questions 20 -o studies",
    ):
        with spreading(cluster):
            assert run(f"{command} --cluster {cluster.address}").out
    assert "--queries" in run(f"recommend city.wn -u 1 --cluster {cluster.address}", 2).err


def test_what_is_shared_reaches_each_worker_once(cluster):
    def sighting(task):
        time.sleep(0.05)
        table, row = task
        table.setdefault("opened", os.urandom(8))
        return os.getpid(), table["opened"], table["rows"][row]

    table = {"rows": np.arange(2_000_000)}  # past the size at which Dask would warn
    with spreading(cluster), make_executor(cluster=cluster.client) as executor:
        executor.share(table)
        tasks = [(table, row) for row in range(20)]
        seen = executor.map(sighting, tasks, "")
        cluster.client.amm.run_once()  # as Dask does every two seconds, to drop idle copies
        seen += executor.map(sighting, tasks, "")
    assert [row for *_, row in seen] == [*range(20)] * 2
    assert len({pid for pid, *_ in seen}) == len({opened for _, opened, _ in seen}) == 2


@pytest.mark.parametrize("job", ["fit", "batch"])
def test_a_worker_killed_midway_changes_nothing(cluster, job):
    city = wn.generate_city(60, checkins=12_000)
    model, queries = wn.fit(city, "sts"), pl.concat([QUERIES] * 6)
    unfinished = []

    def killing(steps, label, total):
        for number, step in enumerate(steps):
            if number == 0:
                # The busier one, which holds data that the other still needs.
                tasks, pids = cluster.client.processing(), cluster.client.run(os.getpid)
                victim = max(tasks, key=lambda worker: len(tasks[worker]))
                os.kill(pids[victim], signal.SIGKILL)
                unfinished.extend(tasks[victim])
            yield step

    with reporting(killing):
        if job == "fit":
            fitted = wn.fit(city, "sts", cluster=cluster.address)
        else:
            answers = model.recommend_many(queries, cluster=cluster.address)
    assert unfinished
    assert len(cluster.client.nthreads()) == 1
    if job == "fit":
        np.testing.assert_equal(fitted.scorer.parameters, model.scorer.parameters)
    else:
        assert_frame_equal(answers, model.recommend_many(queries), check_exact=True)


def test_a_worker_of_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(client, "__version__", "0.0.1")
    with pytest.raises(wn.InputError, match="Install the same on all"):
        wn.fit(CITY, "sts", cluster=cluster.address)


def test_no_workers_and_a_lost_scheduler_end_the_wait(tmp_path, monkeypatch, caplog):
    with running_cluster(tmp_path, workers=0) as empty:
        with monkeypatch.context() as patch, pytest.raises(wn.InputError, match="no worker"):
            patch.setattr(client, "IDLE_SECONDS", 1.5)
            wn.fit(CITY, "sts", cluster=empty.address)
        assert "Waiting for the cluster" in caplog.text
        empty.client.close()
        monkeypatch.setattr(client, "CONNECT_SECONDS", 1)
        with make_executor(cluster=empty.address) as executor:
            threading.Timer(0.3, empty.scheduler.kill).start()
            with pytest.raises(wn.InputError, match="scheduler was lost"):
                executor.map(abs, [1, 2], "")


def test_an_address_where_nothing_answers(monkeypatch):
    monkeypatch.setattr(client, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        for address in (f"tcp://127.0.0.1:{port}", f"http://127.0.0.1:{port}", "127.0.0.1:port"):
            with pytest.raises(wn.InputError, match="No Dask scheduler answers"):
                wn.fit(CITY, "popular", cluster=address)


@pytest.mark.parametrize("value", ["", " ", 8786, True])
def test_what_is_no_address(value):
    with pytest.raises(wn.InputError, match="must be a scheduler's address"):
        wn.fit(CITY, "sts", cluster=value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "wherenext.cluster.client")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(wn.InputError, match=r"\[cluster\] extra"):
        wn.fit(CITY, "sts", cluster=object())
