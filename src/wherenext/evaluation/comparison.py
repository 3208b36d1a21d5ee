"""Several models on the same questions."""

import os
from dataclasses import replace
from typing import Any

import polars as pl

from wherenext.data.checkins import Checkins
from wherenext.errors import unknown
from wherenext.evaluation.bootstrap import Bootstrap
from wherenext.evaluation.contenders import RIVALS, Contender, Entries, line_up
from wherenext.evaluation.exam import Exam, make_exam
from wherenext.evaluation.figures import figures_of
from wherenext.evaluation.kept import resume
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.results import Results
from wherenext.evaluation.runs import Run, perform
from wherenext.evaluation.source import as_checkins, describe_data
from wherenext.executor import Cluster, make_executor
from wherenext.models.registry import DEFAULT


def evaluate(
    checkins: Any,
    models: Entries = DEFAULT,
    protocol: str = "replay",
    *,
    against: str | None = None,
    **options: Any,
) -> pl.DataFrame:
    """Compare models on the same questions: `model, subset, metric, value, low, high`.

    A model is a name, a `Scorer` class, or a pair of one and its settings; a dict gives labels.
    `protocol` is "replay", "sts", "slots" or "trajectory". `against` names a model, and adds rows
    with each other model's lead over it. Intervals are 95%, from resampling users.

    Options: `part` ("test" or "val"), `seed`, `repeats`, `max_questions`, `timed`, `new_only`,
    `strangers`, `ks`, `depth`, `train_share`, `slot_hours`, `min_trajectory`, `by_history`, the
    rules of `fit`, and those of `wherenext.evaluation.compare`.
    """
    return compare(checkins, models, protocol, against=against, **options).to_frame(against)


def compare(
    checkins: Any,
    models: Entries = DEFAULT,
    protocol: str = "replay",
    *,
    against: str | None = None,
    rivals: bool = True,
    workers: int | None = None,
    cluster: Cluster = None,
    keep: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Results:
    """As `evaluate`, with the record of how the figures came about.

    `rivals` adds `popular` and `own-visits`. Finished runs are kept in the folder `keep`, and
    not performed again. `against` is only checked here, before the work is done. The runs go to
    `workers` threads, or to the Dask scheduler at the address `cluster`.
    """
    rules, field = prepare(models, protocol, against, rivals, options)
    executor = make_executor(workers, cluster)
    checkins = as_checkins(checkins)
    exams = set_exams(checkins, rules)
    # A lone fit may have every worker; otherwise the runs share them.
    alone = len(exams) * sum(one.scorer.name not in RIVALS for one in field) == 1
    runs = [run for one in field for run in runs_of(one, exams, workers if alone else 1)]
    data = describe_data(checkins)
    with executor:
        executor.share(*exams)
        if keep is None:
            outcomes = executor.map(perform, runs, "Evaluating")
        else:
            outcomes = resume(runs, executor, keep, data["sha256"])

    bootstrap = Bootstrap(users_of(exams), rules.seed)
    count = len(exams)
    estimates = {
        one.label: figures_of(runs[first:][:count], outcomes[first:][:count], bootstrap)
        for one, first in zip(field, range(0, len(runs), count), strict=True)
    }
    return Results(replace(rules, repeats=count), data, field, estimates, exams[0].notes)


def prepare(
    models: Entries, protocol: str, against: str | None, rivals: bool, options: dict[str, Any]
) -> tuple[Protocol, list[Contender]]:
    """All the checks that need no data."""
    rules = Protocol.of(protocol, options)
    field = line_up(models, rules, rivals)
    if against is not None and against not in (labels := [one.label for one in field]):
        raise unknown("model to compare against:", against, labels)
    return rules, field


def set_exams(checkins: Checkins, protocol: Protocol) -> list[Exam]:
    """One for each repeat. They differ only where the split is random."""
    if protocol.name == "slots" and "part" not in checkins.rows.columns:
        draws = range(protocol.repeats or 5)
        return [make_exam(checkins, protocol, protocol.seed + draw) for draw in draws]
    return [make_exam(checkins, protocol, protocol.seed)] * (protocol.repeats or 1)


def runs_of(contender: Contender, exams: list[Exam], workers: int | None = 1) -> list[Run]:
    return [
        Run(exam, contender, exam.protocol.seed + repeat, workers)
        for repeat, exam in enumerate(exams)
    ]


def users_of(exams: list[Exam]) -> pl.Series:
    return pl.concat(exam.questions["user"] for exam in exams)
