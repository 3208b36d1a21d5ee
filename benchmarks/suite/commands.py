"""The command: whole processes, beside one that only imports NumPy, Polars and Numba."""

import tempfile
from functools import cache
from pathlib import Path

from suite.cities import DAY_PLAN, QUESTIONS
from suite.measuring import IMPORTS, WHERENEXT, Figure, in_own_process, in_turns, run

_FEW = ("--max-questions", QUESTIONS)
_ASK = ("--user", "1", "--at", DAY_PLAN[2].isoformat())


@cache
def floor():
    return in_turns([IMPORTS], 5)[0].seconds


def of_model(name, city, also_fit):
    other, answers = city.folder / "other.wn", city.folder / "answers.parquet"

    def figure(job, *arguments):
        return Figure(name, job, city.size, run(*WHERENEXT, *arguments), floor())

    if also_fit:
        yield figure("fit", "fit", *city.options, "--model", name, "-o", city.model_path(name))
    path = city.model(name)
    yield figure("query", "recommend", path, *_ASK)
    yield figure("batch", "recommend", path, "--queries", city.file("queries"), "-o", answers)
    yield figure("plan", "plan", path, "--user=1", *(f"--at={at.isoformat()}" for at in DAY_PLAN))
    yield figure("observe", "update", path, city.file("arrivals"), "-o", other)
    yield figure("forget", "forget", path, "--user=1", "-o", other)
    if also_fit:
        yield figure("evaluate", "evaluate", *city.options, "--models", name, "--no-rivals", *_FEW)


def of_pages(city):
    page, given = city.folder / "page.html", city.options
    with tempfile.TemporaryDirectory() as empty:
        tuned = f"{empty}/tuned.json"
        jobs = {
            "read": ("inspect", city.checkins),
            "analyze": ("analyze", *given, "-o", page),
            "evaluate --report": ("evaluate", *given, "--models=orient", "--report", page, *_FEW),
            "study": ("study", "fusion", *given, "--repeats=1", "-o", empty, *_FEW),
            "tune": ("tune", *given, "--model=orient", "--trials=5", "-o", tuned, *_FEW),
        }
        for job, arguments in jobs.items():
            yield Figure(job, "command", city.size, run(*WHERENEXT, *arguments), floor())


def helps():
    from wherenext.cli import COMMANDS

    for command in COMMANDS:
        yield Figure(f"{command} --help", "", "", run(*WHERENEXT, command, "--help"), floor())


def first_answer(name, city, folder):
    """One answer from a saved model of this city, or without one of the real New York."""
    path = Path(folder, "new-york.wn")
    in_own_process(_fit, name, city, path)
    command = (*WHERENEXT, "recommend", path, *_ASK)
    run(*command)
    answer, imports = in_turns([command, IMPORTS], 7)
    label = f"recommend, {name}, {'a city like ' if city else ''}New York"
    yield Figure(label, "", "", answer, imports.seconds)


def _fit(name, city, path):
    from datasets import nyc

    import wherenext as wn

    wn.fit(city.read() if city else nyc(), name).save(path)


def first_run(name):
    """The demo with nothing compiled, beside the same demo straight afterwards."""
    with tempfile.TemporaryDirectory() as empty:
        cold, warm = (run(*WHERENEXT, "demo", "--model", name, NUMBA_CACHE_DIR=empty) for _ in "12")
    yield Figure(f"demo --model {name}, first run", "", "", cold, warm.seconds)
