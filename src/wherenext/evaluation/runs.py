"""One model on one exam: a task that carries all it needs, so that any worker can take it."""

from dataclasses import dataclass
from time import perf_counter

import polars as pl

from wherenext.evaluation.asking import ask
from wherenext.evaluation.contenders import Contender
from wherenext.evaluation.exam import Exam
from wherenext.recommender import fit

COSTS = ("fit_seconds", "answer_ms")


@dataclass(frozen=True)
class Run:
    exam: Exam
    contender: Contender
    seed: int
    workers: int | None = 1


@dataclass(frozen=True)
class Outcome:
    marks: pl.DataFrame
    """A row for each question, which names no user or place.

    `ranks` are those of the truths in its list, `listed` is that list's length, and `top` is the
    score of its first place, or null where the fallback gave it.
    """
    coverage: float
    fit_seconds: float
    answer_ms: float


def perform(run: Run) -> Outcome:
    exam, protocol = run.exam, run.exam.protocol
    options = vars(protocol.rules) | run.contender.settings
    start = perf_counter()
    model = fit(exam.train, run.contender.scorer, workers=run.workers, seed=run.seed, **options)
    fit_seconds = perf_counter() - start

    numbered = exam.questions.select(query=pl.int_range(pl.len()), place="truth")
    truths = numbered.explode("place")
    lists, hits, offered, seconds = [], [], set[str](), 0.0
    for answers, took in ask(model, exam):
        seconds += took
        answers = answers.with_columns(pl.col("query").cast(pl.Int64))
        offered.update(answers["place"].filter(answers["rank"] <= protocol.usual_k).unique())
        top = pl.when(~pl.col("fallback").first()).then(pl.col("score").first())
        lists.append(answers.group_by("query").agg(listed=pl.len(), top=top))
        found = answers.select("query", "place", "rank").join(truths, on=["query", "place"])
        hits.append(found.group_by("query").agg(ranks=pl.col("rank").sort()))
    marks = numbered
    for parts in (lists, hits):
        marks = marks.join(pl.concat(parts), on="query", how="left", maintain_order="left")
    return Outcome(
        marks.select(pl.col("ranks").fill_null([]), pl.col("listed").fill_null(0), "top"),
        coverage=len(offered) / (model.info()["places"] - exam.waypoints.height),
        fit_seconds=fit_seconds,
        answer_ms=1000 * seconds / exam.questions.height,
    )
