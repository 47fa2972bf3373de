"""Runs checks on a commit."""

from hashlib import sha256
from pathlib import Path
from typing import Literal

from planrun.config.detect.checks import found_no_tests
from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import CheckResult
from planrun.repo import trees
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs import choose
from planrun.runtime.workdirs.base import Workdir
from planrun.store.atomic_write import private_folder


def check_head(ctx: EffectContext, effect: fx.CheckHead) -> fx.Checked:
    """Runs the plan's checks on the run's head, at the start or at the finish."""
    commit, commands = effect.commit, ctx.run.checks
    if all(_pass_record(ctx, command, commit).exists() for command in commands):
        return fx.Checked(tuple(CheckResult(command, "passed") for command in commands))
    workdir = choose.for_checks(ctx, commit)
    if failed := workdir.prepare(commit, keep_outputs=False):
        return fx.Checked((failed,))
    return fx.Checked(tuple(plan_check(workdir, command, commit) for command in commands))


def plan_check(workdir: Workdir, command: str, commit: str) -> CheckResult:
    """Runs one of the plan's checks, unless it has passed on the same code in this run.

    A pass is remembered, so that a slow suite does not run twice on the same code.
    """
    record = _pass_record(workdir.ctx, command, commit)
    if record.exists():
        return CheckResult(command, "passed")
    result = run_check(workdir, command, commit, "plan")
    if result.status == "passed" and workdir.shows_only_the_commit:
        record.touch()
    return result


def run_check(
    workdir: Workdir, command: str, commit: str, source: Literal["task", "plan"]
) -> CheckResult:
    ctx = workdir.ctx
    ctx.say(f"checking: {command}")
    with workdir.kept_clean(commit) as changed:
        ended, output = ctx.execute("check", workdir.shell(command, ctx.timeout_s))
    output = output.rstrip()
    if changed:
        why = f"A check may not change tracked files, and it changed {', '.join(changed[:8])}."
        return CheckResult(command, "failed", source, f"{output}\n{why}".lstrip())
    if ended.reason == "exited" and found_no_tests(command, ended.code, output):
        return CheckResult(command, "empty", source, output)
    if ended.ok:
        return CheckResult(command, "passed", source)
    return CheckResult(command, "failed", source, f"{output}\nIt {ended}.".lstrip())


def _pass_record(ctx: EffectContext, command: str, commit: str) -> Path:
    code = trees.code_digest(ctx.git, commit, ctx.run.origin.plan)
    name = sha256(repr((command, code, ctx.settings.setup)).encode()).hexdigest()
    return private_folder(ctx.paths.run(ctx.run.origin.id) / "passes") / name
