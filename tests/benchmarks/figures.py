"""What the benchmarks of runs share: a scratch project, a clock, and a row of the table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.machine import make_bin, make_environment
from tests.support.project import Project

_SCRATCH = tempfile.TemporaryDirectory(prefix="planrun-bench-")
"""Emptied only at the end: a mass of deletions slows the file system for the next measure."""


@contextmanager
def scratch_project(files=0):
    folder = Path(tempfile.mkdtemp(dir=_SCRATCH.name)).resolve()
    project = Project(folder, make_environment(folder / "home", make_bin(folder / "bin")))
    if files:
        project.write({f"src/{n // 50}/{n}.txt": f"{n}\n" for n in range(files)})
        project.git("add", "-A")
        project.git("commit", "-qm", "Add the files")
    # What the last measure left unwritten must not be flushed at this one's cost.
    os.sync()
    try:
        yield project
    finally:
        project.end_own_processes()


def seconds(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def bare_python():
    return seconds(subprocess.run, [sys.executable, "-c", "pass"], check=True)


def medians(rounds, *measures):
    """Each round takes every measure once, so that a slow spell weighs on them all."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def row(name, figure, baseline, unit, most=None):
    ratio = figure / baseline
    verdict = f" (at most {most}x: {'met' if ratio <= most else 'MISSED'})" if most else ""
    print(
        f"{name}: {figure:.1f} {unit} against {baseline:.1f} {unit}, {ratio:.2f}x{verdict}",
        flush=True,
    )
