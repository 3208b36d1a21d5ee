"""Running a study's experiments."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import islice
from typing import Any

import polars as pl

from wherenext.data.checkins import Checkins
from wherenext.errors import InputError, unknown
from wherenext.evaluation.comparison import compare
from wherenext.evaluation.contenders import (
    Entries,
    Entry,
    labelled,
    line_up,
    share_settings,
    unpack,
)
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.results import Results
from wherenext.evaluation.source import as_checkins
from wherenext.evaluation.studies.declared import STUDIES, Experiment
from wherenext.executor import Cluster

_NEEDS_TORCH = "distance2pre"


@dataclass(frozen=True)
class Finding:
    experiment: Experiment
    protocol: Protocol
    table: pl.DataFrame
    """`evaluate`'s columns, the swept value `x`, and the paired `lead` over the `reference`."""
    record: list[str]


@dataclass(frozen=True)
class Findings:
    name: str
    question: str
    experiments: list[Finding]
    record: list[str]

    def to_frame(self) -> pl.DataFrame:
        return pl.concat(
            one.table.select(
                pl.lit(one.experiment.title).alias("experiment"),
                pl.lit(one.protocol.name).alias("protocol"),
                pl.all(),
            )
            for one in self.experiments
        )


def study(
    name: str,
    checkins: Any,
    *,
    models: Entries | None = None,
    protocol: str | None = None,
    settings: Mapping[str, Any] | None = None,
    keep: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    cluster: Cluster = None,
    **options: Any,
) -> Findings:
    """Run one of `STUDIES`, or its half under one `protocol`. `options` are `evaluate`'s.

    `settings` go to each model that has them. With `keep`, finished runs are not repeated.
    """
    experiments, notes = plan(name, models, protocol, settings or {}, options)
    checkins = as_checkins(checkins)
    if name == "sparsity" and "part" in checkins.rows.columns:
        raise InputError(
            "sparsity varies the split, and this set has its own. Drop the column part."
        )
    if name == "categories" and not _has_categories(checkins):
        notes.append("This set has no categories, so the variants that use them have none to use.")
    findings, data = [], ""
    running: dict[str, Any] = {"workers": workers, "cluster": cluster, "keep": keep}
    for experiment in experiments:
        tables = []
        for x, field, given in _comparisons(experiment, options):
            results = compare(checkins, _entries(field), experiment.protocol, **running, **given)
            tables.append(_table(results, field, x))
        record, data = _record(experiment, results), results.describe_data()
        findings.append(Finding(experiment, results.protocol, pl.concat(tables), record))
    return Findings(name, STUDIES[name].question, findings, [data, *notes])


def plan(
    name: str,
    models: Entries | None,
    protocol: str | None,
    settings: Mapping[str, Any],
    options: Mapping[str, Any],
) -> tuple[list[Experiment], list[str]]:
    """The experiments to run, checked before any is, and notes on what is left out."""
    if name not in STUDIES:
        raise unknown("study", name, STUDIES)
    declared, notes = STUDIES[name], []
    experiments = [one for one in declared.experiments if protocol in (None, one.protocol)]
    if not experiments:
        raise unknown(f"protocol of {name}:", protocol, {e.protocol for e in declared.experiments})
    if models:
        if not declared.any_models:
            raise InputError(f"{name} compares variants of its own models. Leave out models.")
        named = labelled(models)
        experiments = [replace(one, models=named) for one in experiments]
    elif any(_NEEDS_TORCH in one.models for one in experiments) and not find_spec("torch"):
        notes.append(f"{_NEEDS_TORCH} is left out: it needs the [neural] extra.")
        experiments = [
            replace(one, models={k: v for k, v in one.models.items() if k != _NEEDS_TORCH})
            for one in experiments
        ]
    shared = iter(
        share_settings([pair for e in experiments for pair in e.models.items()], settings)
    )
    experiments = [replace(e, models=dict(islice(shared, len(e.models)))) for e in experiments]
    held = {key.rpartition(".")[2].replace("-", "_") for key in (*settings, *options)}
    for experiment in experiments:
        if experiment.sweep and experiment.sweep.name in held:
            raise InputError(f"{name} varies {experiment.sweep.name} itself. Leave it out.")
        for _, field, given in _comparisons(experiment, options):
            rules = Protocol.of(experiment.protocol, given)
            line_up(_entries(field), rules, rivals=False)
    return experiments, notes


Field = dict[str, tuple[str, float | None, Entry]]
"""By a label of its own: the series that an entry belongs to, and its swept setting."""


def _entries(field: Field) -> dict[str, Entry]:
    return {label: entry for label, (_, _, entry) in field.items()}


def _comparisons(
    experiment: Experiment, options: Mapping[str, Any]
) -> Iterator[tuple[float | None, Field, dict[str, Any]]]:
    """Each call of `compare`: the swept option's value, the entries, and the options."""
    sweep = experiment.sweep
    given = {"by_history": experiment.by == "history", **experiment.options, **options}
    field: Field = {label: (label, None, entry) for label, entry in experiment.models.items()}
    if sweep is None:
        yield None, field, given
    elif sweep.name in Protocol().to_dict():
        for value in sweep.values:
            yield value, field, given | {sweep.name: value}
    else:
        field = {}
        for series, entry in experiment.models.items():
            model, own = unpack(entry)
            for value in sorted(sweep.values, key=lambda value: value != sweep.reference):
                varied = model, {**own, sweep.name: value}
                field[f"{series}, {sweep.name}={value}"] = series, value, varied
        yield None, field, given


def _table(results: Results, field: Field, x: float | None) -> pl.DataFrame:
    reference, label = next(iter(field)), pl.col("model")
    leads = results.differences(reference).select(
        label.str.strip_suffix(f" minus {reference}"),
        *("subset", "metric"),
        lead="value",
        lead_low="low",
        lead_high="high",
    )
    swept = {name: value for name, (_, value, _) in field.items() if value is not None}
    return (
        results.figures()
        .with_columns(reference=pl.lit(reference))
        .join(leads, on=["model", "subset", "metric"], how="left", maintain_order="left")
        .select(
            label.replace({name: series for name, (series, _, _) in field.items()}),
            label.replace_strict(swept, default=x, return_dtype=pl.Float64).alias("x"),
            pl.exclude("model"),
        )
    )


def _record(experiment: Experiment, results: Results) -> list[str]:
    swept = experiment.sweep.name if experiment.sweep else ""
    series = line_up(experiment.models, Protocol(), rivals=False)
    models = replace(results, contenders=series).describe_models()
    return [results.describe_protocol(unsaid=swept), *models, *results.notes]


def _has_categories(checkins: Checkins) -> bool:
    tables = (checkins.rows, checkins.places)
    return any(t[name].count() for t in tables for name in ("category", "category_id"))
