"""A team's run starts the run of its plan once, however often that effect is performed."""

from types import SimpleNamespace

from planrun import service
from planrun.engine.messages import effects as fx
from planrun.runtime.effects.team_plan import hand_off
from tests.support.project import tasks


def test_handing_off_again_finds_the_run_that_has_since_finished(project):
    (project.out / "draft").write_text(tasks("shell: `touch made`\ncheck: `test -e made`"))
    project.agent('cat "$OUT/draft"')
    project.planrun("team", "Make it")
    own, team = service.recent_runs(None, project.root, everything=True)
    project.edit("[x]", "[ ]", own.plan.relative_to(project.root))

    assert hand_off(SimpleNamespace(run=team.state)) == fx.Landed()
    assert own.ended and len(service.recent_runs(None, project.root, everything=True)) == 2
