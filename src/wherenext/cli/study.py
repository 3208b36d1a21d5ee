from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wherenext.cli.fitting import Fitting
from wherenext.cli.options import Files
from wherenext.cli.output import check_target
from wherenext.cli.questioning import Models, Part, Questioning
from wherenext.cli.reading import Reading
from wherenext.cli.terminal import note, show
from wherenext.files import make_folder


def study(
    name: Annotated[str, Argument(metavar="NAME", help="One of the nine above.")],
    files: Files,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Where to write.")],
    models: Models = None,
    protocol: Annotated[
        str | None, Option(metavar="sts|slots", help="Run only this half of a study with both.")
    ] = None,
    part: Part = None,
    questioning: Questioning,
    fitting: Fitting,
    reading: Reading,
) -> None:
    """Repeat a paper's study, and write NAME.csv and NAME.html.

    The studies: sparsity, time-inputs, categories, compare, orientation, fusion, familiarity,
    history-size and slot-length. Finished runs are kept in FOLDER/runs: a study goes on where it
    was stopped, and studies that share a folder share runs.

    Examples:
      wherenext study time-inputs checkins.csv -o studies
      wherenext study compare checkins.csv --protocol slots --models orient usg -o studies
    """
    from wherenext import evaluation, report, tables
    from wherenext.evaluation.studies.running import plan

    report.require_plotly()
    options, settings = questioning.options(fitting, part=part), fitting.model_settings()
    running = {name: options.pop(name, None) for name in ("workers", "cluster")}
    plan(name, models, protocol, settings, options)  # before a long read
    make_folder(output)
    table, page = output / f"{name}.csv", output / f"{name}.html"
    for target in (table, page):
        check_target(target, *files, *reading.side_files)
    options |= {"models": models, "protocol": protocol, "settings": settings, **running}
    findings = evaluation.study(name, reading.read(files), keep=output / "runs", **options)
    note(*findings.record)
    tables.write(findings.to_frame(), table)
    report.write_study(findings, page)
    show(f"Wrote {table} and {page}.")
