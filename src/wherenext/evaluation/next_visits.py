"""Questions of the form "which place is this user's next?": replay, trajectory and sts."""

import numpy as np
import polars as pl

from wherenext.data.checkins import Checkins
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.splits import IS_TRAINING
from wherenext.history.history import History
from wherenext.history.places import Flag
from wherenext.history.rules import BARRED, PUBLIC, SHARED

SUBSETS = ("return", "first visit", "unknown place", "unknown user")
PER_USER = "per user"
_TRAJECTORY_GAP = pl.duration(hours=24)

_ROW, _KNOWN = pl.col("row"), pl.col("known")
_PREVIOUS = _ROW.shift().over("user")
_FIRST_VISIT = pl.struct("user", "place").is_first_distinct()
_RETURNS = _ROW.min().over("user", "place") < _KNOWN


def next_visits(checkins: Checkins, protocol: Protocol) -> pl.DataFrame:
    """One question for each check-in that the protocol asks about, in time order."""
    trained = checkins.rows.filter(IS_TRAINING).height
    # Rows are numbered in the order that a model meets them; it knows so many when it is asked.
    rows = checkins.rows.sort(~IS_TRAINING, maintain_order=True).with_columns(
        row=pl.int_range(pl.len())
    )
    # With the time withheld, other users' later check-ins would give it away.
    known = _ROW if protocol.timed else (_PREVIOUS + 1).clip(trained).fill_null(trained)
    rows = rows.with_columns(known=pl.lit(trained) if protocol.name == "sts" else known)
    rows = _with_eligibility(rows, checkins, protocol)

    counted = _FIRST_VISIT & IS_TRAINING if protocol.name == "sts" else _FIRST_VISIT
    subset = (
        pl.when(_ROW.min().over("user") >= _KNOWN)
        .then(pl.lit("unknown user"))
        .when(~pl.col("exists"))
        .then(pl.lit("unknown place"))
        .when(_RETURNS)
        .then(pl.lit("return"))
        .otherwise(pl.lit("first visit"))
    )
    rows = rows.with_columns(counted=counted.cast(pl.Int64), ask=_asked(rows, protocol))
    questions = rows.select(
        "user",
        "ask",
        at=pl.col("time") if protocol.timed else pl.lit(None, pl.Datetime("us")),
        truth=pl.concat_list("place"),
        subset=subset,
        slot=0,
        history=pl.col("counted").cum_sum().over("user") - pl.col("counted"),
        hidden=pl.col("exists") & ~pl.col("eligible"),
        moment=_KNOWN - trained,
        recent=_recent(trained) if protocol.name == "sts" else None,
    )
    return questions.filter("ask").drop("ask")


def user_lists(visits: pl.DataFrame) -> pl.DataFrame:
    """Each user's first question once more, with all of their later places as its truth."""
    lists = visits.group_by("user", maintain_order=True).agg(
        pl.exclude("truth").first(), pl.col("truth").list.first().unique(maintain_order=True)
    )
    return lists.with_columns(subset=pl.lit(PER_USER)).select(visits.columns)


def _asked(rows: pl.DataFrame, protocol: Protocol) -> pl.Expr:
    asked = pl.col("part") == protocol.part
    if not (protocol.timed and protocol.strangers) or protocol.new_only:
        asked &= _PREVIOUS.is_not_null()
    if protocol.new_only:
        asked &= ~_RETURNS
    if "ask" in rows.columns:
        return asked & pl.col("ask").fill_null(False)
    if protocol.new_only:
        asked &= pl.col("eligible")
    if protocol.name == "trajectory":
        starts = (pl.col("utc").diff() > _TRAJECTORY_GAP).fill_null(True)
        numbers = rows.select(starts.cum_sum().over("user", "part")).to_series()
        ends = (_ROW.max() == _ROW) & (pl.len() >= protocol.min_trajectory)
        asked &= ends.over("user", "part", numbers)
        asked &= IS_TRAINING.any().over("user") & IS_TRAINING.any().over("place")
    return asked


def _with_eligibility(rows: pl.DataFrame, checkins: Checkins, protocol: Protocol) -> pl.DataFrame:
    """Whether each row's place `exists` for the model when it is asked, and may be offered."""
    places = History.of(checkins, protocol.rules).places
    numbers = np.asarray(places.ids.find_all(rows["place"].to_list()))
    access = pl.lit(pl.Series(places.access[numbers]))
    listed = pl.lit(pl.Series(places.has(Flag.STATED_POSITION, numbers)))
    rows = rows.with_columns(first=_FIRST_VISIT)
    visitors = pl.col("first").cum_sum()
    enough = _ROW.filter(visitors >= protocol.min_visitors).min().over("place") < _KNOWN
    enough = enough.fill_null(False) | (protocol.min_visitors == 0)
    exists = listed | (_ROW.min().over("place") < _KNOWN)
    offered = _RETURNS | (access == PUBLIC) | ((access == SHARED) & enough)
    return rows.with_columns(exists=exists, eligible=exists & offered & (access != BARRED))


def _recent(trained: int) -> pl.Expr:
    """The check-in before, unless the model already holds it."""
    before = pl.struct("place", "time").shift().over("user")
    return pl.when(trained <= _PREVIOUS).then(pl.concat_list(before))
