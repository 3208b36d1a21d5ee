"""Every job of one model through Python, in a process of its own."""

import hashlib
import os
from functools import partial

import polars as pl

import wherenext as wn
from suite.cities import DAY_PLAN, QUESTIONS, brief_training
from suite.measuring import Figure, once, timed


def of_model(name, rehearsal, cities):
    """The rehearsal loads or compiles all the code that the jobs run."""
    _jobs(name, rehearsal, brief_training(name))
    return [figure for city in cities for figure in _jobs(name, city, {})]


def _jobs(name, city, fit_options):
    checkins, path = city.read(), city.model_path(name)
    queries, arrivals = city.frame("queries"), city.frame("arrivals")
    asked, users = queries.rows(), queries["user"].unique(maintain_order=True).to_list()
    rows, fitted = checkins.to_frame(), {}

    fit = timed(lambda: fitted.update(model=wn.fit(checkins, name, **fit_options)))
    save = timed(partial(fitted.pop("model").save, path), patience=0.1)
    content = path.read_bytes()
    load = timed(lambda: wn.load(path).recommend(*asked[0]), patience=0.1)
    # Each on a model just loaded, so that neither gains from what the other derived for a user.
    model = wn.load(path)
    answer = model.recommend(*asked[0])
    query = timed(lambda pair: model.recommend(*pair), asked[1:101])
    model = wn.load(path)
    model.recommend(*asked[0])
    batch = once(partial(model.recommend_many, queries))[1].each(len(queries))
    plan = timed(lambda user: model.plan(user, DAY_PLAN), users[:10])
    observe = timed(lambda row: model.observe([row]), arrivals.to_dicts())
    forget = timed(model.forget, users[:5])
    entry, options = (name, fit_options), {"max_questions": QUESTIONS, "rivals": False}
    evaluate = timed(partial(wn.evaluate, checkins, entry, **options), patience=0)

    frame = _floor(partial(pl.DataFrame, answer.to_dict(as_series=False), answer.schema))
    floors = {
        "fit": (fit, _floor(partial(_count, rows))),
        "save": (save, _floor(partial(_write, content, path.with_suffix(".copy")))),
        "load": (load, _floor(lambda: hashlib.sha256(path.read_bytes()).digest())),
        "query": (query, frame),
        "batch": (batch, frame),
        "plan": (plan, len(DAY_PLAN) * query.seconds),
        "observe": (observe, _floor(partial(pl.DataFrame, arrivals.head(1).to_dicts()))),
        "forget": (forget, _floor(partial(rows.filter, pl.col("user") != users[0]))),
        "evaluate": (evaluate, fit.seconds + QUESTIONS * (query.seconds + observe.seconds)),
    }
    return [Figure(name, job, city.size, *costs) for job, costs in floors.items()]


def _floor(call):
    return timed(call, patience=0.02).seconds


def _count(rows):
    return rows.sort("user", "time").group_by("user", "place").len()


def _write(content, path):
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
