"""A repository of several projects and no settings, in real VS Code."""

import re

import pytest

from tests.support.project import tasks

pytestmark = pytest.mark.timeout(600)

API = "test:\n\t@grep -q made-up .env\nlint:\n\t@! grep -n TODO notes\n"


@pytest.mark.extra
def test_the_setup_is_tried_mended_and_run(project, launch, screenshot):
    project.commit(
        {
            ".gitignore": ".env\n",
            "api/Makefile": API,
            "api/notes": "TODO\n",
            "web/package.json": '{"scripts": {"test": "node -e 0"}}',
            "PLAN.md": tasks("shell: `touch api/one`", "shell: `touch web/two`"),
        }
    )
    project.write({"api/.env": "KEY=made-up\n"})
    code = launch()
    code.open(project.root, "PLAN.md")
    code.wait_for_lens("Run plan")

    code.run_command("planrun: Try the Setup and Checks")
    code.wait_for_line("Check `cd web && npm test` (web/package.json): passed")
    assert 'copy = ["api/.env"]' in " ".join(code.editor_text().split())
    screenshot(code, "doctor")

    code.click_tab("PLAN.md")
    code.click_lens("Run plan")
    code.wait_for_choice("Try again")
    code.wait_for_choice(re.compile("To bring it in"))
    screenshot(code, "question")
    project.commit({"planrun.toml": 'copy = ["api/.env"]\n'})
    code.pick("Try again")
    code.wait_for_status("2/2")
    screenshot(code, "done")

    assert "`cd api && make lint` failed at the start" in " ".join(project.status()["remarks"])
