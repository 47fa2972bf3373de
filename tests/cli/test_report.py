import pyromark

from tests.support.project import finding, tasks


def test_the_report_says_what_was_done_verified_skipped_and_left(project):
    work = """touch made; report '{"summary": "Made <b>__it__</b> for @all [x](http://y)."}'"""
    project.agent(work, finding("Odd name.", severity="minor"))
    plan = tasks("", "shell: `touch built`", "skip: not today", "", settings={"checks": ["true"]})
    plan = plan.replace("Task 4: Part 4\n", "Task 4: Part 4\nconfirm: yes\n")
    project.run(plan, code=3)
    assert "- Task 4, Part 4: needs approval" in project.planrun("report")
    project.planrun("skip", "4", "--reason", "later")
    assert "Report: planrun report" in project.planrun("watch")

    html, view = pyromark.html(project.planrun("report")), project.view()
    head = project.git("rev-parse", "--short=7", "HEAD")
    for expected in (
        "<strong>completed with findings, 2 skipped</strong>, 2 of 4 tasks accepted",
        "Made &lt;b&gt;__it__&lt;/b&gt; for @\u2060all <code>[x](http://y).</code>",
        f"Commit {view.tasks[0].commit[:7]}, passed <code>true</code>",
        "Ran <code>touch built</code>",
        f"The final checks passed on {head}",
        f"Review passed {head}",
        "Review: [minor] made:1: Odd name.",
        "Task 3, Part 3: not today",
        "<h2>What is left</h2>\n<p>Nothing.</p>",
    ):
        assert expected in html


def test_an_unfinished_run_says_what_has_been_verified_so_far(project):
    plan = tasks("shell: `touch a`\ncheck: `test -e a`", "confirm: yes\nshell: `true`")
    said = project.run(plan, "--in-place", code=3)

    commit = project.git("rev-parse", "--short=7", "HEAD")
    assert f"verified\n\n- Task 1 passed on {commit}: `test -e a`" in project.planrun("report")
    assert said.count("Landed") == 1
