"""Time, peak memory, growth and the ratio to a floor, for every feature, interface and model.

    python benchmarks/run.py                          all parts but the last three
    python benchmarks/run.py python --models blend sts
    python benchmarks/run.py gowalla cluster peers

It prints the tables of docs/measurements.md, which states the floors. It needs Linux, the [test]
and [neural] extras, and idle cores. With WHERENEXT_DATA, `start` uses the real New York. `peers`
needs that folder, and for RecBole the Python of peers/requirements.txt in WHERENEXT_PEERS.
A job that fails is reported and the rest go on; the exit status is then 1.
"""

import argparse
import compileall
import os
import platform
import subprocess
import sys
import tempfile
import time
import traceback
from functools import partial
from importlib import import_module
from pathlib import Path

from suite import cities, commands, tables
from suite.measuring import CPU_TIME, in_own_process

import wherenext
from wherenext.models.registry import MODELS

MAIN = ("blend", "sts", "orient")
PAIR, GOWALLA = ("small", "large"), ("a tenth of Gowalla", "all Gowalla")
PEERS = (
    "reading.py pandas",
    "gaussian_process.py peer",
    "orientation.py peer",
    "service.py speed --count 600",
    "peers/compare.py phoenix fpmc FPMC",
)


def _call(name, *arguments):
    module, function = name.split(".")
    return getattr(import_module(f"suite.{module}"), function)(*arguments)


def apart(name, *arguments):
    """This process imports nothing large, as the commands that it starts inherit its peak."""
    return in_own_process(_call, name, *arguments)


class Parts:
    """Each part gives its jobs: a label, and a call that gives figures."""

    def __init__(self, given, folder):
        self.given, self.folder, self.done = given, folder, {}
        self.models = given.models or list(MODELS)
        self.main = given.models or MAIN

    def city(self, size):
        return cities.city(self.folder, size, self.given.seed)

    def thorough(self, name):
        return name in self.main or self.given.thorough

    def models_and_cities(self):
        for name in self.models:
            for size in PAIR if self.thorough(name) else PAIR[1:]:
                yield f"{name}, {size}", name, self.city(size)

    def python(self):
        """It leaves each model's file for the next two parts."""
        given = self.city("tiny"), [*map(self.city, PAIR)]
        for name in self.models:
            yield name, partial(apart, "library.of_model", name, *given)

    def command(self):
        for label, name, city in self.models_and_cities():
            yield label, partial(commands.of_model, name, city, self.thorough(name))

    def http(self):
        floors = apart("server.empty_route"), commands.floor()
        for label, name, city in self.models_and_cities():
            same = (f for f in self.done.get("python", ()) if f.subject == name)
            library = {f.job: f.cost.seconds for f in same if f.size == city.size}
            yield label, partial(apart, "server.of_model", name, city, library, *floors)

    def reports(self):
        pair = [*map(self.city, PAIR)]
        yield "Python", partial(apart, "pages.of_cities", self.city("tiny"), pair)
        for city in pair:
            yield f"command, {city.size}", partial(commands.of_pages, city)

    def start(self):
        yield "--help", commands.helps
        real = os.environ.get("WHERENEXT_DATA")
        city = None if real else self.city("like New York")
        yield "recommend", partial(commands.first_answer, self.main[0], city, self.folder)

    def cold(self):
        for name in filter(self.thorough, self.models):
            yield name, partial(commands.first_run, name)

    def gowalla(self):
        for name in self.main:
            for size in GOWALLA:
                given = name, self.city("tiny"), self.city(size)
                yield f"{name}, {size}", partial(apart, "scale.of_model", *given)

    def cluster(self):
        given = self.city("tiny"), self.city("like New York")
        yield "sts", partial(apart, "scale.on_cluster", *given)

    def peers(self):
        for line in PEERS:
            yield line, partial(_script, line)


def _script(line):
    """It prints its own figures."""
    print(f"\npython benchmarks/{line}", flush=True)
    script, *arguments = line.split()
    subprocess.run([sys.executable, Path(__file__).parent / script, *arguments], check=True)
    return []


def perform(part, jobs, failed):
    """The figures of a part's jobs. Those that fail are added to `failed`."""
    figures = []
    try:
        for label, job in jobs:
            start = time.perf_counter()
            try:
                for figure in job():
                    figures.append(figure)  # kept, should the job's next step fail
            except (Exception, SystemExit):
                traceback.print_exc()
                failed.append(f"{part}: {label}")
            print(f"{part}: {label}, {time.perf_counter() - start:.0f} s", file=sys.stderr)
    except (Exception, SystemExit):
        traceback.print_exc()
        failed.append(f"{part}: preparing")
    return figures


PARTS = ("python", "command", "http", "reports", "start", "cold", "gowalla", "cluster", "peers")


def as_table(part, figures):
    if part in ("start", "cold", "cluster"):
        return tables.listing(figures)
    return tables.grid(figures, *(GOWALLA if part == "gowalla" else PAIR))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--models", nargs="+", choices=MODELS, metavar="NAME")
    parser.add_argument(
        "--thorough",
        action="store_true",
        help=f"give every model what only {', '.join(MAIN)} get: the small city in command and "
        "http, the commands fit and evaluate, and cold",
    )
    parser.add_argument(
        "--cpu", action="store_true", help="CPU time of all threads, for a busy machine"
    )
    parser.add_argument("--seed", type=int, default=0, help="another number makes other cities")
    parser.add_argument("--csv", type=Path, help="also write every figure, at both sizes, there")
    given = parser.parse_args()
    if strange := set(given.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(strange)}")
    parts = [part for part in PARTS if part in given.parts] or PARTS[:-3]
    if given.cpu:
        if {"http", "cluster"} & set(parts):
            parser.error("http and cluster go by the wall clock; name the other parts")
        os.environ[CPU_TIME] = "1"
    print(f"Python {platform.python_version()} on {len(os.sched_getaffinity(0))} cores")
    # As installing does. Otherwise each command may be timed while it compiles Python's bytecode.
    compileall.compile_dir(Path(wherenext.__file__).parent, quiet=1)
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        run = Parts(given, folder)
        for part in parts:
            start = time.perf_counter()
            run.done[part] = figures = perform(part, getattr(run, part)(), failed)
            print(f"\n## {part} ({time.perf_counter() - start:.0f} s)\n", flush=True)
            if given.csv:
                tables.write_csv(run.done, given.csv)
            if figures:
                print(as_table(part, figures), flush=True)
    if failed:
        raise SystemExit(f"Failed: {'; '.join(failed)}.")


if __name__ == "__main__":
    main()
