"""Deletions that outlive their log, so that a move to another database brings no one back.

A refitted model file lists the deletions that it holds. A server passes them on to its own log,
where they reach any older file that is loaded later.
"""

import logging
from contextlib import closing, suppress
from pathlib import Path

from wherenext.errors import InputError
from wherenext.recommender import Recommender
from wherenext.serve import database, replay
from wherenext.serve.entries import Deletion
from wherenext.serve.log import WriteLog

logger = logging.getLogger("wherenext")


def listed_in(model: Recommender) -> set[Deletion]:
    return {Deletion(*fields) for fields in model.bookmark.get("deletions", ())}


def list_in(model: Recommender, deletions: set[Deletion]) -> None:
    model.bookmark["deletions"] = sorted(listed_in(model) | deletions)


def left_beside(model: Recommender, model_file: Path, log: WriteLog) -> set[Deletion]:
    """Those of the SQLite log beside the file, once another database has taken its place."""
    url = database.locate(None, model_file)
    with suppress(InputError), closing(WriteLog(url, create=False)) as earlier:
        if earlier.id != log.id:
            if next(earlier.pages(replay.position(model, earlier)), None):
                logger.warning(
                    "%s holds writes that %s lacks. Only its deletions are taken over. For the "
                    "rest: wherenext fit --from %s --db sqlite:///%s",
                    *(earlier.title, model_file, model_file, earlier.title),
                )
            return earlier.deletions()
    return set()


def apply(model: Recommender, deletions: set[Deletion], log: WriteLog) -> None:
    """Forget whom other logs have deleted since the model's file was written."""
    reached = model.bookmark.get("logs", {})
    due = {d.owner for d in deletions - listed_in(model) if d.position > reached.get(d.log, 0)}
    people = replay.people(model) if due else {}
    if leaving := [people[owner] for owner in due & people.keys()]:
        model.forget(leaving)
        # Their check-ins in this log came later and are a new history, so it is replayed whole.
        model.bookmark["logs"] = reached | {log.id: 0}
    list_in(model, deletions)
