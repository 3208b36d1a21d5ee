"""The papers' analyses of a set of check-ins, as tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from wherenext.data.checkins import Checkins
from wherenext.errors import InputError
from wherenext.evaluation import displacements
from wherenext.evaluation.source import DATA_SENTENCE, as_checkins, describe_data
from wherenext.history.history import History
from wherenext.history.rules import Rules
from wherenext.models.eligibility import make_filter
from wherenext.models.orient.familiar import DELTA, EPSILON
from wherenext.recommender.fitting import unmatched_private
from wherenext.recommender.request import texts

MOST_USERS = 12
_EDGES = {
    "familiar_share": np.linspace(0, 1, 11),
    "deviation": np.append(np.arange(11) / 10, np.inf),
}


@dataclass(frozen=True)
class Analysis:
    tables: dict[str, pl.DataFrame]
    """Those that the data's times cannot support are missing."""
    record: list[str]


def analyze(
    checkins: Any,
    users: Iterable[str | int] | None = None,
    *,
    epsilon: int = EPSILON,
    delta: float = DELTA,
    private_categories: Iterable[str] = (),
) -> Analysis:
    """Counts, displacements and familiarity. `users` are shown singly: by default the 3 busiest.

    The table of places leaves out those that no stranger would be offered.
    """
    checkins = as_checkins(checkins)
    rules = Rules(private_categories=tuple(texts("private_categories", private_categories)))
    history = History.of(checkins, rules)
    record = [DATA_SENTENCE.format_map(describe_data(checkins)), *unmatched_private(history)]
    moves = displacements.moves_of(history)
    tables = {"counts": _counts(checkins, history), "places": _open_places(history)}
    chosen = _chosen(moves, [] if users is None else texts("users", users))
    if moves.height:
        tables |= displacements.tables(moves, chosen, history.clock)
    tables |= _familiarity(history, epsilon, delta)
    if not history.clock.calendar:
        record.append("The dates follow no calendar, so only moves within one date count.")
    if not history.clock.time_of_day:
        record.append("The data has no times of day, so there are no figures by hour or gap.")
    return Analysis(tables, record)


def _chosen(moves: pl.DataFrame, users: list[str]) -> list[str]:
    if not users:
        counts = moves.group_by("user").len().sort("len", "user", descending=[True, False])
        return counts["user"].head(3).to_list()
    chosen = list(dict.fromkeys(users))
    if len(chosen) > MOST_USERS:
        raise InputError(f"Choose at most {MOST_USERS} users to show singly.")
    for user in chosen:
        if user not in moves["user"]:
            raise InputError(f"The user {user!r:.100} has no two successive check-ins in this set.")
    return chosen


def _counts(checkins: Checkins, history: History) -> pl.DataFrame:
    pairs, places = int(history.visitors.sum()), int(np.count_nonzero(history.checkins))
    categories = history.places.category[history.checkins > 0]
    counts = {
        "checkins": len(checkins),
        "users": history.n_users,
        "places": places,
        "categories": len(np.unique(categories[categories >= 0])),
        "places_per_user": pairs / history.n_users,
        "visitors_per_place": pairs / places,
        "share_of_returns": 1 - pairs / len(checkins),
    }
    return pl.DataFrame([counts])


def _open_places(history: History) -> pl.DataFrame:
    catalogue, words = history.places, history.log.words
    shown = make_filter(history).places()
    shown = shown[history.checkins[shown] > 0]
    columns = {
        "place": catalogue.ids.pick(shown),
        "name": words.pick(catalogue.name[shown]),
        "category": words.pick(catalogue.label[shown]),
        "lat": catalogue.lat[shown],
        "lon": catalogue.lon[shown],
        "checkins": history.checkins[shown],
        "visitors": history.visitors[shown],
    }
    return pl.DataFrame(columns).sort("checkins", "place", descending=[True, False])


def _familiarity(history: History, epsilon: int, delta: float) -> Mapping[str, pl.DataFrame]:
    from wherenext.models.orient.settings import Options  # loads the whole model
    from wherenext.models.orient.statistics import familiarity

    settings = Options.parse({"epsilon": epsilon, "delta": delta, "weighted": False})
    summaries, histograms = [], []
    for rule in ("and", "or"):
        users, places = familiarity(history, replace(settings, rule=rule))
        familiar = (pl.col("familiar_share") * pl.col("checkins")).sum() / pl.sum("checkins")
        summary = users.select(
            rule=pl.lit(rule),
            epsilon=settings.epsilon,
            delta=settings.delta,
            familiar_checkins=familiar,
            unfamiliar_checkins=1 - familiar,
            users_with_any=(pl.col("familiar_share") > 0).mean(),
            oriented_users=pl.col("oriented").mean(),
        )
        summaries.append(summary.hstack(places.select(oriented_places=pl.col("oriented").mean())))
        for of, frame in (("users", users), ("places", places)):
            for measure, edges in _EDGES.items():
                counts = np.histogram(frame[measure].drop_nulls().to_numpy(), edges)[0]
                names = {"rule": rule, "of": of, "measure": measure}
                bins = {"from": edges[:-1].round(1), "count": counts}
                shares = counts / max(1, counts.sum())
                histograms.append(pl.DataFrame(names | bins | {"share": shares}))
    return {"familiarity": pl.concat(summaries), "familiarity_histograms": pl.concat(histograms)}
