"""What a further lane of a real project costs, beside the first lane and the tool's own install.

`PLANRUN_LANES` lists `CLONE:REVISION`, with spaces between. The projects' install scripts are run,
so read them first. Setup is detected and confined, as it would be for a user.
"""

import os
import shutil
import statistics
import tempfile
from pathlib import Path

from planrun.runtime.sandbox.choice import found_here
from tests.benchmarks.figures import row, scratch_project, seconds
from tests.support.lanes import lanes_of_a_run, made_ready

ROUNDS = int(os.environ.get("PLANRUN_BENCH_ROUNDS", "3"))
MANAGERS = ("uv", "pnpm", "yarn", "bun")


def first_and_further_s(project):
    """Until each is ready. Also gives the setup commands and the sandbox."""
    with lanes_of_a_run(project) as take:
        first = seconds(made_ready, lane := take())
        os.sync()
        further = seconds(lambda: made_ready(take()))
        return first, further, [step.command for step in lane.detect().setup], found_here().backend


def own_install_s(project, commands, **env):
    """In a fresh clone, with the tool's defaults and the caches that the lanes have filled."""
    clone = tempfile.mkdtemp(dir=project.scratch)
    project.git("clone", "-q", project.root, clone)
    os.sync()
    return sum(seconds(project.sh, "bash", "-ec", each, cwd=clone, env=env) for each in commands)


def one_round(clone, revision):
    with scratch_project() as project:
        for name in (name for name in MANAGERS if shutil.which(name)):
            Path(project.env["PATH"], name).symlink_to(shutil.which(name))
        project.git("fetch", "-q", clone, "HEAD")
        project.git("checkout", "-qfB", "main", revision.replace("HEAD", "FETCH_HEAD"))
        first, further, commands, backend = first_and_further_s(project)
        times = [first, further, own_install_s(project, commands)]
        if any("uv " in command for command in commands):
            times.append(own_install_s(project, commands, UV_LINK_MODE="copy"))
        return f"`{'; '.join(commands)}`, under {backend.name if backend else 'no sandbox'}", times


def measure(clone, revision):
    how, times = zip(*(one_round(clone, revision) for _ in range(ROUNDS)), strict=True)
    first, further, own, *copying = (statistics.median(t) * 1000 for t in zip(*times, strict=True))
    print(f"{clone}: {how[0]}")
    row("A further lane, and the first", further, first, "ms")
    row("A further lane, and the tool's own warm install", further, own, "ms")
    for baseline in copying:
        row("The same if uv copies too, and makes no hard links", further, baseline, "ms")
    verdict = "met" if further <= max(first / 3, own) else "MISSED"
    print(f"At most a third of the first, or no slower than the tool: {verdict}", flush=True)


def main():
    if not (projects := os.environ.get("PLANRUN_LANES", "").split()):
        print("lanes: skipped, since PLANRUN_LANES names no clone. See docs/performance.md.")
    for clone, revision in (each.rsplit(":", 1) for each in projects):
        measure(clone, revision)
