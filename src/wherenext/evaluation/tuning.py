"""Searching a model's declared settings, on validation data alone."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, fields, replace
from typing import Any

import polars as pl

from wherenext.errors import InputError, require_extra, unknown
from wherenext.evaluation.bootstrap import Bootstrap
from wherenext.evaluation.comparison import runs_of, set_exams, users_of
from wherenext.evaluation.contenders import Contender, Model, contender
from wherenext.evaluation.exam import Exam
from wherenext.evaluation.figures import figures_of
from wherenext.evaluation.metrics import accuracy, retrieval
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.runs import perform
from wherenext.evaluation.source import as_checkins
from wherenext.executor import Cluster, make_executor
from wherenext.progress import track
from wherenext.recommender.request import whole_number

_ROUND = 4  # trials proposed together; fixed, so that the number of workers changes no result


@dataclass(frozen=True)
class Tuned:
    model: str
    settings: dict[str, Any]
    """The best found, as `fit` and `evaluate` take them."""
    metric: str
    value: float
    """On the questions that chose the settings, so it flatters them."""
    trials: pl.DataFrame
    """trial, the metric, each searched setting, and any error. Trial 0 is the starting point."""


def tune(
    checkins: Any,
    model: Model,
    protocol: str = "replay",
    *,
    trials: int = 30,
    metric: str | None = None,
    fixed: Mapping[str, Any] | None = None,
    workers: int | None = None,
    cluster: Cluster = None,
    **options: Any,
) -> Tuned:
    """Search the settings that declare a range and are not `fixed`. `options` are `evaluate`'s."""
    if options.get("part", "val") != "val":
        raise InputError("tune reads the validation part alone. Leave out part.")
    rules = Protocol.of(protocol, options | {"part": "val", "repeats": options.get("repeats") or 1})
    metric, fixed = metric or rules.headline, dict(fixed or {})
    if metric not in (known := (retrieval if protocol == "slots" else accuracy)(rules.ks)):
        raise unknown("metric", metric, known)
    start = contender("trial", (model, fixed), rules)
    held = {*fixed, "slot_hours"} if protocol == "slots" else fixed
    searched = [
        item
        for item in fields(start.scorer.settings_type)
        if item.metadata.get("search") and item.name not in held
    ]
    if not searched:
        raise InputError(f"{start.scorer.name} has no setting left that declares a search range.")
    count, executor = whole_number("trials", trials, least=1), make_executor(workers, cluster)
    search = _new_search(rules.seed)
    exams = set_exams(as_checkins(checkins), rules)

    with executor:
        executor.share(*exams)
        tried = [(start, executor.map(_try, [(start, exams, metric)], "Trials")[0])]
        if isinstance(tried[0][1], str):
            raise InputError(tried[0][1])
        rounds = range(1, count, _ROUND)
        for first in track(rounds, "Tuning", len(rounds)):
            asked = [search.ask() for _ in range(min(_ROUND, count - first))]
            proposals = [{item.name: _propose(trial, item) for item in searched} for trial in asked]
            field = [replace(start, settings=start.settings | one) for one in proposals]
            values = executor.map(_try, [(one, exams, metric) for one in field], "Trials")
            for trial, value in zip(asked, values, strict=True):
                search.tell(trial, 0.0 if isinstance(value, str) else value)
            tried += zip(field, values, strict=True)

    scored = [(one, value) for one, value in tried if not isinstance(value, str)]
    best, top = max(scored, key=lambda pair: pair[1])
    names = [item.name for item in searched]
    return Tuned(start.scorer.name, best.changed, metric, top, _table(tried, metric, names))


def _new_search(seed: int) -> Any:
    optuna = require_extra("optuna", "tune")
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=2 * _ROUND)
    search = optuna.create_study(direction="maximize", sampler=sampler)
    optuna.logging.set_verbosity(level)
    return search


def _propose(trial: Any, item: Field[Any]) -> Any:
    search = item.metadata["search"]
    if isinstance(search, list):  # by position, as Optuna takes only scalars for choices
        return search[trial.suggest_categorical(item.name, range(len(search)))]
    if all(type(bound) is int for bound in search) and "float" not in str(item.type):
        return trial.suggest_int(item.name, *search, log=item.metadata["log"])
    return trial.suggest_float(item.name, *search, log=item.metadata["log"])


def _try(task: tuple[Contender, list[Exam], str]) -> float | str:
    """The metric, or why these settings cannot be fitted."""
    one, exams, metric = task
    runs = runs_of(one, exams)
    try:
        outcomes = [perform(run) for run in runs]
    except InputError as error:
        return str(error)
    figures = figures_of(runs, outcomes, Bootstrap(users_of(exams), seed=0, resamples=0))
    return float(figures["all", metric][0])


def _table(
    tried: list[tuple[Contender, float | str]], metric: str, names: list[str]
) -> pl.DataFrame:
    columns = {
        "trial": range(len(tried)),
        metric: [None if isinstance(value, str) else value for _, value in tried],
        **{name: [one.settings[name] for one, _ in tried] for name in names},
        "error": [value if isinstance(value, str) else None for _, value in tried],
    }
    return pl.DataFrame(columns, schema_overrides={"error": pl.String}, strict=False)
