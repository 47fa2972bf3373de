"""A refusal's remedy goes by its type, never by its words."""

from pathlib import Path

import pytest

from planrun import service
from planrun.config.layers import FRONT_MATTER
from planrun.config.problems import Problem, SettingsError
from planrun.errors import PlanrunError
from planrun.repo.checkout import CheckoutNotReady
from planrun.runtime.agents.selection import NoUsableAgent
from planrun.runtime.runs.repository import NotARepository
from tests.support.project import tasks

PLAN = Path("/project/PLAN.md")


@pytest.mark.parametrize(
    ("error", "wanted"),
    [
        (NoUsableAgent("Any words"), ("choose-agent", PLAN)),
        (CheckoutNotReady(Path("/other"), "Any words"), ("terminal", Path("/other"))),
        (NotARepository(PLAN), ("init-repository", PLAN)),
        (SettingsError(Problem(FRONT_MATTER, (), "")), ("open", PLAN)),
        (SettingsError(Problem("/a.toml", (), "")), ("open", Path("/a.toml"))),
        (SettingsError(Problem("The command line", (), "")), None),
        (PlanrunError(str(NotARepository(PLAN))), None),
        (OSError("No space left"), None),
    ],
)
def test_the_remedy_for_an_error(error, wanted):
    remedy = service.remedy_for(error, PLAN)
    assert (remedy and (remedy.kind, remedy.path)) == wanted


def test_what_a_run_refuses_has_a_remedy_too(project):
    project.agent("true")
    project.run(tasks("confirm: yes\ncheck: `true`"), code=3)
    handle = service.find_run(None, project.root)
    with pytest.raises(PlanrunError) as refused:
        service.resume(handle, service.RunOptions(flags={"agent": "nobody"}))
    assert service.remedy_for(refused.value, handle.plan).kind == "choose-agent"

    project.edit("confirm: yes", "dependsOn: [9]")
    with pytest.raises(PlanrunError) as refused:
        service.carry_out(handle, service.Action("amend", ""))
    remedy = service.remedy_for(refused.value, handle.plan)
    assert (remedy.kind, remedy.path, remedy.line) == ("open", handle.plan, 4)
