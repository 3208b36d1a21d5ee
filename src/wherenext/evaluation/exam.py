"""One draw of a protocol: what a model is fitted on, and what it is then asked."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from wherenext.data.checkins import PLACE_SCHEMA, ROW_SCHEMA, Checkins
from wherenext.errors import InputError
from wherenext.evaluation.next_visits import PER_USER, next_visits, user_lists
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.slots import slot_questions
from wherenext.evaluation.splits import IS_TRAINING, split


@dataclass(frozen=True)
class Exam:
    protocol: Protocol
    train: Checkins
    later: pl.DataFrame
    """The check-ins that a replay shows as they happen."""
    waypoints: pl.DataFrame
    """Places that questions set out from but training lacks: closed, so never candidates."""
    questions: pl.DataFrame
    """In the order of asking: user, at, truth (places), subset, slot, history (its places).

    `moment` is how many of `later` are shown first; `recent` is what `recommend` is told.
    """
    notes: list[str]


def make_exam(checkins: Checkins, protocol: Protocol, seed: int) -> Exam:
    every = checkins.to_frame()
    rows = split(every, protocol, seed)
    train = rows.filter(IS_TRAINING)
    if train.is_empty():
        raise InputError("The training part is empty. Mark some rows as train, or give more data.")
    later, waypoints = rows.clear(), PLACE_SCHEMA.to_frame()
    if protocol.name == "slots":
        questions = slot_questions(rows, protocol, checkins.clock, every["time"].dt.date().max())
        questions = _drawn(questions, protocol, seed).sort("user", "slot")
    elif protocol.name == "sts":
        visits = next_visits(checkins.with_rows(rows), protocol)
        kinds = [_drawn(some, protocol, seed) for some in (visits, user_lists(visits))]
        questions = pl.concat(kinds).sort("user", maintain_order=True)
        waypoints = _waypoints(checkins, rows, questions)
    else:
        questions = _drawn(next_visits(checkins.with_rows(rows), protocol), protocol, seed)
        questions = questions.sort("moment", maintain_order=True)
        later = rows.filter(~IS_TRAINING).head(questions["moment"].last() or 0)  # type: ignore[arg-type]
    if questions.filter(pl.col("subset") != PER_USER).is_empty():
        hint = "Check the columns part and ask" if "part" in every.columns else "Give more data"
        raise InputError(
            f"{protocol.name} finds no question in the {protocol.part} part. "
            f"{hint}, or choose another part or protocol."
        )
    names = ROW_SCHEMA.names()
    return Exam(
        protocol,
        checkins.with_rows(train.select(names)),
        later.select(names),
        waypoints,
        questions,
        _notes(rows, protocol, given="part" in every.columns),
    )


def _drawn(questions: pl.DataFrame, protocol: Protocol, seed: int) -> pl.DataFrame:
    lots = np.random.default_rng(seed).permutation(questions.height)
    return questions[np.sort(lots[: protocol.max_questions])]


def _waypoints(checkins: Checkins, rows: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    origins = questions["recent"].list.first().struct.field("place").drop_nulls()
    listed = checkins.places.filter(pl.col("lat").is_not_null())["place"].cast(pl.String)
    unseen = rows.filter(
        pl.col("place").is_in(origins.implode()),
        ~pl.col("place").is_in(listed.implode()),
        ~IS_TRAINING.any().over("place"),
        pl.col("place").is_first_distinct(),
    )
    flagged = unseen.with_columns(public=pl.lit(None, pl.Boolean), closed=True)
    return flagged.select(PLACE_SCHEMA.names())


def _notes(rows: pl.DataFrame, protocol: Protocol, given: bool) -> list[str]:
    notes = ["The split is the one given with the data."] if given else []
    utc = pl.col("utc")
    asked = pl.col("part") == protocol.part
    if rows.select(utc.filter(IS_TRAINING).max() > utc.filter(asked).min()).item():
        notes.append("Training holds check-ins from after some questions, so this is no forecast.")
    return notes
