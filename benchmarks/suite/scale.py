"""The size of a whole network, and a Dask cluster on this machine."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import wherenext as wn
from suite.cities import brief_training
from suite.measuring import Figure, once, timed


def of_model(name, rehearsal, city):
    """One size to a process, so that its peak owes nothing to another."""
    asked, path = city.frame("queries").rows(), city.folder / "model.wn"
    wn.fit(rehearsal.read(), name, **brief_training(name)).recommend("1", asked[0][1])
    costs = {}
    checkins, costs["read"] = once(city.read)
    model, costs["fit"] = once(partial(wn.fit, checkins, name))
    del checkins
    model.save(path)
    del model
    model, costs["load"] = once(partial(_first_answer, path, asked[0]))
    costs["query"] = timed(lambda pair: model.recommend(*pair), asked[1:])
    costs["observe"] = timed(lambda row: model.observe([row]), city.frame("arrivals").to_dicts())
    costs["forget"] = once(partial(model.forget, "1"))[1]
    return [Figure(name, job, city.size, cost) for job, cost in costs.items()]


def _first_answer(path, query):
    model = wn.load(path)
    model.recommend(*query)
    return model


def on_cluster(rehearsal, city):
    """One worker process, then two. The floor is the same job on as many threads here."""
    sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
    from support.dask_cluster import running_cluster

    checkins, figures = city.read(), []
    model = wn.fit(checkins, "sts")
    queries = city.frame("queries").sample(8000, with_replacement=True, seed=0)
    jobs = {
        "fit sts": lambda **where: wn.fit(checkins, "sts", **where).scorer.parameters["users"],
        "8,000 queries of sts": lambda **where: model.recommend_many(queries, **where)["score"],
    }
    with tempfile.TemporaryDirectory() as folder, running_cluster(folder, 0) as cluster:
        for count in (1, 2):
            cluster.grow_to(count)
            cluster.client.run(_rehearse, rehearsal.read())
            for job, call in jobs.items():
                there, cost = once(partial(call, cluster=cluster.address))
                here, floor = once(partial(call, workers=count))
                if not np.array_equal(here, there):
                    raise SystemExit(f"{job}: the cluster's result differs.")
                label = f"{job}, {count} worker{'s' * (count - 1)}"
                figures.append(Figure(label, "", "", cost, floor.seconds))
    return sorted(figures)


_rehearse = partial(wn.evaluate, models="sts", max_questions=10)
