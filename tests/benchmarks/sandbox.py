"""What the sandbox adds to a command: working out its policy, starting it, and clearing up."""

import os
import statistics
from unittest import mock

from planrun.config.layers import load_settings
from planrun.plan.parse import parse
from planrun.runtime.checks.one_run import run_once
from planrun.runtime.lane_without_run import lane_without_run
from planrun.runtime.runs.repository import Repository
from planrun.runtime.sandbox.choice import found_here
from tests.benchmarks.figures import scratch_project, seconds
from tests.support.sandboxes import BACKENDS

ROUNDS, MOST_MS = 60, 50
IN_A_USED_HOME = (
    ".ssh .aws .gnupg .kube .docker .config/gh .npm .cargo .m2 .gradle go .claude .codex"
)


def check_times(project):
    """The median for the check `true`, in turns with the sandbox on and off."""
    repository, commit = Repository.at(project.root), project.git("rev-parse", "HEAD")
    on = load_settings(project.root)
    off = on.model_copy(update={"sandbox": on.sandbox.model_copy(update={"mode": "off"})})
    with (
        lane_without_run(repository, "on", commit, on, parse("")) as confined,
        lane_without_run(repository, "off", commit, off, parse("")) as free,
    ):

        def check(lane):
            assert run_once(lane, "true", commit, None, "proof").ok

        for lane in (confined, free):
            lane.prepare(commit)
        taken = [[seconds(check, lane) for lane in (confined, free)] for _ in range(ROUNDS)]
    return [statistics.median(column) * 1000 for column in zip(*taken, strict=True)]


def main():
    for backend in BACKENDS:
        with scratch_project() as project:
            project.use_sandbox(backend)
            project.write({f"../home/{name}/file": "" for name in IN_A_USED_HOME.split()})
            project.write({f"../other-{number}/file": "" for number in range(30)})
            with mock.patch.dict(os.environ, project.env, clear=True):
                found_here.cache_clear()
                assert found_here().backend.name == backend, found_here().problems
                confined, free = check_times(project)
        verdict = "met" if confined - free <= MOST_MS else "MISSED"
        print(
            f"A check under {backend}: {confined:.1f} ms against {free:.1f} ms, "
            f"{confined - free:.1f} ms more (at most {MOST_MS}: {verdict})",
            flush=True,
        )
