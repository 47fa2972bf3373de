"""The record of what no accepted commit holds: what it is, why, and where it is now.

Journals store these, so a field is only ever added, and with a default.
"""

from dataclasses import dataclass
from typing import Literal

KeptCause = Literal[
    "left-out",
    "in-checkout",
    "replaced",
    "deleted",
    "stash",
    "in-lane-git",
    "packages",
    "found",
    "check",
    "stray",
    "staged",
    "rolled-back",
    "plan-edit",
    "refused",
    "checkout-changed",
    "settings-changed",
]
"""
- `left-out`: a worker made or changed it, and the commit does not have that.
- `in-checkout`: the same, but it stays where it is.
- `replaced`: the earlier version of an ignored file of the user's.
- `deleted`: an ignored file of the user's that is gone, and was too large to copy.
- `stash`: an entry that has gone from the user's stash.
- `in-lane-git`: a stash, tag or commit in a lane's private git.
- `packages`: a worker installed it and setup does not. Packages are removed, not kept.
- `found`: a person changed an idle lane, or a crash left it so.
- `check`: it appeared or changed during a check, and was cleared away.
- `stray`: somebody committed on the run's branch.
- `staged`: the user had staged it, and a landing replaced that.
- `rolled-back`: a rollback took it back.
- `plan-edit`: a task's edit of the plan has landed, and the user's copy lacks it.
- `refused`: the sandbox kept an agent from it. The reason is `write` or `read`.
- `checkout-changed`: it changed in the user's checkout while something ran with no sandbox.
- `settings-changed`: an agent's setting, which the sandbox could not guard. Its path is from `/`.
"""


@dataclass(frozen=True, slots=True)
class LeftOut:
    path: str
    """A folder's ends in a slash, and stands for the files in it that share the reason."""
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Kept:
    cause: KeptCause
    where: str
    """A folder, a ref or a branch. Empty if nothing could be kept."""
    files: tuple[LeftOut, ...]
    task: str | None = None
    """The key of the task whose worker or check was there."""
