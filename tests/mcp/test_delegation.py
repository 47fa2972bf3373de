"""Chat agents hand work to real runs."""

import asyncio
import sys
from pathlib import Path
from threading import Event

import pytest

from planrun.errors import PlanrunError
from planrun.service.chat.checklist.api import ChatChecklist
from planrun.service.chat.checklist.editor_buffer import ChecklistBuffer
from planrun.service.chat.delegation.runs import Delegation
from planrun.service.chat.delegation.team_plan import Assignment
from tests.lsp.editor import Editor, eventually
from tests.support.chat import chat_with
from tests.support.made_up import GITHUB_TOKEN, PASSWORD
from tests.support.project import finding, held_until, tasks


def column(outcome, name):
    return [task[name] for task in outcome["tasks"]]


async def test_a_team_works_at_once_and_says_what_each_made_or_why_it_failed(project):
    project.agent(
        f"""
        {held_until("go$PLANRUN_TASK")}
        case $PLANRUN_TASK in
        1) echo hello > greeting.txt; echo "Wrote it.";;
        2) report '{{"summary": "It is MIT."}}';;
        3) [ -e "$OUT/mended" ] || {{ echo "no browser here"; exit 7; }}; touch test.txt;;
        esac
        """,
        settings='retries = 0\nparallel = 1\nchecks = ["true"]',
    )
    entries = [
        {"role": "developer", "name": "Greeter", "task": "Greet.\n\nshell: `touch bad`"},
        {"role": "researcher", "task": "Find the licence."},
        {"role": "tester", "task": "Test it."},
    ]
    async with chat_with(project) as chat:
        going = await chat.call("team", tasks=entries, wait_s=0)
        assert (going["still_going"], going["report"]) == (True, "")
        assert f"Run {going['run']} is still going" in chat.said
    # The run outlives the server, and all three are at work before any may end.
    for number in "123":
        project.begun(f"go{number}")
    for number in "123":
        project.release(f"go{number}")

    async with chat_with(project) as chat:
        ended = await chat.call("run_status", run=going["run"], wait_s=200)
        assert ended["needs_user"] == []
        assert (ended["state"], column(ended, "state")) == ("failed", ["done", "done", "failed"])
        assert column(ended, "answer")[:2] == ["Wrote it.", "It is MIT."]
        assert column(ended, "files") == [["greeting.txt"], [], []]
        assert "7" in ended["tasks"][2]["detail"]
        assert "no browser here" in chat.said
        assert "not in the user's checkout" in ended["note"]
        assert "Wrote it." in (await chat.call("run_status", log_of="1"))["log"]

        project.release("mended")
        await chat.call("run_control", run=going["run"], action="say", text="Use curl")
        await chat.call("run_control", run=going["run"], action="resume")
        landed = await chat.call("run_status", wait_s=200)
        assert landed["landed"]
        assert "3 of 3 tasks accepted, landed on `main`" in landed["report"]
        assert landed["report"] in chat.said
    assert "Greet.\n\nshell: `touch bad`" in project.prompt(1)
    assert "Use curl" in project.prompt(3, 2, "tester")
    assert project.git("ls-files").split() == ["README.md", "greeting.txt", "test.txt"]
    assert project.is_clean()


async def test_a_workers_request_reaches_the_caller_and_the_editor(project):
    project.acp_agent([{"run": "touch made"}], settings='approval = "ask"\nchecks = ["true"]')
    editor = Editor(project)
    await editor.start()
    try:
        async with chat_with(project) as chat:
            asked = await chat.call("team", tasks=[{"role": "developer", "task": "Go"}], wait_s=200)
            assert column(asked, "state") == ["needs_approval"]
            assert "touch made" in asked["needs_user"][0]
            for verb in ("approve", "skip", "amend"):
                assert "'pause'" in await chat.refusal("run_control", run=asked["run"], action=verb)

            waiting = asyncio.create_task(chat.call("run_status", wait_s=200))
            [prompt] = await eventually(lambda: editor.plans and editor.plans[0].prompts, "asked")
            assert "touch made" in prompt.message
            approve = prompt.actions[0]
            await editor.execute(approve.command, approve.arguments[0]._asdict())
            ended = await waiting
    finally:
        await editor.stop()
    assert (ended["landed"], ended["needs_user"]) == (True, [])
    [decision] = ended["decisions"]
    assert decision.startswith("Task 1: allowed by Tester") and "touch made" in decision


