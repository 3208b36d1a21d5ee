"""Making a recommender: from check-ins, or from a file."""

import logging
import os
from difflib import get_close_matches
from typing import Any

from wherenext.data.checkins import Checkins
from wherenext.errors import InputError, unknown
from wherenext.executor import Cluster, make_executor
from wherenext.history.categories import spelling
from wherenext.history.history import History
from wherenext.history.rules import Rules
from wherenext.models.parameters import misfit
from wherenext.models.registry import DEFAULT, MODELS, built_in, find_scorer, parse_settings
from wherenext.models.scorer import Scorer
from wherenext.recommender.recommender import Recommender
from wherenext.recommender.request import texts, truth, whole_number
from wherenext.recommender.resolve import data_spellings
from wherenext.recommender.summary import hidden_note
from wherenext.store.model_file import Saved, load_model

logger = logging.getLogger("wherenext")


def fit(
    checkins: Any,
    model: str | type[Scorer] = DEFAULT,
    *,
    workers: int | None = None,
    cluster: Cluster = None,
    seed: int = 0,
    min_visitors: int = 2,
    hide_homes: bool = True,
    private_categories: Any = (),
    **settings: Any,
) -> Recommender:
    """Fit a model to `Checkins`, or to anything that `read` takes.

    Homes, places in `private_categories`, and places with fewer than `min_visitors` that are not
    marked public are offered only to those who have been there. `settings` are the model's own,
    or `preset="paper"`. The number of `workers`, by default one a core, changes no result.
    Nor does `cluster`, the address of a Dask scheduler whose workers take the fits of single users.
    """
    scorer_type = find_scorer(model)
    parsed = parse_settings(scorer_type, settings)
    threads, executor = make_executor(workers), make_executor(workers, cluster)
    seed = whole_number("seed", seed, least=0)
    rules = Rules(
        whole_number("min_visitors", min_visitors, least=0),
        truth("hide_homes", hide_homes),
        tuple(texts("private_categories", private_categories or ())),
    )
    if not isinstance(checkins, Checkins):
        from wherenext.data.reader import read

        checkins = read(checkins)
    if not len(checkins):
        raise InputError("There are no check-ins to fit on.")
    history = History.of(checkins, rules)
    notes = [hidden_note(history), *unmatched_private(history)]

    scorer = scorer_type(history, parsed, seed)
    with executor:
        scorer.parameters = scorer.fit(executor if scorer.fits_on_cluster else threads)
    if cluster is not None and not scorer.fits_on_cluster:
        scorer.notes.append(f"The fit of {scorer.name} does not split, so it ran on this machine.")
    if problem := misfit(scorer.parameters, scorer.shapes, history, parsed.to_dict()):
        raise InputError(f"Fitting {scorer.name} failed: {problem}. Check its settings and shapes.")
    for note in notes:
        logger.info(note)
    for note in scorer.notes:
        logger.warning(note)
    return Recommender(scorer, notes + scorer.notes, {})


def load(path: str | os.PathLike[str], model: str | type[Scorer] | None = None) -> Recommender:
    """Open a saved model. A file never makes code run, so a class of your own is named here."""
    return restore(load_model(path), model)


def restore(saved: Saved, model: str | type[Scorer] | None = None) -> Recommender:
    if model is None and saved.model not in MODELS:
        raise InputError(
            f"The file holds the model {saved.model!r:.100}, which is not built in. "
            "Give its class as model=."
        )
    scorer_type = built_in(saved.model) if model is None else find_scorer(model)
    if scorer_type.name != saved.model:
        raise InputError(f"The file holds the model {saved.model!r:.100}, not {scorer_type.name}.")
    if saved.version > scorer_type.version:
        raise InputError(f"The file holds a newer {saved.model} than this one. Upgrade wherenext.")
    if saved.version < scorer_type.version:
        return _refit(saved, scorer_type)
    scorer = scorer_type(
        History(saved.log), parse_settings(scorer_type, saved.settings), saved.seed
    )
    scorer.parameters = saved.parameters
    if problem := misfit(
        saved.parameters, scorer.shapes, scorer.history, scorer.settings.to_dict()
    ):
        raise InputError(f"The model file is damaged: {problem}.")
    return Recommender(scorer, [], saved.bookmark)


def _refit(saved: Saved, scorer_type: type[Scorer]) -> Recommender:
    note = (
        f"The file holds parameters of an earlier {saved.model}, so they are fitted again from "
        "its check-ins. Save the model to keep them."
    )
    logger.warning(note)
    declared = scorer_type.settings_type().to_dict()
    options = {name: value for name, value in saved.settings.items() if name in declared}
    options |= vars(saved.log.rules)
    model = fit(saved.log.to_checkins(), scorer_type, seed=saved.seed, **options)
    return Recommender(model.scorer, [note, *model.notes], saved.bookmark)


def unmatched_private(history: History) -> list[str]:
    """A misspelt private category would expose homes; one that is yet to come is fine."""
    notes = []
    for label in history.log.rules.private_categories:
        if not history.categories.named(label) and spelling(label) not in data_spellings(history):
            if get_close_matches(label, history.categories.names, cutoff=0.8):
                raise unknown("private category", label, history.categories.names)
            notes.append(f"No place has the private category {label!r} yet.")
    return notes
