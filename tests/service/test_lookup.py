"""Which run or task a name means."""

import pytest

from planrun import service
from planrun.errors import PlanrunError
from planrun.runtime.runs.task_ids import find_task_id
from tests.support.project import tasks

IDS = ["1", "10", "T001", "t001", "setup", "serve"]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("1", "1"), ("t001", "t001"), ("SETUP", "setup"), ("ser", "serve"), ("2", None), ("", None)],
)
def test_a_task_by_its_id_or_the_start_of_it(name, wanted):
    assert find_task_id(IDS, name) == wanted


def test_a_prefix_of_several_ids_is_refused():
    with pytest.raises(PlanrunError, match="any of setup, serve"):
        find_task_id(IDS, "se")


def test_a_run_by_its_id_or_by_either_path_of_its_archived_plan(project):
    project.run(tasks("shell: `true`", settings={"archive": True}))
    run_id = project.view().id
    for name in (None, run_id, "PLAN.md", "completed/PLAN.md"):
        assert service.find_run(name, project.root).id == run_id
    for name in (None, run_id, "PLAN.md"):
        found = service.recent_runs(name, project.root, everything=False)
        assert [handle.id for handle in found] == [run_id]
    with pytest.raises(PlanrunError, match="neither a plan nor a run's id"):
        service.recent_runs("other.md", project.root, everything=False)