async def test_a_checklist_is_run_steered_and_left_to_its_run(project):
    project.agent(f"{held_until('go')}; touch made", settings='checks = ["true"]')
    async with chat_with(project) as chat:
        assert "update_plan" in await chat.refusal("run_plan")
        assert "not in the project" in await chat.refusal("run_plan", plan="../PLAN.md")
        await chat.call("update_plan", title="Make", steps=["Think", "Make it"])
        await chat.call("complete_step", step=1)
        run = (await chat.call("run_plan", wait_s=0))["run"]
        project.begun("go")
        for tool, arguments in [
            ("complete_step", {"step": 2}),
            ("update_plan", {"title": "Less", "steps": ["Think"]}),
            ("delete_plan", {}),
        ]:
            assert f"Run {run} has this plan" in await chat.refusal(tool, **arguments)
        assert (await chat.call("run_control", run=run, action="pause"))["state"] == "paused"
        assert (await chat.call("run_control", run=run, action="cancel"))["state"] == "cancelled"

        project.release("go")
        ended = await chat.call("run_plan", plan=".planrun/plans/default.md", wait_s=200)
        assert (ended["landed"], column(ended, "verified")) == (True, [False, False])
        assert column(ended, "detail") == ["", "nothing broke, and no test shows this change"]
        assert (await chat.call("get_plan_status"))["completed"] == 2
        assert "nothing to run" in await chat.refusal("run_plan")


def test_only_the_user_grants_a_spent_budget_again(project):
    project.acp_agent([{"usage": [10, 10], "cost": 2}, {"hang": True}], settings="budget = 1")
    project.run(tasks("check: `true`"), code=3)
    runs = Delegation(project.root)
    for go_on in (lambda: runs.run_plan("PLAN.md"), lambda: runs.control("PLAN.md", "resume")):
        with pytest.raises(PlanrunError, match="only the user can grant more"):
            go_on()
    assert "budget of $1 is spent" in runs.wait(None, 0, Event()).note


def test_a_worker_cannot_steer_its_run_even_with_a_bare_environment(project):
    script = project.out / "steer.py"
    script.write_text(
        "import sys, pathlib\nfrom planrun.service.chat.delegation.runs import Delegation\n"
        "Delegation(pathlib.Path.cwd()).control(sys.argv[1], 'cancel')\n"
    )
    steer = f'env -u PLANRUN_RUN {sys.executable} {script} "$PLANRUN_RUN" 2> "$OUT/said"'
    project.run(tasks(f"shell: `{steer}`"), code=1)
    assert project.view().state == "failed"
    assert "You are a worker of run" in (project.out / "said").read_text()


@pytest.mark.parametrize(
    ("entries", "said"),
    [([], "1 to 8"), (["Go"] * 9, "has 9"), (["Go", " "], "Task 2 must"), (["Go"], "absent")],
)
def test_a_team_that_is_refused_leaves_no_plan(project, entries, said):
    project.user_settings('agent = "absent"\n')
    with pytest.raises(PlanrunError, match=said):
        Delegation(project.root).team([Assignment("developer", task) for task in entries])
    assert (list(project.root.glob(".planrun/*/*.md")), project.view()) == ([], None)


def test_a_team_gives_whole_answers_and_a_testers_failure_is_mended(project):
    project.agent(
        f"""
        case $PLANRUN_TASK-$PLANRUN_ROLE in
        1-researcher) seq 2000; echo; report '{{"summary": "Counted."}}';;
        2-techlead) seq 10000;;
        3-tester) touch test_it.txt; echo "Tested."; {finding("It is missing")};;
        3-developer) touch made; echo "Mended.";;
        esac
        """,
        review=f'echo "I read it."; {finding("It is thin")}',
        settings='checks = ["true"]\nreview = "off"',
    )
    runs = Delegation(project.root)
    run = runs.team([Assignment(r, "Go") for r in ("researcher", "techlead", "tester", "reviewer")])
    ended = runs.wait(run, 200, Event())
    short, long, tested, reviewed = ended.tasks
    assert (ended.landed, short.answer.split()) == (True, [*map(str, range(1, 2001)), "Counted."])
    assert 31_000 < sum(len(task.answer) for task in ended.tasks) < 33_000
    whole = Path(long.answer.rpartition(" are in ")[2].removesuffix("]"))
    assert whole.read_text().split() == list(map(str, range(1, 10001)))
    assert (tested.answer, tested.files) == ("Tested.\n\nMended.", ("made", "test_it.txt"))
    assert tested.findings == ("[major] made:1: It is missing",)
    assert (reviewed.answer, reviewed.findings) == ("I read it.", ("[major] made:1: It is thin",))


