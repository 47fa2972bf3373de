"""The last pass of each check in a repository, which spares the next run its first checks.

Those only tell a failure that was there from one that the work causes. No verdict rests on what
is kept here: a record that is borrowed settles nothing.
"""

import json
import time
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

import msgspec

from planrun.config.copied_files import files_to_copy
from planrun.config.detect.check_commands import reach_of
from planrun.engine.messages.values import Block, CheckResult
from planrun.repo import history, trees, untracked
from planrun.runtime.checks.judge import run_check
from planrun.runtime.checks.plan_checks import settled
from planrun.runtime.checks.records import Record, Records
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.base import Workdir
from planrun.store.atomic_write import private_folder, write_atomically

_GOOD_FOR_S = 3600
"""A check also depends on what planrun cannot see, such as a service that has stopped since."""
_READ_MARKDOWN = frozenset(
    (
        *("prettier", "dprint", "deno", "oxfmt", "mdformat", "remark", "vale", "pre-commit"),
        *("prek", "markdownlint", "markdownlint-cli2", "mdl", "pymarkdown", "rumdl"),
        *("codespell", "cspell", "typos"),
    )
)


@dataclass(frozen=True, slots=True)
class _Pass:
    record: Record
    commit: str
    plan: str
    at: float
    conditions: str
    ran_plainly: bool


def remember(ctx: EffectContext, commit: str, record: Record) -> None:
    """Keeps a pass on `commit`. Anything less voids the last one."""
    command, run = record.result.command, ctx.run
    file, records = _file(ctx, command), Records(ctx, command)
    if record.settles_it and record.result.status == "passed" and run.trusts_earlier_passes:
        facts = (run.origin.plan, records.time_of(commit), _conditions(ctx), records.runs_plainly)
        private_folder(file.parent)
        kept = msgspec.to_builtins(_Pass(record, commit, *facts))
        write_atomically(file, json.dumps(kept).encode())
    else:
        forget(ctx, command)


def forget(ctx: EffectContext, command: str) -> None:
    _file(ctx, command).unlink(missing_ok=True)


def borrow(ctx: EffectContext, command: str, commit: str) -> Record | None:
    """Makes a recent pass on the same code this run's record of `commit`, if there is one."""
    if ctx.run.origin.in_place:
        return None  # There `block_if_old` could not go back to the code before a task.
    try:
        last = msgspec.convert(json.loads(_file(ctx, command).read_bytes()), _Pass)
    except (FileNotFoundError, ValueError):
        return None
    is_fresh = 0 <= time.time() - last.at < _GOOD_FOR_S and last.conditions == _conditions(ctx)
    if not (is_fresh and _has_the_same_code(ctx, command, last, commit)):
        return None
    records, record = Records(ctx, command), replace(last.record, settles_it=False)
    records.keep(commit, record)
    if last.ran_plainly:
        records.run_plainly()
    return record


def block_if_old(workdir: Workdir, failed: CheckResult, parent: str, commit: str) -> Block | None:
    """Before a task is blamed, runs a check that was spared at the start on the task's `parent`."""
    ctx, command = workdir.ctx, failed.command
    if failed.source != "plan" or command not in ctx.run.spared or settled(ctx, command, parent):
        return None
    before = workdir.prepare(parent) or run_check(workdir, command, parent, "plan").result
    workdir.prepare(commit)
    if before.status != "failed":
        return None
    forget(ctx, command)
    reason = (
        f"`{command}` fails without this task's work too. It had passed shortly before the run, "
        "which therefore did not try it at the start. Mend that, then retry."
    )
    return Block("trouble", reason, before.output)


def _has_the_same_code(ctx: EffectContext, command: str, last: _Pass, commit: str) -> bool:
    """The plans may differ, unless the check would read them."""
    if not history.resolve(ctx.git, last.commit):
        return False
    changed = {change.path for change in trees.changes(ctx.git, last.commit, commit)}
    if not changed:
        return True
    if not changed <= {last.plan, ctx.run.origin.plan}:
        return False
    reach = reach_of([command], partial(trees.text_at, ctx.git, commit), ctx.run.origin.checkout)
    return _READ_MARKDOWN.isdisjoint(reach.programs)


def _conditions(ctx: EffectContext) -> str:
    """A digest of what a check depends on besides the commit.

    Not of the environment, which differs from one terminal to the next. If that breaks the check,
    `block_if_old` says so.
    """
    origin, settings = ctx.run.origin, ctx.settings
    home = Path(origin.home)
    copied = (
        path.relative_to(home).as_posix() for path in files_to_copy(home, settings.copy_files)
    )
    facts = (
        sorted(untracked.stamps(home, copied).items()),
        (origin.checkout, origin.in_place, settings.setup, settings.sandbox),
    )
    return sha256(ascii(facts).encode()).hexdigest()


def _file(ctx: EffectContext, command: str) -> Path:
    return ctx.paths.root / "passed" / sha256(ascii(command).encode()).hexdigest()[:32]
