"""Whole runs through the command line, from its start to the landing."""

import os
import subprocess
import time
from contextlib import suppress

import psutil

from planrun.runtime.controller_process import controller_pid
from planrun.store.paths import Paths
from tests.benchmarks import storage
from tests.benchmarks.figures import medians, row, scratch_project, seconds
from tests.support.machine import wait_for
from tests.support.project import tasks

ROUNDS = int(os.environ.get("PLANRUN_BENCH_ROUNDS", "3"))
CHECK = "test -s count"
LOOP = f"""for n in $(seq $1); do
  bash -ec "echo $n > count"; git add -A; git commit -qm "Part $n"; bash -ec "{CHECK}"
done"""


def loop_ms(count, files=0):
    with scratch_project(files) as project:
        return seconds(project.sh, "bash", "-ec", LOOP, "loop", count) * 1000 / count


def run_ms(count, files=0, seen=None):
    """`seen` gets the controller's most memory, and what the run has stored."""
    steps = (f"shell: `echo {n} > count`" for n in range(1, count + 1))
    with scratch_project(files) as project:
        project.commit({"PLAN.md": tasks(*steps, settings={"checks": [CHECK]}), "count": "0\n"})
        taken, peak_mb = _timed_run(project)
        assert (project.ticks(), project.read("count")) == ("x" * count, f"{count}\n")
        if seen is not None:
            seen.append((peak_mb, storage.stored_by(project)))
    return taken * 1000 / count


def lanes_s():
    steps = (f"dependsOn: []\nshell: `sleep 2; touch part-{n}`" for n in range(24))
    with scratch_project() as project:
        project.commit({"PLAN.md": tasks(*steps, settings={"parallel": 8})})
        taken, _ = _timed_run(project)
        assert len(list(project.root.glob("part-*"))) == 24
    return taken


def gate_share(for_s=10):
    with scratch_project() as project:
        project.run(tasks("confirm: yes\nshell: `true`"), code=3)
        controller = psutil.Process(wait_for(lambda: project.view().controller_pid, "it waits"))
        controller.cpu_percent()
        time.sleep(for_s)
        return controller.cpu_percent()


def _timed_run(project):
    """Also gives the most memory that the controller was seen to hold."""
    began, peak, paths = time.perf_counter(), 0, Paths(project.root / ".git")
    command = ["planrun", "run", "PLAN.md"]
    with subprocess.Popen(
        command, cwd=project.root, env=project.env, stdout=subprocess.DEVNULL
    ) as run:
        while True:
            with suppress(subprocess.TimeoutExpired):
                assert run.wait(timeout=0.5) == 0
                return time.perf_counter() - began, peak / 1e6
            with suppress(psutil.Error):
                for folder in paths.root.glob("runs/*"):
                    if pid := controller_pid(paths, folder.name):
                        peak = max(peak, psutil.Process(pid).memory_info().rss)


def main():
    seen = []
    short, loop = medians(ROUNDS, lambda: run_ms(200, seen=seen), lambda: loop_ms(200))
    row("200 tasks, for each task", short, loop, "ms", 12)
    large = medians(ROUNDS, lambda: run_ms(200, 5000), lambda: loop_ms(200, 5000))
    row("The same among 5,000 files", *large, "ms")
    row("2,000 tasks against 200", run_ms(2000, seen=seen), short, "ms", 1.5)
    row("Their controller's memory", seen[-1][0], 120, "MB", 1)
    storage.print_growth(seen[0][1], seen[-1][1])
    row("24 two-second tasks in 8 lanes", *medians(ROUNDS, lanes_s), 6, "s", 1.6)
    row("A controller at a gate", gate_share(), 1, "% of a core", 1)
