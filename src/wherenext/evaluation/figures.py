"""All of one model's figures, by subset of the questions."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from wherenext.evaluation import metrics
from wherenext.evaluation.bootstrap import Bootstrap, Estimate
from wherenext.evaluation.next_visits import PER_USER, SUBSETS
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.runs import COSTS, Outcome, Run

Figures = dict[tuple[str, str], Estimate]
"""By subset and metric."""

COST = "cost"
_HISTORY_CUTS = (1, 5, 10, 20, 40, 80)
HISTORY_SUBSETS = {
    f"{low}-{high - 1} places": pl.col("history").is_between(low, high - 1)
    for low, high in pairwise(_HISTORY_CUTS)
} | {f"{_HISTORY_CUTS[-1]}+ places": pl.col("history") >= _HISTORY_CUTS[-1]}


def figures_of(runs: Sequence[Run], outcomes: Sequence[Outcome], bootstrap: Bootstrap) -> Figures:
    """The mean over the repeats of one model."""
    protocol = runs[0].exam.protocol
    marks = pl.concat(
        run.exam.questions.hstack(outcome.marks).with_columns(repeat=repeat)
        for repeat, (run, outcome) in enumerate(zip(runs, outcomes, strict=True))
    )
    figures: Figures = {}
    for subset, chosen, ratios in _subsets(protocol):
        some = marks.filter(chosen)
        if some.is_empty():
            continue
        found = metrics.measure(some, ratios, bootstrap)
        if subset == "all":
            found[f"coverage@{protocol.usual_k}"] = _mean(outcomes, "coverage")
            if "hidden" in some.columns:
                found["hidden"] = np.array([some["hidden"].mean()])
            if protocol.name != "slots" and runs[0].contender.scorer.gives_probabilities:
                found |= metrics.calibration(some, bootstrap)
        found["questions"] = np.array([some.height / len(runs)])
        figures |= {(subset, metric): estimate for metric, estimate in found.items()}
    return figures | {(COST, name): _mean(outcomes, name) for name in COSTS}


def _subsets(protocol: Protocol) -> Iterator[tuple[str, pl.Expr, metrics.Ratios]]:
    ks, subset = tuple(sorted(set(protocol.ks))), pl.col("subset")
    ratios = metrics.retrieval(ks) if protocol.name == "slots" else metrics.accuracy(ks)
    yield "all", subset != PER_USER, ratios
    yield PER_USER, subset == PER_USER, metrics.per_user(ks)
    for name in SUBSETS:
        yield name, subset == name, ratios
    if protocol.by_history:
        for name, chosen in HISTORY_SUBSETS.items():
            yield name, chosen & (subset != PER_USER), ratios


def _mean(outcomes: Sequence[Outcome], name: str) -> Estimate:
    return np.array([np.mean([getattr(outcome, name) for outcome in outcomes])])
