"""The phases of a task, and every move between them."""

from enum import StrEnum
from typing import Literal


class Phase(StrEnum):
    PENDING = "pending"
    WORK = "work"
    VERIFY = "verify"
    JUDGE = "judge"
    """With the reviewer, or back with its worker for the report that it did not give."""
    ACCEPT = "accept"
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"
    DISCARDED = "discarded"
    TICKED = "ticked"
    """Ticked by someone else. The run neither does it nor vouches for it."""


class Stage(StrEnum):
    """How far a run's start has got: making its branch, running the first checks, or past both."""

    PREPARE = "prepare"
    BASELINE = "baseline"
    WORK = "work"


Rest = Literal[
    "waiting", "paused", "cancelling", "cancelled", "failed", "completed", "completed_with_findings"
]
"""The state of a run in which nothing happens by itself."""

_GIVEN_UP = {Phase.PENDING, Phase.SKIPPED, Phase.DISCARDED}

# DONE is reached from ACCEPT alone, and ACCEPT only by way of VERIFY: that is the product's
# promise. A gate or a block is not a phase, since a task carries on from where it was held.
MOVES: dict[Phase, frozenset[Phase]] = {
    # A task with no worker, such as a person's, goes straight to its checks.
    Phase.PENDING: frozenset({Phase.WORK, Phase.VERIFY, Phase.FAILED, Phase.TICKED, *_GIVEN_UP}),
    Phase.WORK: frozenset({Phase.VERIFY, Phase.FAILED, *_GIVEN_UP}),
    Phase.VERIFY: frozenset({Phase.JUDGE, Phase.ACCEPT, Phase.FAILED, Phase.VERIFY, *_GIVEN_UP}),
    Phase.JUDGE: frozenset({Phase.ACCEPT, Phase.VERIFY, Phase.JUDGE, Phase.FAILED, *_GIVEN_UP}),
    # Back to VERIFY when the head has moved under the candidate.
    Phase.ACCEPT: frozenset({Phase.DONE, Phase.VERIFY, Phase.FAILED, *_GIVEN_UP}),
    # Only a rollback takes an acceptance back.
    Phase.DONE: frozenset({Phase.PENDING, Phase.DISCARDED}),
    # To VERIFY with a person's work, or when only a shell step's checks are repeated.
    Phase.FAILED: frozenset({Phase.VERIFY, Phase.TICKED, *_GIVEN_UP}),
    Phase.SKIPPED: frozenset({Phase.PENDING, Phase.DISCARDED}),
    Phase.TICKED: frozenset({Phase.PENDING, Phase.DISCARDED}),
    Phase.DISCARDED: frozenset({Phase.PENDING}),
}

UNDER_WAY = frozenset({Phase.WORK, Phase.VERIFY, Phase.JUDGE, Phase.ACCEPT})
SETTLED = frozenset({Phase.DONE, Phase.SKIPPED, Phase.DISCARDED, Phase.TICKED})
