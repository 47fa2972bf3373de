"""Several lanes of one run, in this process."""

import os
from contextlib import closing, contextmanager
from unittest import mock

from planrun.config.layers import load_settings
from planrun.engine.messages import effects as fx
from planrun.engine.state.apply import Change
from planrun.plan.parse import parse
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.lane_without_run import lane_without_run
from planrun.runtime.runs.repository import Repository
from planrun.runtime.sandbox.choice import found_here
from planrun.runtime.workdirs.lane import LaneWorkdir


@contextmanager
def lanes_of_a_run(project):
    """Gives a function that takes one more lane each time. The lanes are not prepared."""
    commit, unused = project.git("rev-parse", "HEAD"), []

    def take():
        if unused:
            return unused.pop()
        run = first.ctx.run
        Change(run, run.started_at).begin(fx.CheckHead(commit))
        paths, pool = first.ctx.paths, first.ctx.lanes
        return LaneWorkdir(EffectContext(run, run.last_effect_id, paths, pool, lambda _: None))

    with mock.patch.dict(os.environ, project.env, clear=True):
        found_here.cache_clear()
        settings = load_settings(project.root)
        with (
            closing(Repository.at(project.root)) as repository,
            lane_without_run(repository, "lanes", commit, settings, parse("")) as first,
        ):
            unused.append(first)
            try:
                yield take
            finally:
                found_here.cache_clear()


def made_ready(lane):
    failed = lane.prepare(lane.ctx.effect.commit)
    assert not (failed or lane.failed_setup), failed or lane.failed_setup
    return lane
