"""Works in an opened folder as an effect would in a lane, with or without a controller."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from planrun.engine.messages import effects as fx
from planrun.engine.state.run import BegunEffect, Run
from planrun.errors import PlanrunError
from planrun.repo.checkout import Checkout
from planrun.repo.files import remove
from planrun.runtime.effect_context import EffectContext, ProcessLost
from planrun.runtime.lane_without_run import stop_all
from planrun.runtime.lanes.lane_pool import Lane, LanePool, lanes_of
from planrun.runtime.lanes.lane_record import read_record
from planrun.runtime.opened.folder import OpenedFolder
from planrun.runtime.runs.repository import RunHandle
from planrun.store.locks import Lock
from planrun.store.paths import Paths

_NO_EFFECT = 0
"""The journal counts its effects from 1."""


class _OneFolder(LanePool):
    def __init__(self, paths: Paths, run_id: str, lane: Lane) -> None:
        self._paths, self._run_id, self._lane = paths, run_id, lane

    def lease(self, run: Run, effect_id: int) -> Lane:
        return self._lane

    def leased_to(self, effect_id: int) -> Lane:
        return self._lane

    def quarantine(self, effect_id: int) -> None:
        """Nothing else would ever use it."""

    def with_outputs(self) -> list[Lane]:
        records = ((folder, read_record(folder)) for folder in lanes_of(self._paths, self._run_id))
        return [Lane(0, folder, record, Lock(-1)) for folder, record in records if record.built]


def working_in(
    handle: RunHandle, key: str | None, say: Callable[[str], None] = lambda _: None
) -> AbstractContextManager[tuple[EffectContext, OpenedFolder]]:
    """`say` hears of each setup command as it starts."""
    return in_folder(handle.repository.paths, handle.repository.checkout, handle.state, key, say)


@contextmanager
def in_folder(
    paths: Paths,
    checkout: Checkout,
    state: Run,
    key: str | None,
    say: Callable[[str], None] = lambda _: None,
) -> Iterator[tuple[EffectContext, OpenedFolder]]:
    run, run_id = state.frozen(), state.origin.id
    task = run.tasks[key] if key else None
    effect = fx.Work(task.key, task.attempts, run.onto(task)) if task else fx.CheckHead(run.head)
    run.effects = {_NO_EFFECT: BegunEffect(effect, None)}

    class Saying(EffectContext):
        def say(self, activity: str) -> None:
            say(self.mask(activity))

    with Lock.take(paths.run(run_id) / "opened.lock"):
        folder = OpenedFolder(paths, checkout, run_id, key)
        folder.lane.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ctx = Saying(run, _NO_EFFECT, paths, _OneFolder(paths, run_id, folder.lane), lambda _: None)
        ctx.wish = "go"
        try:
            stop_all(ctx)
            yield ctx, folder
        except ProcessLost:
            raise PlanrunError("The setup's supervisor was killed. Try again.") from None
        finally:
            stop_all(ctx)
            remove(ctx.folder)
