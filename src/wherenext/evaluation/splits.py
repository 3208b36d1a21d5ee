"""Dividing check-ins into the parts "train", "val" and "test"."""

from typing import Any

import numpy as np
import polars as pl

from wherenext.data.checkins import Checkins
from wherenext.errors import InputError, unknown
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.source import as_checkins

PARTS = ("train", "val", "test")
IS_TRAINING = pl.col("part") == "train"
_ROUNDING = 1e-9  # 0.7 * 90 falls just short of 63


def split(rows: pl.DataFrame, protocol: Protocol, seed: int) -> pl.DataFrame:
    """The rows that the protocol keeps, with `part`. To ask about "val", the test rows go."""
    share, random = protocol.train_share, np.random.default_rng(seed)

    def hold_out(some: pl.DataFrame, part: str) -> pl.DataFrame:
        if protocol.name == "slots":
            held = _some_places(some, share, random)
        else:
            held = _later(some, share, by_user=protocol.name == "sts")
        return some.with_columns(part=pl.when(held).then(pl.lit(part)).otherwise(pl.lit("train")))

    if "part" in rows.columns:
        rows = _checked(rows)
    elif protocol.name in ("sts", "slots"):
        rows = hold_out(_dense_core(rows, protocol.name), "test")
    else:
        rows = hold_out(_dense_core(rows, protocol.name), "val")
        test = _later(rows, (1 + share) / 2, by_user=False)
        rows = rows.with_columns(part=pl.when(test).then(pl.lit("test")).otherwise("part"))
    if protocol.part == "test":
        return rows
    rows = rows.filter(pl.col("part") != "test")
    return rows if "val" in rows["part"] else hold_out(rows.drop("ask", strict=False), "val")


def with_parts(train: Any, *, val: Any = None, test: Any = None) -> Checkins:
    """One set from the files of a published split. Side tables are those of `train`.

    Each is `Checkins`, or anything that `read` takes.
    """
    given = {"train": train, "val": val, "test": test}
    parts = {part: as_checkins(one) for part, one in given.items() if one is not None}
    frames = [one.to_frame().with_columns(part=pl.lit(part)) for part, one in parts.items()]
    rows = pl.concat(frames, how="diagonal").sort("utc", maintain_order=True)
    if repeats := rows.height - rows.n_unique(["user", "place", "utc"]):
        raise InputError(
            f"{repeats:,} check-ins are in more than one part, so a model would be fitted on its "
            "own answers. Keep each in one file only."
        )
    return parts["train"].with_rows(rows)


def _checked(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.with_columns(pl.col("part").cast(pl.String))
    for part in rows["part"].unique(maintain_order=True):
        if part not in PARTS:
            raise unknown("value in the column part:", part, PARTS)
    return rows


def _dense_core(rows: pl.DataFrame, protocol: str) -> pl.DataFrame:
    """One pass of the filters that the protocol's papers apply before they split."""
    if protocol == "slots":
        needs = "users with 5 places and places with 5 users"
        rows = rows.filter(pl.col("place").n_unique().over("user") >= 5)
        rows = rows.filter(pl.col("user").n_unique().over("place") >= 5)
    elif protocol == "trajectory":
        needs = "places and users with 10 check-ins"
        rows = rows.filter(pl.len().over("place") >= 10).filter(pl.len().over("user") >= 10)
    else:
        return rows
    if rows.is_empty():
        raise InputError(f"{protocol} keeps only {needs}, and this set has none. Try replay.")
    return rows


def _later(rows: pl.DataFrame, share: float, by_user: bool) -> pl.Series:
    position = pl.int_range(pl.len())
    if by_user:
        later = position >= (share * pl.len() + _ROUNDING).floor().clip(1)
        return rows.select(later.over("user")).to_series()
    return rows.select(position >= share * pl.len() - _ROUNDING).to_series()


def _some_places(rows: pl.DataFrame, share: float, random: np.random.Generator) -> pl.Series:
    """All of a user's check-ins at a place go the same way."""
    pairs = rows.select("user", "place").unique().sort("user", "place")
    drawn = pl.col("lot").rank("ordinal") <= (1 - share) * pl.len() + _ROUNDING
    pairs = pairs.with_columns(lot=random.random(pairs.height)).with_columns(drawn.over("user"))
    return rows.join(pairs, on=["user", "place"], maintain_order="left")["lot"]
