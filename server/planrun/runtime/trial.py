"""Tries a project's setup and checks in a lane, as the start of a run would."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from planrun.config.settings import Settings
from planrun.engine.messages.kept import Kept
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import CheckResult
from planrun.plan.parse import parse
from planrun.runtime.checks.plan_checks import PlanChecks
from planrun.runtime.effect_context import EffectContext, Watch
from planrun.runtime.lane_without_run import lane_without_run
from planrun.runtime.masking import masked
from planrun.runtime.runs.repository import Repository
from planrun.workers.process.handle import Command, Exit, Label

_RUN_ID = "doctor"
_TEXTS = ("output", "failures", "flaky", "command")


class Tried(NamedTuple):
    result: CheckResult
    seconds: float


def try_commands(
    repository: Repository, settings: Settings, commit: str, say: Callable[[str], None]
) -> Iterator[Tried | Kept]:
    """Also gives what was found in the lane and set aside. `say` hears of each command's start."""
    set_up: list[Tried] = []

    class Timing(EffectContext):
        def say(self, activity: str) -> None:
            say(self.mask(activity))

        def execute(
            self, label: Label, command: Command, watch: Watch | None = None
        ) -> tuple[Exit, str]:
            began = time.monotonic()
            ended = super().execute(label, command, watch)
            if label == "setup" and not self.tries_unconfined:
                result = CheckResult(command.shown or "", "passed", "setup")
                set_up.append(Tried(result, time.monotonic() - began))
            return ended

    with lane_without_run(
        repository, _RUN_ID, commit, settings, parse(""), stage=Stage.BASELINE, context=Timing
    ) as lane:
        lane.files.show(commit, keep_outputs=False)
        # A lane that has had its setup would not show that the setup still works.
        lane.files.record.setup = None
        failed = lane.prepare(commit)
        failures = {each.command: each for each in (*lane.failed_setup, failed) if each}
        for result, seconds in set_up:
            tried = Tried(failures.get(result.command, result), seconds)
            yield masked(tried, lane.ctx.mask, _TEXTS)
        checks = PlanChecks(lane)
        for command in () if failed else checks.commands:
            record = checks.run(command, commit)
            yield masked(Tried(record.result, record.seconds), lane.ctx.mask, _TEXTS)
        yield from lane.ctx.all_kept()
