from contextlib import closing

from planrun.runtime.runs.repository import Repository
from planrun.workers.agents.prompts import advice_prompt
from tests.support.project import tasks


def test_an_advisor_is_told_when_it_sees_only_part_of_an_edit(project):
    project.run(tasks("shell: `touch one`"))
    with closing(Repository.at(project.root)) as repository:
        run = repository.run(repository.listed()[0].id).state

    assert "The diff goes on" in advice_prompt(run, None, "edit", "+a\n" * 10_000)
    assert "The diff goes on" not in advice_prompt(run, None, "edit", "+a\n")
