"""One run of a check, with its result for each test."""

import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from planrun.runners.probe import Orders, Probe
from planrun.runners.results import Results
from planrun.runtime.checks import watch_mode
from planrun.runtime.checks.lane_only import Refused, lane_only
from planrun.runtime.workdirs.base import Workdir
from planrun.workers.process.handle import Command, Exit


class CheckRun(NamedTuple):
    ended: Exit
    output: str
    results: Results
    changed: list[str]
    """The tracked files that it changed."""
    seconds: float

    @property
    def ok(self) -> bool:
        return self.ended.ok and not self.changed and not self.results.cut_short

    @property
    def explanation(self) -> str:
        """Its output, and why that is no pass."""
        why = f"It {self.ended}."
        if self.changed:
            paths = ", ".join(self.changed[:8])
            why = f"A check may not change tracked files, and it changed {paths}."
        elif self.ended.ok and self.results.cut_short:
            why = "It exited 0, but its test runner ended without its results."
        elif self.ended.ok:
            why = ""
        return f"{self.output}\n{why}".strip()


def run_once(
    workdir: Workdir,
    command: str,
    commit: str,
    orders: Orders | None,
    label: Literal["check", "proof"] = "check",
    limit_s: float | None = None,
) -> CheckRun:
    """With no `orders` it runs plainly. `limit_s` can only shorten the usual timeout."""
    timeout_s = min(filter(None, (workdir.ctx.timeout_s, limit_s)), default=None)
    try:
        if why := watch_mode.refusal(command, workdir.path):
            raise Refused(why)
        with (
            TemporaryDirectory(prefix="planrun-") as folder,
            lane_only(workdir, command, timeout_s, Path(folder)) as script,
        ):
            script = script._replace(env={"CI": "true", **script.env})
            probe = Probe(Path(folder), workdir.path, orders) if orders else None
            return _run(workdir, script, commit, probe, label)
    except Refused as refusal:
        return CheckRun(Exit("not-started", 1), str(refusal), Results(), [], 0)


def _run(
    workdir: Workdir,
    script: Command,
    commit: str,
    probe: Probe | None,
    label: Literal["check", "proof"],
) -> CheckRun:
    # After a run for a proof, the next commit is checked out in any case.
    tidying = workdir.kept_clean(commit) if label == "check" else nullcontext(list[str]())
    with tidying as changed:
        if probe:
            script = script._replace(env={**script.env, **probe.environment(script.env)})
        began, lookout = time.monotonic(), watch_mode.Lookout(workdir.ctx.settings.idle_timeout_s)
        ended, output = workdir.ctx.execute(label, script, lookout)
        seconds, results = time.monotonic() - began, probe.results() if probe else Results()
    return CheckRun(ended, output.rstrip() + lookout.why_stopped, results, changed, seconds)
