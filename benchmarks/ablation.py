"""What each group of blend's signals adds to the MRR of the next place, on validation data.

    python benchmarks/ablation.py nyc-getnext gowalla-nyc gowalla-ca

The ranker is trained again without one group at a time, on the same examples, and ranks the same
shortlists. No run sees the first cut's score, which would bring several groups back in.
"""

import argparse
from dataclasses import replace

import numpy as np
import polars as pl
from datasets import SETS
from threadpoolctl import threadpool_limits

from wherenext.history.history import History
from wherenext.models.blend import pipeline
from wherenext.models.blend.answering import Desk
from wherenext.models.blend.learning import curriculum
from wherenext.models.blend.learning.examples import replay
from wherenext.models.blend.learning.questions import Lesson, ask_next
from wherenext.models.blend.learning.training import train
from wherenext.models.blend.world import choose_kinds

PAPERS = ("sts", "orientation", "temporal_cf")
QUESTIONS = 6000


def shortlists(history, rows, kinds, head):
    """For each question whose shortlist holds the truth: the ranker's inputs and its position."""
    never = np.zeros(len(rows), bool)
    lesson = Lesson(history, ask_next(history, rows, True), history.index.place[rows], never)
    for world, pad, _, truth in replay(lesson, kinds, head, gather=True):
        desk = Desk(pad)
        desk.shortlist(world)
        for position in np.flatnonzero(desk.places()[: desk.ranked] == truth):
            yield desk.inputs(), position


def ablate(name: str, questions: int) -> dict[str, float]:
    checkins, random = SETS[name](), np.random.default_rng(0)
    history = History.of(checkins)
    fitted, end = int(0.8 * len(checkins)), int(0.9 * len(checkins))
    if "part" in checkins.rows.columns:
        fitted, end = np.cumsum([(checkins.rows["part"] == p).sum() for p in ("train", "val")])
    early = history.only(np.arange(fitted))
    kinds = choose_kinds(early)
    head, examples = curriculum.prepare(early, kinds, questions, "next", random)
    rows = fitted + np.flatnonzero(history.index.previous[fitted:end] >= 0)
    rows = np.sort(random.permutation(rows)[:QUESTIONS])
    asked = list(shortlists(history, rows, kinds, head))
    prior = replace(head.ranker, direct=np.zeros_like(head.ranker.direct))
    values = examples.values[: examples.edges[examples.count]]
    values[:, pipeline.FIRST_CUT] = 0

    def mrr(*without: str) -> float:
        columns = np.r_[(pipeline.FIRST_CUT, *(pipeline.ROWS[group] for group in without))]
        kept, values[:, columns] = values[:, columns], 0
        ranker = train(prior, examples, curriculum.RANKING, np.random.default_rng(1))
        values[:, columns] = kept
        ranks = np.array([(s >= s[at]).sum() for inputs, at in asked for s in [ranker(inputs)]])
        return float(np.sum((ranks <= 100) / ranks) / len(rows))

    whole = mrr()
    changes = {group: mrr(group) - whole for group in pipeline.GROUPS}
    return {"nothing (MRR)": whole, **changes, "both papers' groups": mrr(*PAPERS) - whole}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", choices=SETS)
    parser.add_argument("--questions", type=int, default=60_000, help="to train on")
    args = parser.parse_args()
    with threadpool_limits(1):
        results = {name: ablate(name, args.questions) for name in args.sets}
    table = {"without": list(results[args.sets[0]])}
    table |= {name: list(figures.values()) for name, figures in results.items()}
    with pl.Config(tbl_rows=-1, float_precision=3, tbl_formatting="MARKDOWN"):
        print(pl.DataFrame(table))


if __name__ == "__main__":
    main()
