from pathlib import Path
from typing import Annotated, Any

from typer import Option

from wherenext.cli.options import Files
from wherenext.cli.output import check_target
from wherenext.cli.reading import Reading
from wherenext.cli.terminal import show
from wherenext.files import make_folder


def analyze(
    files: Files,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="The page.")],
    user: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Show this user singly; repeatable. By default the 3 busiest."),
    ] = None,
    epsilon: Annotated[
        int | None, Option(metavar="N", help="Check-ins that make a place familiar; by default 14.")
    ] = None,
    delta: Annotated[
        float | None, Option(metavar="SHARE", help="The share of days that does; by default 0.1.")
    ] = None,
    private_category: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Keep it off the map, like homes; repeatable."),
    ] = None,
    tables: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also write each table there as CSV.")
    ] = None,
    reading: Reading,
) -> None:
    """Describe check-ins on one page.

    It has counts, a map, displacements and familiar places.

    Example:
      wherenext analyze checkins.csv -o report.html
    """
    from wherenext import evaluation, report
    from wherenext.tables import write

    report.require_plotly()
    sources = (*files, *reading.side_files)
    check_target(output, *sources)
    if tables:
        make_folder(tables)
    given: dict[str, Any] = {
        "epsilon": epsilon,
        "delta": delta,
        "private_categories": private_category,
    }
    options = {name: value for name, value in given.items() if value is not None}
    analysis = evaluation.analyze(reading.read(files), user, **options)
    report.write_analysis(analysis, output)
    if tables:
        for name, table in analysis.tables.items():
            check_target(tables / f"{name}.csv", *sources)
            write(table, tables / f"{name}.csv", private=True)
    show(f"Wrote {output}.")
