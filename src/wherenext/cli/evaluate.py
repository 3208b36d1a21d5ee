from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wherenext.cli.fitting import Fitting
from wherenext.cli.options import Files
from wherenext.cli.output import Output, as_table, check_target
from wherenext.cli.questioning import Models, Part, ProtocolName, Questioning
from wherenext.cli.reading import Reading
from wherenext.cli.terminal import note, show
from wherenext.cli.tuned import TunedFiles, read_tuned
from wherenext.errors import InputError
from wherenext.models.registry import DEFAULT, find_scorer

if TYPE_CHECKING:
    from wherenext.evaluation import Results


def evaluate(
    files: Files,
    *,
    models: Models = None,
    protocol: ProtocolName = "replay",
    part: Part = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="Add each other model's paired lead over this one.")
    ] = None,
    rivals: Annotated[
        bool, Option("--rivals/--no-rivals", help="Add popular and own-visits.")
    ] = True,
    by_history: Annotated[
        bool, Option("--by-history", help="Also report by places in a user's history.")
    ] = False,
    val: Annotated[
        Path | None, Option(metavar="FILE", help="Your validation part; FILE is then for training.")
    ] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Your test part, likewise.")] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page of figures.")
    ] = None,
    keep: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep finished runs there, and reuse them.")
    ] = None,
    questioning: Questioning,
    tuned: TunedFiles = None,
    fitting: Fitting,
    output: Output,
    reading: Reading,
) -> None:
    """Compare models on the same questions, with intervals.

    --set KEY=VALUE goes to each model that has the setting, and MODEL.KEY=VALUE to one.

    Examples:
      wherenext evaluate checkins.csv --models blend sts --against sts
      wherenext evaluate checkins.csv --protocol slots --models orient usg -o table.tex
    """
    from wherenext import report as pages
    from wherenext.evaluation import compare, with_parts
    from wherenext.evaluation.comparison import prepare

    sources = (*files, val, test, *reading.side_files)
    for target in filter(None, (report, output.output)):
        check_target(target, *sources, *(tuned or ()))
    if report:
        pages.require_plotly()
    entries = _entries(models or [DEFAULT], fitting.model_settings(), tuned)
    options = questioning.options(fitting, part=part, by_history=by_history)
    running = {name: options.pop(name, None) for name in ("workers", "cluster")}
    prepare(entries, protocol, against, rivals, options)  # before a long read

    checkins = reading.read(files)
    if val or test:
        given = {
            name: reading.read([path]) for name, path in (("val", val), ("test", test)) if path
        }
        checkins = with_parts(checkins, **given)
    options |= {"against": against, "rivals": rivals, "keep": keep, **running}
    results = compare(checkins, entries, protocol, **options)
    if output.is_table:
        show(_as_text(results, against or results.contenders[0].label))
    else:
        note(*results.describe())
        output.write(results.to_frame(against))
    if report:
        pages.write_evaluation(results, report, against)
        note(f"Wrote {report}.")


def _entries(models: list[str], settings: dict[str, Any], tuned: list[Path] | None) -> Any:
    from wherenext.evaluation.contenders import label_of, share_settings, unpack

    scorers = [(label_of(model, scorer := find_scorer(model)), scorer) for model in models]
    if len(dict(scorers)) < len(scorers):
        raise InputError("A model is named twice.")
    found = read_tuned(tuned, [scorer.name for _, scorer in scorers])
    shared = zip(scorers, share_settings(scorers, settings), strict=True)
    return {
        label: (scorer, found[scorer.name] | dict(unpack(entry)[1]))
        for (label, scorer), (_, entry) in shared
    }


def _as_text(results: "Results", against: str) -> str:
    import polars as pl

    from wherenext.evaluation.layout import main_metrics, wide

    blocks = ["\n".join(results.describe())]
    figures = results.figures().filter(~pl.col("metric").str.starts_with("ndcg"))
    for (subset,), some in figures.group_by("subset", maintain_order=True):
        counted = pl.col("metric") == "questions"
        count = "".join(f": {n:,.0f} questions" for n in some.filter(counted)["value"].head(1))
        headline = main_metrics(results.protocol, subset)[1:]
        blocks.append(
            f"{subset}{count}\n{as_table(wide(some.filter(~counted), ['model'], headline))}"
        )
    metrics = main_metrics(results.protocol, "all")
    leads = results.differences(against).filter(pl.col("metric").is_in(metrics), subset="all")
    if leads.height:
        blocks.append(f"paired differences\n{as_table(wide(leads, ['model'], metrics))}")
    return "\n\n".join([*blocks, "Brackets hold 95% intervals, from resampling users."])
