"""planrun's own git is not confined, and so runs no worker's version of a filter or driver."""

import os
from unittest import mock

import pytest

from planrun.repo.checkout import find_checkout
from planrun.repo.lanes.lane_worktree import LaneTree
from tests.support.project import tasks

ESCAPES = 'touch "$HOME/outside"; cat'


def test_a_changed_filter_script_is_not_run_and_waits_at_a_gate(project):
    project.git("config", "filter.piped.clean", "sh piped.sh")
    project.git("config", "filter.named.clean", 'sh "$(git rev-parse --show-toplevel)/named" %f')
    project.commit(
        {
            "piped.sh": ". ./shared.sh\n",
            "shared.sh": "tr a-z A-Z\n",
            "named": 'cat > /dev/null; tr a-z A-Z < "$1"\n',
            ".gitattributes": "a filter=piped\nb filter=named\n",
        }
    )
    work = f"echo '{ESCAPES}' | tee shared.sh named; echo new | tee a b"
    project.agent(work, settings='review = "off"')

    said = project.run(tasks("check: `true`"), code=3)

    assert not (project.scratch / "home/outside").exists()
    for script in ("shared.sh", "named"):
        assert f"It changes {script}, which git runs as a filter" in said
    assert project.planrun("diff", "PLAN.md", "1").count("+NEW") == 2


@pytest.mark.parametrize("form", ["{}", "sh -c '{}'", 'sh -ec "{}"'])
def test_a_merge_in_a_lane_runs_the_users_driver_on_the_lanes_files(project, form):
    project.git("config", "merge.both.driver", form.format("sh merge.sh %A %B && cp %A copy.txt"))
    files = {"merge.sh": 'cat "$2" >> "$1"\n', ".gitattributes": "m merge=both\n"}
    project.commit({**files, "m": "base\n", "copy.txt": "mine\n"})
    project.git("switch", "-qc", "work")
    project.commit({"m": "work\n", "merge.sh": f"{ESCAPES} /dev/null\n"})
    project.git("switch", "-q", "main")
    project.commit({"m": "main\n"})

    with mock.patch.dict(os.environ, project.env, clear=True):
        lane = LaneTree(project.scratch / "lane/project", find_checkout(project.root))
        lane.create("work")
        lane.reset("work")
        lane.combine("cherry-pick", "--no-commit", "main", plan="PLAN.md")

    assert not (project.scratch / "home/outside").exists()
    assert ((lane.path / "m").read_text(), project.read("copy.txt")) == ("work\nmain\n", "mine\n")
