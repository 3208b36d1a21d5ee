from pathlib import Path
from typing import Annotated

from typer import Option

from wherenext.cli.fitting import Fitting
from wherenext.cli.options import Files
from wherenext.cli.output import as_table, check_target
from wherenext.cli.questioning import ProtocolName, Questioning
from wherenext.cli.reading import Reading
from wherenext.cli.terminal import show
from wherenext.cli.tuned import write_tuned
from wherenext.errors import require_extra
from wherenext.models.registry import find_scorer, parse_settings


def tune(
    files: Files,
    *,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.json", help="The settings file to write.")
    ],
    model: Annotated[
        str, Option(metavar="NAME", help="One that `models` lists, or FILE.py:CLASS.")
    ],
    protocol: ProtocolName = "replay",
    trials: Annotated[int, Option(metavar="N", help="How many settings to try.")] = 30,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="What to raise; mrr, or rec@10 for slots.")
    ] = None,
    questioning: Questioning,
    fitting: Fitting,
    reading: Reading,
) -> None:
    """Search a model's settings on validation data. --set holds one fixed.

    Examples:
      wherenext tune checkins.csv --model sts -o sts.json
      wherenext evaluate checkins.csv --models sts --settings sts.json
    """
    from wherenext import evaluation

    require_extra("optuna", "tune")
    check_target(output, *files, *reading.side_files)
    scorer, fixed = find_scorer(model), fitting.model_settings()
    parse_settings(scorer, fixed)  # before a long read
    options = questioning.options(fitting, trials=trials, metric=metric, fixed=fixed)
    tuned = evaluation.tune(reading.read(files), scorer, protocol, **options)
    write_tuned(output, tuned.model, tuned.settings)
    table = tuned.trials if tuned.trials["error"].count() else tuned.trials.drop("error")
    show(as_table(table.sort(tuned.metric, descending=True, nulls_last=True, maintain_order=True)))
    show(
        f"\nValidation {tuned.metric} went from {table[tuned.metric][0]:.4f} (trial 0) to "
        f"{tuned.value:.4f}. The best of many flatters itself: check it with evaluate.\n"
        f"Wrote {output}, which fit and evaluate take as --settings."
    )