def test_each_caller_follows_its_own_run_and_none_lands_what_the_user_holds_back(project):
    project.user_settings('land = "ask"\n')
    project.commit({"a.md": tasks("shell: `touch a`"), "b.md": tasks("shell: `true`\nrisk: high")})
    one, other = Delegation(project.root), Delegation(project.root)
    first = one.wait(one.run_plan("a.md"), 200, Event())
    second = other.wait(other.run_plan("b.md"), 200, Event())
    assert [runs.wait(None, 0, Event()).run for runs in (one, other)] == [first.run, second.run]
    for runs, plan in ((one, "a.md"), (other, "b.md")):
        runs.control(plan, "resume")
        runs.run_plan(plan)
    held = one.wait(None, 200, Event())
    assert (held.state, held.landed) == ("completed", False)
    assert other.wait(None, 0, Event()).tasks[0].state == "needs_approval"


def test_no_reply_holds_a_secret_even_of_an_environment_that_the_server_lacks(project):
    project.acp_agent([{"run": f"curl -u {GITHUB_TOKEN} -d {PASSWORD}"}], 'approval = "ask"')
    plan = tasks('shell: `sh "$OUT/step"`', "check: `true`")
    step = f"echo $DB_PASSWORD and {GITHUB_TOKEN}; env | grep ^API_TOKEN; touch a"
    (project.out / "step").write_text(step)
    project.run(plan, "--detach", env={"DB_PASSWORD": PASSWORD, "API_TOKEN": "abc123def(rest)"})
    runs = Delegation(project.root)
    asked = runs.wait("PLAN.md", 200, Event(), log_of="1")

    assert "[masked] and [masked]" in asked.log
    assert "API_TOKEN=[masked]\n" in asked.log
    assert "curl -u [masked] -d [masked]" in asked.needs_user[0]
    stored = "".join(path.read_text() for path in project.root.glob(".git/**/fingerprints.json"))
    assert not [each for each in (GITHUB_TOKEN, PASSWORD) if each in f"{asked!r}{stored}"]


def test_a_checklist_is_not_run_by_its_path_while_an_editor_has_a_newer_one(project, monkeypatch):
    monkeypatch.setattr("planrun.service.chat.delegation.runs._SAVE_PATIENCE_S", 0)
    planner = ChatChecklist(project.root, "default")
    name = planner.update("Old", ["Drop the table"]).path
    buffer = ChecklistBuffer.of(project.root / name)
    planner.update("New", ["Keep the table"])
    with pytest.raises(PlanrunError, match="unsaved in an editor"):
        Delegation(project.root).run_plan(name)
    buffer.close()


@pytest.mark.parametrize("name", ["a\0b", "\ud800", "x" * 1000], ids=["nul", "surrogate", "long"])
def test_a_name_that_no_file_can_have_is_explained(tmp_path, name):
    runs = Delegation(tmp_path)
    for use in (runs.run_plan, lambda name: runs.control(name, "pause")):
        with pytest.raises(PlanrunError, match="Give a path under"):
            use(name)


def test_a_check_that_already_fails_is_shown_to_the_caller(project):
    project.commit({"check.sh": "echo no such module; exit 1\n"})
    project.agent("true", settings='checks = ["sh check.sh"]')
    runs = Delegation(project.root)
    held = runs.wait(runs.team([Assignment("developer", "Go")]), 200, Event())
    assert (held.state, held.still_going) == ("waiting", True)
    assert "no such module" in held.needs_user[-1]
