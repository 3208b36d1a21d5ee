"""Finished runs on disk, so that interrupted work goes on where it stopped."""

import hashlib
import inspect
import json
import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from wherenext.errors import InputError
from wherenext.evaluation.runs import COSTS, Outcome, Run, perform
from wherenext.executor import Executor
from wherenext.files import make_folder, replacing
from wherenext.progress import track
from wherenext.version import __version__

_NUMBERS = ("coverage", *COSTS)


def resume(
    runs: Sequence[Run], executor: Executor, folder: str | os.PathLike[str], data: str
) -> list[Outcome]:
    """The outcomes of these runs on the set with this fingerprint, performing those not kept."""
    make_folder(folder)
    paths = [Path(folder, f"{_key(run, data)}.parquet") for run in runs]
    outcomes = {path: outcome for path in paths if (outcome := _load(path))}
    distinct = dict(zip(paths, runs, strict=True))
    waiting = {path: run for path, run in distinct.items() if path not in outcomes}
    performed = track(executor.stream(perform, list(waiting.values())), "Evaluating", len(waiting))
    for path, outcome in zip(waiting, performed, strict=True):
        _save(outcome, path)  # here, as workers may not share this folder
        outcomes[path] = outcome
    return [outcomes[path] for path in paths]


def _key(run: Run, data: str) -> str:
    scorer, protocol = run.contender.scorer, run.exam.protocol.to_dict()
    protocol["ks"] = run.exam.protocol.usual_k
    del protocol["repeats"], protocol["by_history"]
    source = None
    if not scorer.__module__.startswith("wherenext."):  # a researcher's, which they may edit
        try:
            source = scorer.__qualname__, Path(inspect.getfile(scorer)).read_bytes().hex()
        except (OSError, TypeError):
            raise InputError(f"To keep its runs, define {scorer.name} in a file.") from None
    model = [scorer.name, scorer.version, source, run.contender.settings, run.seed]
    text = json.dumps([__version__, data, protocol, model], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _save(outcome: Outcome, path: Path) -> None:
    numbers = {name: getattr(outcome, name) for name in _NUMBERS}
    with replacing(path) as file:
        outcome.marks.with_columns(**numbers).write_parquet(file)


def _load(path: Path) -> Outcome | None:
    """None where the file is missing or damaged: the run is then performed again."""
    try:
        frame = pl.read_parquet(path.read_bytes())
        return Outcome(frame.drop(_NUMBERS), *frame.select(_NUMBERS).row(0))
    except (OSError, pl.exceptions.PolarsError):
        return None
