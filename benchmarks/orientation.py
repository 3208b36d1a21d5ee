"""The speed, the growth and the accuracy of `orient`.

    python benchmarks/orientation.py peer growth variants alpha

All but `growth` use the public sets under WHERENEXT_DATA. Code is compiled before it
is timed, and everything runs on one core.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from datasets import measure, singapore
from orientation_scipy import ScipyOrient
from threadpoolctl import threadpool_limits

import wherenext as wn
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.slots import slot_questions
from wherenext.evaluation.splits import IS_TRAINING, split

NOON = datetime(2013, 2, 18, 12, 30)


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the processor's seconds."""
    start = time.process_time()
    return call(), time.process_time() - start


def peer() -> None:
    """All the questions of one draw of `slots`, against the same formulas in SciPy."""
    checkins, protocol = singapore(), Protocol.of("slots", {})
    rows = split(checkins.to_frame(), protocol, seed=0)
    questions = slot_questions(rows, protocol, checkins.clock, rows["time"].max().date())
    train = checkins.with_rows(rows.filter(IS_TRAINING).drop("part"))
    model, our_fit = timed(partial(wn.fit, train, "orient", min_visitors=0, workers=1))
    asked = questions.select("user", "at")
    options = {"new_only": True, "horizon": "someday", "workers": 1}
    answers, ours = timed(partial(model.recommend_many, asked, **options))

    # Check-ins of one instant have no order of their own, so SciPy is given the model's.
    rival, their_fit = timed(
        partial(ScipyOrient, model.to_checkins().to_frame(), model.scorer.settings)
    )
    by_user = questions.group_by("user", maintain_order=True).agg("slot")
    users = np.searchsorted(rival.users, by_user["user"].to_list())
    tasks = list(zip(users, map(np.array, by_user["slot"].to_list()), strict=True))
    lists, theirs = timed(lambda: np.concatenate([rival.answer(*task, n=10) for task in tasks]))

    our_lists = np.array(answers["place"].to_list()).reshape(lists.shape)
    both = np.searchsorted(rival.places, np.stack([our_lists, lists]))
    worst, done = 0.0, 0
    for user, hours in tasks:
        new, scores = rival.scores(user, hours)
        columns = np.searchsorted(new, both[:, done : done + len(hours)])
        worst = max(worst, np.ptp(np.take_along_axis(scores[None], columns, axis=2), axis=0).max())
        done += len(hours)
    print(f"Singapore, {len(questions):,} questions")
    for name, fitting, asking in ("wherenext", our_fit, ours), ("SciPy", their_fit, theirs):
        print(f"  {name:<10}{fitting:6.2f} s to fit, {asking:6.2f} s to answer")
    print(f"  {theirs / ours:.1f} times as fast to answer")
    same = (our_lists == lists).all(axis=1).mean()
    print(f"  {same:.1%} of lists are the same; at any rank, scores differ by at most {worst:.0e}")


def growth() -> None:
    costs = []
    for users in 2_000, 20_000:
        fit = partial(wn.fit, wn.generate_city(users), "orient", workers=1)
        seconds = min(timed(fit)[1] for _ in range(3))
        tracemalloc.start()
        fit()
        costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
        print(f"{60 * users:,} check-ins: {seconds:.2f} s and {costs[-1][1]:.0f} MB of arrays")
    print("  {:.1f} times the time, {:.1f} times the memory".format(*np.divide(costs[1], costs[0])))


def variants() -> None:
    """The two scores alone and fused, with and without orientation, on one draw."""
    entries = {"ubcf": "ubcf", "temporal only": ("orient", {"alpha": 0.0})}
    for alpha in 1.0, 0.6, 0.2:
        for entry in "none", "mixture":
            entries[f"alpha {alpha}, {entry}"] = "orient", {"alpha": alpha, "orientation": entry}
    figures = measure("slots", "singapore", entries, part="test", min_visitors=0)
    figures = figures.filter(pl.col("subset") == "all", pl.col("metric").str.ends_with("@10"))
    with pl.Config(tbl_rows=-1, float_precision=4):
        print(figures.pivot("metric", index="model", values="value"))


def alpha() -> None:
    """The default weight against the paper's, on validation data."""
    entries = {"default": "orient", "paper": ("orient", {"preset": "paper"})}
    for name in "singapore", "gowalla-nyc", "phoenix":
        figures = measure("slots", name, entries, part="val", max_questions=1500)
        print(name)
        for row in figures.filter(subset="all", metric="rec@10").iter_rows(named=True):
            print("  {model:<12}recall@10 {value:.3f} ({low:.3f} to {high:.3f})".format_map(row))


def main() -> None:
    parts = {part.__name__: part for part in (peer, growth, variants, alpha)}
    parser = argparse.ArgumentParser(description="Measure the orientation model.")
    parser.add_argument("parts", nargs="+", choices=parts)
    chosen = parser.parse_args().parts
    wn.fit(wn.generate_city(100), "orient").recommend("1", NOON, horizon="someday")
    with threadpool_limits(1):
        for name in chosen:
            parts[name]()


if __name__ == "__main__":
    main()
