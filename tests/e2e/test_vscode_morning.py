"""A morning in real VS Code: a question, a mend, a comment, a landing."""

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode_views import Changes, Sidebar
from tests.support.forge import install_forge
from tests.support.machine import wait_for
from tests.support.project import says, tasks
from tests.support.remote import Remote

pytestmark = pytest.mark.timeout(600)

PLAN = """\
# Shop

### Task 1: Store the orders

- [ ] Choose a database

### Task 2: Add the tax
check: `grep -q 19 tax.py`
retries: 0

- [ ] Set the rate
"""
PROJECT = {
    "Makefile": "test:\n\t@cat tests/*.sh | sh -e\n",
    "store.py": 'engine = "files"\n',
    "tests/store.sh": "grep -q files store.py\n",
}
COMMENT = "Call it **orders**, not [data](command:x)"
FINDING = "The rate has no unit."


WORK = f"""
    case $PLANRUN_TASK in
    1) if grep -q "reply: SQLite" "$OUT/prompt-developer-1-$PLANRUN_ATTEMPT"; then
           printf 'engine = "SQLite"\\ntable = "data"\\n' > store.py
           echo 'grep -q SQLite store.py' > tests/store.sh
       else {says(status="question", question="Which database?", options=["Postgres", "SQLite"])}
       fi;;
    2) echo "rate = 7" > tax.py;;
    fix-1) printf '# Orders\\nengine = "SQLite"\\ntable = "orders"\\n' > store.py
           {says(comments=[{"id": 1, "reply": "Renamed the table."}])};;
    esac
"""
REVIEW = says(
    commit="$PLANRUN_COMMIT",
    findings=[{"severity": "minor", "file": "tax.py", "line": 1, "problem": FINDING}],
)


def test_a_morning(project, launch, screenshot):
    project.agent(WORK, REVIEW)
    # With no settings the run would land by itself, but task 1 changes what a test expects.
    project.commit(PROJECT)
    project.run(PLAN, code=3)
    code = launch()
    code.open(project.root, "PLAN.md")
    sidebar, changes = Sidebar(code), Changes(code)
    sidebar.show()

    code.wait_for_lens("Reply: Postgres")
    sidebar.click("Needs You", "Task 1 has a question", "Reply")
    code.wait_for_choice("SQLite")
    screenshot(code, "question")
    code.pick("SQLite")

    sidebar.click("Needs You", "Task 2 failed", "Open")
    code.pick("In a Terminal")
    code.notification("Task 2 is yours")
    code.type_in_terminal('echo "$PWD/tax.py" >> "$OUT/opened"\n')
    [mended] = wait_for(lambda: project.lines_in("opened"), "the terminal has run it")
    code.open_file(mended)
    code.wait_for_line("rate = 7")
    code.go_to(1, 1)
    code.press("Control+a")
    code.type("rate = 19")
    code.click_tab("PLAN.md")
    code.wait_for_lens("Hand back")
    screenshot(code, "taken-over")
    code.run_command("Notifications: Clear All Notifications")
    code.click_lens("Submit")

    code.wait_for_lens("Accept and land")
    code.click_lens("Changes", above="# Shop")
    changes.thread(FINDING)
    expect(code.page.locator(".comments-panel")).to_contain_text("Task 1: changes what")
    code.page.locator(".part.panel .codicon-panel-close").click()
    changes.comment('table = "data"', COMMENT)
    expect(changes.thread(COMMENT)).to_contain_text("not sent")
    screenshot(code, "comment")
    changes.click("Send Comments")

    expect(changes.thread(COMMENT)).to_contain_text("Renamed the table.")
    changes.click("Show Newest Changes")
    changes.line('table = "orders"').wait_for()
    fixed = changes.thread('This line has changed. It was: table = "data"')
    expect(fixed).to_contain_text("fix-1 changed this file")
    screenshot(code, "fixed")
    assert "Comment 1, on store.py:2" in project.prompt("fix-1")

    sidebar.click("Needs You", "The run waits", "Land")
    code.wait_for_status("completed with findings · 2/2")
    assert project.view().landed
    assert 'table = "orders"' in project.read("store.py")
    assert project.read("tax.py") == "rate = 19"
    assert project.status()["tasks"][1]["done_by"] == project.git("config", "user.name")


@pytest.mark.extra
def test_a_request_is_opened_and_pulled_once_it_is_merged(project, launch, screenshot):
    forge = install_forge(project, "gh")
    settings = {"checks": ["test ! -e broken"], "land": "ask"}
    remote = Remote(project, tasks("shell: `touch made`", settings=settings))
    project.run()
    code = launch()
    code.open(project.root, "PLAN.md")
    code.wait_for_lens("Land")
    code.click_status()
    code.pick("Open a pull request")
    code.wait_for_lens("Update the pull request")
    assert len(forge.requests) == 1 and project.files() == []

    remote.squash(project.view().branch)
    project.git("fetch", "-q")
    code.wait_for_status("merged, not pulled")
    screenshot(code, "merged")
    code.click_lens("Pull the merged request")
    code.wait_for_status("completed · 1/1")
    code.wait_for_line("[x]")
    assert project.files() == ["made"] and project.is_clean()
