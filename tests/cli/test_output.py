import json
import shutil

from tests.support.project import tasks


def test_show_and_lint_need_no_git(project):
    shutil.rmtree(project.root / ".git")
    plan = (
        tasks("shell: `true`\nrisk: high", "dependsOn: [7]")
        + "\n## Success Criteria\n\n- [x] Fast\n"
    )
    project.write({"PLAN.md": plan, "ok.md": tasks("")})

    shown = json.loads(project.planrun("show", "PLAN.md", "--json"))
    contract = {
        "id": "1",
        "title": "Part 1",
        "line": 3,
        "kind": "shell",
        "done": False,
        "optional": False,
        "gate": "before",
        "depends_on": [],
        "boxes": [{"line": 7, "ticked": False}],
    }
    assert shown["dialect"] == "sections"
    assert {key: shown["tasks"][0][key] for key in contract} == contract
    assert shown["other_boxes"] == [{"line": 16, "ticked": True}]
    errors = [(d["line"], d["code"]) for d in shown["diagnostics"] if d["severity"] == "error"]
    assert errors == [(10, "unknown-dependency")]
    assert "gate before" in project.planrun("show", "PLAN.md")
    assert "PLAN.md:10:13: error:" in project.planrun("lint", "ok.md", "PLAN.md", code=1)
    project.planrun("lint", "ok.md")


def test_a_run_is_found_by_its_id_or_as_the_only_one(project):
    project.commit({"docs/plans/a.md": tasks("shell: `echo made > a; echo said`")})
    project.planrun("run")
    run = project.status()

    assert "+made" in project.planrun("diff", run["id"])
    assert "    said" in project.planrun("log", run["id"], "1")
    assert "completed" in project.planrun("status", "a.md", cwd=project.root / "docs/plans")
    log = json.loads(project.planrun("log", "--json"))
    assert [entry["type"] for entry in log["entries"]][-2:] == ["task-accepted", "run-landed"]

    project.commit({"docs/plans/b.md": tasks("")})
    assert "several plans" in project.planrun("run", code=2)


def test_no_escape_code_of_a_plan_or_a_worker_reaches_the_terminal(project):
    plan = tasks(
        r"shell: `printf '\033]0;title\007\033[2J\377boom'; false`", title="[bold]\x1b[31mP"
    )
    said = (
        project.run(plan, code=1)
        + project.planrun("log", "PLAN.md", "1")
        + project.planrun("status")
    )

    assert "\ufffdboom" in said
    assert "[bold]" in said
    assert "\x1b" not in said


def test_the_demo_runs_for_real_with_no_terminal(project):
    project.warm = False
    said = project.planrun("demo", project.scratch / "demo")

    assert "the demo approves this gate itself" in said
    assert "Release version 1.0" in said.partition("The commits on main:")[2]
    assert (project.scratch / "demo" / "VERSION").read_text() == "1.0\n"
    assert "not an empty folder" in project.planrun("demo", project.root, code=2)
