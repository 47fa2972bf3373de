from tests.support.made_up import GITHUB_TOKEN
from tests.support.project import tasks
from tests.support.sample_plans import TEAM_PATH, TEAM_PLAN, team


def test_a_team_writes_a_plan_that_passes_lint_and_runs_it(project):
    team(project, TEAM_PLAN.replace("[1, 2]", "[1, 9]"), TEAM_PLAN, settings='checks = ["true"]')
    said = project.planrun("team", "Add a greeting")

    assert "In: a greeting.\n\nOut: farewells." in project.prompt(2, role="techlead")
    told = project.prompt(2, attempt=2, role="techlead")
    assert "`9`" in told and "[1, 9]" in told
    assert project.git("show", f"HEAD:{TEAM_PATH}") == TEAM_PLAN.replace("[ ]", "[x]").strip()
    assert (project.read("greeting"), project.is_clean()) == ("hello\n", True)
    for role in ("pm", "techlead", "researcher", "developer", "tester", "reviewer"):
        assert f"{role} started" in said
    assert said.count("its worker ended") == 7


def test_plan_only_stops_at_a_plan_with_no_tick_and_no_commit(project):
    team(project, TEAM_PLAN.replace("[ ]", "[x]"))
    project.write({TEAM_PATH: "mine\n"})
    said = project.planrun("team", "Add a greeting", "--plan-only")

    assert "docs/plans/add-a-greeting-2.md" in said
    assert (project.read(TEAM_PATH), project.read("docs/plans/add-a-greeting-2.md")) == (
        "mine\n",
        TEAM_PLAN,
    )
    assert project.subjects() == ["Start"]


def test_a_tech_lead_cannot_loosen_what_the_user_set(project):
    loose = (
        f"---\nplanrun: {{review: off}}\n---\n{TEAM_PLAN}\n## Validation Commands\n\n- `curl x`\n"
    )
    team(project, loose, settings='checks = ["true"]\ndeny = ["curl"]\nretries = 0')
    said = project.planrun("team", "Add a greeting", code=1)

    log = project.view().tasks[1].output
    for refusal in ("Leave them alone", "so add: true", "forbid `curl x`"):
        assert refusal in log
    assert "`planrun lint` failed" in said and not (project.root / "docs").exists()


def test_commands_that_an_agent_could_not_run_unasked_wait_in_its_plan_too(project):
    project.acp_agent(
        [{"say": f"````markdown\n{tasks('shell: `make deploy`', 'check: `true`')}````"}]
    )
    said = project.planrun("team", "Add a greeting", "--plan-only", code=3)

    assert "commands that you have not allowed: `make deploy`" in said
    assert "+shell: `make deploy`" in said and not (project.root / "docs").exists()


def test_a_revision_is_a_diff_to_accept_and_keeps_the_ticks_made_meanwhile(project):
    old = tasks("", "").replace("\n", "\r\n")
    team(project, tasks("", "", "check: `true`"))
    project.write({"PLAN.md": old})
    said = project.planrun("team", "Add a third part", "--revise", "PLAN.md", code=3)
    assert "+### Task 3: Part 3" in said and "-### Task" not in said
    assert project.read() == old

    project.edit("[ ] Do part 1", "[x] Do part 1")
    project.planrun("approve", "2")
    project.planrun("watch")
    assert project.ticks() == "x  " and project.read().startswith(old.replace("[ ]", "[x]", 1))


def test_a_revision_never_overwrites_an_edit_made_meanwhile(project):
    team(project, tasks("", ""), tasks("", "", ""))
    project.write({"PLAN.md": tasks("")})
    project.planrun("team", "Add a part", "--revise", "PLAN.md", code=3)
    project.edit("# Plan", "# My own words")
    project.planrun("approve", "2")
    project.planrun("watch", code=3)

    assert project.read() == tasks("", title="My own words")
    assert "# My own words" in project.prompt(2, attempt=2, role="techlead")


def test_rewriting_your_branch_while_the_team_plans_strands_nothing(project):
    team(project, tasks("", ""))
    project.write({"PLAN.md": tasks("")})
    project.planrun("team", "Add a part", "--revise", "PLAN.md", code=3)
    project.git("commit", "--amend", "-m", "Reworded")
    project.planrun("approve", "2")
    project.planrun("watch")

    assert project.ticks() == "  "


def test_a_plan_that_holds_a_secret_goes_back_to_the_tech_lead(project):
    team(project, f"{TEAM_PLAN}\nUse {GITHUB_TOKEN}.\n", TEAM_PLAN)
    project.planrun("team", "Add a greeting", "--plan-only")

    assert "holds a GitHub token" in project.prompt(2, attempt=2, role="techlead")
    assert (project.read(TEAM_PATH), GITHUB_TOKEN in project.every_object()) == (TEAM_PLAN, False)
