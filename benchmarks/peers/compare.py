"""Set a wherenext model beside other libraries' on the same questions, in one run.

    python -m venv peers && peers/bin/pip install -r benchmarks/peers/requirements.txt
    python benchmarks/peers/compare.py phoenix fpmc FPMC --python peers/bin/python

A peer is ALS (implicit) or one of RecBole's sequential models, with any settings after a colon,
as in SASRec:epochs=10,learning_rate=0.003. Times are CPU time on one thread, after a warm-up on
either side. A query is one list of 100.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, process_time, thread_time

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import wherenext as wn
from wherenext.evaluation.exam import Exam, make_exam
from wherenext.evaluation.protocol import Protocol

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from datasets import SETS, TASKS  # noqa: E402

# Whatever is not named here is the library's default.
PEERS = {
    "FPMC": {"epochs": 50, "MAX_ITEM_LIST_LENGTH": 1},
    "RepeatNet": {"epochs": 3, "train_batch_size": 256},
    "SASRec": {"epochs": 3, "train_batch_size": 256},
    "ALS": {"factors": 64, "regularization": 0.1, "alpha": 10},
}


def events_of(exam: Exam) -> pl.DataFrame:
    """Training rows, then later ones with each question just before what it may not see."""
    moment = pl.int_range(pl.len()).cast(pl.Float64)
    parts = {
        "train": exam.train.to_frame().select("user", "place", moment=-1.0),
        "seen": exam.later.select("user", "place", moment=moment),
        "ask": exam.questions.select(
            "user", place=pl.col("truth").list.first(), moment=pl.col("moment") - 0.5
        ),
    }
    events = pl.concat(rows.with_columns(role=pl.lit(role)) for role, rows in parts.items())
    numbers = pl.col("user", "place").rank("dense")  # ids that any library's files can hold
    return events.sort("moment", maintain_order=True).select("role", numbers)


def run_peer(python: str, events: pl.DataFrame, peer: str) -> dict:
    name, _, given = peer.partition(":")
    pairs = (pair.split("=") for pair in given.split(",") if pair)
    settings = PEERS.get(name, {}) | {key: json.loads(value) for key, value in pairs}
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "events.csv"), Path(folder, "result.json")
        events.write_csv(source)
        command = [
            python,
            "-W",
            "ignore",
            HERE / "peer.py",
            source,
            name,
            json.dumps(settings),
            target,
        ]
        subprocess.run(command, check=True, stdout=sys.stderr)
        return json.loads(target.read_text())


def run_own(exam: Exam, name: str) -> dict:
    options = vars(exam.protocol.rules) | {"workers": 1}
    wn.fit(wn.generate_city(60, 300, 4000), name, **options).recommend("1")
    start = process_time()
    model = wn.fit(exam.train, name, **options)
    fit_seconds = process_time() - start

    ranks, waits, shown = [], [], 0
    for user, at, (truth,), moment in exam.questions["user", "at", "truth", "moment"].iter_rows():
        if moment > shown:
            model.observe(wn.Checkins(exam.later[shown:moment], clock=exam.train.clock))
            shown = moment
        start = thread_time()
        answer = model.recommend(user, at, exam.protocol.depth)
        waits.append(thread_time() - start)
        best = answer["place"].to_list()
        ranks.append(best.index(truth) + 1 if truth in best else 0)
    print(compare_batch(model, exam.questions["user", "at"], exam.protocol.depth))
    return {"fit_seconds": fit_seconds, "query_ms": 1000 * np.median(waits), "ranks": ranks}


def compare_batch(model: wn.Recommender, queries: pl.DataFrame, depth: int) -> str:
    """The same queries again with nothing observed between them, one by one and then together."""
    clock = [perf_counter()]
    for user, at in queries.iter_rows():
        model.recommend(user, at, depth)
    for workers in (1, None):
        clock.append(perf_counter())
        model.recommend_many(queries, n=depth, workers=workers)
    alone, batch, shared = 1000 * np.diff([*clock, perf_counter()]) / len(queries)
    return (
        f"by the wall clock a query takes {alone:.3f} ms alone, "
        f"{batch:.3f} in a batch on one thread ({alone / batch:.1f} times), "
        f"{shared:.3f} with the default threads ({alone / shared:.1f} times)"
    )


def line(name: str, result: dict, own: dict) -> str:
    ranks = np.array(result["ranks"])
    mrr = np.sum(1 / ranks[ranks > 0]) / len(ranks)
    text = f"{name:<12} acc@1 {np.mean(ranks == 1):.3f}  mrr {mrr:.3f}"
    for key, label in (("fit_seconds", "fit {:.2f} s"), ("query_ms", "query {:.3f} ms")):
        ratio = "" if result is own else f" ({result[key] / own[key]:.1f} times ours)"
        text += f"  {label.format(result[key])}{ratio}"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", choices=SETS)
    parser.add_argument("model", help="a wherenext model")
    parser.add_argument("peers", nargs="+", help=f"such as {', '.join(PEERS)}")
    parser.add_argument("--task", choices=["next", "untimed"], default="next")
    parser.add_argument("--part", choices=["val", "test"], default="val")
    parser.add_argument("--rows", type=int, help="a trial on the set's first check-ins")
    python = os.environ.get("WHERENEXT_PEERS")
    parser.add_argument(
        "--python", default=python, required=not python, help="the peers'; or set WHERENEXT_PEERS"
    )
    args = parser.parse_args()

    checkins, options = SETS[args.set](), TASKS[args.task] | {"part": args.part}
    if args.rows:
        checkins = checkins.with_rows(
            checkins.rows.head(args.rows).drop("part", "ask", strict=False)
        )
    exam = make_exam(checkins, Protocol.of(options.pop("protocol"), options), seed=0)
    print(f"{len(exam.train):,} check-ins to fit on, {len(exam.questions):,} questions")
    with threadpool_limits(1):
        own = run_own(exam, args.model)
    print(line(args.model, own, own), flush=True)
    for peer in args.peers:
        print(line(peer, run_peer(args.python, events_of(exam), peer), own), flush=True)


if __name__ == "__main__":
    main()
