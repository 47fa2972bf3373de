"""Follows docs/tutorial.md. `PLANRUN_TUTORIAL_CLONE` names a clone of the project that it uses."""

import os
import re

import pytest

from tests.support.machine import ROOT

CLONE = os.environ.get("PLANRUN_TUTORIAL_CLONE")
FUNCTION = '\n\ndef foreign_key(name: str) -> str:\n    return underscore(name) + "_id"\n'
TEST = '\n\ndef test_foreign_key():\n    assert inflection.foreign_key("AB") == "ab_id"\n'


def printed_by(page, command):
    """The lines that the page shows after `$ command`."""
    after = page.partition(f"$ {command}\n")[2]
    lines = re.split(r"(?m)^(?:\$ |```)", after)[0].splitlines()
    assert lines, command
    return lines


@pytest.mark.extra
@pytest.mark.skipif(not CLONE, reason="PLANRUN_TUTORIAL_CLONE is not set")
def test_the_tutorial_prints_what_it_shows(project):
    page = (ROOT / "docs/tutorial.md").read_text()
    project.git("fetch", "-q", "--tags", os.path.abspath(CLONE))
    project.git(*re.search(r"\$ git (switch -c \w+ \w+)", page)[1].split())

    def adds(path, text):
        return [{"edit": path, "text": project.read(path) + text}]

    project.acp_agent(
        {
            "developer:1": adds("inflection/__init__.py", FUNCTION)
            + adds("test_inflection.py", TEST),
            "developer:2": adds("docs/index.rst", "\n.. autofunction:: foreign_key\n"),
        }
    )
    project.user_settings_edit('review = "off"', "")
    found = project.planrun("doctor", code=None)
    project.write({"PLAN.md": re.search(r"(?s)```markdown\n(.*?)```", page)[1]})

    project.run()

    assert all(line in found for line in printed_by(page, "planrun doctor") if "Check" in line)
    status = project.planrun("status", "PLAN.md")
    assert all(line in status for line in printed_by(page, "planrun status PLAN.md"))
    commits = [line.split(" ", 1) for line in printed_by(page, "git log --oneline -3")]
    assert project.subjects("tutorial")[-3:] == [subject for _, subject in reversed(commits)]
    message = project.git("log", "-1", "HEAD~")
    assert all(line in message for line in printed_by(page, f"git log -1 {commits[1][0]}"))

    project.planrun("rollback", "PLAN.md", "2")

    assert "foreign_key" not in project.read("docs/index.rst")
