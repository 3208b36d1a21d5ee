import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from wherenext.cli.asking import Asking, note_stranger, write_answer
from wherenext.cli.groups import Group
from wherenext.cli.options import Cluster, ModelFile, OwnClass
from wherenext.cli.output import Output, check_target
from wherenext.cli.terminal import narrating
from wherenext.errors import InputError


class QueriesFile(Group):
    encoding: Annotated[str | None, Option(metavar="NAME", help="That of --queries.")] = None
    separator: Annotated[str | None, Option(metavar="CHARACTER", help="That of --queries.")] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="That of --queries.")] = None


def recommend(
    path: ModelFile,
    *,
    user: Annotated[str | None, Option("--user", "-u", metavar="ID", help="For whom.")] = None,
    at: Annotated[
        str | None,
        Option(
            metavar="TIME",
            help="Local time, unless it has a zone or is `now`. By default, whenever the next "
            "visit comes.",
        ),
    ] = None,
    n: Annotated[int, Option("-n", metavar="N", help="How many places.")] = 10,
    queries: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A table with the columns user, at, lat, lon and any other argument. "
            "Options stand for what it leaves out.",
        ),
    ] = None,
    stored: QueriesFile,
    workers: Annotated[
        int | None, Option(metavar="N", help="Threads for --queries; by default as many as pay.")
    ] = None,
    cluster: Cluster = None,
    asking: Asking,
    output: Output,
    own_class: OwnClass = None,
) -> None:
    """List the best places for a user, or for a file of queries.

    Examples:
      wherenext recommend city.wn --user 42 --at 2013-02-18T12:30
      wherenext recommend city.wn --user 42 --at now --category Food --new-only --explain
      wherenext recommend city.wn --queries queries.csv -o answers.parquet
    """
    from wherenext.recommender import load

    if (user is None) == (queries is None):
        raise InputError("Give either --user or --queries.")
    if queries is None and (workers not in (None, 1) or cluster is not None or stored.given()):
        raise InputError(
            "--workers, --cluster, --encoding, --separator and --sheet are for a file of --queries."
        )
    if output.output:
        check_target(output.output, path, queries)
    options = asking.options()
    options.update(n=n, at=None if at is None else asking.moment(at))
    model = load(path, own_class)
    if user is None:
        from wherenext.data.side_tables import read_queries

        with narrating(logging.INFO):
            asked = read_queries(queries, day_first=asking.day_first, **stored.given())
        answer = model.recommend_many(asked, workers=workers, cluster=cluster, **options)
    else:
        answer = model.recommend(user, **options)
        note_stranger(model, user)
    write_answer(answer, output)
