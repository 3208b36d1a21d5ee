import logging
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wherenext.cli.fitting import Fitting
from wherenext.cli.options import Database
from wherenext.cli.output import check_model_target
from wherenext.cli.reading import Reading
from wherenext.cli.refit import load_with_log
from wherenext.cli.terminal import narrating, show
from wherenext.cli.tuned import TunedFiles, read_tuned
from wherenext.errors import InputError
from wherenext.models.registry import DEFAULT, find_scorer, parse_settings


def fit(
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE", help="Check-ins; several make one set.")
    ] = None,
    *,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="MODEL", help="The file to write.")
    ] = None,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"One that `models` lists, or FILE.py:CLASS; by default {DEFAULT}.",
        ),
    ] = None,
    source: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="MODEL",
            help="Fit it again with its options, on its check-ins and those of its server's log. "
            "It is replaced, unless -o names another file.",
        ),
    ] = None,
    db: Database = None,
    tuned: TunedFiles = None,
    fitting: Fitting,
    reading: Reading,
) -> None:
    """Fit a model to check-ins, and save it.

    Examples:
      wherenext fit checkins.csv -o city.wn
      wherenext fit checkins.csv --places places.csv --model sts --set root=6 -o city.wn
      wherenext fit --from city.wn --db postgresql://app@localhost/wherenext
    """
    from wherenext import recommender

    output = output or source
    if source and (files or reading.given()):
        raise InputError("--from takes no files, nor options to read them. `update` adds a file.")
    if not output or not (files or source):
        raise InputError("Give files of check-ins with --output MODEL, or --from MODEL.")
    if db is not None and not source:
        raise InputError("--db goes with --from MODEL.")
    check_model_target(output, *files or (), *reading.side_files)
    earlier = load_with_log(source, db, model) if source else None
    scorer_type = earlier.scorer_type if earlier else find_scorer(model or DEFAULT)
    parse_settings(scorer_type, fitting.model_settings())  # before a long read
    options = read_tuned(tuned, [scorer_type.name])[scorer_type.name] | fitting.options()
    if earlier:
        options = earlier.options | ({} if "preset" in options else earlier.settings) | options
    checkins = earlier.checkins if earlier else reading.read(files or [])
    started = time.perf_counter()
    with narrating(logging.INFO):
        fitted = recommender.fit(checkins, scorer_type, **options)
    seconds = time.perf_counter() - started
    fitted.bookmark = earlier.bookmark if earlier else {}
    fitted.save(output)
    show(f"Fitted {fitted.name} in {seconds:.1f} s, and saved it as {output}.")
